// Rank the book's passages against a question, and quote the best part of each.

const MOST_RESULTS = 20;
const STOP_WORDS = new Set(
  "a an and are be can did do does how i in is it may me my of or s the to what when why".split(" "),
);
// A reader types names where the book prints symbols.
const SPELLINGS = [
  [/σ/g, " sigma "], [/π/g, " pi "], [/[φϕ]/g, " phi "], [/β/g, " beta "], [/μ/g, " mu "],
  [/λ/g, " lambda "], [/ρ/g, " rho "], [/ν/g, " nu "], [/χ/g, " chi "], [/ε/g, " epsilon "],
  [/ℓ|\bloglik\w*/g, " log likelihood "], [/²|(\^|\*\*)2\b/g, " squared "],
  [/\bn\s*[-−–]\s*(?=[p1]\b)/g, "n minus "], [/\bnon-?(?=normal|gaussian)/g, "not "],
  [/\bgaussian\b/g, "normal"], [/iz(?=e|ing|ation)/g, "is"],
];

function words(text) {
  const spelt = SPELLINGS.reduce((all, [from, to]) => all.replace(from, to), text.toLowerCase());
  return spelt.match(/\p{L}+|\d+/gu) ?? [];
}

const stem = (word) => (STOP_WORDS.has(word) ? null : word.replace(/(?<=.{3})(ing|ed|ly|es|e|(?<!s)s)$/, ""));

const index = new MiniSearch({
  fields: ["title", "text"],
  storeFields: ["title", "text", "page"],
  tokenize: words,
  processTerm: stem,
  searchOptions: {
    boost: { title: 3 },
    prefix: (term) => term.length > 3,
    fuzzy: (term) => term.length > 4 && 0.2,
    // These sections were written to answer what learners ask.
    boostDocument: (id) => (id.includes("#faq-") ? 2 : 1),
  },
});
index.addAll(passages);

// Return the sentence that holds most of the terms, and the next, with the terms marked.
function quote({ text, terms }) {
  const hits = (part) => new Set(words(part).map(stem).filter((word) => terms.includes(word))).size;
  const sentences = text.split(/(?<=[.?!]) /);
  const counts = sentences.map(hits);
  const best = counts.indexOf(Math.max(...counts));
  const excerpt = sentences.slice(best, best + 2).join(" ").replace(/^(.{260}\S*) .*/, "$1 …");
  return excerpt.split(/( )/).map((word) => (hits(word) ? element("mark", word) : word));
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function listed(result) {
  const link = Object.assign(element("a", result.title), { href: result.id });
  return element("li", link, element("small", result.page), element("p", ...quote(result)));
}

const box = document.querySelector("article input");

function showResults() {
  const results = index.search(box.value).slice(0, MOST_RESULTS);
  const outcome = results.length ? "The best matches come first." : "Nothing matches. Try other words.";
  document.querySelector("#found").textContent = box.value.trim() && outcome;
  document.querySelector("#results").replaceChildren(...results.map(listed));
}

box.value = new URLSearchParams(location.search).get("q") ?? "";
box.addEventListener("input", () => {
  history.replaceState(null, "", `?${new URLSearchParams({ q: box.value })}`); // for the Back button
  showResults();
});
showResults();
