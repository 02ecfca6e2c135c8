"""Read several lines of working, set out as people set them out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from .canonical_order import canonical
from .errors import NotationError, Undeclared
from .functions import escaped
from .parsing import parse
from .parsing.preprocessor import with_backslashes
from .parsing.tokenizer import tokenize
from .to_text import tidy, written
from .tree import Entry, Name, Node, Relation
from .vocabulary import Vocabulary

_ARROW = re.compile(
    r"<=+>|=+>|->|[⇔⟺⇒⟹→∴]|\\(?:iff|implies|therefore|(?:Long|L|R)\w*arrow)(?![a-zA-Z])"
    r"|^(?i:so|then|hence|thus|therefore)[,:]? (?![-+*/=<>^] )"
)
_RELATION = re.compile(r"[\s$&]*([<>=!]=|[=<>≤≥≠]|\\(?:leq?|geq?|neq?)(?![a-zA-Z]))")
_NUMBER = re.compile(r"(?im)^[ \t]*(?:step (\d+)[.:)]?|\(?(\d+)\)|(\d+)\.)[ \t]+")
# What people add that is no mathematics: an equation's number, a heading, a sign of the end.
_ASIDE = re.compile(
    r"\\tag\{[^{}]*\}|(?<=[^-+*/^=<>\s])(?:\s{2,}|\s*\\q?quad\s*)\(\d+(?:\.\d+)?\)(?=\s*(?:#|$))"
    r"|^[A-Za-z ,]+:\s*$|(?:\bQED|∎|□)\.?\s*$"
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
    text = re.sub(r"\\(begin|end)\{\w+\*?\}|\$\$|```|\\[\[\]]", "", text.replace("\\\\", "\n"))
    text = re.sub(r"(?m)^[^#\n]*", lambda maths: re.sub(r"(?<!\\);", "\n", maths[0]), text)
    lines: list[list[str]] = []
    margin = 0  # of the row that began the last line
    for row in re.split(r"[\r\n]", _unnumbered(text)):
        maths, _, reason = map(tidy, _ASIDE.sub("", row).replace("&&", "#").partition("#"))
        last = lines[-1][0] if lines else ""
        unclosed = sum(map(last.count, "([{")) > sum(map(last.count, ")]}"))
        indent, sign = len(row) - len(row.lstrip()), maths.lstrip("& ")[:1]
        # A minus may also begin a line of its own, so it must hang under an equals sign.
        hangs = (
            (indent > margin or maths[:1] == "&") and "=" in last and not _RELATION.search(maths)
        )
        goes_on = (unclosed and not leading_relation(maths)[0]) or (sign == "-" and hangs)
        if maths and last and (goes_on or last[-1] in "+-*/=" or sign == "+"):
            lines[-1] = [f"{last} {maths.lstrip('& ')}", lines[-1][1] or reason]
        elif maths.strip(".…"):
            lines.append([maths, reason])
            margin = indent
    return [f"{maths}  # {reason}" if reason else maths for maths, reason in lines]


def _unnumbered(text: str) -> str:
    """Drop the numbers of lines. They count up, which tells them from the 1. of ``1. - p``."""
    numbers = [int("".join(found)[:9]) for found in _NUMBER.findall(text)]
    counts_up = numbers[1:] and numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    return _NUMBER.sub("", text) if counts_up else text


def leading_relation(text: str) -> tuple[str, str]:
    """Split off the relation or the arrow with which a line starts, if it has one."""
    if arrow := _ARROW.match(text.lstrip(" \n$&")):
        return "", arrow.string[arrow.end() :]
    if found := _RELATION.match(text):
        return tokenize(found[1])[0].text, text[found.end() :]
    return "", text


def pieces_of(line: str) -> list[str]:
    """Return the formulas in a line, without its reason, its arrows and its leading relation."""
    return [leading_relation(part)[1] for part in _ARROW.split(line.partition("#")[0])]


def split_label(text: str) -> tuple[str, str]:
    """Split ``R_B = R - 2`` into the name that it gives and the formula."""
    found = _LABEL.fullmatch(text.strip())
    unbracketed = found and sum(map(found[1].count, "([{")) == sum(map(found[1].count, ")]}"))
    return (found[1].strip(), found[2]) if found and unbracketed else ("", text)


def read_working(text: str, vocabulary: Vocabulary, given: Sequence[Node]) -> list[Line]:
    """Read lines that were typed as one piece of text."""
    texts, lines = split_lines(text), list[Line]()
    continued = not texts[1:] or bool(leading_relation(texts[1])[0])
    for number, line in enumerate(texts, 1):
        try:
            if lines:
                repeat = Line("==", lines[-1].tree, lines[-1].text)
                lines += read_line(line, vocabulary, lines) or [repeat]
            else:
                if continued and (texts[1:] or line.partition("#")[0].count("=") > 1):
                    line = _without_title(line, vocabulary, given)
                lines = first_lines(line, vocabulary, continued)
        except NotationError as error:
            raise NotationError(f"Line {number}: {error}") from None
    return lines


def read_line(text: str, vocabulary: Vocabulary, earlier: Sequence[Line]) -> list[Line]:
    """Return the steps in one line: ``a = b <= c`` holds up to three. A repeat is left out."""
    maths, _, reason = text.partition("#")
    relation, maths = leading_relation(maths)
    if isinstance(earlier[0].tree, Relation):
        steps = _equations(relation, maths, vocabulary, earlier[-1].tree)
    else:
        steps = _expressions(relation, maths, vocabulary, earlier)
    whole = tidy(maths) if len(steps) == 1 else ""
    lines = [Line(sign, tree, whole or written(tree), tidy(reason)) for sign, tree in steps]
    repeat = lines[0].relation == "==" and lines[0].tree == earlier[-1].tree
    return lines[1:] if repeat else lines


def _equations(
    relation: str, text: str, vocabulary: Vocabulary, before: Node
) -> list[tuple[str, Node]]:
    assert isinstance(before, Relation)
    steps: list[tuple[str, Node]] = []
    for part in _ARROW.split(text):
        tree = _without_hat(part, vocabulary)
        if relation == "==" and not isinstance(tree, Relation):  # the right side goes on
            tree = Relation((before.left, tree), before.signs[:1], span=tree.span)
        if not isinstance(tree, Relation) or relation not in ("", "=="):
            raise NotationError("The first line is an equation, so each line needs both its sides.")
        if any(sign != "==" for sign in tree.signs[1:]):
            raise NotationError("Write one inequality on each line.")
        _, *middle, last = tree.sides
        pairs = [(tree.left, side) for side in tree.sides[1:]]
        # In x = 6/2 = 3 the right side is rewritten, but in d/dx x² = 2x = 0 it is the left.
        kept = middle and canonical(last, vocabulary) == canonical(before.right, vocabulary)
        if kept and all(_share_a_name(tree.left, side, vocabulary) for side in middle):
            pairs = [(side, last) for side in (tree.left, *middle)]
        steps += [("==", replace(tree, sides=pair, signs=tree.signs[:1])) for pair in pairs]
    return steps


def _share_a_name(first: Node, second: Node, vocabulary: Vocabulary) -> bool:
    shared = first.names & second.names & {*vocabulary.names}
    return not all(map(vocabulary.is_whole, shared))


def _without_hat(text: str, vocabulary: Vocabulary) -> Node:
    """Read an equation, in which an unknown may put on a hat once it is solved for."""
    try:
        return parse(text, vocabulary)
    except Undeclared as error:
        unknown = escaped(re.sub("_?hat$", "", error.name))
        if unknown not in vocabulary.symbols:
            raise
        tree = parse(text, vocabulary, (error.name,))
        if unknown in tree.names:
            raise
        return _renamed(tree, error.name, unknown)


def _renamed(node: Node, old: str, new: str) -> Node:
    if node == Name(old):
        return Name(new, span=node.span)
    return node.mapped(lambda child: _renamed(child, old, new))


def _expressions(
    relation: str, text: str, vocabulary: Vocabulary, earlier: Sequence[Line]
) -> list[tuple[str, Node]]:
    label, rest = split_label(text)
    if label and not relation and not is_readable(label, vocabulary):
        text = rest
    tree = parse(text, vocabulary)
    if not isinstance(tree, Relation):
        return [(relation or "==", tree)]
    steps = list(zip([relation or "==", *tree.signs], tree.sides, strict=True))
    first = canonical(tree.left, vocabulary)
    if not relation and first == canonical(earlier[-1].tree, vocabulary):
        return steps[1:]
    if not relation and first == canonical(earlier[0].tree, vocabulary):
        if any(line.relation != "==" for line in earlier):
            raise NotationError("After an inequality, go on from it: start with the next sign.")
        return steps[1:]
    return steps


def _without_title(text: str, vocabulary: Vocabulary, given: Sequence[Node]) -> str:
    """Drop the S of ``S = (a + b)^2``, if nothing is known of it and so it only names the line."""
    label, rest = split_label(text)
    if not re.fullmatch(r"[^\W\d][^\s()/^]*(\([\w, ]+\))?", label):
        return text
    try:
        tree = parse(label, vocabulary)
    except Undeclared:
        return rest
    name = "" if isinstance(tree, Entry) else tree.head
    known = vocabulary.reached(parse(pieces_of(rest)[0], vocabulary), *given, *vocabulary.moments)
    return rest if name in vocabulary.symbols.keys() - known else text


def first_lines(text: str, vocabulary: Vocabulary, continued: bool) -> list[Line]:
    """Read the line that starts some working. If ``continued``, ``a = b`` is already a step."""
    maths = text.partition("#")[0]
    start, *arrows = _ARROW.split(maths)
    tree = parse(start, vocabulary)
    if isinstance(tree, Relation) and not arrows and (continued or tree.signs[1:]):
        first = Line("==", tree.left, written(tree.left))
        return [first, *read_line(text, vocabulary, [first])]
    first = Line("==", tree, tidy(start))
    return [first, *(read_line("=>".join(arrows), vocabulary, [first]) if arrows else [])]


def count_steps(lines: Sequence[Line], vocabulary: Vocabulary) -> int:
    """Count the lines after the first that are more than an earlier one in another order."""
    return len({canonical(line.tree, vocabulary) for line in lines}) - 1


def is_readable(text: str, vocabulary: Vocabulary) -> bool:
    try:
        parse(text, vocabulary)
    except NotationError:
        return False
    return True
