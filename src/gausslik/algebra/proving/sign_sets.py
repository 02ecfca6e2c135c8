"""Sets of possible signs, the relations that they stand for, and their arithmetic."""

from collections.abc import Iterable
from fractions import Fraction

# The signs that a quantity may have. 2 stands for "not a real number".
Sign = frozenset[int]
POSITIVE, ZERO, NEGATIVE = frozenset({1}), frozenset({0}), frozenset({-1})
NONNEGATIVE, NONPOSITIVE, NONZERO = POSITIVE | ZERO, NEGATIVE | ZERO, POSITIVE | NEGATIVE
REAL = NONZERO | ZERO
ANY = REAL | {2}

# The signs of left - right that each relation allows.
SIGNS = {"==": ZERO, "!=": NONZERO, "<": NEGATIVE, ">": POSITIVE}
SIGNS |= {"<=": NONPOSITIVE, ">=": NONNEGATIVE}


def flipped(sign: Sign) -> Sign:
    return frozenset(s if s == 2 else -s for s in sign)


def one_sided(sign: Sign) -> bool:
    return sign <= NONNEGATIVE or sign <= NONPOSITIVE


def sign_of_sum(signs: Iterable[Sign]) -> Sign:
    total = ZERO
    for sign in signs:
        if 2 in sign:
            return ANY
        pairs = [(a, b) for a in total for b in sign]
        total = REAL if any(a * b < 0 for a, b in pairs) else frozenset(a or b for a, b in pairs)
    return total


def sign_of_product(signs: Iterable[Sign]) -> Sign:
    total = POSITIVE
    for sign in signs:
        if 2 in sign:
            return ANY
        total = frozenset(a * b for a in total for b in sign)
    return total


def sign_of_power(sign: Sign, exponent: int | Fraction) -> Sign:
    if 2 in sign or (exponent.denominator != 1 and -1 in sign):
        return ANY
    if exponent < 0:
        sign = sign - ZERO or REAL
    return frozenset(map(abs, sign)) if exponent % 2 == 0 else sign


def sign_of_number(number: Fraction) -> Sign:
    return POSITIVE if number > 0 else NEGATIVE if number else ZERO
