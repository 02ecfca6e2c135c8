"""Check every step of a derivation, and word the outcome."""

import ast
from collections.abc import Sequence
from contextlib import suppress

import sympy as sp

from .decisions import Decision
from .display import Row, Working
from .language.names import latex_name
from .language.syntax import RELATIONS, NotationError, parse, tidy
from .language.typeset import RELATION_LATEX, typeset
from .language.vocabulary import Vocabulary
from .matrix_steps import check_matrix_step
from .proving.matrices.anysize import AnySize
from .proving.matrices.reading import is_matrix
from .proving.meaning import Reader
from .steps import Step, assumptions, check_step, refuse_contradiction
from .terms import Stuck, declared

Written = str | tuple[str, ...]  # a step as its author types it

_SPELLINGS = {"=": "==", "≠": "!=", "≤": "<=", "≥": ">="}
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
        texts = [given] if isinstance(given, str) else given
        self.given = [parse(text, vocabulary.indices) for text in texts]
        if not all(isinstance(tree, ast.Compare) for tree in self.given):
            raise NotationError("Each assumption must be an equation or inequality, like 'a > 0'.")
        with suppress(Stuck):
            claims = assumptions(reader_for(vocabulary), self.given)
            refuse_contradiction(
                [c for c in claims if not is_matrix(c.left) and not is_matrix(c.right)]
            )

    def check(self, before: ast.expr, relation: str, after: ast.expr) -> Decision:
        check = check_matrix_step if self.vocabulary.shapes else check_step
        return check(self.vocabulary, Step(before, relation, after, self.given), self.used)

    def run(
        self, start: str, steps: Sequence[Written], label: str | None, flawed: set[int] | None
    ) -> Working:
        """Check the steps. Unless ``flawed`` is None, raise at the first unexpected verdict."""
        if not steps:
            raise NotationError("A derivation needs at least one step after its first line.")
        before, previous = parse(start, self.vocabulary.indices), start
        equations = isinstance(before, ast.Compare)
        rows = [Row(*self._sides(before), "", "defined")] if equations else []
        lines, verdicts = [tidy(start)], []
        for number, step in enumerate(steps, 1):
            relation, text, reason = _parts(step)
            where = f"Step {number}" + (f" of {label}" if label else "")
            try:
                after = parse(text, self.vocabulary.indices)
                verdict = self.check(before, relation, after)
            except ValueError as error:
                raise NotationError(f"{where}: {error}") from None
            line = f"  {'<=>' if equations else relation.replace('==', '=')} {tidy(text)}"
            if flawed is not None:
                expect(verdict, number in flawed, where, f"    {tidy(previous)}\n{line}")
            if equations:
                left, middle, right = self._sides(after)
                left = rf"\iff {left}"
            else:
                left = "" if rows else self._set(before)
                middle, right = RELATION_LATEX[relation], self._set(after)
            why = verdict.reason if verdict.status == "undecided" else verdict.counterexample
            rows.append(Row(left, middle, right, reason, verdict.status, why))
            lines.append(line + (f"    [{tidy(reason)}]" if reason else ""))
            verdicts.append(verdict)
            before, previous = after, text
        proved = "proved" if all(verdicts) else "fixed sizes"
        method = "attempt" if flawed is None else "flawed" if flawed else proved
        note = self._note(verdicts)
        return Working(label, method, note, tuple(rows), tuple(lines), int(equations))

    def _set(self, tree: ast.expr) -> str:
        return typeset(tree, self.vocabulary.latex)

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
                + (f" for every {_listed(counts)}" if counts else ""),
            }.get(verdict.status, verdict.status)
            groups.setdefault(words, []).append(str(number))
        clauses = [
            f"step {steps[0]} is {words}"
            if len(steps) == 1
            else f"steps {_listed(steps)} are {words}"
            for words, steps in sorted(groups.items(), key=lambda g: g[0].startswith("proved"))
        ]
        if len(groups) == 1 and (len(verdicts) == 1 or verdicts[0].status in ("proved", "checked")):
            clauses = list(groups)
        sentence = "; ".join(clauses) + (f", given {_listed(conditions)}" if conditions else "")
        sentence += ", wherever each inverse exists" if "inv" in self.used else ""
        return f"{sentence[0].upper()}{sentence[1:]}."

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
        return counts, conditions + [f"${self._set(tree)}$" for tree in self.given]


def _parts(step: Written) -> tuple[str, str, str]:
    """Return a step's relation, line and reason."""
    parts = list(step) if isinstance(step, tuple | list) else [step]
    if parts and all(isinstance(part, str) for part in parts):
        named = _SPELLINGS.get(parts[0].strip(), parts[0].strip())
        relation, rest = (named, parts[1:]) if named in RELATION_LATEX else ("==", parts)
        if len(rest) in (1, 2):
            return relation, rest[0], rest[1] if rest[1:] else ""
    raise NotationError(f"A step is ('line', 'reason') or ('<', 'line', 'reason'), not {step!r}.")


def expect(verdict: Decision, flawed: bool, where: str, lines: str) -> None:
    if verdict.status in (("refuted",) if flawed else ("proved", "checked")):
        return
    outcome = _OUTCOMES.get(verdict.status, "is marked as flawed, but it holds")
    why = verdict.counterexample
    if verdict.status == "undecided":
        why = f"{verdict.reason} Try smaller steps, or add an assumption with given=."
    raise DerivationError(f"{where} {outcome}.\n{lines}\n{why}".strip())


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
