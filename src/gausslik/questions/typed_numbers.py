"""Read a number, or a list of numbers, as people type it.

The page, a notebook and an assignment all use this grammar. The page answers by itself only for
plain decimals and fractions: see ``publishing/static/work/numbers.js``.
"""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

# Applied in turn, before the text is split.
_RESPELLINGS = {
    r"[$`]|\\[()[\]]|\\(left|right)\b|\\(?=[{}])": "",  # LaTeX's and Markdown's wrappings
    r"([^\S\n]|\\[,; ]|\\q?quad)+": " ",
    r"[−–—‐‑]": "-",
    r"\s*[/⁄÷]\s*": "/",
    r"\s*(≈|:=|≔|==?)\s*": "=",
    r"^\s*([^\W\d]\w*(, ?[^\W\d]\w*)+)=": r"[\1]=",  # b, m = 1, 2
    r"(?<=\d) ?[xX] ?(?=10 ?(\^|\*\*|[⁻⁰¹²³⁴-⁹]))": "*",  # 5 x 10^3
    r"\.\s*$": "",  # a full stop
}

# These always part two entries. A gap or a bare comma may also stand inside one: 11 354 or 1,5.
_SEPARATOR = r"[;\n]|,? and |, |,$"
_GAP = r"(?<=[\d.)\]}¼-¾⅐-⅞]) (?=[+-]?[\d.([¼-¾⅐-⅞]|[^ ,]+=)|(?<=[)\]])(?=[([])"
_SPLITS = [_SEPARATOR + more for more in ("", f"|{_GAP}", "|,", f"|{_GAP}|,")]

_DECIMAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_AMBIGUOUS = re.compile(r"(?<![\d.,])([1-9]\d{0,2}),(\d{3})(?![\d.,eE])")  # 2,647
_GROUPED = re.compile(r"(?<![\d.,])[1-9]\d{0,2}((,\d{3})+(?![\d,eE])|( \d{3})+(?!\d))")
_DECIMAL_COMMA = re.compile(r"(?<![\w.,)])(\d*),(\d+)(?![\d.,])")
_ARGUMENTS = re.compile(r"[^\W\d]{2} ?\(.*,")  # the comma of log(8,2) is in no number

WORK = 100_000  # units, for a number that is typed as a formula

Entry = tuple[str, str]  # its name, if it was given one, and the text of its value


def readings(text: str, count: int, names: Sequence[str] = ()) -> list[list[float]]:
    """Return what a text may mean, where `count` numbers with these `names` are wanted.

    There are two readings if a comma may either group thousands or mark the decimals. A reading
    has another length only if there is none of `count`. With no reading, raise ValueError.

    >>> readings("1,5", 1), readings("1,5", 2), readings("2,647", 1)
    ([[1.5]], [[1.0, 5.0]], [[2.647], [2647.0]])
    >>> readings("m = ½, b = -sqrt(4)", 2, ["b", "m"])
    [[-2.0, 0.5]]
    """
    for pattern, spelling in _RESPELLINGS.items():
        text = re.sub(pattern, spelling, text)
    if sum(map(text.count, ")]}")) > sum(map(text.count, "([{")):
        text = f"[{text}"  # a list's first bracket was forgotten
    splits = [_entries(text, separator) for separator in _SPLITS]
    errors = []
    for entries in sorted(splits, key=lambda entries: len(entries) != count):
        try:
            parts = _in_order(entries, names)
            decimal, grouped = ([_value(part, comma) for part in parts] for comma in (".", ""))
            return [decimal] if decimal == grouped else [decimal, grouped]
        except ValueError as error:
            errors.append(error)
    raise errors[0]


def _outermost(text: str) -> str:
    """Blank out whatever stands inside brackets.

    >>> _outermost("log(8, 2), [1, (2)]")
    'log(____), [______]'
    """
    depth, kept = 0, []
    for char in text:
        depth -= char in ")]}"
        kept.append("_" if depth > 0 else char)
        depth += char in "([{"
    return "".join(kept)


def _entries(text: str, separator: str) -> list[Entry]:
    """Split a list and the lists inside it. The name of a whole list goes to its first entry."""
    text = text.strip()
    outer = _outermost(text)
    if cuts := [at for found in re.finditer(separator, outer) for at in found.span()]:
        parts = [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]
        return [entry for part in parts[::2] for entry in _entries(part, separator)]
    if named := re.match(r"([^=<>!]*)=", outer):
        entries = _entries(text[named.end() :], separator)
        name = text[: named.end(1)]
        return [(name, part) for _, part in entries[:1]] + entries[1:]
    if listed := re.fullmatch(r"[([{](_*)[)\]}]?", outer):  # its last bracket may be forgotten
        return _entries(text[1 : listed.end(1)], separator)
    return [("", text)] if text else []


def _in_order(entries: list[Entry], names: Sequence[str]) -> list[str]:
    """Put ``m=2, b=1`` or ``[m, b] = [2, 1]`` in the order of `names`, and drop the names."""
    if not entries:
        raise ValueError("Your answer holds no number.")
    typed, parts = [name.lower() for name, _ in entries], [part for _, part in entries]
    wanted = [name.lower() for name in names]
    if not any(typed[1:]):  # at most the whole list has a name, or a list of names
        typed = [name.strip("[]() ") for name in typed[0].split(",")]
        if len(parts) == 1 or (len(typed) == 1 and typed[0] not in wanted):
            return parts
    if len(typed) == len(parts) and sorted(typed) == sorted(wanted):
        return [parts[typed.index(name)] for name in wanted]
    order = ", ".join(names) or "that the question gives"
    raise ValueError(f"Give the numbers without names, in the order {order}.")


def _value(typed: str, comma: str) -> float:
    """Return the value of one entry, with `comma` in place of the comma of 2,647."""
    text = typed
    if not _ARGUMENTS.search(text):
        text = _AMBIGUOUS.sub(rf"\g<1>{comma}\g<2>", text)
        text = _GROUPED.sub(lambda digits: re.sub("[, ]", "", digits[0]), text)
        text = _DECIMAL_COMMA.sub(r"\1.\2", text)
    value = float(text) if _DECIMAL.fullmatch(text) else _worked_out(text)
    if not math.isfinite(value):
        raise ValueError(f"“{typed:.80}” is not one finite number.")
    return value


def _worked_out(text: str) -> float:
    # These are imported late, for they load sympy.
    from gausslik.algebra.budget import Budget, BudgetExceeded
    from gausslik.algebra.evaluating import NoValue, value_at
    from gausslik.algebra.language.errors import TooLargeToRead, Undeclared
    from gausslik.algebra.language.parsing import parse
    from gausslik.algebra.language.vocabulary import Vocabulary

    try:
        value = value_at(parse(text, Vocabulary()), Vocabulary(), {}, Budget(WORK))
    except Undeclared as error:
        raise ValueError(f"Give numbers only, not {error.name}.") from None
    except (BudgetExceeded, TooLargeToRead):
        value = math.inf
    except NoValue:
        return math.nan
    if math.isinf(value):
        raise OverflowError("Your answer is too large to work with.")
    return value
