// Read numbers as people type them, and find their verdict. The package computed every verdict and
// tolerance, so that these questions need no checker, and work in a page opened from a folder.

class BadAnswer extends Error {}

// Spell signs, fractions and powers of ten in one way, with no spaces inside a number.
function tidyNumbers(text) {
  return text
    .toLowerCase()
    .replace(/[−–—‐‑]/g, "-")
    .replace(/\s*[/⁄÷]\s*/g, "/")
    .replace(/\s*[=≈]\s*/g, "=")
    .replace(/\s*[×x*·]\s*10\s*(?:\^|\*\*)\s*[({]?([+-]?\d+)[)}]?/g, "e$1")
    .replace(/(^|[,;([=])\s*([+-])\s+/g, "$1$2")
    .replace(/(?<![\w.)\]])([+-]?)\(\s*([+-]?)([\d./]+)\s*\)(?![\d.(])/g, (_, outer, inner, digits, at, whole) =>
      // 1/(2/3) keeps its brackets, and is refused: without them it would mean something else.
      whole[at - 1] === "/" && digits.includes("/") ? _ : ((outer === "-") !== (inner === "-") ? "-" : "") + digits,
    )
    .trim();
}

// `comma` is what stands for the comma of 2,647, which may group thousands or mark the decimals.
function readDecimal(text, comma) {
  const either = text.replace(/^([+-]?[1-9]\d{0,2}),(\d{3})$/, `$1${comma}$2`);
  const grouped = /^[+-]?[1-9]\d{0,2}([, ]\d{3})+(\.\d*)?$/.test(either);
  const plain = grouped ? either.replace(/[, ]/g, "") : either.replace(",", ".");
  return /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/.test(plain) ? Number(plain) : NaN;
}

function splitNumbers(typed, count) {
  const text = tidyNumbers(typed).replace(/^[([{\s]+|[)\]}\s.]+$/g, "");
  if (count === 1 && /^[+-]?\d{1,3}(\s\d{3})+(\.\d*)?$/.test(text)) return [text.replace(/\s/g, " ")];
  // A comma may part two numbers or stand inside one. The count that is wanted says which.
  const bare = text.replace(/[)\]][,;\s]*[([]/g, "; ").replace(/,?\s+and\s+/g, " ");
  const splits = [/\s*[;,]\s+|[;\s]+/, /[;,\s]+/].map((gap) => bare.split(gap).filter(Boolean));
  return splits.find((split) => split.length === count) ?? splits.at(count > 1 ? 1 : 0);
}

// Put b=1, m=1.5 in the order of the question's own `names`, and drop them.
function unnamed(parts, names) {
  const pairs = parts.map((part) => part.match(/^(?:(\p{L}[^=]*)=)?(.*)$/u).slice(1));
  if (pairs.length === 1 || pairs.every(([name]) => !name)) return pairs.map(([, number]) => number);
  const ordered = names.map((wanted) => pairs.find(([name]) => name === wanted.toLowerCase())?.[1]);
  if (ordered.length === pairs.length && ordered.every(Boolean)) return ordered;
  const order = names.length ? `in the order ${names.join(", ")}` : "in the order that the question gives";
  throw new BadAnswer(`Give the numbers without names, ${order}.`);
}

function readNumbers(typed, count, names = [], comma = ".") {
  const numbers = unnamed(splitNumbers(typed, count), names).map((part) => {
    const [top, bottom = 1, ...more] = part.split("/").map((side) => readDecimal(side, comma));
    return more.length ? NaN : top / bottom;
  });
  const amount = (n) => (n === 1 ? "a single number" : `a list of ${n} numbers`);
  if (!numbers.length || !numbers.every(Number.isFinite)) {
    throw new BadAnswer(
      `“${typed.trim()}” cannot be read as ${amount(count)}. Work it out as a decimal or a fraction, ` +
        "such as −0.75 or −3/4, with no units or per cent sign.",
    );
  }
  if (numbers.length === count) return numbers;
  throw new BadAnswer(`Your answer is ${amount(numbers.length)}, but the question asks for ${amount(count)}.`);
}

function findCase(cases, answer) {
  return cases.find(({ value, tolerance }) => {
    const agrees = (wanted, k) => wanted === answer[k] || Math.abs(wanted - answer[k]) <= tolerance[k];
    return value.length === answer.length && value.every(agrees);
  });
}

function lookUpVerdict({ type, cases, otherwise, names }, answer) {
  let readings = [answer];
  try {
    if (type === "number") readings = [".", ""].map((comma) => readNumbers(answer[0], cases[0].value.length, names, comma));
  } catch (error) {
    if (!(error instanceof BadAnswer)) throw error;
    return { message: `Not in the right form. ${error.message}` };
  }
  // Of two readings a thousandfold apart, the one that is a known answer is the one that was meant.
  const known = readings.filter((reading) => findCase(cases, reading));
  const { message, correct, see } = findCase(cases, known[0] ?? readings[0]) ?? { message: otherwise, correct: false };
  if (new Set(readings.map(String)).size === 1) return { message, correct, see };
  const spelt = (known.length ? known : readings).map((reading) => reading.join(", "));
  if (known.length > 1) return { message: `Not in the right form. This could be ${spelt.join(" or ")}. Type the one that you mean.` };
  return { message: `${message} It was read as ${spelt.join(", and also as ")}.`, correct, see };
}
