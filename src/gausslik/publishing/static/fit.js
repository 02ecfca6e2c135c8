// Set the mathematics, then fit it and the tables to the width that the reader has.

const REASON_EMS = 8; // the narrowest column of reasons worth having
const SMALLEST = 0.62; // what would need to shrink further scrolls in its own box

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const width = (element) => element.getBoundingClientRect().width;
const shown = (selector) => all(selector).filter((e) => !e.closest("details:not([open]) > :not(summary)"));

// Return the classes of the roomiest layout in which a derivation fits (see derivations.css).
function layout(derivation) {
  const em = parseFloat(getComputedStyle(derivation).fontSize);
  const unbroken = (side) => all(".math", side).reduce((sum, piece) => sum + width(piece), 0);
  const widest = (selector, measure) => Math.max(0, ...all(selector, derivation).map(measure));
  const [iff, left, right] = [".iff", ".left", ".right"].map((side) => widest(side, unbroken));
  const reasons = derivation.querySelector(".reason") ? (REASON_EMS + 1.2) * em : 0;
  const number = derivation.querySelector(".number") ? 3 * em : 0;
  const [room, aligned] = [width(derivation) - 1, iff + left + right];
  const stacked = derivation.matches(".chain") ? Math.max(left, em + right) : Infinity;
  if (aligned + reasons + number <= room) return [];
  if (stacked + reasons + number <= room) return ["stacked"];
  return aligned <= room ? ["under"] : ["under", "stacked"];
}

// Return the factor by which an unbreakable thing must shrink to fit its line.
function squeeze(element) {
  if (!element.matches(".math")) return element.clientWidth / element.scrollWidth;
  let line = element.parentElement;
  while (["inline", "contents"].includes(getComputedStyle(line).display)) line = line.parentElement;
  const { paddingLeft, paddingRight } = getComputedStyle(line);
  const room = width(line) - parseFloat(paddingLeft) - parseFloat(paddingRight);
  return (room + 0.5) / width(element);
}

// Each pass measures everything before it changes anything, or the browser lays out the page anew.
function fit() {
  for (const element of all(".shrunk")) {
    element.classList.remove("shrunk", "scrolls");
    element.removeAttribute("tabindex");
  }
  const derivations = shown(".derivation");
  for (const derivation of derivations) derivation.classList.remove("under", "stacked");
  derivations.map(layout).forEach((classes, k) => derivations[k].classList.add(...classes));

  const rigid = shown("article .math:not(td *, th *), .table-frame, .output.text_html, .output pre");
  rigid.map(squeeze).forEach((factor, k) => {
    if (!(factor < 1)) return;
    rigid[k].classList.add("shrunk");
    rigid[k].style.setProperty("--shrink", Math.max(0.98 * factor, SMALLEST));
  });
  for (const element of all(".shrunk").filter((element) => squeeze(element) < 1)) {
    element.classList.add("scrolls");
    element.tabIndex = 0; // so that the keyboard can scroll it
  }
}

async function settle() {
  document.body.offsetWidth; // a layout starts the fonts loading
  await document.fonts.ready;
  fit();
  // Setting the formulas moved the place that the address names.
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate" && !readerHasMoved) {
    document.querySelector(":target")?.scrollIntoView();
  }
  document.documentElement.dataset.ready = "";

  let fittedWidth = innerWidth; // a phone also fires "resize" as its address bar slides
  addEventListener("resize", () => fittedWidth !== (fittedWidth = innerWidth) && fit());
  document.addEventListener("toggle", (event) => event.target.open && fitSoon(), true);
  document.fonts.addEventListener("loadingdone", fitSoon);
}

let nextFrame;
function fitSoon() {
  cancelAnimationFrame(nextFrame);
  nextFrame = requestAnimationFrame(fit);
}

let readerHasMoved = false;
for (const type of ["wheel", "touchmove", "keydown", "pointerdown"]) {
  addEventListener(type, () => (readerHasMoved = true), { once: true, passive: true });
}

window.MathJax = {
  tex: { packages: { "[-]": ["noundefined"] } }, // so that a misspelt command is an error
  chtml: { matchFontHeight: false, scale: 1.04 }, // it cannot measure inside a closed fold
  // The menu would make each formula a tab stop, and offers parts that are not shipped.
  options: { enableMenu: false, ignoreHtmlClass: "mathjax_ignore", processHtmlClass: "math" },
  startup: { pageReady: () => MathJax.startup.defaultPageReady().then(settle) },
};
if (!document.querySelector("script[src$='tex-chtml.js']")) settle();
