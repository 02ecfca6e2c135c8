// Set a formula that the build could not know, such as a line that the reader is typing.

const mathJaxFolder = new URL("mathjax/", document.currentScript.src);
let mathJaxLoading;

function loadScript(src) {
  return new Promise((onload, reject) => {
    const onerror = () => reject(new Error(`${src} did not load.`));
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
}

async function startMathJax() {
  await loadScript(new URL("settings.js", mathJaxFolder));
  await loadScript(new URL("tex-chtml.js", mathJaxFolder));
  await MathJax.startup.promise;
  // The page has declared the fonts. To declare them again would blank every formula for a moment.
  MathJax.startup.output.font.constructor.defaultFonts = {};
}

// MathJax is over a megabyte, so it is fetched only when it is first needed.
function loadMathJax() {
  mathJaxLoading ??= startMathJax().catch((error) => {
    mathJaxLoading = undefined; // the network may come back
    throw error;
  });
  return mathJaxLoading;
}

// Group a formula's outermost parts, so that a line may break before each sign that joins two.
function allowBreaks(formula) {
  const row = formula.querySelector("mjx-math > mjx-mstyle:only-child") ?? formula.querySelector("mjx-math");
  let piece;
  for (const part of [...row.children]) {
    if (!piece || part.matches("mjx-mo:is([space='3'], [space='4'])")) {
      piece = row.appendChild(document.createElement("mjx-piece"));
    }
    piece.append(part);
  }
}

function setNow(latex) {
  // Of the commands that are loaded, only this one can make a link or set a style.
  if (latex.includes("\\mmlToken")) throw new Error("Undefined control sequence \\mmlToken");
  const formula = Object.assign(document.createElement("span"), { className: "math live" });
  formula.append(MathJax.tex2chtml(latex, { display: false }));
  allowBreaks(formula);
  MathJax.startup.document.reset().updateDocument(); // adds the styles of any new characters
  return formula;
}

// Replace what `element` holds by the formula. It rejects if the LaTeX is wrong.
async function setMaths(element, latex, { display = true } = {}) {
  await loadMathJax();
  element.replaceChildren(setNow(display ? `\\displaystyle ${latex}` : latex));
}

// Set each $formula$ in the text of `element`. One that is wrong stays as it was typed.
async function setMathsIn(element) {
  if (!/\$[^$]+\$/.test(element.textContent)) return;
  await loadMathJax();
  const setOrKeep = (typed) => {
    try {
      return setNow(typed.replaceAll("$", "")); // with its comma, which must not start a line
    } catch {
      return typed;
    }
  };
  for (const parent of [element, ...element.querySelectorAll(":not(code, code *, .math *)")]) {
    for (const text of [...parent.childNodes].filter((node) => node instanceof Text)) {
      text.replaceWith(...text.data.split(/(\$[^$]+\$[.,]?)/).map((part, k) => (k % 2 ? setOrKeep(part) : part)));
    }
  }
}
