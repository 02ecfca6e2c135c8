"""Matrices of any size, as sums of *words*: products of letters that do not commute."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import sympy as sp
from sympy.core.function import AppliedUndef

from ...budget import Budget
from ...language.vocabulary import Shape
from .. import size_limits
from ..terms import EVERY, Stuck, Summed

MAX_WORDS = 500


class Letter(NamedTuple):
    name: str
    rows: str
    cols: str
    symmetric: bool = False
    flipped: bool = False

    @property
    def T(self) -> Letter:
        if self.symmetric:
            return self
        return Letter(self.name, self.cols, self.rows, False, not self.flipped)


Word = tuple[Letter, ...]  # the empty word is the identity


def transposed(word: Word) -> Word:
    return tuple(letter.T for letter in reversed(word))


@dataclass(frozen=True)
class MatrixSum:
    """A matrix: the coefficient of each word."""

    words: WordRules
    shape: Shape
    terms: dict[Word, sp.Expr]

    def __add__(self, other: MatrixSum) -> MatrixSum:
        return self.words.total(self.shape, [*self.terms.items(), *other.terms.items()])

    def __sub__(self, other: MatrixSum) -> MatrixSum:
        return self + -other

    def __neg__(self) -> MatrixSum:
        return self * sp.S.NegativeOne

    def __mul__(self, scalar: sp.Expr) -> MatrixSum:
        return self.words.total(self.shape, [(w, c * scalar) for w, c in self.terms.items()])

    def __matmul__(self, other: MatrixSum) -> MatrixSum:
        self.words.budget.spend(5 * len(self.terms) * len(other.terms))
        pairs = [(v + w, a * b) for v, a in self.terms.items() for w, b in other.terms.items()]
        return self.words.total((self.shape[0], other.shape[1]), pairs)

    @property
    def T(self) -> MatrixSum:
        pairs = [(transposed(word), c) for word, c in self.terms.items()]
        return self.words.total(self.shape[::-1], pairs)

    @property
    def key(self) -> Any:
        return self.shape, frozenset(
            (word, sp.expand(size_limits.expandable(c))) for word, c in self.terms.items()
        )

    @property
    def lead(self) -> Word:
        return max(self.terms, key=lambda word: (len(word), word))


class WordRules:
    """The inverses, rewriting rules and scalars that one proof has met.

    A word that is a number, such as y'X b, becomes an unspecified function of what it is made
    of. The scalar checker then knows what it depends on, and nothing more.
    """

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.rules: dict[Word, MatrixSum] = {}
        self.inverted: dict[str, MatrixSum] = {}  # what each inverse letter is the inverse of
        self.bases: dict[str, sp.IndexedBase] = {}  # the entries of each letter
        self.declared: dict[str, Letter] = {}
        self.diagonal: set[str] = set()
        self.semidefinite: set[str] = set()
        self.entries: dict[Any, Word] = {}  # the word whose entries each function gives
        self.scalars: dict[sp.Expr, tuple[str, Word]] = {}
        self._inverses: dict[Any, Letter] = {}
        self.had_choice = self.other_way = False

    def choose_other_way(self) -> bool:
        """Some rules can run either way. If a proof fails, it is tried again with them reversed."""
        self.had_choice = True
        return self.other_way

    def _turned(self, matrix: MatrixSum) -> tuple[sp.Expr, MatrixSum, MatrixSum] | None:
        """Return c, A and B if an n by n matrix is c I + A B, where B A has another size."""
        c, word = matrix.terms.get((), sp.S.Zero), matrix.lead
        cuts = [k for k in range(1, len(word)) if word[k].rows not in ("n", "1")]
        if len(matrix.terms) != 2 or matrix.shape[0] != "n" or not (c.is_nonzero and cuts):
            return None
        if not self.choose_other_way():
            return None
        return c, self.of(word[: cuts[0]]) * matrix.terms[word], self.of(word[cuts[0] :])

    def of(self, word: Word, size: str = "1") -> MatrixSum:
        shape = (word[0].rows, word[-1].cols) if word else (size, size)
        return self.total(shape, [(word, sp.S.One)])

    def total(self, shape: Shape, pairs: Iterable[tuple[Word, sp.Expr]]) -> MatrixSum:
        terms: dict[Word, sp.Expr] = {}
        for word, c in pairs:
            for reduced, k in self._reduced(word):
                terms[reduced] = terms.get(reduced, sp.S.Zero) + c * k
        self.budget.spend(sum(size_limits.size(c).nodes for c in terms.values()) // 4)
        if len(terms) > MAX_WORDS:
            raise Stuck("the expansion is too long")
        return MatrixSum(self, shape, {word: c for word, c in terms.items() if c != 0})

    def _reduced(self, word: Word) -> list[tuple[Word, sp.Expr]]:
        self.budget.spend(3 + len(word) * len(self.rules) // 10)
        for pattern, value in self.rules.items():
            for k in range(len(word) - len(pattern) + 1):
                if word[k : k + len(pattern)] == pattern:
                    head, tail = word[:k], word[k + len(pattern) :]
                    return [
                        (reduced, c * factor)
                        for middle, c in value.terms.items()
                        for reduced, factor in self._reduced(head + middle + tail)
                    ]
        # The letters from a row to the next column make a number.
        start = next((k for k, letter in enumerate(word) if letter.rows == "1"), len(word))
        end = next((k + 1 for k in range(start, len(word)) if word[k].cols == "1"), None)
        if end is None:
            return [(word, sp.S.One)]
        inside = word[start:end]
        scalar = self._scalar("number", min(inside, transposed(inside)))
        return [(w, c * scalar) for w, c in self._reduced(word[:start] + word[end:])]

    def _scalar(self, kind: str, word: Word) -> sp.Expr:
        sign = "nonnegative" if self.is_square(word) else "real"
        scalar = sp.Function(f"{kind}{word}", **{sign: True})(*self.ingredients(word))
        self.scalars[scalar] = kind, word
        return scalar

    def is_square(self, word: Word) -> bool:
        """Tell whether a word is A'A, A'DA for a positive diagonal D, or A'(B'B)^-1 A."""
        if word != transposed(word):
            return False
        if len(word) % 2 == 0:
            return True
        name = word[len(word) // 2].name
        if name in self.inverted:
            terms = self.inverted[name].terms.items()
            return all(c.is_positive and self.is_square(inner) for inner, c in terms)
        positive = name in self.diagonal and bool(self.bases[name].is_positive)
        return positive or name in self.semidefinite

    def diagonal_of(self, base: sp.IndexedBase, size: str) -> MatrixSum:
        name = base.name if base.name in self.diagonal else f"diag {base.name}"
        self.bases[name] = base
        self.diagonal.add(name)
        return self.of((Letter(name, size, size, symmetric=True),))

    def _weight(self, letter: Letter, place: sp.Expr) -> sp.Expr | None:
        """Return an entry on the diagonal of a diagonal matrix, or of its inverse."""
        if letter.name in self.diagonal:
            return self.bases[letter.name][place]
        terms = self.inverted[letter.name].terms if letter.name in self.inverted else {}
        weights = [[self._weight(inner, place) for inner in word] for word in terms]
        if not weights or any(None in row for row in weights):
            return None
        return 1 / sp.Add(
            *(sp.Mul(c, *row) for c, row in zip(terms.values(), weights, strict=True))
        )

    def entry(self, matrix: MatrixSum, row: sp.Expr, col: sp.Expr) -> sp.Expr:
        """Return one entry. That of a product is an unspecified function of its row and column."""
        if matrix.shape == ("1", "1"):
            return self.trace(matrix)
        return sp.Add(*(c * self._entry(word, row, col) for word, c in matrix.terms.items()))

    def _entry(self, word: Word, row: sp.Expr, col: sp.Expr) -> sp.Expr:
        if not word:
            return sp.KroneckerDelta(row, col)
        if (weight := self._weight(word[0], row)) is not None:
            return weight * self._entry(word[1:], row, col)
        if (weight := self._weight(word[-1], col)) is not None:
            return weight * self._entry(word[:-1], row, col)
        for k, letter in enumerate(word[:-1], 1):
            if letter.cols == "1":  # a column times a row
                return self._entry(word[:k], row, sp.S.One) * self._entry(word[k:], sp.S.One, col)
        if transposed(word) < word:
            word, row, col = transposed(word), col, row
        places = [(row, col), (col, row)] if word == transposed(word) else [(row, col)]
        if len(word) == 1 and word[0].name not in self.inverted:
            base, vector = self.bases[word[0].name], word[0].cols == "1"
            if word[0].flipped:
                places, vector = [(col, row)], word[0].rows == "1"
            self.entries[base] = (word[0].T if word[0].flipped else word[0],)
            return sp.Add(*(base[place[0] if vector else place] for place in places)) / len(places)
        function = sp.Function(f"entry{word}", real=True)
        self.entries[function] = word
        values = [function(*place, *self.ingredients(word)) for place in places]
        return sp.Add(*values) / len(values)

    def as_entry(self, expr: sp.Expr) -> tuple[sp.Expr, Word, sp.Expr] | None:
        """Return the row, the word and the column, if an expression is an entry of a word."""
        if isinstance(expr, sp.Indexed) and expr.base in self.entries and not expr.has(EVERY):
            row, col = (*expr.indices, sp.S.One)[:2]
            return row, self.entries[expr.base], col
        if isinstance(expr, AppliedUndef) and (word := self.entries.get(expr.func)):
            row, col, *ingredients = expr.args
            return (row, word, col) if ingredients == self.ingredients(word) else None
        return None

    def spelt(self, word: Word, row: sp.Expr, col: sp.Expr) -> sp.Expr:
        """Write an entry of a product with sums over indices."""
        if len(word) <= 1 or word[0].cols == "1":
            first = self._entry(word[:1], row, sp.S.One if word[1:] else col)
            return first * self.spelt(word[1:], sp.S.One, col) if word[1:] else first
        if (weight := self._weight(word[0], row)) is not None:
            return weight * self.spelt(word[1:], row, col)
        if (weight := self._weight(word[-1], col)) is not None:
            return weight * self.spelt(word[:-1], row, col)
        index = sp.Dummy("i", integer=True)
        term = self._entry(word[:1], row, index) * self.spelt(word[1:], index, col)
        return Summed(term, index, 1, size_symbol(word[0].cols))

    def ingredients(self, word: Word) -> list[sp.Expr]:
        self.budget.spend(3 * len(word))
        found = []
        for letter in word:
            if letter.name in self.inverted:
                for inner, c in sorted(self.inverted[letter.name].terms.items()):
                    found += [c, *self.ingredients(inner)]
            else:
                found.append(self.bases[letter.name][EVERY])
        return found

    def assume_zero(self, matrix: MatrixSum, lead: Word | None = None) -> None:
        """From now on, rewrite one word of this matrix, by default the longest, by its others."""
        for zero, chosen in ((matrix, lead), (matrix.T, lead and transposed(lead))):
            zero = self.total(zero.shape, zero.terms.items())
            word = chosen or (zero.lead if zero.terms else ())
            if word and zero.terms.get(word, sp.S.Zero).is_nonzero:
                rest = {w: -c / zero.terms[word] for w, c in zero.terms.items() if w != word}
                self.rules[word] = MatrixSum(self, zero.shape, rest)

    def mentions(self, matrix: MatrixSum, *things: sp.Basic) -> bool:
        parts = (p for word, c in matrix.terms.items() for p in [c, *self.ingredients(word)])
        return any(part.has(*things) for part in parts)

    def inverse(self, matrix: MatrixSum) -> MatrixSum:
        if not matrix.terms:
            raise Stuck("it inverts a matrix of zeros")
        word, size = matrix.lead, matrix.shape[0]
        scale = matrix.terms[word]
        if parts := self._turned(matrix):  # Woodbury's identity
            c, a, b = parts
            inner = self.inverse(self.of((), b.shape[0]) * c + b @ a)
            return (self.of((), size) - a @ inner @ b) * (1 / c)
        if len(matrix.terms) > 1:
            scale = scale if scale.is_nonzero else sp.S.One
            return self._inverse(matrix * (1 / scale)) * (1 / scale)
        result = self.of((), size)
        for block in _square_blocks(word):
            result = self._inverse(self.of(block)) @ result
        return result * (1 / scale)

    def _inverse(self, matrix: MatrixSum) -> MatrixSum:
        [first, *others], size = matrix.lead, matrix.shape[0]
        if first.name in self.inverted and not others and len(matrix.terms) == 1:
            return self.inverted[first.name].T if first.flipped else self.inverted[first.name]
        if matrix.key not in self._inverses:
            name = f"inverse {len(self.inverted)}"
            letter = Letter(name, size, size, symmetric=matrix.key == matrix.T.key)
            self._inverses |= {matrix.T.key: letter.T, matrix.key: letter}
            self.inverted[name] = matrix
            one, inverse = self.of((), size), self.of((letter,))
            self.assume_zero(inverse @ matrix - one)
            self.assume_zero(matrix @ inverse - one)
        return self.of((self._inverses[matrix.key],))

    def is_inverted(self, matrix: MatrixSum) -> bool:
        """Tell whether the lines take the inverse of a multiple of this matrix."""
        scale = matrix.terms[matrix.lead]
        return bool(scale.is_nonzero) and (matrix * (1 / scale)).key in self._inverses

    def trace(self, matrix: MatrixSum) -> sp.Expr:
        return sp.Add(*(c * self._trace(word, matrix.shape[0]) for word, c in matrix.terms.items()))

    def _trace(self, word: Word, size: str) -> sp.Expr:
        if not word:
            return size_symbol(size)
        turns = [word[k:] + word[:k] for k in range(len(word))]
        for turn in turns:
            if self._reduced(turn) != [(turn, 1)]:
                return self.trace(self.of(turn))
        return self._scalar(
            "trace",
            min([*turns, *map(transposed, turns)], key=lambda w: (not self.is_square(w), w)),
        )

    def det(self, matrix: MatrixSum) -> sp.Expr:
        if len(matrix.terms) != 1:
            return self._det_of_sum(matrix) if matrix.terms else sp.S.Zero
        [(word, c)] = matrix.terms.items()
        result = c ** size_symbol(matrix.shape[0])
        for block in _square_blocks(word):
            if len(block) == 1 and block[0].name in self.inverted:
                result /= self.det(self.inverted[block[0].name])
            else:
                result *= self._scalar("det", min(block, transposed(block)))
        return result

    def _det_of_sum(self, matrix: MatrixSum) -> sp.Expr:
        if turned := self._turned(matrix):  # Sylvester's identity
            c, a, b = turned
            rows, cols = map(size_symbol, a.shape)
            return c ** (rows - cols) * self.det(self.of((), b.shape[0]) * c + b @ a)
        scale = matrix.terms[matrix.lead]
        scale = scale if scale.is_nonzero else sp.S.One
        terms = sorted((matrix * (1 / scale)).terms.items())
        parts = [part for word, c in terms for part in (c, *self.ingredients(word))]
        positive = () in matrix.terms and all(c.is_positive and self.is_square(w) for w, c in terms)
        name, sign = f"det{[word for word, _ in terms]}", "positive" if positive else "real"
        return scale ** size_symbol(matrix.shape[0]) * sp.Function(name, **{sign: True})(*parts)


def size_symbol(size: str) -> sp.Expr:
    return sp.Integer(size) if size.isdigit() else sp.Symbol(size, integer=True, positive=True)


def _square_blocks(word: Word) -> list[Word]:
    """Cut a square word into as many square words as possible."""
    cuts = [0, *(k + 1 for k, letter in enumerate(word) if letter.cols == word[0].rows)]
    return [word[a:b] for a, b in pairwise(cuts)]
