"""Split some working into its lines, and a line into its sides."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from .canonical_order import canonical
from .errors import NotationError
from .parsing import parse
from .parsing.preprocessor import with_backslashes
from .parsing.tokenizer import tokenize
from .to_text import tidy
from .tree import Node
from .vocabulary import Vocabulary

ARROW = re.compile(
    r"<=+>|=+>|->|[⇔⟺⇒⟹→∴]|\\(?:iff|implies|therefore|(?:Long|L|R)\w*arrow)(?![a-zA-Z])"
)
PLUS_OR_MINUS = re.compile(r"±|\\pm(?![a-zA-Z])|\+/-|^\+-|(?<= )\+-(?= )")
SIGN = r"[<>=!]=|[=<>≤≥≠∝≈]|\\(?:leq?|geq?|neq?|propto|approx)(?![a-zA-Z])"
_RELATION = re.compile(rf"[\s$&]*({SIGN})")
_NUMBER = re.compile(r"(?im)^[ \t]*(?:step (\d+)[.:)]?|\(?(\d+)\)|(\d+)\.)[ \t]+")
# What people add that is no mathematics: an equation's number, a heading, a sign of the end.
_ASIDE = re.compile(
    r"\\tag\{[^{}]*\}|(?<=[^-+*/^=<>\s])(?:\s{2,}|\s*\\q?quad\s*|\s*(?:\.{2,}|-{2,}|…+)\s*)\(\d+(?:\.\d+)?\)(?=\s*(?:#|$))"
    r"|(?<=\d) +\((?:to )?\d ?(?:d\.?p\.?|s\.?f\.?|decimal places|sig\.? figs?\.?)\)"
    r"|^[A-Za-z ,]+:\s*$|(?:\bQED|(?<=\s)\?+|\(Ans\.?\)|[∎□✓✔]|\\(?:checkmark|qed|square))\.?\s*$"
)
_LABEL = re.compile(r"([^-+*=<>!]{1,40}?)(?::=|≔|==?)(.+)", re.DOTALL)


@dataclass(frozen=True)
class Line:
    """A line, and how it stands to the one before."""

    relation: str
    tree: Node
    text: str
    reason: str = ""


def split_lines(working: str | Sequence[str]) -> list[str]:
    r"""Return the lines of some working. One that cannot have ended goes on to the next.

    >>> split_lines("= (a +\n b)^2  # why\n\n+ c \\\\ &= d")
    ['= (a + b)^2 + c  # why', '&= d']
    """
    text = working if isinstance(working, str) else "\n".join(working)
    text = with_backslashes(text.lstrip("\ufeff"))
    text = re.sub(r"\s(?:<--?|←)\s(?=[A-Za-z]{3,} [a-z])", " # ", text)
    text = re.sub(r"[≡≜≔]|:=|\\(?:equiv|triangleq|coloneqq)(?![a-z])", "=", text)
    text = re.sub(r"\\(begin|end)\{\w+\*?\}|\$\$|```|\\[\[\]]", "", text.replace("\\\\", "\n"))
    text = re.sub(r"(?m)^[^#\n]*", _split_at_semicolons, text)
    lines: list[list[str]] = []
    margin = 0  # of the row that began the last line
    for row in re.split(r"[\r\n]", _unnumbered(text)):
        maths, _, reason = map(tidy, _ASIDE.sub("", row).replace("&&", "#").partition("#"))
        last = lines[-1][0] if lines else ""
        indent, sign = len(row) - len(row.lstrip()), maths.lstrip("& ")[:1]
        # A minus may also begin a line of its own, so it must be indented, as an operation.
        is_operation = "=" in last or maths.startswith("- ")
        is_side = not _RELATION.search(maths.removesuffix("="))
        hangs = (indent > margin or maths[:1] == "&") and is_operation and is_side
        goes_on = (_open_brackets(last) > 0 and not leading_relation(maths)[0]) or (
            sign == "-" and hangs
        )
        if maths and last and (goes_on or last[-1] in "+-*/=" or sign == "+"):
            lines[-1] = [f"{last} {maths.lstrip('& ')}", lines[-1][1] or reason]
        elif maths.strip(".…"):
            lines.append([maths, reason])
            margin = indent
    return [f"{maths}  # {reason}" if reason else maths for maths, reason in lines]


def _open_brackets(text: str) -> int:
    return sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))


def _split_at_semicolons(maths: re.Match[str]) -> str:
    is_data = re.search(r"\d *; *[-\d.,]+ *;", maths[0]) and maths[0].count("=") < 2
    return "\n".join(split_outside_brackets(maths[0], r"(?<!\\);")) if not is_data else maths[0]


def split_outside_brackets(text: str, separator: str) -> list[str]:
    """Split a text at a pattern, but not inside brackets.

    >>> split_outside_brackets("f(a, b) = 0, c > 0", ",")
    ['f(a, b) = 0', ' c > 0']
    """
    parts, start = list[str](), 0
    for found in re.finditer(separator, text):
        before = text[start : found.start()]
        if _open_brackets(before) <= 0:
            parts, start = [*parts, before], found.end()
    return [*parts, text[start:]]


def _unnumbered(text: str) -> str:
    """Drop the numbers of lines. They count up, which tells them from the 1. of ``1. - p``."""
    numbers = [int("".join(found)[:9]) for found in _NUMBER.findall(text)]
    counts_up = numbers[1:] and numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    return _NUMBER.sub("", text) if counts_up else text


def leading_relation(text: str) -> tuple[str, str]:
    """Split off the relation or the arrow with which a line starts, if it has one."""
    if arrow := ARROW.match(text.lstrip(" \n$&")):
        return "", arrow.string[arrow.end() :]
    if found := _RELATION.match(text):
        return tokenize(found[1])[0].text, text[found.end() :]
    return "", text


def sides_of(text: str) -> list[tuple[str, str]]:
    """Split ``= a <= b`` into its sides, each with the sign before it, if it has one."""
    sign, text = leading_relation(text)
    pieces = split_outside_brackets(text, f"(?<![<>=!:])(?={SIGN})|:(?==)")
    return [
        (sign, pieces[0].strip(" &")),
        *((s, x.strip(" &")) for s, x in map(leading_relation, pieces[1:])),
    ]


def overall_sign(signs: Sequence[str]) -> str:
    """Return how the first line of a chain stands to the last, or "" if the chain does not say."""
    unequal = [sign for sign in signs if sign != "=="]
    for weak in ("<=", ">="):
        if unequal and set(unequal) <= {weak, weak[0]}:
            return weak[0] if weak[0] in unequal else weak
    return "==" if not unequal else "!=" if unequal == ["!="] else ""


def with_one_sign(text: str, sign: str) -> str:
    """Put a plus or a minus in the place of each ±."""
    return PLUS_OR_MINUS.sub(sign, text)


def split_label(text: str) -> tuple[str, str]:
    """Split ``R_B = R - 2`` into the name that it gives and the formula."""
    found = _LABEL.fullmatch(text.strip())
    return (found[1].strip(), found[2]) if found and not _open_brackets(found[1]) else ("", text)


def count_steps(lines: Sequence[Line], vocabulary: Vocabulary) -> int:
    """Count the lines after the first that are more than an earlier one in another order."""
    return len({canonical(line.tree, vocabulary) for line in lines}) - 1


def is_readable(text: str, vocabulary: Vocabulary) -> bool:
    try:
        parse(text, vocabulary)
    except NotationError:
        return False
    return True
