// Run the package's own Python, away from the page. checker.js starts this and sends it tasks.

const FOLDER = new URL("../runtime/", import.meta.url).href;
// A browser runs these only if they are served with such a type.
const TYPES = { js: "javascript", mjs: "javascript", wasm: "application/wasm" };
const PATIENCE_MS = 60_000;
let files; // each file's size and digest
const bytes = { wanted: 0, arrived: 0 };

const stamped = (name) => `${FOLDER}${name}?v=${files[name].digest}`; // so that no cache is stale

async function request(name, url, options) {
  const response = await fetch(url, options);
  if (!response.ok) throw new Error(`${name} is missing from this site.`);
  const [type, wanted] = [response.headers.get("Content-Type"), TYPES[name.split(".").at(-1)]];
  if (wanted && !type?.includes(wanted)) throw new Error(`This site serves ${name} as ${type}, and not as ${wanted}.`);
  return response;
}

async function download(name, url = stamped(name)) {
  bytes.wanted += files[name].size;
  const counter = new TransformStream({
    transform(chunk, stream) {
      bytes.arrived += chunk.length;
      postMessage({ bytes });
      stream.enqueue(chunk);
    },
  });
  const content = await new Response((await request(name, url)).body.pipeThrough(counter)).arrayBuffer();
  if (/\.(wasm|zip)$/.test(name) && content.byteLength !== files[name].size) throw new Error(`${name} is damaged on this site.`);
  return content;
}

async function start() {
  const began = performance.now();
  files = await (await request("files.json", `${FOLDER}files.json`, { cache: "no-cache" })).json();
  await download("pyodide.js");
  const { loadPyodide, version } = await import(stamped("pyodide.js"));
  // Pyodide fetches its core by itself, shows no progress, and waits for ever if that fails. So
  // those two files are fetched here first, and it then finds them in the browser's cache.
  const core = `pyodide-${version}/`;
  const [lock, stdlib, sympy, gausslik] = await Promise.all([
    ...["pyodide-lock.json", "python_stdlib.zip", "sympy.zip", "gausslik.zip"].map((name) => download(name)),
    ...["pyodide.asm.mjs", "pyodide.asm.wasm"].map((name) => download(core + name, FOLDER + core + name)),
  ]);
  // A private window's cache is too small for them, so allow the time to fetch them again.
  const patience = PATIENCE_MS + Math.min(performance.now() - began, 10 * PATIENCE_MS);
  const stdLibURL = URL.createObjectURL(new Blob([stdlib]));
  const python = await Promise.race([
    loadPyodide({
      indexURL: FOLDER + core,
      lockFileContents: new TextDecoder().decode(lock),
      stdLibURL,
      // With one order of sets, every device does the same work and so gives the same verdict.
      env: { PYTHONHASHSEED: "0" },
    }),
    new Promise((_, reject) => setTimeout(reject, patience, new Error("Python did not start."))),
  ]);
  URL.revokeObjectURL(stdLibURL);
  python.FS.writeFile("/sympy.zip", new Uint8Array(sympy));
  python.FS.writeFile("/gausslik.zip", new Uint8Array(gausslik));
  python.runPython("import sys; sys.path += ['/gausslik.zip', '/sympy.zip']");
  return { python, perform: python.pyimport("gausslik.publishing.web.runtime.tasks").perform };
}

let started, numpy;
onmessage = async ({ data: { task, needsNumpy } }) => {
  try {
    const { python, perform } = await (started ??= start());
    // Its compiled parts cannot be imported from a zip.
    const extractDir = python.runPython("import site; site.getsitepackages()[0]");
    if (needsNumpy) await (numpy ??= download("numpy.zip").then((zip) => python.unpackArchive(zip, "zip", { extractDir })));
    postMessage({ running: true });
    postMessage({ reply: JSON.parse(perform(JSON.stringify(task))) });
  } catch (error) {
    postMessage({ failure: String(error.message ?? error).trim().split("\n").at(-1) });
  }
};
