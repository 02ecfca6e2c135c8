// Give the verdict on a choice, or on plain numbers, from the cases that the package computed. These
// need no checker, and so work in a folder. All other spellings are for questions/typed_numbers.py.

const DECIMAL = String.raw`[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,2})?`;
const PLAIN_NUMBER = new RegExp(`^(${DECIMAL})(?:/(${DECIMAL}))?$`);

// Return `count` decimals or fractions, or null. Here every comma and gap parts two numbers, so any
// other reading, such as of 1,5 as one and a half, has fewer than are wanted.
function plainNumbers(typed, count) {
  const text = typed.trim().replaceAll("−", "-").replace(/ *\/ */g, "/");
  const list = text.match(/^\[(.*)\]$|^\((.*)\)$/)?.slice(1).join("") ?? text;
  const numbers = list.trim().split(/ *[,;] *| +/).map((part) => {
    const [, top, bottom = 1] = part.match(PLAIN_NUMBER) ?? [];
    return top / bottom;
  });
  return numbers.length === count && numbers.every(Number.isFinite) ? numbers : null;
}

// Return null if only the checker can tell.
function quickVerdict({ type, cases, otherwise }, given) {
  const answer = type === "number" ? plainNumbers(given[0], cases[0].value.length) : given;
  if (!cases || !answer) return null;
  const found = cases.find(({ value, tolerance }) => {
    const agrees = (wanted, k) => wanted === answer[k] || Math.abs(wanted - answer[k]) <= tolerance[k];
    return value.length === answer.length && value.every(agrees);
  });
  const { message, correct, see } = found ?? { message: otherwise, correct: false };
  return { message, correct, see };
}
