"""What is fixed during one search: the names in play, and the values that each may take."""

from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import sympy as sp

from ..language.tree import Node
from ..language.vocabulary import Vocabulary
from .numbers.reals import Real, is_exact, sign


class Coordinate(NamedTuple):
    """One number that a point chooses: a name, an entry of it, or a moment or coefficient."""

    name: str
    place: tuple[Any, ...] = ()
    role: str = ""  # or "mean", "variance", "covariance", "coefficient"


class Variables:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.random: frozenset[str] = frozenset()  # empty unless the step takes an expectation
        self.aliases: dict[str, Node] = {}  # random names that are given by a formula
        self.in_moments: frozenset[str] = frozenset()  # the names that stated moments mention
        self.reached = vocabulary.reached
        self._facts: dict[str, frozenset[tuple[str, bool]]] = {}

    def facts(self, name: str) -> frozenset[tuple[str, bool]]:
        if name not in self._facts:
            self._facts[name] = frozenset(self.vocabulary.facts(name).items())
        return self._facts[name]

    def is_whole(self, name: str) -> bool:
        return name in self.vocabulary.symbols and ("integer", True) in self.facts(name)

    def is_positive(self, name: str) -> bool:
        return ("positive", True) in self.facts(name)

    def allows(self, key: Coordinate, value: Real) -> bool:
        if key.role in ("covariance", "coefficient"):
            return True
        if key.role == "variance":
            return sign(value) >= 0
        if type(value) is int:
            return _allows(self.facts(key.name), value)
        if not is_exact(value) and any(fact == "rational" for fact, _ in self.facts(key.name)):
            return False
        return _allows(self.facts(key.name), Fraction(sign(value), 2))  # any fraction of its sign


@lru_cache(4096)
def _allows(facts: frozenset[tuple[str, bool]], value: int | Fraction) -> bool:
    number = sp.Rational(value.numerator, value.denominator)
    return all(getattr(number, f"is_{fact}") == truth for fact, truth in facts)
