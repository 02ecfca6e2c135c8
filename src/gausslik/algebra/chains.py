"""Check a chain of steps under one set of assumptions, and lay out the result."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from .author_steps import step_name
from .budget import Budget
from .decision import Decision, decide, refuse_contradiction
from .display import Row, Working
from .language.errors import NotationError
from .language.functions import MOMENTS, unescaped
from .language.lines import Line
from .language.parsing import parse
from .language.to_latex import RELATION_LATEX, typeset
from .language.to_text import tidy
from .language.tree import Node, Relation
from .language.vocabulary import Step, Vocabulary
from .summary import summary

_OUTCOMES = {"refuted": "is false", "undecided": "is undecided"}


class DerivationError(ValueError):
    """A step is false or cannot be decided, or a step that is marked as flawed is not false."""


class Chain:
    """The steps of one derivation, under one set of assumptions."""

    def __init__(self, vocabulary: Vocabulary, given: str | Sequence[str]) -> None:
        self.vocabulary = vocabulary
        self.texts = [given] if isinstance(given, str) else list(given)
        self.given = [parse(text, vocabulary) for text in self.texts]
        if not all(isinstance(tree, Relation) for tree in self.given):
            raise NotationError("Each assumption must be an equation or inequality, like 'a > 0'.")
        refuse_contradiction(vocabulary, self.given, Budget())

    def check(self, before: Node, relation: str, after: Node, budget: Budget) -> Decision:
        """Decide one step."""
        vocabulary = self.vocabulary
        reached = vocabulary.reached(before, after)
        if (averages := sorted(reached & MOMENTS)) and not vocabulary.random:
            raise NotationError(
                f"{averages[0]} needs to know what is random. Declare the random names "
                '(in Python, with Notation(random="X")). Every other name is then a constant.'
            )
        given = (*self._moments_of(self._averaged(before, after)), *self.given)
        verdict = decide(Step(vocabulary, before, relation, after, given), budget)
        unspecified = filter(
            vocabulary.is_function, sorted(reached - vocabulary.definitions.keys())
        )
        for name in unspecified if verdict.status == "refuted" else ():
            if unescaped(name) != name:
                hint = f"You declared {unescaped(name)} as any function at all: leave it out"
                why = f"{verdict.counterexample} {hint}, for the built-in one."
                return replace(verdict, counterexample=why)
        return verdict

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
        rows = [Row(*self._sides(lines[0].tree), "", "defined")] if equations else []
        shown, verdicts = [lines[0].text], []
        for number, (before, after) in enumerate(zip(lines, lines[1:], strict=False), 1):
            where = step_name(number, label)
            try:
                verdict = self.check(before.tree, after.relation, after.tree, Budget())
            except ValueError as error:
                raise NotationError(f"{where}: {error}") from None
            line = f"  {'<=>' if equations else after.relation.replace('==', '=')} {after.text}"
            if flawed is not None:
                expect(verdict, number in flawed, where, f"    {before.text}\n{line}")
            if equations:
                left, middle, right = self._sides(after.tree)
                left = rf"\iff {left}"
            else:
                left = "" if rows else self._set(before.tree)
                middle, right = RELATION_LATEX[after.relation], self._set(after.tree)
            why = verdict.reason if verdict.status == "undecided" else verdict.counterexample
            rows.append(Row(left, middle, right, after.reason, verdict.status, why))
            shown.append(line + (f"    [{tidy(after.reason)}]" if after.reason else ""))
            verdicts.append(verdict)
        proved = "proved" if all(verdicts) else "fixed sizes"
        method = "attempt" if flawed is None else "flawed" if flawed else proved
        texts = [f"{line.relation} {line.text}".removeprefix("== ") for line in lines]
        trees = [line.tree for line in lines]
        random = frozenset[str]().union(*map(self._averaged, trees, trees[1:]))
        given = [*self._moments_of(random), *self.given]
        note = summary(verdicts, trees, given, random, self.vocabulary)
        return Working(
            *(label, method, note, tuple(rows), tuple(shown), int(equations)),
            conditions=tuple(verdict.conditions for verdict in verdicts),
            source={"notation": notation, "given": self.texts, "lines": texts},
        )

    def _set(self, tree: Node) -> str:
        return typeset(tree, self.vocabulary)

    def _sides(self, tree: Node) -> tuple[str, str, str]:
        assert isinstance(tree, Relation)
        return self._set(tree.left), RELATION_LATEX[tree.sign], self._set(tree.right)


def expect(verdict: Decision, flawed: bool, where: str, lines: str) -> None:
    if verdict.status in (("refuted",) if flawed else ("proved", "checked")):
        return
    outcome = _OUTCOMES.get(verdict.status, "is marked as flawed, but it holds")
    why = verdict.counterexample
    if verdict.status == "undecided":
        why = f"{verdict.reason} Try smaller steps, or add an assumption with given=."
    raise DerivationError(f"{where} {outcome}.\n{lines}\n{why}".strip())
