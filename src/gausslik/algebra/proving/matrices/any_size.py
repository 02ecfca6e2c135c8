"""Read matrices as words, which say nothing of their sizes."""

from collections.abc import Callable
from functools import reduce
from itertools import product
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from ...budget import Budget
from ...language.errors import NotationError
from ...language.vocabulary import Vocabulary
from ..calculus import differentiate
from ..claims import Claim
from ..terms import EVERY, Cumulant, Multiplied, Stuck, Summed
from .expectations import Expectations
from .noncommutative import Letter, MatrixSum, Word, WordRules, size_symbol, transposed
from .operations import MatrixTranslator
from .tensor_contraction import gathered


class AnySize(MatrixTranslator):
    """Reads matrices whose sizes are symbols."""

    def __init__(self, vocabulary: Vocabulary, budget: Budget) -> None:
        super().__init__(vocabulary, budget)
        self.words = WordRules(budget)
        self.expectations = Expectations(self.words, self.randomness)
        self.met_entry = False  # whether a line has a subscript
        self.met_cumulant = False  # whether a moment was left to the scalar rules

    def declared(self, name: str) -> MatrixSum:
        shape = self.vocabulary.shapes[name]
        self.words.bases[name] = self.vocabulary.symbols[name]
        self.words.declared[name] = Letter(name, *shape, name in self.vocabulary.symmetric)
        return self.words.of((self.words.declared[name],))

    def operate(self, name: str, value: Any) -> Any:
        if name == "eye":
            return self.words.of((), value)
        if name == "diag":
            size = self.vocabulary.shapes.get(value, "n")[0]
            return self.words.diagonal_of(self.vocabulary.symbols[value], size)
        return getattr(self.words, {"inv": "inverse"}.get(name, name))(value)

    def same(self, left: MatrixSum, right: MatrixSum) -> bool:
        return bool(left.key == right.key)

    def pick(self, matrix: MatrixSum, place: tuple[sp.Expr, ...]) -> sp.Expr:
        row, col = (*place, sp.S.One)[:2]
        for word in matrix.terms:
            if word and row == col and self.words.is_square(word):
                part = self.words.of(word)
                entry = self.words.entry(part, row, col)
                self.facts.append(Claim(entry, ">="))
                if self.same(part @ part, part):  # a projection
                    self.facts.append(Claim(entry, "<=", sp.S.One))
        return self.words.entry(matrix, row, col)

    def entry(self, name: str, sequence: Any, place: tuple[sp.Expr, ...]) -> sp.Expr:
        self.met_entry = True
        return super().entry(name, sequence, place)

    def note_projections(self, expr: sp.Expr) -> None:
        """Note that each vector v, whose v'v is here, is at least as long as its projections."""
        words = self.words
        inverted = [m.lead for m in words.inverted.values() if len(m.terms) == 1]
        spans = [half for half in map(_second_half, inverted) if half]
        scalars = sorted(expr.atoms(AppliedUndef) & words.scalars.keys(), key=str)
        vectors = [_second_half(words.scalars[s][1]) for s in scalars]
        for vector, span in product(filter(None, vectors), spans):
            v, columns = words.of(vector), words.of(span)
            if v.shape == (columns.shape[0], "1"):
                rest = v - columns @ words.inverse(columns.T @ columns) @ columns.T @ v
                self.facts.append(Claim(words.trace(rest.T @ rest), ">="))

    def moment(self, values: list[Any]) -> Any:
        words, mean = self.words, self.expectations.mean
        if not any(isinstance(v, MatrixSum) or gathered(words, v).has(EVERY) for v in values):
            self.met_cumulant = True
            return super().moment(values)
        first, *second = (v if isinstance(v, MatrixSum) else words.of(()) * v for v in values)
        if second and not first.shape[1] == second[0].shape[1] == "1":
            raise NotationError("Var and Cov take numbers or column vectors.")
        result = (
            mean(first @ second[0].T) - mean(first) @ mean(second[0]).T if second else mean(first)
        )
        self.met_cumulant |= any(c.has(Cumulant) for c in result.terms.values())
        if result.shape != ("1", "1"):
            return result
        if second and self.same(first, second[0]):
            self.facts.append(Claim(words.trace(result), ">="))
        return words.trace(result)

    def with_indices(self, expr: sp.Expr) -> sp.Expr:
        """Write numbers such as y'y as sums, to compare them with sums in the lines."""
        words, spelt = self.words, {}
        if words.inverted and not (self.met_entry or self.met_cumulant):
            return expr  # it would be slow, and an inverse's entries obey no rule
        for scalar in {s for moment in expr.atoms(Cumulant) for s in moment.atoms(AppliedUndef)}:
            if any(x.name in words.inverted for x in words.scalars.get(scalar, ("", ()))[1]):
                raise Stuck("it takes means of polynomials, beyond squares only for normal vectors")
        for scalar in expr.atoms(AppliedUndef):
            if entry := words.as_entry(scalar):
                spelt[scalar] = words.spelt(entry[1], entry[0], entry[2])
            elif scalar in words.scalars:
                kind, word = words.scalars[scalar]
                index, size = sp.Dummy("i", integer=True), size_symbol(word[0].rows)
                if kind == "number":
                    spelt[scalar] = words.spelt(word, sp.S.One, sp.S.One)
                elif kind == "trace":
                    spelt[scalar] = Summed(words.spelt(word, index, index), index, 1, size)
                elif len(word) == 1 and word[0].name in words.diagonal:
                    spelt[scalar] = Multiplied(words.spelt(word, index, index), index, 1, size)
        return expr.xreplace(spelt)

    def gradient(self, function: Callable[[MatrixSum], Any], at: MatrixSum) -> MatrixSum:
        """Differentiate by a stand-in vector, and then put the vector's value back."""
        name = f"stand-in {len(self.words.bases)}"
        self.words.bases[name] = sp.IndexedBase(name, real=True)
        letter = Letter(name, *at.shape)
        slope = self.jacobian(function(self.words.of((letter,))), letter)
        return self.replaced(slope, letter, at)

    def jacobian(self, value: Any, by: Letter) -> MatrixSum:
        """Return the derivative of a number or a column, with a column for each entry of ``by``."""
        words = self.words
        if isinstance(value, MatrixSum):
            result = words.total((value.shape[0], by.rows), [])
            for word, c in value.terms.items():
                self._only_at_ends(word, by)
                result += words.of(word) @ self.jacobian(c, by)
                if word[-1] == by:
                    result += words.of(word[:-1], by.rows) * c
            return result
        value = gathered(words, value)
        moving = self._moving(value, by)
        stand_ins = {scalar: sp.Dummy(real=True) for scalar in moving}
        plain, back = value.xreplace(stand_ins), {d: s for s, d in stand_ins.items()}
        if plain.has(words.bases[by.name]):
            raise Stuck("it mixes a vector with its entries")
        result = words.total(("1", by.rows), [])
        for scalar, dummy in stand_ins.items():
            rate, word = differentiate(plain, dummy, self.budget).xreplace(back), moving[scalar]
            for turned in (word, transposed(word)):
                if turned[-1] == by:
                    result += words.of(turned[:-1]) * rate
        return result

    def _moving(self, expr: sp.Expr, by: Letter) -> dict[sp.Expr, Word]:
        """Find the numbers in an expression that depend on a vector."""
        found = {}
        for scalar in sorted(expr.atoms(AppliedUndef) & self.words.scalars.keys(), key=str):
            if scalar.has(self.words.bases[by.name]):
                kind, found[scalar] = self.words.scalars[scalar]
                if kind != "number":
                    raise Stuck(f"it cannot differentiate a {kind}")
                self._only_at_ends(found[scalar], by)
        return found

    def _only_at_ends(self, word: Word, by: Letter) -> None:
        others = tuple(letter for letter in word if letter.name != by.name)
        if any(part.has(self.words.bases[by.name]) for part in self.words.ingredients(others)):
            raise Stuck("it cannot differentiate an inverse or a diagonal matrix")

    def replaced(self, matrix: MatrixSum, old: Letter, new: MatrixSum) -> MatrixSum:
        """Put a vector in the place of a letter."""

        def rebuilt(word: Word, size: str) -> MatrixSum:
            self._only_at_ends(word, old)
            parts = [{old: new, old.T: new.T}.get(x) or self.words.of((x,)) for x in word]
            return reduce(MatrixSum.__matmul__, parts, self.words.of((), size))

        result = matrix * sp.S.Zero
        for word, c in matrix.terms.items():
            values = {s: self.words.trace(rebuilt(w, "1")) for s, w in self._moving(c, old).items()}
            result += rebuilt(word, matrix.shape[0]) * c.xreplace(values)
        return result


def _second_half(word: Word) -> Word:
    """Return A if a word is A'A, and otherwise nothing."""
    return word[len(word) // 2 :] if len(word) % 2 == 0 and word == transposed(word) else ()
