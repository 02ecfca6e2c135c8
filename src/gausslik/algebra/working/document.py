"""Some working as far as it has been read: its chains, and what each of its lines said."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from ..decision import Decision
from ..language import tree
from ..language.canonical_order import canonical
from ..language.definitions import can_define, defined, is_equation, varied
from ..language.errors import NotationError, Undeclared, Unrelated
from ..language.functions import escaped
from ..language.lines import PLUS_OR_MINUS, Line, sides_of, with_one_sign
from ..language.parsing import parse
from ..language.prose.clauses import Clause
from ..language.shapes import Shapes
from ..language.to_text import tidy, written
from ..language.tree import Node, Relation
from ..language.vocabulary import Vocabulary
from . import headings
from .knowledge import Knowledge
from .loose_steps import CONSTANT_WORDS

Kind = Literal["start", "definition", "given", "step", "remark"]
Sides = Sequence[tuple[str, str]]  # each side of a line as typed, with the sign before it


@dataclass(eq=False)
class Thread:
    """One chain: of expressions, or of equations."""

    lines: list[Node]
    title: str = ""  # its first left side as typed, by which a later line may take it up again
    is_exact: bool = True  # whether its last line equals its first
    in_si: Node | None = None  # its last line in SI units, if that had units
    mixes_units: bool = False  # whether a unit inside that line needs converting

    @property
    def last(self) -> Node:
        return self.lines[-1]

    @property
    def solves(self) -> bool:
        return isinstance(self.last, Relation)

    def is_called(self, title: str) -> bool:
        return title.replace(" ", "") == self.title.replace(" ", "")


@dataclass
class Statement:
    """What one part of a line says, and the verdict on it if it is a step."""

    number: int  # of the line
    kind: Kind
    line: Line
    vocabulary: Vocabulary
    thread: Thread | None = None
    left: Node | None = None  # the left side, if it was typed on this line
    decision: Decision = Decision("proved")
    has_words: bool = False  # whether words stand round it
    goes_on: bool = False  # whether only the right side of its equation was typed
    # For an equation that did not follow, and may yet prove to be a new one: see trials.py.
    trial: Literal["", "first", "worded", "bare"] = ""
    rival: Node | None = None  # the equation that it did not follow from


@dataclass
class Document:
    """The state that reading.py works on, from the top of some working down."""

    knowledge: Knowledge
    statements: list[Statement] = field(default_factory=list)
    threads: list[Thread] = field(default_factory=list)  # the one that is being written is last
    clause: Clause = Clause("")  # the one that is being read
    following: Sides = (("", ""),)  # the next formula

    @property
    def vocabulary(self) -> Vocabulary:
        return self.knowledge.vocabulary

    @property
    def is_exercise(self) -> bool:
        """In an exercise nothing is taken on the writer's word, and nothing is rounded."""
        return self.knowledge.is_exact

    @property
    def answer(self) -> Thread | None:
        """In an exercise, the chain from its first line."""
        return self.statements[0].thread if self.is_exercise else None

    @property
    def optimum(self) -> tree.Optimum | None:
        """The optimum that an exercise asks for, whose slopes may be set to 0."""
        lines = self.answer.lines if self.answer else []
        found = [x for x in lines if isinstance(x, tree.Optimum)]
        return found[-1] if found else None

    @property
    def heads_a_chain(self) -> bool:
        return bool(self.following[0][0])

    def free(self, *lines: Node) -> set[str]:
        return self.knowledge.free(*lines)

    def own_definitions(self) -> set[str]:
        """Return the names that the writer has defined, and that were not defined for them."""
        return self.vocabulary.definitions.keys() - self.knowledge.chain.vocabulary.definitions

    def equations(self, but: Thread | None = None) -> list[Node]:
        return [thread.last for thread in self.threads if thread.solves and thread is not but]

    def stated(self) -> list[Relation]:
        """Return the equations that are assumed, or taken as given."""
        return list(filter(is_equation, (*self.knowledge.chain.given, *self.knowledge.facts)))

    def brings_news(self, *lines: Node) -> bool:
        """Tell whether some lines have a name that nothing above has, and so cannot follow."""
        above = [line for thread in self.threads for line in thread.lines]
        seen = self.free(*above, *self.stated()) | {*CONSTANT_WORDS} | ({"n"} if above else set())
        return any(seen.isdisjoint([x, headings.estimated(x)]) for x in self.free(*lines))

    def holds(self, before: Node, sign: str, after: Node, thread: Thread | None = None) -> bool:
        with suppress(ValueError):  # the two cannot be compared
            return bool(self.knowledge.decide(before, sign, after, self.equations(thread)))
        return False

    def is_slope(self, thread: Thread) -> bool:
        """Tell whether a chain works out a derivative, which its writer may go on to set to 0."""
        first = thread.lines[0]
        while isinstance(first, tree.Negation | tree.Substitution):
            first = first.children[0]
        may_be_set = not self.is_exercise or self.optimum
        if not (may_be_set and isinstance(first, tree.Derivative) and self.free(thread.last)):
            return False
        is_worked_out = not varied([thread.last], self.vocabulary)
        leads_on = bool(self.following[0][1]) and not self.heads_a_chain
        return is_worked_out or leads_on or self.clause.role == "premise"

    def taken_up(self, title: str, head: Node | None) -> Thread | None:
        """Find the chain of expressions whose first line, or whose last, a line starts with."""
        shape = canonical(head, self.vocabulary) if head else None
        for thread in (x for x in reversed(self.threads) if not x.solves):
            ends = [thread.lines[0]] if thread.is_exact else []
            ends += [thread.last] if thread is self.threads[-1] or self.is_exercise else []
            is_named = thread.is_exact and thread.is_called(title)
            if is_named or shape in [canonical(end, self.vocabulary) for end in ends]:
                return thread
        return None

    def resume(self, thread: Thread) -> None:
        self.threads.remove(thread)
        self.threads.append(thread)

    def begin(self, lines: list[Node], kind: Kind, title: str = "") -> Statement:
        """Begin a chain, with one line or with the two sides of a definition."""
        self.threads.append(thread := Thread(lines, title))
        self.note_units(thread, lines[-1])
        self.knowledge.starts.append(lines[-1])
        whole = self.relation(lines[0], "==", lines[1]) if lines[1:] else lines[0]
        is_as_typed = kind != "given" and len(sides_of(self.clause.text)) < 3
        text = (tidy(self.clause.text) if is_as_typed else "") or written(whole)
        return self.note(kind, Line("==", whole, text, self.clause.reason), thread)

    def note(self, kind: Kind, line: Line, thread: Thread | None = None) -> Statement:
        statement = Statement(self.clause.number, kind, line, self.vocabulary, thread)
        statement.has_words = self.clause.has_words
        self.statements.append(statement)
        return statement

    def note_units(self, thread: Thread, line: Node) -> None:
        """Keep the SI form of the line that a chain is about to end with."""
        units = {bare: side.in_si for bare, side in self.clause.units.items() if side.in_si}

        def in_si(side: Node) -> Node:
            return self.parse(units[side.span.typed]) if side.span.typed in units else side

        sides = line.sides if isinstance(line, Relation) else (line,)
        thread.in_si, thread.mixes_units = None, self.clause.mixes_units
        if any(side.span.typed in units for side in sides):
            thread.in_si = line.mapped(in_si) if isinstance(line, Relation) else in_si(line)

    def define(self, name: Node, meaning: Node) -> None:
        self.knowledge.vocabulary = defined(name, meaning, self.vocabulary)

    def relation(self, left: Node, sign: str, right: Node = tree.ZERO) -> Relation:
        """Relate two sides, of which a 0 takes the shape of the other."""
        with suppress(NotationError):  # unlike shapes are refused when the line is checked
            left, right = Shapes(self.vocabulary).matched(left, right)
        return tree.relation(left, sign, right)

    def parse(self, text: str) -> Node:
        """Read a side, and declare what custom allows. With a ± in it, a side is a pair."""
        if PLUS_OR_MINUS.search(text) and not self.is_exercise:
            return tree.Tuple(tuple(self.parse(with_one_sign(text, sign)) for sign in "-+"))
        try:
            return parse(text, self.vocabulary)
        except Undeclared as error:
            is_solving = self.equations() and error.name not in CONSTANT_WORDS
            wider = headings.with_estimate(error.name, self.vocabulary)
            if not wider or (self.is_exercise and not is_solving):
                raise
        except Unrelated as error:
            if not (wider := self._with_dependence(error.name, error.variable)):
                raise
        self.knowledge.vocabulary = wider
        return self.parse(text)

    def _with_dependence(self, name: str, variable: str) -> Vocabulary | None:
        """Say how a name depends on a variable: by an equation above, or else in some way."""
        head = tree.Name(escaped(name))
        for line in filter(is_equation, (*self.equations()[::-1], *self.stated())):
            if line.left == head and can_define(head, line.right, self.vocabulary):
                return defined(head, line.right, self.vocabulary)
        if self.is_exercise or not name.isidentifier():
            return None
        return headings.with_dependence(name, variable, self.vocabulary)
