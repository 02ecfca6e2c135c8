// Set a formula that the build could not know, such as a line that the reader is typing.

const mathJaxAddress = new URL("mathjax/tex-chtml.js", document.currentScript.src);
let mathJaxLoading;

// MathJax is over a megabyte, so it is fetched only when it is first needed.
function loadMathJax() {
  mathJaxLoading ??= new Promise((resolve, reject) => {
    if (window.MathJax?.version) return resolve(MathJax.startup.promise);
    window.MathJax = {
      tex: { packages: { "[-]": ["noundefined"] } },
      chtml: { matchFontHeight: false, scale: 1.04 },
      options: { enableMenu: false },
      startup: { typeset: false, ready: () => (MathJax.startup.defaultReady(), resolve(MathJax.startup.promise)) },
    };
    document.head.append(Object.assign(document.createElement("script"), { src: mathJaxAddress, onerror: reject }));
  });
  return mathJaxLoading;
}

// Replace what `element` holds by the formula.
async function setMaths(element, latex) {
  await loadMathJax();
  const formula = Object.assign(document.createElement("span"), { className: "math" });
  formula.append(await MathJax.tex2chtmlPromise(`\\displaystyle ${latex}`, { display: false }));
  element.replaceChildren(formula);
  MathJax.startup.output.styleSheet(MathJax.startup.document);
}
