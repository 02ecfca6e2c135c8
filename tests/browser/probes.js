// What visit.py asks of a page. Each list names the offenders.

const every = (selector) => [...document.querySelectorAll(selector)];
const quoted = (element) => element.textContent.trim().slice(0, 80) || element.outerHTML.slice(0, 80);
const frame = () => new Promise(requestAnimationFrame);

async function openEverything() {
  for (const fold of every("details")) fold.open = true;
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
  const cases = every("[data-verdicts]").flatMap((form) => JSON.parse(form.dataset.verdicts).cases);
  const advised = cases.filter(({ see }) => see).map(({ see }) => new URL(see.href, location).href);
  return [...new Set([...every("a[href]").map((link) => link.href), ...advised])];
}

// Spare axe most of the page's elements: the drawn half of each formula, which screen readers
// never see, and the colouring of code that has no new kind of token.
function lighten() {
  for (const half of every("mjx-math[aria-hidden=true]")) half.replaceChildren();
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
