"""Check every step of a derivation, and word the outcome."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import sympy as sp

from .decisions import Decision, with_and
from .display import Row, Working
from .language.lines import Line, is_readable, leading_relation
from .language.names import latex_name
from .language.parser import parse
from .language.syntax import CALLS, MOMENTS, RELATIONS, NotationError, names_in, own, tidy
from .language.typeset import RELATION_LATEX, typeset
from .language.vocabulary import Vocabulary
from .proving.matrices.anysize import AnySize
from .proving.meaning import Reader
from .steps import Step, check_step, refuse_contradiction
from .terms import declared

Written = str | Sequence[str]  # a step as its author types it

_OUTCOMES = {"refuted": "is false", "undecided": "is undecided"}


class DerivationError(ValueError):
    """A step is false or cannot be decided, or a step that is marked as flawed is not false."""


def reader_for(vocabulary: Vocabulary) -> Reader:
    return AnySize(vocabulary) if vocabulary.shapes else Reader(vocabulary)


class Chain:
    """The steps of one derivation, under one set of assumptions."""

    def __init__(self, vocabulary: Vocabulary, given: str | Sequence[str]) -> None:
        self.vocabulary = vocabulary
        self.used: dict[str, None] = {}
        self.averaged: set[str] = set()  # the random names whose moments the steps may use
        self.texts = [given] if isinstance(given, str) else list(given)
        self.given = [parse(text, vocabulary) for text in self.texts]
        if not all(isinstance(tree, ast.Compare) for tree in self.given):
            raise NotationError("Each assumption must be an equation or inequality, like 'a > 0'.")
        refuse_contradiction(vocabulary, self.given)

    def check(self, before: ast.expr, relation: str, after: ast.expr) -> Decision:
        """Decide one step."""
        vocabulary, given = self.vocabulary, self.given
        reached = vocabulary.reached(before, after)
        if averages := sorted(reached & set(MOMENTS)):
            if not vocabulary.random:
                raise NotationError(
                    f"{averages[0]} needs to know what is random. Declare the random names "
                    '(in Python, with Notation(random="X")). Every other name is then a constant.'
                )
            random, moments = self._moments(reached | vocabulary.reached(*given))
            self.averaged |= random
            given = [*moments, *given]
        verdict = check_step(vocabulary, Step(before, relation, after, given), self.used)
        for name in (*MOMENTS, "factorial", "binomial", "tan"):
            unspecified = own(name) in reached - vocabulary.definitions.keys()
            if verdict.status == "refuted" and unspecified and vocabulary.is_function(own(name)):
                why = f"{verdict.counterexample} You declared {name} as any function at all: "
                return replace(verdict, counterexample=why + "leave it out, for the built-in one.")
        return verdict

    def _moments(self, names: set[str]) -> tuple[set[str], list[ast.expr]]:
        """Return the random names among these or tied to them, and what is assumed of those."""
        vocabulary = self.vocabulary
        random = names & vocabulary.random
        moments = [tree for tree in vocabulary.moments if vocabulary.reached(tree) & random]
        tied = vocabulary.reached(*moments) & vocabulary.random
        return (random, moments) if tied <= random else self._moments(random | tied)

    def read(self, start: str, steps: Sequence[Written], label: str | None) -> list[Line]:
        """Read the first line and the steps, as `Notation.derive` takes them."""
        lines = [Line("==", parse(start, self.vocabulary), tidy(start))]
        for step in (line for given in steps for line in self._unpacked(given)):
            relation, text, reason = _parts(step)
            try:
                tree = parse(text, self.vocabulary)
                if self._is_line(reason, tree):
                    raise NotationError(
                        f"{reason!r} stands where the reason goes. Make it a step of its own, "
                        "or put it between dollar signs."
                    )
            except NotationError as error:
                raise NotationError(f"{_where(len(lines), label)}: {error}") from None
            lines.append(Line(relation, tree, tidy(text), reason))
        return lines

    def _unpacked(self, step: Written) -> Sequence[Written]:
        """A list of lines is so many steps. Any other list is a line with its reason."""
        if not isinstance(step, list) or not step:
            return [step]
        texts = [leading_relation(part)[1] for part in step if isinstance(part, str)]
        if len(texts) < len(step):
            return step
        if all(not self._is_prose(text) and is_readable(text, self.vocabulary) for text in texts):
            kinds = {isinstance(parse(text, self.vocabulary), ast.Compare) for text in texts}
            return step if len(kinds) == 1 else [step]
        return [step]

    def _is_prose(self, text: str) -> bool:
        """Tell a reason that could be read as a product, such as "by (3.2)", or "+ b"."""
        word = re.match(r"\s*([A-Za-z]{2,})\s+[\w(]", text)
        unknown = word and word[1] not in (*self.vocabulary.names, *CALLS, "ln")
        return bool(unknown) or "$" in text or text.lstrip().startswith("+")

    def _is_line(self, reason: str, line: ast.expr) -> bool:
        """Tell whether a reason is a formula of the line's own kind, and so was meant as a step."""
        relation, text = leading_relation(reason)
        if self._is_prose(text) or not re.search(r"[-+*/^(=<>²\d]", reason):
            return False
        try:
            tree = parse(text, self.vocabulary)
        except NotationError:
            try:
                tree = parse(text, self.vocabulary, strict=False)
            except NotationError:
                return False
            strangers = names_in(tree) - {*self.vocabulary.names, *CALLS, "pi"}
            if any(len(name) > 1 for name in strangers):
                return False
        signs = [[type(op) for op in getattr(node, "ops", ())] for node in (tree, line)]
        return bool(relation) or signs[0] == signs[1]

    def run(
        self, lines: Sequence[Line], label: str | None, flawed: set[int] | None, notation: Any
    ) -> Working:
        """Check the steps. Unless ``flawed`` is None, raise at the first unexpected verdict."""
        if not lines[1:]:
            raise NotationError(
                "A derivation needs at least one step after its first line. A repeat is no step."
            )
        equations = isinstance(lines[0].tree, ast.Compare)
        rows = [Row(*self._sides(lines[0].tree), "", "defined")] if equations else []
        shown, verdicts = [lines[0].text], []
        for number, (before, after) in enumerate(zip(lines, lines[1:], strict=False), 1):
            where = _where(number, label)
            try:
                verdict = self.check(before.tree, after.relation, after.tree)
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
        return Working(
            *(label, method, self._note(verdicts), tuple(rows), tuple(shown), int(equations)),
            conditions=tuple(verdict.conditions for verdict in verdicts),
            source={"notation": notation, "given": self.texts, "lines": texts},
        )

    def _set(self, tree: ast.expr) -> str:
        return typeset(tree, self.vocabulary)

    def _sides(self, tree: ast.expr) -> tuple[str, str, str]:
        assert isinstance(tree, ast.Compare)
        relation = RELATION_LATEX[RELATIONS[type(tree.ops[0])]]
        return self._set(tree.left), relation, self._set(tree.comparators[0])

    def _note(self, verdicts: list[Decision]) -> str:
        """Say what was shown, and under which assumptions."""
        counts, conditions = self._assumed()
        groups: dict[str, list[str]] = {}
        for number, verdict in enumerate(verdicts, 1):
            words = {
                "refuted": "refuted by a counterexample",
                "checked": f"checked exactly at {verdict.reason} only",
                "proved": "proved symbolically"
                + (f" for every {with_and(counts)}" if counts else ""),
            }.get(verdict.status, verdict.status)
            groups.setdefault(words, []).append(str(number))
        clauses = [
            f"step {steps[0]} is {words}"
            if len(steps) == 1
            else f"steps {with_and(steps)} are {words}"
            for words, steps in sorted(groups.items(), key=lambda g: g[0].startswith("proved"))
        ]
        if len(groups) == 1 and (len(verdicts) == 1 or verdicts[0].status in ("proved", "checked")):
            clauses = list(groups)
        sentence = "; ".join(clauses) + (f", given {with_and(conditions)}" if conditions else "")
        sentence += ", wherever each inverse exists" if "inv" in self.used else ""
        return f"{sentence[0].upper()}{sentence[1:]}.{_needs(verdicts)}"

    def _assumed(self) -> tuple[list[str], list[str]]:
        """List the counts that the lines use, and the conditions on the other names."""
        vocabulary, counts, conditions = self.vocabulary, [], []
        for name, symbol in vocabulary.symbols.items():
            if name not in self.used or name in vocabulary.indices:
                continue
            entry = isinstance(symbol, sp.IndexedBase)
            facts = declared(
                symbol if isinstance(symbol, sp.Symbol) else symbol[0] if entry else symbol(0)
            )
            spelt = latex_name(
                name, vocabulary.latex, "i" if entry and name not in vocabulary.shapes else ""
            )
            if facts.get("integer"):
                counts.append(f"${spelt}$")
            elif facts.get("nonnegative"):
                conditions.append(
                    f"${spelt} > 0$" if facts.get("positive") else rf"${spelt} \ge 0$"
                )
            elif name in vocabulary.symmetric:
                conditions.append(rf"${spelt} = {spelt}^{{\mathsf{{T}}}}$")
        stated = [*self._moments(self.averaged)[1], *self.given]
        return counts, conditions + [f"${self._set(tree)}$" for tree in stated] + self._laws()

    def _laws(self) -> list[str]:
        """Say which of the random names are independent, uncorrelated or normal."""
        vocabulary, laws = self.vocabulary, []
        for law in ("independent", "uncorrelated", "normal"):
            names = sorted(self.averaged & getattr(vocabulary, law))
            entries = ["i" if vocabulary.is_sequence(name) else "" for name in names]
            if names[1:] or any(entries) or (names and law == "normal"):
                spelt = (
                    latex_name(x, vocabulary.latex, i) for x, i in zip(names, entries, strict=True)
                )
                laws.append(f"{law} ${', '.join(spelt)}$")
        return laws


def _needs(verdicts: list[Decision]) -> str:
    """Say what the steps need beyond the assumptions, each condition at its first step."""
    sentences, said = "", set[str]()
    for number, verdict in enumerate(verdicts, 1):
        if new := [f"${condition}$" for condition in verdict.conditions if condition not in said]:
            sentences += f" {f'Step {number}' if verdicts[1:] else 'It'} needs {with_and(new)}."
            said.update(verdict.conditions)
    return sentences


def _where(number: int, label: str | None) -> str:
    return f"Step {number}" + (f" of {label}" if label else "")


def _parts(step: Written) -> tuple[str, str, str]:
    """Return a step's relation, line and reason."""
    parts: list[Any] = list(step) if isinstance(step, tuple | list) else [step]
    if parts and all(isinstance(part, str) for part in parts):
        relation, line = leading_relation(parts[0])
        rest = [line, *parts[1:]] if line.strip() or not parts[0].strip() else parts[1:]
        if len(rest) in (1, 2):
            return relation or "==", rest[0], rest[1] if rest[1:] else ""
    raise NotationError(f"A step is ('line', 'reason') or ('<', 'line', 'reason'), not {step!r}.")


def expect(verdict: Decision, flawed: bool, where: str, lines: str) -> None:
    if verdict.status in (("refuted",) if flawed else ("proved", "checked")):
        return
    outcome = _OUTCOMES.get(verdict.status, "is marked as flawed, but it holds")
    why = verdict.counterexample
    if verdict.status == "undecided":
        why = f"{verdict.reason} Try smaller steps, or add an assumption with given=."
    raise DerivationError(f"{where} {outcome}.\n{lines}\n{why}".strip())
