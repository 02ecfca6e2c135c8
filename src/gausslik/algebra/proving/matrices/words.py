"""Matrices of any size, as sums of *words*: products of letters that do not commute."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import sympy as sp

from ...terms import Stuck

Shape = tuple[str, str]  # the names of the sizes; a vector has "1" columns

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
class Sum:
    """A matrix: the coefficient of each word."""

    words: Words
    shape: Shape
    terms: dict[Word, sp.Expr]

    def __add__(self, other: Sum) -> Sum:
        return self.words.total(self.shape, [*self.terms.items(), *other.terms.items()])

    def __sub__(self, other: Sum) -> Sum:
        return self + -other

    def __neg__(self) -> Sum:
        return self * sp.S.NegativeOne

    def __mul__(self, scalar: sp.Expr) -> Sum:
        return self.words.total(self.shape, [(w, c * scalar) for w, c in self.terms.items()])

    def __matmul__(self, other: Sum) -> Sum:
        pairs = [(v + w, a * b) for v, a in self.terms.items() for w, b in other.terms.items()]
        return self.words.total((self.shape[0], other.shape[1]), pairs)

    @property
    def T(self) -> Sum:
        pairs = [(transposed(word), c) for word, c in self.terms.items()]
        return self.words.total(self.shape[::-1], pairs)

    @property
    def key(self) -> Any:
        return self.shape, frozenset((word, sp.expand(c)) for word, c in self.terms.items())

    @property
    def lead(self) -> Word:
        return max(self.terms, key=lambda word: (len(word), word))


class Words:
    """The inverses, rewriting rules and scalars that one proof has met.

    A word that is a number, such as y'X b, becomes an unspecified function of what it is made
    of. The scalar checker then knows what it depends on, and nothing more.
    """

    def __init__(self) -> None:
        self.rules: dict[Word, Sum] = {}
        self.inverted: dict[str, Sum] = {}  # what each inverse letter is the inverse of
        self.bases: dict[str, sp.IndexedBase] = {}  # the entries of each letter
        self.diagonal: set[str] = set()
        self.scalars: dict[sp.Expr, tuple[str, Word]] = {}
        self._inverses: dict[Any, Letter] = {}
        self._any = sp.Dummy("any", integer=True)

    def of(self, word: Word, size: str = "1") -> Sum:
        shape = (word[0].rows, word[-1].cols) if word else (size, size)
        return self.total(shape, [(word, sp.S.One)])

    def total(self, shape: Shape, pairs: Iterable[tuple[Word, sp.Expr]]) -> Sum:
        terms: dict[Word, sp.Expr] = {}
        for word, c in pairs:
            for reduced, k in self._reduced(word):
                terms[reduced] = terms.get(reduced, sp.S.Zero) + c * k
        if len(terms) > MAX_WORDS:
            raise Stuck("the expansion is too long")
        return Sum(self, shape, {word: c for word, c in terms.items() if c != 0})

    def _reduced(self, word: Word) -> list[tuple[Word, sp.Expr]]:
        for pattern, value in self.rules.items():
            for k in range(len(word) - len(pattern) + 1):
                if word[k : k + len(pattern)] == pattern:
                    head, tail = word[:k], word[k + len(pattern) :]
                    return [
                        (reduced, c * factor)
                        for middle, c in value.terms.items()
                        for reduced, factor in self._reduced(head + middle + tail)
                    ]
        starts = [k for k, letter in enumerate(word) if letter.rows == "1"]
        ends = [
            k + 1
            for k, letter in enumerate(word)
            if starts and letter.cols == "1" and k >= starts[0]
        ]
        if not ends:
            return [(word, sp.S.One)]
        inside = word[starts[0] : ends[0]]
        scalar = self._scalar("number", min(inside, transposed(inside)))
        return [(w, c * scalar) for w, c in self._reduced(word[: starts[0]] + word[ends[0] :])]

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
        return name in self.diagonal and bool(self.bases[name].is_positive)

    def ingredients(self, word: Word) -> list[sp.Expr]:
        found = []
        for letter in word:
            if letter.name in self.inverted:
                for inner, c in sorted(self.inverted[letter.name].terms.items()):
                    found += [c, *self.ingredients(inner)]
            else:
                found.append(self.bases[letter.name][self._any])
        return found

    def assume_zero(self, matrix: Sum, lead: Word | None = None) -> None:
        """From now on, rewrite one word of this matrix, by default the longest, by its others."""
        for zero, chosen in ((matrix, lead), (matrix.T, lead and transposed(lead))):
            zero = self.total(zero.shape, zero.terms.items())
            word = chosen or (zero.lead if zero.terms else ())
            if word and zero.terms.get(word, sp.S.Zero).is_nonzero:
                rest = {w: -c / zero.terms[word] for w, c in zero.terms.items() if w != word}
                self.rules[word] = Sum(self, zero.shape, rest)

    def mentions(self, matrix: Sum, *things: sp.Basic) -> bool:
        parts = (p for word, c in matrix.terms.items() for p in [c, *self.ingredients(word)])
        return any(part.has(*things) for part in parts)

    def inverse(self, matrix: Sum) -> Sum:
        if not matrix.terms:
            raise Stuck("it inverts a matrix of zeros")
        word, size = matrix.lead, matrix.shape[0]
        scale = matrix.terms[word]
        if len(matrix.terms) > 1:
            scale = scale if scale.is_nonzero else sp.S.One
            return self._inverse(matrix * (1 / scale)) * (1 / scale)
        result = self.of((), size)
        for block in _square_blocks(word):
            result = self._inverse(self.of(block)) @ result
        return result * (1 / scale)

    def _inverse(self, matrix: Sum) -> Sum:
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

    def is_inverted(self, matrix: Sum) -> bool:
        """Tell whether the lines take the inverse of a multiple of this matrix."""
        scale = matrix.terms[matrix.lead]
        return bool(scale.is_nonzero) and (matrix * (1 / scale)).key in self._inverses

    def trace(self, matrix: Sum) -> sp.Expr:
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

    def det(self, matrix: Sum) -> sp.Expr:
        if len(matrix.terms) != 1:
            raise Stuck("it has no rule for the determinant of a sum")
        [(word, c)] = matrix.terms.items()
        result = c ** size_symbol(matrix.shape[0])
        for block in _square_blocks(word):
            if len(block) == 1 and block[0].name in self.inverted:
                result /= self.det(self.inverted[block[0].name])
            else:
                result *= self._scalar("det", min(block, transposed(block)))
        return result


def size_symbol(size: str) -> sp.Expr:
    return sp.Integer(size) if size.isdigit() else sp.Symbol(size, integer=True, positive=True)


def _square_blocks(word: Word) -> list[Word]:
    """Cut a square word into as many square words as possible."""
    cuts = [0, *(k + 1 for k, letter in enumerate(word) if letter.cols == word[0].rows)]
    return [word[a:b] for a, b in zip(cuts, cuts[1:], strict=False)]
