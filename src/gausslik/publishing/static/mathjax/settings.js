// Our settings for MathJax, both when the book is built and when a reader types a formula.
globalThis.MathJax = {
  loader: { load: ["[tex]/boldsymbol"] },
  // A misspelt command is an error, and a formula can neither define commands nor fetch them.
  tex: {
    packages: { "[+]": ["boldsymbol"], "[-]": ["noundefined", "newcommand", "autoload", "require"] },
    formatError: (_, error) => {
      throw new Error(error.message);
    },
  },
  chtml: { matchFontHeight: false, scale: 1.04 }, // it has no page to measure
  options: { enableMenu: false }, // the menu would make each formula a tab stop
  startup: { typeset: false },
};
