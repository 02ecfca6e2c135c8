"""The forms that a derivation passes through. Sound steps keep the value, so form is the work."""

import ast
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from gausslik.algebra.language.outline import outline, size
from gausslik.algebra.language.parser import parse
from gausslik.algebra.language.syntax import CALLS, CONSTANTS, names_in, own, typed
from gausslik.algebra.language.vocabulary import Vocabulary
from gausslik.algebra.language.words import SYNONYMS


@dataclass(frozen=True)
class Milestone:
    """A form that a line may have, as it is written. Names are separated by spaces.

    Parameters
    ----------
    words
        What the reader is told, such as "no product left".
    without, using
        Names or functions of which the line has none, and of which it has every one.
    only
        The names that it may use. Built-in functions are not restricted.
    once
        Names that it may hold only once each.
    solved_for
        A name that stands alone on one side of the line, and is not on the other.
    expanded
        Whether every bracket must be multiplied out.
    like
        A line that it must be, but for the order of its terms and factors.

    Examples
    --------
    >>> from gausslik.questions import Milestone
    >>> _ = Milestone("in terms of RSS, with no sum left", using="RSS", without="sum")
    """

    words: str
    _: KW_ONLY
    without: str = ""
    using: str = ""
    only: str = ""
    once: str = ""
    solved_for: str = ""
    expanded: bool = False
    like: str = ""

    def is_met(self, line: ast.expr, vocabulary: Vocabulary) -> bool:
        without, using, only, once, solved = (
            _names(words, vocabulary)
            for words in (self.without, self.using, self.only, self.once, self.solved_for)
        )
        names = names_in(line)
        written = [node.id for node in ast.walk(line) if isinstance(node, ast.Name)]
        return (
            not names & without
            and all(written.count(name) <= 1 for name in once)
            and names >= using
            and (not only or names <= {*only, *CALLS, *CONSTANTS})
            and solved <= _solved_for(line, vocabulary)
            and (not self.expanded or _is_expanded(line))
            and (not self.like or _same(line, parse(self.like, vocabulary), vocabulary))
        )


def _names(words: str, vocabulary: Vocabulary) -> set[str]:
    names = set()
    for word in words.replace(",", " ").split():
        name = own(word) if own(word) in vocabulary.names else SYNONYMS.get(word, word)
        if name not in (*vocabulary.names, *CALLS, *CONSTANTS):
            raise ValueError(f"A milestone names {typed(name)}, which is not declared.")
        names.add(name)
    return names


def _same(first: ast.expr, second: ast.expr, vocabulary: Vocabulary) -> bool:
    return outline(first, vocabulary) == outline(second, vocabulary)


def _solved_for(line: ast.expr, vocabulary: Vocabulary) -> set[str]:
    if not isinstance(line, ast.Compare):
        return set()
    sides = line.left, line.comparators[0]
    return {
        alone.id
        for alone, other in (sides, sides[::-1])
        if isinstance(alone, ast.Name) and alone.id not in vocabulary.reached(other)
    }


def _is_expanded(line: ast.expr) -> bool:
    def is_sum(node: ast.expr) -> bool:
        return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub)

    for node in ast.walk(line):
        match node:
            case ast.BinOp(op=ast.Mult() | ast.MatMult()):
                factors = [node.left, node.right]
            case ast.BinOp(op=ast.Sub(), right=factor) | ast.UnaryOp(operand=factor):
                factors = [factor]
            case ast.BinOp(op=ast.Pow(), left=factor, right=ast.Constant()):
                factors = [factor]
            case ast.Attribute(value=factor):
                factors = [factor]
            case _:
                factors = []
        if any(map(is_sum, factors)):
            return False
    return True


class LastLine:
    """The goal when none is stated: the form of the last line of the author's own working.

    A line has that form if it is that line in another order. It also has it if it needs no further
    name or function and is no longer, provided that this is true of none of the earlier lines.
    """

    words = ""

    def __init__(self, lines: Sequence[ast.expr], vocabulary: Vocabulary) -> None:
        self.line = lines[-1]
        self.only_reordered = _same(lines[0], self.line, vocabulary)
        earlier = [line for line in lines if not _same(line, self.line, vocabulary)]
        self.longest = 0
        for longest in (size(self.line), size(self.line) + 2):
            if not any(self._resembles(line, longest, vocabulary) for line in earlier):
                self.longest = longest

    def _resembles(self, line: ast.expr, longest: int, vocabulary: Vocabulary) -> bool:
        return (
            size(line) <= longest
            and names_in(line) <= names_in(self.line)
            and _solved_for(line, vocabulary) >= _solved_for(self.line, vocabulary)
            and (_is_expanded(line) or not _is_expanded(self.line) or size(line) <= size(self.line))
        )

    def is_met(self, line: ast.expr, vocabulary: Vocabulary) -> bool:
        if self.only_reordered:
            return ast.dump(line) == ast.dump(self.line)
        return _same(line, self.line, vocabulary) or self._resembles(line, self.longest, vocabulary)
