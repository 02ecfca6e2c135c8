"""Arithmetic on numbers, and on what stands in for a number inside diff, E or integral."""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import reduce
from itertools import count
from typing import Any

from . import reals
from .reals import Real, Unsupported, Unsure

Value = Any  # a Real or a Composite

LEVELS = count()
MAX_FACTORS = 100  # in a binomial coefficient that is multiplied out


class Composite:
    """A number with its slope, a random variable or an integrand.

    One may be made of others, of a lower level. Each pays for its own arithmetic, from the budget
    that it was made with.
    """

    level: float

    def plus(self, other: Value) -> Value:
        raise NotImplementedError

    def times(self, other: Value) -> Value:
        raise NotImplementedError

    def power(self, base: Value, exponent: Value) -> Value:
        """One of the two is this value."""
        raise NotImplementedError

    def apply(self, name: str) -> Value:
        raise NotImplementedError

    def size(self) -> Real:
        raise Unsupported("it has no rule for the sign of a quantity that varies")


def _is_outer(a: Value, b: Value) -> bool:
    return isinstance(a, Composite) and (not isinstance(b, Composite) or a.level >= b.level)


def add(a: Value, b: Value) -> Value:
    if isinstance(a, Composite) or isinstance(b, Composite):
        return a.plus(b) if _is_outer(a, b) else b.plus(a)
    return reals.add(a, b)


def multiply(a: Value, b: Value) -> Value:
    if isinstance(a, Composite) or isinstance(b, Composite):
        return a.times(b) if _is_outer(a, b) else b.times(a)
    return reals.multiply(a, b)


def power(base: Value, exponent: Value) -> Value:
    if isinstance(base, Composite) or isinstance(exponent, Composite):
        return (base if _is_outer(base, exponent) else exponent).power(base, exponent)
    return reals.power(base, exponent)


def apply(name: str, x: Value) -> Value:
    return x.apply(name) if isinstance(x, Composite) else reals.apply(name, x)


def negate(x: Value) -> Value:
    return multiply(-1, x)


def subtract(a: Value, b: Value) -> Value:
    if reals.is_exact(a) and reals.is_exact(b):
        return reals.tidy(a - b)
    return 0 if a is b and type(a) is not float else add(a, negate(b))


def divide(a: Value, b: Value) -> Value:
    if reals.is_exact(a) and reals.is_exact(b) and b:
        return reals.tidy(Fraction(a, b))
    return multiply(a, power(b, -1))


def total(values: Iterable[Value]) -> Value:
    return reduce(add, values, 0)


def product(values: Iterable[Value]) -> Value:
    return reduce(multiply, values, 1)


def sqrt(x: Value) -> Value:
    return power(x, Fraction(1, 2))


def size(x: Value) -> Real:
    return x.size() if isinstance(x, Composite) else x


def sign(x: Value) -> int:
    return reals.sign(size(x))


def difference(a: Value, b: Value) -> Value:
    """Return a - b, for a comparison: an infinity equals itself."""
    return 0 if type(a) is float and a == b else subtract(a, b)


def order(a: Value, b: Value) -> int:
    return sign(difference(a, b))


def larger(a: Value, b: Value) -> Value:
    if not isinstance(a, Composite) and not isinstance(b, Composite):
        try:
            return a if order(a, b) >= 0 else b
        except Unsure:
            pass
    return divide(total([a, b, apply("abs", subtract(a, b))]), 2)


def whole(x: Value) -> int:
    if type(x) is not int:
        raise (Unsure if reals.is_exact(x) else Unsupported)("it needs a whole number there")
    return x


def factorial(x: Value) -> Value:
    return apply("Gamma", add(x, 1))


def binomial(n: Value, k: Value) -> Value:
    if type(k) is not int:
        return divide(factorial(n), multiply(factorial(k), factorial(subtract(n, k))))
    if type(n) is int and n >= 0:
        if min(k, n - k) * n.bit_length() > 4 * reals.MAX_BITS:
            raise Unsupported("a number is too large")
        return math.comb(n, k) if k >= 0 else 0
    if k > MAX_FACTORS:
        raise Unsupported("a number is too large")
    if not isinstance(n, Composite) and (k < 0 or order(n, k - 1) <= 0):
        raise Unsure("books differ on that binomial coefficient")
    return product(divide(subtract(n, j), j + 1) for j in range(k)) if k >= 0 else 0
