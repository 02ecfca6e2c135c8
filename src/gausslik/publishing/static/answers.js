// Check the answers to number and choice questions. The package computed every verdict and
// tolerance; this script only reads what was typed and picks the first case that matches.

class BadAnswer extends Error {}

// Spell signs, fractions and powers of ten in one way, with no spaces inside a number.
function tidy(text) {
  return text
    .toLowerCase()
    .replace(/[−–—‐‑]/g, "-")
    .replace(/\s*[/⁄÷]\s*/g, "/")
    .replace(/\s*[×x*·]\s*10\s*(?:\^|\*\*)\s*[({]?([+-]?\d+)[)}]?/g, "e$1")
    .replace(/(^|[,;([])\s*([+-])\s+/g, "$1$2")
    .trim();
}

function readDecimal(text) {
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text)) {
    const [whole, decimal] = [text.replace(",", ""), text.replace(",", ".")];
    throw new BadAnswer(`“${text}” could be ${whole} or ${decimal}. Type the one that you mean.`);
  }
  const grouped = /^[+-]?[1-9]\d{0,2}([, ]\d{3})+(\.\d*)?$/.test(text);
  const plain = grouped ? text.replace(/[, ]/g, "") : text.replace(",", ".");
  return /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/.test(plain) ? Number(plain) : NaN;
}

function readNumber(text) {
  const [top, bottom = 1, ...more] = text.split("/").map(readDecimal);
  if (Number.isFinite(top / bottom) && !more.length) return top / bottom;
  throw new BadAnswer(
    `“${text}” cannot be read as a number. Work it out as a decimal or a fraction, ` +
      "such as −0.75 or −3/4, with no units or per cent sign.",
  );
}

function readNumbers(typed, count) {
  const text = tidy(typed).replace(/^[([{\s]+|[)\]}\s.]+$/g, "");
  if (count === 1 && /^[+-]?\d{1,3}(\s\d{3})+(\.\d*)?$/.test(text)) {
    return [readNumber(text.replace(/\s/g, " "))];
  }
  // A comma may part two numbers or stand inside one. The count that is wanted says which.
  const bare = text.replace(/[)\]][,;\s]*[([]/g, "; ").replace(/,?\s+and\s+/g, " ");
  const splits = [/\s*[;,]\s+|[;\s]+/, /[;,\s]+/].map((gap) => bare.split(gap).filter(Boolean));
  const parts = splits.find((split) => split.length === count) ?? splits.at(count > 1 ? 1 : 0);
  const numbers = (parts.length ? parts : [typed]).map(readNumber);
  if (numbers.length === count) return numbers;
  const amount = (n) => (n === 1 ? "a single number" : `a list of ${n} numbers`);
  throw new BadAnswer(
    `Your answer is ${amount(numbers.length)}, but the question asks for ${amount(count)}.`,
  );
}

function matches({ value, tolerance }, answer) {
  const agrees = (wanted, k) => wanted === answer[k] || Math.abs(wanted - answer[k]) <= tolerance[k];
  return value.length === answer.length && value.every(agrees);
}

function judge(form) {
  const { cases, otherwise } = JSON.parse(form.dataset.verdicts);
  let answer = new FormData(form).getAll("answer");
  if (!answer.join("").trim()) return { message: "This is not answered yet." };
  try {
    if (form.matches(".number")) answer = readNumbers(answer[0], cases[0].value.length);
  } catch (error) {
    if (!(error instanceof BadAnswer)) throw error;
    return { message: `Not in the right form. ${error.message}` };
  }
  return cases.find((known) => matches(known, answer)) ?? { message: otherwise, correct: false };
}

function show(place, { message, correct, see }) {
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const stop = message.indexOf(".") + 1;
  place.className = `verdict ${{ true: "right", false: "wrong" }[correct] ?? "unread"}`;
  place.replaceChildren(element("strong", { textContent: message.slice(0, stop) }), message.slice(stop));
  if (see) place.append(" See ", element("a", { href: see.href, textContent: see.text }), ".");
}

for (const form of document.querySelectorAll("form.question")) {
  const place = form.querySelector(".verdict");
  form.addEventListener("input", () => place.replaceChildren());
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    show(place, judge(form));
  });
}
