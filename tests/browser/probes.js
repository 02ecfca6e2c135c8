// What visit.py asks of a page. Each list names the offenders.

const every = (selector) => [...document.querySelectorAll(selector)];
const quoted = (element) => element.textContent.trim().slice(0, 80) || element.outerHTML.slice(0, 80);
const frame = () => new Promise(requestAnimationFrame);

function openEverything() {
  for (const fold of every("details")) fold.open = true;
  return loadPictures();
}

async function loadPictures() {
  for (const picture of document.images) picture.loading = "eager";
  await Promise.allSettled([...document.images].map((picture) => picture.decode()));
  await document.fonts.ready;
  for (let k = 0; k < 3; k++) await frame();
}

function overflow() {
  const { scrollWidth, clientWidth } = document.documentElement;
  return scrollWidth > clientWidth ? [scrollWidth] : [];
}

// Boxes that hide some of what they hold, and formulas that stick out of theirs.
function clipped() {
  const hides = (box) => getComputedStyle(box).overflowX !== "visible" && box.scrollWidth > box.clientWidth + 1;
  const sticksOut = (formula) => {
    const box = formula.closest("p, div:not(.line, .step), figcaption, article").getBoundingClientRect();
    const { left, right } = formula.getBoundingClientRect();
    return left < box.left - 1 || right > box.right + 1;
  };
  return [
    ...every("article :not(mjx-container *, input)").filter(hides),
    ...every("article mjx-math").filter(sticksOut).map((formula) => formula.parentElement),
  ].map(quoted);
}

// Words and short lists, such as (1, 2, 2), that a table's narrow column has cut in two.
function brokenWords() {
  const isCut = (text, found) => {
    const range = new Range();
    range.setStart(text, found.index);
    range.setEnd(text, found.index + found[0].length);
    return new Set([...range.getClientRects()].map(({ top }) => Math.round(top))).size > 1;
  };
  const texts = every("td, td p").flatMap((cell) => [...cell.childNodes].filter((node) => node instanceof Text));
  const units = (text) => [...text.data.matchAll(/\([\d.−-]+(,\s[\d.−-]+){1,3}\)|\p{L}+/gu)];
  return texts.flatMap((text) => units(text).filter((found) => isCut(text, found)).map(String));
}

function brokenMaths() {
  const unset = every(".math").filter((formula) => !formula.querySelector("mjx-container"));
  return [...unset.map(quoted), ...every("mjx-merror").map((error) => error.dataset.mjxError)];
}

function prose() {
  const copy = document.querySelector("body").cloneNode(true);
  for (const part of copy.querySelectorAll("pre, code, .math, .sig, script, style")) part.replaceWith(" ");
  return copy.textContent;
}

function links() {
  const sections = every("[data-problem]").flatMap((form) => Object.values(JSON.parse(form.dataset.problem).links ?? {}));
  const advised = sections.map(({ href }) => new URL(href, location).href);
  return [...new Set([...every("a[href]").map((link) => link.href), ...advised])];
}

// Spare axe most of the page's elements: the drawn half of each formula, which screen readers
// never see, the inside of the other half, and the colouring of code that has no new kind of token.
function lighten() {
  for (const half of every("mjx-math[aria-hidden=true], math")) half.replaceChildren();
  const kinds = new Set();
  for (const code of every("pre")) {
    const known = kinds.size;
    for (const token of code.children) kinds.add(token.className);
    if (kinds.size === known) code.replaceChildren(code.textContent);
  }
}

const ids = () => every("[id]").map((element) => element.id);
const missingPictures = () => [...document.images].filter((picture) => !picture.naturalWidth).map(quoted);
// Without its size, a picture pushes the text down when it arrives.
const unsizedPictures = () => every("img:not([width][height][loading=lazy])").map(quoted);
