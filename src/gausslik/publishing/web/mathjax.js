// Run MathJax with no browser, for mathjax.py. It has read settings.js, and defined `parts`.

// MathJax's speech engine, which we do not use, asks Node.js for an XML library as it loads.
globalThis.global = globalThis;
globalThis.process = { env: {} };
globalThis.require = () => ({ DOMImplementation: class { createDocument() {} }, install() {} });

MathJax.loader.load.push("adaptors/liteDOM");
MathJax.loader.paths = { mathjax: "" };
MathJax.loader.require = (path) => (0, eval)(parts[path.slice(1)]);
Object.assign(MathJax.chtml, { adaptiveCSS: false, fontURL: "FONTS" });

function setAll(formulas) {
  return formulas.map((latex) => {
    try {
      return { html: MathJax.startup.adaptor.outerHTML(MathJax.tex2chtml(latex, { display: false })) };
    } catch (error) {
      return { error: error.message };
    }
  });
}

const allStyles = () => MathJax.startup.adaptor.textContent(MathJax.chtmlStylesheet());
