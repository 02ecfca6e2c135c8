"""Check a chain of steps under one set of assumptions, and lay out the result."""

from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from typing import Any

from .assuming import assume, beyond_two_moments
from .author_steps import step_name
from .budget import Budget, BudgetExceeded
from .decision import Decision, decide, decide_within, refuse_contradiction
from .display import Row, Working
from .language import tree
from .language.definitions import bearing_on, is_equation, with_definitions, with_links_cut
from .language.errors import NotationError
from .language.functions import MOMENTS, unescaped
from .language.lines import Line
from .language.substitution import substitute
from .language.to_latex import RELATION_LATEX, typeset
from .language.to_text import tidy
from .language.tree import Node, Relation
from .language.vocabulary import Step, Vocabulary
from .missing_assumptions import enough_entries
from .slips import SCREEN_WORK, Screen, Slip, find_slip
from .summary import summary

_OUTCOMES = {"refuted": "is false", "undecided": "is undecided"}
_UNUSED = "It may rest on an assumption that the checker cannot use in a proof."


class DerivationError(ValueError):
    """A step is false or cannot be decided, or a step that is marked as flawed is not false."""


class Chain:
    """The steps of one derivation, under one set of assumptions."""

    def __init__(
        self, vocabulary: Vocabulary, given: str | Sequence[str], strict: bool = True
    ) -> None:
        """Unless ``strict``, an assumption that cannot be read is set aside."""
        self.texts = [given] if isinstance(given, str) else list(given)
        self.vocabulary, self.given, self.restrictions, self.unread = assume(self.texts, vocabulary)
        self.stated = self.given  # without what a working adds
        for why in self.unread:
            # With word of matrices set aside, they would be taken for numbers, and commute.
            if strict or ("matri" in why and not self.vocabulary.shapes):
                raise NotationError(why)
        refuse_contradiction(*with_definitions(self.vocabulary, self.given, []), Budget())

    def knowing(self, vocabulary: Vocabulary, facts: Sequence[Node]) -> "Chain":
        """Return the chain with more names and more relations."""
        wider = copy(self)
        wider.vocabulary, wider.given = vocabulary, [*self.given, *facts]
        return wider

    def assuming(self, texts: Sequence[str]) -> "Chain":
        return self.knowing(*assume(texts, self.vocabulary)[:2])

    def check(
        self, before: Node, relation: str, after: Node, budget: Budget, starts: Sequence[Node] = ()
    ) -> Decision:
        """Decide one step, of a working that lives where its ``starts`` are defined."""
        step = self._step(before, relation, after, starts)
        vocabulary, before, after = step.vocabulary, step.before, step.after
        verdict = decide(step, budget)
        if not verdict and starts:
            verdict = decide_within(step, starts, budget) or verdict
        restrictions = bearing_on((before, after), self.restrictions, vocabulary)
        if verdict.status == "refuted" and restrictions:
            verdict = decide(replace(step, given=(*step.given, *restrictions)), budget)
            if verdict.status != "refuted":
                return Decision("undecided", reason=_UNUSED)
        if verdict.status == "refuted" and (doubt := self._may_exclude(before, after)):
            return Decision("undecided", reason=doubt)
        names = vocabulary.reached(before, after) - vocabulary.definitions.keys()
        unspecified = filter(vocabulary.is_function, sorted(names))
        for name in unspecified if verdict.status == "refuted" else ():
            if unescaped(name) != name:
                hint = f"You declared {unescaped(name)} as any function at all: leave it out"
                why = f"{verdict.counterexample} {hint}, for the built-in one."
                return replace(verdict, counterexample=why)
        return verdict

    def slip(
        self,
        before: Node,
        relation: str,
        after: Node,
        budget: Budget,
        starts: Sequence[Node] = (),
        known: Sequence[Node] = (),
    ) -> Slip | None:
        """Find what is wrong in a step that was refuted."""

        def follows(sign: str, edited: Node) -> bool:
            with suppress(NotationError):  # an edit may spoil the shapes
                verdict = self.check(before, sign, edited, budget, starts)
                return verdict.status in ("proved", "checked")
            return False

        return find_slip(self._step(before, relation, after, starts), follows, budget, known)

    def may_equal(
        self, budget: Budget, start: Node, line: Node, others: Sequence[Node]
    ) -> list[Node]:
        """Pick out the lines that could be equal to a false one. Its chain began at ``start``."""
        with suppress(BudgetExceeded, NotationError), budget.part(SCREEN_WORK) as work:
            screen = Screen(self._step(line, "==", start, [start]), work)
            if any(screen.points()):
                return list(filter(screen.passes, others))
        return list(others)

    def _step(self, before: Node, relation: str, after: Node, starts: Sequence[Node]) -> Step:
        """Gather all that a step may use."""
        vocabulary, given = with_definitions(self.vocabulary, self.given, (before, after))
        before, vocabulary = with_links_cut(before, vocabulary)
        after, vocabulary = with_links_cut(after, vocabulary)
        averages = sorted(vocabulary.reached(before, after) & MOMENTS)
        if averages and not vocabulary.random:
            raise NotationError(
                f"{averages[0]} needs to know what is random. Say which names are, as in "
                "“X random”. Every other name is then a constant."
            )
        moments = self._moments_of(self._averaged(*starts, before, after))
        given += _at_other_times((before, after), [*moments, *given], vocabulary)
        given += _laws_at_other_times((before, after), self.stated, vocabulary)
        given += _entries_exist((before, after), given, vocabulary)
        return Step(vocabulary, before, relation, after, (*moments, *given))

    def _may_exclude(self, *lines: Node) -> str:
        """Say why a counterexample may be one that the writer has ruled out, if it may."""
        vocabulary = self.vocabulary
        if self.unread and not vocabulary.reached(*lines).isdisjoint(vocabulary.symbols):
            return "It may rest on the assumption that was set aside."
        if any(beyond_two_moments(line, vocabulary) for line in lines):
            return "Of that distribution, the checker knows only the mean and the variance."
        return ""

    def assumptions_of(self, lines: Sequence[Node]) -> tuple[frozenset[str], list[Node]]:
        """Return the random names that some lines may average, and all that is assumed."""
        random = self._averaged(*lines)
        return random, [*self._moments_of(random), *self.given]

    def _averaged(self, *lines: Node) -> frozenset[str]:
        """Return the random names that some lines may average, and those tied to them."""
        vocabulary, random = self.vocabulary, frozenset[str]()
        if vocabulary.reached(*lines) & MOMENTS:
            while (more := vocabulary.reached(*lines, *self.given) & vocabulary.random) != random:
                random, lines = more, (*lines, *self._moments_of(more))
        return random

    def _moments_of(self, random: frozenset[str]) -> list[Node]:
        return [line for line in self.vocabulary.moments if self.vocabulary.reached(line) & random]

    def run(
        self, lines: Sequence[Line], label: str | None, flawed: set[int] | None, notation: Any
    ) -> Working:
        """Check the steps. Unless ``flawed`` is None, raise at the first unexpected verdict."""
        if not lines[1:]:
            raise NotationError(
                "A derivation needs at least one step after its first line. A repeat is no step."
            )
        equations = isinstance(lines[0].tree, Relation)
        rows = [Row(*_sides(lines[0].tree, self.vocabulary), "", "defined")] if equations else []
        shown, verdicts = [lines[0].text], []
        for number, (before, after) in enumerate(zip(lines, lines[1:], strict=False), 1):
            where = step_name(number, label)
            try:
                verdict = self.check(
                    before.tree, after.relation, after.tree, Budget(), [lines[0].tree]
                )
            except ValueError as error:
                raise NotationError(f"{where}: {error}") from None
            if flawed is None and verdict.status == "refuted":
                slip = self.slip(before.tree, after.relation, after.tree, Budget(), [lines[0].tree])
                verdict = replace(verdict, slip=slip)
            line = f"  {'<=>' if equations else after.relation.replace('==', '=')} {after.text}"
            if flawed is not None:
                expect(verdict, number in flawed, where, f"    {before.text}\n{line}")
            rows.append(row_of(after, verdict, self.vocabulary, None if rows else before.tree))
            shown.append(line + (f"    [{tidy(after.reason)}]" if after.reason else ""))
            verdicts.append(verdict)
        proved = "proved" if all(verdicts) else "fixed sizes"
        method = "attempt" if flawed is None else "flawed" if flawed else proved
        texts = [f"{line.relation} {line.text}".removeprefix("== ") for line in lines]
        trees = [line.tree for line in lines]
        random, given = self.assumptions_of(trees)
        note = summary(verdicts, trees, given, random, self.vocabulary)
        return Working(
            *(label, method, note, tuple(rows), tuple(shown)),
            conditions=tuple(verdict.conditions for verdict in verdicts),
            source={"notation": notation, "given": self.texts, "lines": texts},
        )


def row_of(line: Line, verdict: Decision, vocabulary: Vocabulary, left: Node | None) -> Row:
    """Typeset a step, with the line before it on its ``left`` if that is not shown yet."""
    if isinstance(line.tree, Relation):
        first, sign, last = _sides(line.tree, vocabulary)
        first = rf"\iff {first}"
    else:
        first = typeset(left, vocabulary) if left else ""
        sign, last = RELATION_LATEX[line.relation], typeset(line.tree, vocabulary)
    return Row(first, sign, last, line.reason, verdict.status, verdict.why, verdict.slip)


def _sides(line: Node, vocabulary: Vocabulary) -> tuple[str, str, str]:
    assert isinstance(line, Relation)
    rest = Relation(line.sides[1:], line.signs[1:]) if line.signs[1:] else line.right
    return typeset(line.left, vocabulary), RELATION_LATEX[line.sign], typeset(rest, vocabulary)


def _at_other_times(
    lines: Sequence[Node], given: Sequence[Node], vocabulary: Vocabulary
) -> list[Node]:
    """A moment or a sign that is stated of e_t, or of every e_i, holds of e_{t-1} too."""
    entries = (x for line in lines for x in line.walk() if isinstance(x, tree.Entry))
    times = {
        x.indices[0]: None for x in entries if x.indices[0].names == {"t"} and not x.indices[1:]
    }
    found = []
    for line in given if "t" not in vocabulary.indices else ():
        subscripts = {x.indices for x in line.walk() if isinstance(x, tree.Entry)}
        is_general = line.names & MOMENTS or not is_equation(line)
        for index in ("t", "i"):
            if is_general and subscripts == {(tree.Name(index),)}:
                found += [substitute(line, {index: time}, vocabulary) for time in times]
    return [line for line in dict.fromkeys(found) if line not in given]


def _laws_at_other_times(
    lines: Sequence[Node], given: Sequence[Node], vocabulary: Vocabulary
) -> list[Node]:
    """A law for y_t, such as y_t = ρ y_{t-1} + ε_t, holds at all the times that some lines span."""
    found = []
    for law in filter(is_equation, given if "t" not in vocabulary.indices else ()):
        own, parts = _lead(law.left), [x for line in lines for x in line.walk()]
        leads = [k for x in parts if x.head == law.left.head and (k := _lead(x)) is not None]
        if own is None or not leads or all(_lead(x) is None for x in law.right.walk()):
            continue
        for lead in sorted({*range(min(leads), max(leads) + 1)} - {own}):
            move = tree.Add if lead > own else tree.Subtract
            time = move(tree.Name("t"), tree.Number(str(abs(lead - own))))
            found.append(substitute(law, {"t": time}, vocabulary))
    return found


def _lead(node: Node) -> int | None:
    """Return how far an entry is ahead of time t, as -1 for y_{t-1}, if it is only a few steps."""
    match node:
        case tree.Entry(_, (tree.Name("t"),)):
            return 0
        case tree.Entry(_, (tree.Add(tree.Name("t"), tree.Number(steps)),)) if len(steps) == 1:
            return int(steps)
        case tree.Entry(_, (tree.Subtract(tree.Name("t"), tree.Number(steps)),)) if len(steps) == 1:
            return -int(steps)
    return None


def _entries_exist(
    lines: Sequence[Node], given: Sequence[Node], vocabulary: Vocabulary
) -> list[Relation]:
    """x_i > 0 speaks of x_2 too, so a line with x_2 in it has n ≥ 2."""
    every = {
        x.name
        for line in given
        for x in line.walk()
        if isinstance(x, tree.Entry) and x.names & vocabulary.indices.keys()
    }
    entries = (
        x for line in lines for x in line.walk() if isinstance(x, tree.Entry) and x.name in every
    )
    return enough_entries(entries, vocabulary)


def expect(verdict: Decision, flawed: bool, where: str, lines: str) -> None:
    if verdict.status in (("refuted",) if flawed else ("proved", "checked")):
        return
    outcome = _OUTCOMES.get(verdict.status, "is marked as flawed, but it holds")
    why = verdict.counterexample
    if verdict.status == "undecided":
        why = f"{verdict.reason} Try smaller steps, or add an assumption with given=."
    raise DerivationError(f"{where} {outcome}.\n{lines}\n{why}".strip())
