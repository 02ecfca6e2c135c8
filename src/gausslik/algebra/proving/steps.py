"""Prove one step, from the trees of its two lines.

True means proved, wherever both lines have a value. False and ``Stuck`` mean only that no proof
was found.
"""

import ast
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import sympy as sp

from ..language.syntax import MOMENTS, NotationError, called, free_indices
from ..language.vocabulary import Vocabulary
from ..terms import Claim, Cumulant, Impossible, Span, Stuck
from .conditions import Condition, as_facts
from .matrices import claims as matrices
from .matrices.anysize import AnySize
from .matrices.claims import gap_of, has_matrix
from .matrices.fixed import FixedSize
from .matrices.network import gathered
from .matrices.reading import alike, is_matrix
from .meaning import Reader
from .normal_form.normal import Normaliser
from .optima import Optimum, check_answer, is_optimum, same_optima
from .relations import OPPOSITE, equivalent, holds, proves

Trees = Sequence[ast.expr]


def proves_step(
    vocabulary: Vocabulary,
    before: ast.expr,
    relation: str,
    after: ast.expr,
    given: Trees,
    used: dict[str, None] | None = None,
) -> bool:
    """Prove that a line follows from the one before. Add the names met to ``used``."""
    lines = before, relation, after, given
    reader = _reader(vocabulary, used)
    if not isinstance(reader, AnySize):
        return _Step(reader, *lines).with_numbers()
    if _Step(reader, *lines).with_matrices(reader):
        return True
    if not reader.words.had_choice:
        return False
    reader = AnySize(vocabulary)
    reader.words.other_way = True
    return _Step(reader, *lines).with_matrices(reader)


def read_step(
    vocabulary: Vocabulary,
    before: ast.expr,
    relation: str,
    after: ast.expr,
    given: Trees,
    used: dict[str, None] | None = None,
) -> None:
    """Raise if a step is ill formed, and add the names met to ``used``. Prove nothing."""
    _Step(_reader(vocabulary, used), before, relation, after, given)


def _reader(vocabulary: Vocabulary, used: dict[str, None] | None = None) -> Reader:
    reader = AnySize(vocabulary) if vocabulary.shapes else Reader(vocabulary)
    reader.used = {} if used is None else used
    return reader


def holds_at_sizes(
    vocabulary: Vocabulary,
    before: ast.expr,
    relation: str,
    after: ast.expr,
    given: Trees,
    sizes: Mapping[str, int],
) -> bool:
    """Prove a step with its matrices written out. A size that is not named is 2, or 3 for n."""
    reader = FixedSize(vocabulary)
    reader.sizes |= sizes
    step = _Step(reader, before, relation, after, given)
    step.given = [part for claim in step.given for part in _entrywise(claim)]
    lines = step.old, step.new
    if any(map(is_matrix, lines)) and not any(isinstance(line, Optimum) for line in lines):
        parts = _entrywise(Claim(step.old, relation, step.new))
        return all(proves(part, step.facts) for part in parts)
    if any(isinstance(line, list) and has_matrix(line) for line in lines):
        return False
    return step.with_numbers(_spread)


def contradicts(vocabulary: Vocabulary, given: Trees) -> bool:
    """Prove that the assumptions cannot all be true."""
    reader = _reader(vocabulary)
    claims = [c for tree in given for c in _assumed(reader, tree) if not has_matrix(c)]
    try:
        Normaliser(claims)
        return any(
            proves(replace(c, relation=OPPOSITE[c.relation]), [d for d in claims if d is not c])
            for c in claims
        )
    except Impossible:
        return True


class _Step:
    """The meaning of two lines, what each needs in order to have a value, and what is given."""

    def __init__(
        self, reader: Reader, before: ast.expr, relation: str, after: ast.expr, given: Trees
    ) -> None:
        vocabulary, self.relation = reader.vocabulary, relation
        stated = [tree for tree in given if _has_moment(tree, vocabulary)]
        given = [tree for tree in given if tree not in stated]
        if _has_moment(before, vocabulary) or _has_moment(after, vocabulary):
            given += stated
            reader.governing.update(name for tree in stated for name in _names(tree, vocabulary))
        if isinstance(reader, AnySize):
            _make_rules(reader, given, [before, after])
        self.given = [claim for tree in given for claim in _assumed(reader, tree)]
        self.assumed = _taken(reader)
        if isinstance(reader, AnySize):
            reader.met_entry = reader.met_cumulant = False
        self.old, self.old_needs = reader.line(before), _taken(reader)
        self.new, self.new_needs = reader.line(after), _taken(reader)
        _check_kinds(self.old, relation, self.new)
        free = free_indices(before, vocabulary.indices) | free_indices(after, vocabulary.indices)
        for name in sorted(free):
            index, _, last = _span(reader, name)
            self.given.append(Claim(index, "<=", last))

    @property
    def facts(self) -> list[Claim]:
        return self.given + as_facts(self.assumed + self.old_needs + self.new_needs)

    def with_numbers(self, spell: Callable[[Any], Any] = lambda line: line) -> bool:
        """Prove a step between lines that have no matrices left in them."""
        old, new, given, facts = map(spell, (self.old, self.new, self.given, self.facts))
        if isinstance(old, sp.Expr) and isinstance(new, sp.Expr):
            return proves(Claim(old, self.relation, new), facts)
        if isinstance(old, list):
            kept = given + as_facts(spell(self.assumed + self.new_needs))
            lost = spell([c for c in self.old_needs if c not in self.new_needs])
            return equivalent(old[0], new[0], kept, lost)
        if isinstance(old, Optimum) and isinstance(new, Optimum):
            return same_optima(old, new, facts)
        if isinstance(new, Optimum):
            old, new = new, old
        if isinstance(old, Optimum):
            return is_optimum(old, new if isinstance(new, tuple) else (new,), facts)
        return all(proves(Claim(a, "==", b), facts) for a, b in zip(old, new, strict=True))

    def with_matrices(self, reader: AnySize) -> bool:
        self.given = [claim for claim in self.given if not has_matrix(claim)]
        old, new, words = self.old, self.new, reader.words
        if self.relation != "==" and isinstance(old, sp.Expr):
            reader.note_projections(old - new)
        if reader.met_cumulant or reader.met_entry and reader.averages.letters:
            self.given += reader.averages.entrywise()
        self.given += dict.fromkeys(reader.facts)
        # A number such as y'y is compared as it stands, with sums gathered, and entry by entry.
        spellings = [
            lambda e: e,
            lambda e: gathered(words, reader.averages.resolved(e)),
            reader.with_indices,
        ]

        def attempts(lines: Any, prove: Callable[[Callable[[Any], Any]], bool]) -> bool:
            tried, obstacle = [], None
            for change in spellings:
                if (spelt := _mapped([lines, self.facts], change)) not in tried:
                    tried.append(spelt)
                    try:
                        if prove(lambda line, change=change: _mapped(line, change)):  # type: ignore[misc]
                            return True
                    except Impossible:
                        raise
                    except Stuck as stuck:
                        obstacle = obstacle or stuck
            if obstacle:
                raise obstacle
            return False

        def number(value: sp.Expr, relation: str) -> bool:
            claim = Claim(value, relation, sp.S.Zero)
            return attempts(claim, lambda spell: proves(spell(claim), spell(self.facts)))

        if not (has_matrix(old) or has_matrix(new)):
            return attempts([old, new], self.with_numbers)
        number(sp.S.Zero, "==")  # this raises if the lines have no value anywhere
        if isinstance(new, Optimum):
            old, new = new, old
        if isinstance(old, Optimum):
            free = not any(
                claim.gap.has(*old.variables) for claim in self.given if claim not in reader.facts
            )
            plain = self.relation == "==" and is_matrix(new) and free
            return plain and matrices.is_vertex(reader, old, new, number)
        if is_matrix(old) or is_matrix(new):
            return matrices.is_zero(gap_of(Claim(old, self.relation, new)), number)
        if not all(isinstance(x, list) and len(x) == 1 and has_matrix(x) for x in (old, new)):
            return False
        # The new line's solutions must lie where the old one has a value.
        kept = self.given + as_facts(self.assumed + self.new_needs)
        lost = [c for c in self.old_needs if c not in self.new_needs and not c.evident]
        if lost and not all(holds(Normaliser(kept), condition) for condition in lost):
            return False
        gaps = gap_of(old[0]), gap_of(new[0])
        return self.relation == "==" and any(
            matrices.is_multiple(*pair, number) for pair in (gaps, gaps[::-1])
        )


def _check_kinds(old: Any, relation: str, new: Any) -> None:
    """Raise unless the two lines are of kinds that can be compared."""
    if isinstance(new, Optimum):
        old, new = new, old
    lines = old, new
    if all(isinstance(line, sp.Expr) for line in lines):
        return
    if any(map(is_matrix, lines)) and not isinstance(old, Optimum):
        if any(isinstance(line, list | tuple) for line in lines):
            raise NotationError("One line is a matrix and the other is not.")
        gap_of(Claim(old, relation, new))
    elif relation != "==":
        raise NotationError(f"{relation} can only stand between two expressions.")
    elif any(isinstance(line, list) for line in lines):
        if not all(isinstance(line, list) and len(line) == 1 for line in lines):
            raise NotationError(
                "In a chain of equations, each line must be one equation or inequality."
            )
        for claim in filter(has_matrix, old + new):
            gap_of(claim)
    elif isinstance(new, Optimum):
        if set(old.variables) != set(new.variables):
            raise NotationError("Both lines must optimise over the same variables.")
    elif isinstance(old, Optimum):
        if not has_matrix(new) and not has_matrix(old.variables):
            check_answer(old, new if isinstance(new, tuple) else (new,))
    elif not (isinstance(old, tuple) and isinstance(new, tuple) and len(old) == len(new)):
        raise NotationError("The two lines must list the same number of values.")


def _taken(reader: Reader) -> list[Condition]:
    conditions, reader.conditions = reader.conditions, []
    return conditions


def _has_moment(tree: ast.expr, vocabulary: Vocabulary) -> bool:
    return not vocabulary.reached(tree).isdisjoint(MOMENTS)


def _names(tree: ast.expr, vocabulary: Vocabulary) -> set[str]:
    return vocabulary.reached(tree) & vocabulary.symbols.keys()


def _assumed(reader: Reader, tree: ast.expr) -> list[Claim]:
    """Read an assumption. It holds for each value of a free index, unless it is about indices."""
    vocabulary, start = reader.vocabulary, len(reader.conditions)
    claims = reader.line(tree)
    if all(getattr(vocabulary.symbols[n], "is_integer", False) for n in _names(tree, vocabulary)):
        return list(claims)
    spans = tuple(_span(reader, name) for name in sorted(free_indices(tree, vocabulary.indices)))
    reader.change_conditions(start, lambda c: replace(c, spans=spans + c.spans))
    return [replace(claim, spans=spans) for claim in claims]


def _span(reader: Reader, index: str) -> Span:
    vocabulary = reader.vocabulary
    return vocabulary.symbols[index], sp.S.One, reader.line(vocabulary.lasts[index])


def _make_rules(reader: AnySize, given: Trees, lines: Trees) -> None:
    """Turn the given equations between matrices into rules, before the lines are read."""
    optima = [line for line in lines if isinstance(line, ast.Call) and "argm" in called(line)]
    names = {n for line in optima for v in line.args[1:] for n in _names(v, reader.vocabulary)}
    variables = [reader.vocabulary.symbols[name] for name in names]
    for tree in given:
        for claim in _assumed(reader, tree):
            if has_matrix(claim):
                if reader.words.mentions(gap_of(claim), *variables):
                    raise Stuck("an assumption constrains the variable")
                if not claim.spans:
                    matrices.assume(reader, claim)
            elif claim.spans and claim.gap.has(Cumulant):
                reader.averages.lift(claim)


def _mapped(line: Any, change: Callable[[sp.Expr], sp.Expr]) -> Any:
    if isinstance(line, Claim):
        return replace(line, left=change(line.left), right=change(line.right))
    if isinstance(line, Condition):
        return line.mapped(change)
    if isinstance(line, Optimum):
        return replace(line, objective=change(line.objective), needs=_mapped(line.needs, change))
    if isinstance(line, list | tuple):
        return type(line)(_mapped(part, change) for part in line)
    return change(line)


def _entrywise(claim: Claim) -> list[Claim]:
    if not has_matrix(claim):
        return [claim]
    gap_of(claim)
    pairs = zip(*alike(claim.left, claim.right), strict=True)
    return [replace(claim, left=left, right=right) for left, right in pairs]


def _spread(line: Any) -> Any:
    """Replace a vector, as an answer or as a variable, by its entries."""
    if isinstance(line, Optimum):
        return replace(line, variables=_spread(line.variables))
    if isinstance(line, tuple):
        return tuple(e for part in line for e in (part if is_matrix(part) else [part]))
    return tuple(line) if is_matrix(line) else line
