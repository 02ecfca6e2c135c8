// Fit the mathematics and the tables to the width that the reader has, and then show the page.

const REASON_EMS = 8; // the narrowest column of reasons worth having
const SMALLEST = 0.62; // what would need to shrink further scrolls in its own box

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const width = (element) => element.getBoundingClientRect().width;
const LEFT_ALONE = "details:not([open]) > :not(summary), .working, .verdict, .live";
const shown = (selector) => all(selector).filter((element) => !element.closest(LEFT_ALONE));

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
  // Padding does not shrink, and some browsers round a font's size, so once may not be enough.
  const scales = new Map();
  let tight = rigid;
  for (let pass = 0; pass < 4; pass++) {
    const factors = tight.map(squeeze);
    tight = tight.filter((element, k) => {
      if (!(factors[k] < 1)) return false;
      scales.set(element, Math.max((scales.get(element) ?? 1) * (0.98 - 0.02 * pass) * factors[k], SMALLEST));
      element.classList.add("shrunk");
      element.style.setProperty("--shrink", scales.get(element));
      return true;
    });
  }
  for (const element of tight.filter((element) => squeeze(element) < 1)) {
    element.classList.add("scrolls");
    element.tabIndex = 0; // so that the keyboard can scroll it
  }
}

let nextFrame;
function fitSoon() {
  cancelAnimationFrame(nextFrame);
  nextFrame = requestAnimationFrame(fit);
}

let readerHasMoved = false;
for (const type of ["wheel", "touchmove"]) {
  addEventListener(type, () => (readerHasMoved ||= !document.querySelector("html.fitting")), { passive: true });
}

// The text is hidden until this ends (see page.css), so nothing moves once it can be read.
async function settle() {
  await fontsLoading;
  await loaded; // the interactive figures' frames, too. To wait after the layout would cost a paint
  document.documentElement.classList.remove("loading");
  document.body.offsetWidth; // a layout starts any rarer font loading
  await document.fonts.ready;
  fit();
  for (const figure of all("iframe.explorer")) figure.contentWindow.fitFrame?.();
  // Fitting moved the place that the address names. A reader who has gone on from there stays.
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate" && !readerHasMoved) {
    document.querySelector(":target")?.scrollIntoView();
  }
  reveal();
  document.querySelector("[autofocus]")?.focus(); // it could not take the focus while hidden
  document.documentElement.dataset.ready = "";
  document.dispatchEvent(new Event("ready"));

  let fittedWidth = innerWidth; // a phone also fires "resize" as its address bar slides
  addEventListener("resize", () => fittedWidth !== (fittedWidth = innerWidth) && fit());
  document.addEventListener("toggle", (event) => event.target.open && fitSoon(), true);
  document.fonts.addEventListener("loadingdone", fitSoon);
}

const loaded = new Promise((resolve) => addEventListener("load", resolve));
addEventListener("DOMContentLoaded", settle);
