"""The forms that a derivation passes through. Sound steps keep the value, so form is the work."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from gausslik.algebra.language import tree
from gausslik.algebra.language.canonical_order import canonical
from gausslik.algebra.language.functions import CONSTANTS, FUNCTIONS, SYNONYMS, escaped, unescaped
from gausslik.algebra.language.parsing import parse
from gausslik.algebra.language.tree import Node
from gausslik.algebra.language.vocabulary import Vocabulary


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

    def is_met(self, line: Node, vocabulary: Vocabulary) -> bool:
        without, using, only, once, solved = (
            _names(words, vocabulary)
            for words in (self.without, self.using, self.only, self.once, self.solved_for)
        )
        names = line.names
        written = [node.head for node in line.walk()]
        return (
            not names & without
            and all(written.count(name) <= 1 for name in once)
            and names >= using
            and (not only or names <= {*only, *FUNCTIONS, *CONSTANTS})
            and solved <= _solved_for(line, vocabulary)
            and (not self.expanded or _is_expanded(line))
            and (not self.like or _same(line, parse(self.like, vocabulary), vocabulary))
        )


def _names(words: str, vocabulary: Vocabulary) -> set[str]:
    names = set()
    for word in words.replace(",", " ").split():
        name = escaped(word) if escaped(word) in vocabulary.names else SYNONYMS.get(word, word)
        if name not in (*vocabulary.names, *FUNCTIONS, *CONSTANTS):
            raise ValueError(f"A milestone names {unescaped(name)}, which is not declared.")
        names.add(name)
    return names


def _same(first: Node, second: Node, vocabulary: Vocabulary) -> bool:
    return canonical(first, vocabulary) == canonical(second, vocabulary)


def _solved_for(line: Node, vocabulary: Vocabulary) -> set[str]:
    if not isinstance(line, tree.Relation):
        return set()
    sides = line.left, line.right
    return {
        alone.name
        for alone, other in (sides, sides[::-1])
        if isinstance(alone, tree.Name) and alone.name not in vocabulary.reached(other)
    }


def _is_expanded(line: Node) -> bool:
    for node in line.walk():
        match node:
            case tree.Multiply() | tree.MatrixProduct() | tree.Negation() | tree.Transpose():
                factors = node.children
            case tree.Subtract(_, factor) | tree.Power(factor, tree.Number()):
                factors = (factor,)
            case _:
                factors = ()
        if any(isinstance(factor, tree.Add | tree.Subtract) for factor in factors):
            return False
    return True


class LastLine:
    """The goal when none is stated: the form of the last line of the author's own working.

    A line has that form if it is that line in another order. It also has it if it needs no further
    name or function and is no longer, provided that this is true of none of the earlier lines.
    """

    words = ""

    def __init__(self, lines: Sequence[Node], vocabulary: Vocabulary) -> None:
        self.line = lines[-1]
        self.only_reordered = _same(lines[0], self.line, vocabulary)
        earlier = [line for line in lines if not _same(line, self.line, vocabulary)]
        self.longest = 0
        for longest in (self.line.size, self.line.size + 2):
            if not any(self._resembles(line, longest, vocabulary) for line in earlier):
                self.longest = longest

    def _resembles(self, line: Node, longest: int, vocabulary: Vocabulary) -> bool:
        return (
            line.size <= longest
            and line.names <= self.line.names
            and _solved_for(line, vocabulary) >= _solved_for(self.line, vocabulary)
            and (_is_expanded(line) or not _is_expanded(self.line) or line.size <= self.line.size)
        )

    def is_met(self, line: Node, vocabulary: Vocabulary) -> bool:
        if self.only_reordered:
            return line == self.line
        return _same(line, self.line, vocabulary) or self._resembles(line, self.longest, vocabulary)
