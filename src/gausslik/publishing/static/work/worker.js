// Run the package's own Python, away from the page. checker.js starts this and sends it tasks.

import createPyodideModule from "../runtime/pyodide.asm.js";
import { loadPyodide } from "../runtime/pyodide.js";

const FOLDER = new URL("../runtime/", import.meta.url).href;
const download = fetch;
let files; // each file's size and digest
const bytes = { wanted: 0, arrived: 0 };

async function counted(name) {
  const { size, digest } = files[name];
  bytes.wanted += size;
  const response = await download(`${FOLDER}${name}?v=${digest}`);
  if (!response.ok) throw new Error(`${name} is missing from this site.`);
  const counter = new TransformStream({
    transform(chunk, stream) {
      bytes.arrived += chunk.length;
      postMessage({ bytes });
      stream.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(counter)).arrayBuffer();
}

async function start() {
  files = await (await download(`${FOLDER}files.json`, { cache: "no-cache" })).json();
  const names = ["pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json", "sympy.zip", "gausslik.zip"];
  const contents = await Promise.all(names.map(counted));
  const file = (name) => contents[names.indexOf(name)];
  // Pyodide asks for its own files, and would wait for ever if one failed or had the wrong type.
  self.fetch = async (url) =>
    new Response(file(String(url).replace(FOLDER, "")), { headers: { "Content-Type": "application/wasm" } });
  const python = await loadPyodide({
    indexURL: FOLDER,
    createPyodideModule,
    // With one order of sets, every device does the same work and so gives the same verdict.
    env: { PYTHONHASHSEED: "0" },
  });
  for (const name of ["sympy.zip", "gausslik.zip"]) python.FS.writeFile(`/${name}`, new Uint8Array(file(name)));
  python.runPython("import sys; sys.path += ['/gausslik.zip', '/sympy.zip']");
  return { python, perform: python.pyimport("gausslik.publishing.web.runtime.tasks").perform };
}

let started, numpy;
onmessage = async ({ data: { task, needsNumpy } }) => {
  try {
    const { python, perform } = await (started ??= start());
    // Its compiled parts cannot be imported from a zip.
    const extractDir = python.runPython("import site; site.getsitepackages()[0]");
    if (needsNumpy) await (numpy ??= counted("numpy.zip").then((zip) => python.unpackArchive(zip, "zip", { extractDir })));
    postMessage({ running: true });
    postMessage({ reply: JSON.parse(perform(JSON.stringify(task))) });
  } catch (error) {
    postMessage({ failure: String(error.message ?? error).trim().split("\n").at(-1) });
  }
};
