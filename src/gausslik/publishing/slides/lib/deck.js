// Set the mathematics, carry what does not fit to a further slide, and start reveal.js.

const BOTTOM = 700; // of a slide's 720 pixels
const WIDTH = 1168;
const REASONS = 230; // the narrowest column of reasons worth having
const PICTURE = 400; // the least height to which a picture gives way

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const box = (element) => element.getBoundingClientRect();
const blocks = (slide) => [...slide.children].filter((e) => !e.matches("h1, h2, aside"));
const excess = (slide) => box(blocks(slide).at(-1) ?? slide.firstElementChild).bottom - box(slide).top - BOTTOM;

function fitWidth(rows) {
  const widest = (k) => Math.max(...all(`.row > :nth-child(${k}) > *`, rows).map((e) => box(e).width));
  const [left, right] = [widest(1), widest(2)];
  const isChain = all(".row + .row > :first-child > *", rows).every((e) => box(e).width < 1);
  const reasons = all(".reason", rows).some((e) => e.textContent.length > 8) ? REASONS : 110;
  if (left + right + reasons <= WIDTH) return;
  if (isChain) rows.classList.add("stacked");
  const needed = isChain ? Math.max(left, right + 30) : left + right;
  if (!isChain || right + 30 + reasons > WIDTH) rows.classList.add("under");
  if (needed > WIDTH) for (const side of all(".row > .math", rows)) side.style.fontSize = `${WIDTH / needed}em`;
}

// Number each block by the click that shows it.
function markClicks(slide) {
  let click = 0;
  for (const block of blocks(slide)) {
    if (block.matches(".pause")) {
      click += 1;
      block.remove();
      continue;
    }
    block.dataset.click = click;
    const parts = block.matches(".steps, ul, ol") ? [...block.children] : [];
    parts.forEach((part, k) => (part.dataset.click = click += Number(k > 0)));
  }
}

// Return what must move to the next slide: whole clicks if it can, or else the end of a block.
function overflow(slide) {
  const content = blocks(slide);
  const fits = (element) => box(element).bottom - box(slide).top <= BOTTOM;
  const first = content.findIndex((block) => !fits(block));
  // A mark stays with the last steps that it speaks of.
  const isMark = content[first].querySelector(":scope > small") && content[first - 1]?.matches(".rows");
  const place = isMark ? first - 1 : first;
  const block = content[place];
  const start = content.findIndex((other) => other.dataset.click === block.dataset.click);
  if (start > 0) return content.slice(start);
  const holder = block.querySelector(":scope > tbody") ?? block;
  const parts = block.matches(".rows, ul, ol, blockquote, table") ? [...holder.children] : [];
  const kept = Math.min(parts.filter(fits).length, parts.length - (block.matches(".steps") ? 2 : 1));
  if (kept < (block.matches(".steps") ? 2 : 1)) return content.slice(place || 1);
  const rest = block.cloneNode(true);
  const copies = [...(rest.querySelector(":scope > tbody") ?? rest).children];
  copies.slice(0, kept - block.matches(".steps")).forEach((copy) => copy.remove()); // repeat the line reached
  parts.slice(kept).forEach((part) => part.remove());
  if (block.matches("ol")) rest.start += kept;
  if (block.matches(".stacked")) rest.firstElementChild.firstElementChild.replaceChildren();
  return [rest, ...content.slice(place + 1)];
}

function paginate(slide) {
  const picture = slide.querySelector("img");
  if (picture && excess(slide) > 0 && picture.height - excess(slide) >= PICTURE) {
    picture.style.height = `${picture.height - excess(slide) - 1}px`;
  }
  for (const size of [28, 26]) if (excess(slide) > 0) slide.style.fontSize = `${size}px`;
  if (excess(slide) <= 0) return;
  const moved = overflow(slide);
  if (!moved.length) return;
  slide.style.fontSize = "";
  const next = document.createElement("section");
  next.append(...all(":scope > h2", slide).map((h) => h.cloneNode(true)), ...moved);
  next.append(slide.querySelector("aside").cloneNode(true));
  slide.after(next);
  paginate(slide);
  paginate(next);
}

// A slide with little on it gets larger type, and stands nearer the middle.
function spread(slide) {
  const title = slide.querySelector("h2");
  if (!title || slide.style.fontSize || slide.querySelector("img, iframe")) return;
  const narrowest = () => Math.min(...all(".reason", slide).filter((e) => e.scrollHeight > 45).map((e) => box(e).width));
  const isWide = (e) => box(e).right - box(slide).left > 1280 - (1280 - WIDTH) / 2 + 1;
  const hasRoom = () => excess(slide) < -30 && narrowest() >= REASONS && !all(".math, .reason, table, code", slide).some(isWide);
  for (const size of ["36px", "33px", ""]) {
    slide.style.fontSize = size;
    if (hasRoom()) break;
  }
  title.style.paddingBottom = `${Math.max(0, -excess(slide) * 0.3)}px`;
}

function reveal(slide) {
  const parts = all("[data-click]", slide);
  const first = Math.min(...parts.filter((e) => !e.querySelector("[data-click]")).map((e) => e.dataset.click));
  for (const part of parts.filter((e) => "waits" in slide.dataset || e.dataset.click > first)) {
    part.classList.add("fragment");
    part.dataset.fragmentIndex = part.dataset.click;
  }
}

async function start() {
  const deck = document.querySelector(".reveal");
  deck.classList.add("measuring");
  // The speaker's window has none of our styles, so there the browser sets the formulas itself.
  for (const formula of all("aside .math")) formula.innerHTML = MathJax.tex2mml(formula.textContent.trim().slice(2, -2), { display: formula.matches("div") });
  await MathJax.typesetPromise(all("section > :not(aside)"));
  deck.offsetWidth; // a layout starts the fonts loading
  await document.fonts.ready;
  all(".rows").forEach(fitWidth);
  for (const wide of all("section > table, div.math, p > span.math").filter((e) => box(e).width > WIDTH)) {
    wide.style.fontSize = `${(0.95 * parseFloat(getComputedStyle(wide).fontSize) * WIDTH) / box(wide).width}px`;
  }
  for (const slide of all("section")) {
    if (blocks(slide)[0]?.matches(".pause")) slide.dataset.waits = "";
    markClicks(slide);
    paginate(slide);
  }
  all("section").forEach(spread);
  all("section").forEach(reveal);
  deck.classList.remove("measuring");
  const isHandout = location.search.includes("print-pdf");
  await Reveal.initialize({
    width: 1280, height: 720, margin: isHandout ? 0.14 : 0, center: false, maxScale: 4, hash: true, transition: "none",
    slideNumber: "c/t", controls: false, pdfSeparateFragments: false, pdfMaxPagesPerSlide: 1,
    scrollActivationWidth: null, plugins: [RevealNotes],
  });
  document.documentElement.dataset.ready = "";
}

window.MathJax = {
  tex: { packages: { "[-]": ["noundefined"] } }, // so that a misspelt command shows as an error
  chtml: { matchFontHeight: false, scale: 1.08 },
  options: { enableMenu: false },
  startup: { pageReady: start },
};
