"""Means and covariances of vectors, for any size.

Each random vector is cut out of a product. The loose ends are then closed in every way: one alone
by its mean, and two together by their covariance matrix. That gives E(AY) = A E(Y), Var(AY), the
trace rule and, for normal vectors, every higher moment.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, combinations_with_replacement
from typing import Any

import sympy as sp

from ...language.vocabulary import Shape
from ..claims import Claim
from ..terms import EVERY, Cumulant, Randomness, Stuck, Summed, cumulant_under
from .noncommutative import Letter, MatrixSum, Word, WordRules, size_symbol
from .tensor_contraction import (
    LOOSE,
    Edge,
    as_matrix,
    cut,
    edge_of,
    gathered,
    joined,
    network,
    products,
)

MAX_FACTORS = 6

ROW, COL = sp.Dummy("row", integer=True), sp.Dummy("col", integer=True)


class Expectations:
    """The random vectors and numbers of one proof."""

    def __init__(self, words: WordRules, randomness: Randomness) -> None:
        self.words, self.randomness = words, randomness
        self.cumulant = cumulant_under(randomness)
        self.things = {thing.name: thing for thing in sorted(randomness.random, key=str)}
        self.letters: set[str] = set()  # the names of the unknown means and covariances

    def is_random(self, expr: sp.Expr) -> bool:
        if isinstance(expr, Cumulant) or not expr.has(*self.randomness.random):
            return False
        return expr in self.randomness.random or any(map(self.is_random, expr.args))

    def _size(self, name: str) -> str:
        return self.words.declared[name].rows if name in self.words.declared else "1"

    def _is_vector(self, name: str) -> bool:
        declared = self.words.declared
        return name in self.things and name in declared and declared[name].cols == "1"

    def holds_vector(self, expr: sp.Expr) -> bool:
        return expr.has(*(thing for name, thing in self.things.items() if self._is_vector(name)))

    def _unknown(self, name: str, rows: str, cols: str, symmetric: bool = False) -> MatrixSum:
        self.letters.add(name)
        self.words.bases[name] = sp.IndexedBase(name, real=True)
        return self.words.of((Letter(name, rows, cols, symmetric),))

    def _joint(self, *names: str) -> MatrixSum:
        """Return the mean of one vector or number, or the covariance of two."""
        words, things = self.words, [self.things[name] for name in names]
        rows, cols = [*map(self._size, names), "1"][:2]
        if rows == cols == "1":
            return words.of(()) * self.cumulant(*things)
        if len(names) == 1:
            return self._unknown(f"mean of {names[0]}", rows, cols)
        if (rows == "1", names[0]) > (cols == "1", names[1]):
            return self._joint(*names[::-1]).T
        apart, name = self.randomness.separates(set(things), True), f"covariance of {names}"
        if names[0] != names[1]:
            return words.total((rows, cols), []) if apart else self._unknown(name, rows, cols)
        words.semidefinite.add(name)
        if apart:
            words.diagonal.add(name)
        return self._unknown(name, rows, cols, symmetric=True)

    def mean(self, value: MatrixSum) -> MatrixSum:
        result = value * sp.S.Zero
        for word, c in value.terms.items():
            for factors in products(gathered(self.words, c), self.is_random):
                result += self._mean_of(self.words.of(word, value.shape[0]), factors)
        return result

    def _mean_of(self, matrix: MatrixSum, factors: list[sp.Expr]) -> MatrixSum:
        self.words.budget.spend(10 * len(factors))
        constant = sp.Mul(*(f for f in factors if not self.is_random(f)))
        factors = [f for f in factors if self.is_random(f)]
        fixed = not any(map(self.is_random, self.words.ingredients(matrix.lead)))
        if fixed and not factors:
            return matrix * constant
        whole = sp.Mul(*factors)
        if fixed and not whole.has(EVERY):  # the scalar rules are enough
            return matrix * (constant * self.cumulant(whole))
        if fixed and (total := next((f for f in factors if isinstance(f, Summed)), None)):
            index = sp.Dummy("i", integer=True)
            term = total.args[0].xreplace({total.args[1]: index}) * whole / total
            mean = self.words.trace(self.mean(self.words.of(()) * term))
            return matrix * (constant * Summed(mean, index, *total.args[2:]))
        try:
            return self._contracted(matrix, factors) * constant
        except Stuck:
            if not fixed:
                raise
            return matrix * (constant * self.cumulant(whole))

    def _contracted(self, matrix: MatrixSum, factors: list[sp.Expr]) -> MatrixSum:
        words, edges, ends = self.words, [], {}
        whole = [Edge(ROW, matrix, COL)]
        for factor in factors:
            if factor in self.randomness.random:
                ends[label := sp.Dummy()] = factor.name
                edges.append(Edge(label, words.of(()), LOOSE))
            elif (edge := edge_of(words, factor)) and len(edge.matrix.terms) == 1:
                whole.append(edge)
            else:
                raise Stuck("it takes means only of polynomials in a random vector")
        for edge in whole:
            pieces, more = cut(words, edge, lambda letter: self._is_vector(letter.name))
            edges, ends = edges + pieces, ends | more
        inside = (
            part
            for edge in edges
            for word, c in edge.matrix.terms.items()
            for part in (c, *words.ingredients(word))
        )
        if any(map(self.is_random, inside)):
            raise Stuck("it has no rule for the mean of a random matrix")
        self._refuse_higher_cumulants([self.things[name] for name in ends.values()])
        result = matrix * sp.S.Zero
        for closed in self._closings(edges, ends):
            result += as_matrix(words, closed, ROW, COL)
        return result

    def _refuse_higher_cumulants(self, things: list[Any]) -> None:
        if len(things) > MAX_FACTORS:
            raise Stuck(f"it takes means of products of up to {MAX_FACTORS} random vectors")
        known = self.randomness
        for size in range(3, len(things) + 1):
            for group in map(set, combinations(things, size)):
                if not (group <= known.normal or (len(group) > 1 and group <= known.independent)):
                    raise Stuck("it needs third or fourth moments. Declare the vector normal")

    def _closings(self, edges: list[Edge], ends: dict[sp.Expr, str]) -> Iterator[list[Edge]]:
        if not all(edge.matrix.terms for edge in edges):
            return
        if not ends:
            yield edges
            return
        (label, name), *rest = ends.items()
        alone = joined([*edges, Edge(label, self._joint(name), LOOSE)], label)
        yield from self._closings(alone, dict(rest))
        for partner, other in rest:
            paired = joined([*edges, Edge(label, self._joint(name, other), partner)], label)
            others = {end: thing for end, thing in rest if end != partner}
            yield from self._closings(joined(paired, partner), others)

    def unknown_in(self, matrix: MatrixSum) -> Word | None:
        """Return the mean or covariance that an equation between matrices can be solved for."""
        found = [word for word in matrix.terms if len(word) == 1 and word[0].name in self.letters]
        return min(found, default=None)  # a covariance comes before a mean

    def assume(self, zero: MatrixSum) -> None:
        """Use a stated mean or covariance from now on."""
        words, lead = self.words, self.unknown_in(zero)
        words.assume_zero(zero, lead)
        if lead in words.rules and lead[0].name in words.semidefinite:
            terms = words.rules[lead].terms
            if len(terms) == 1 and all(c.is_positive and len(w) == 1 for w, c in terms.items()):
                words.semidefinite.add(next(iter(terms))[0].name)

    def lift(self, claim: Claim) -> None:
        """Read what is stated of every entry, such as Var(eps[i]) = phi, as a fact of matrices."""
        sizes = {index: str(last) for index, _, last in claim.spans}
        if claim.relation != "==" or len(sizes) not in (1, 2) or not self.holds_vector(claim.gap):
            return
        words, [row, col, *_] = self.words, [*sizes, COL]
        readings: list[tuple[Shape, list[Edge]]]
        if len(sizes) == 2:
            readings = [((sizes[row], sizes[col]), [])]
        else:
            identity = Edge(row, words.of((), sizes[row]), col)
            readings = [((sizes[row], "1"), []), ((sizes[row], sizes[row]), [identity])]
        for shape, start in readings:
            try:
                gap = self.resolved(claim.gap)
                zero = words.total(shape, [])
                for factors in products(gathered(words, gap), lambda part: part.has(*sizes)):
                    constant, edges = network(words, factors, sizes, start)
                    piece = as_matrix(words, edges, row, col)
                    labels = [end for edge in edges for end in (edge.row, edge.col)]
                    if piece.shape != shape or any(labels.count(index) != 1 for index in sizes):
                        raise Stuck("it is not an entry of a matrix")
                    zero += piece * constant
            except Stuck:
                continue
            if self.unknown_in(zero):
                return self.assume(zero)

    def resolved(self, expr: sp.Expr) -> sp.Expr:
        """Write the moments of a vector's entries as entries of its mean and covariance."""
        values = {}
        for moment in filter(self.holds_vector, sorted(expr.atoms(Cumulant), key=str)):
            with suppress(Stuck):
                values[moment] = self._by_matrices(moment)
        return expr.xreplace(values)

    def _by_matrices(self, moment: Cumulant) -> sp.Expr:
        def mean(value: sp.Expr) -> sp.Expr:
            total = sp.S.Zero
            for factors in products(value, self.is_random):
                chance = [f for f in factors if self.is_random(f)]
                part = self.words.trace(self._contracted(self.words.of(()), chance))
                total += part * sp.Mul(*(f for f in factors if f not in chance))
            return total

        joint = mean(sp.Mul(*moment.args))
        return sp.expand(joint - sp.Mul(*map(mean, moment.args))) if moment.args[1:] else joint

    def entrywise(self) -> Iterator[Claim]:
        """Yield the means and covariances of the vectors' entries, for the scalar rules."""
        names = [
            n
            for n, thing in self.things.items()
            if self._is_vector(n) or isinstance(thing, sp.Symbol)
        ]
        for group in [*combinations(names, 1), *combinations_with_replacement(names, 2)]:
            if not any(map(self._is_vector, group)):
                continue
            apart = self.randomness.separates({self.things[name] for name in group}, True)
            labels = [ROW, ROW if apart else COL]
            places = [
                i if self._is_vector(n) else LOOSE for n, i in zip(group, labels, strict=False)
            ]
            pairs = list(zip(group, places, strict=True))
            entries = [self.things[n] if i == LOOSE else self.things[n][i] for n, i in pairs]
            spans = {i: (i, LOOSE, size_symbol(self._size(n))) for n, i in pairs if i != LOOSE}
            if not (apart and len(set(group)) == 2):
                value = self.words.entry(self._joint(*group), *[*places, LOOSE][:2])
                yield Claim(self.cumulant(*entries), "==", value, spans=tuple(spans.values()))
