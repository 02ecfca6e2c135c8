"""Signs, and the relations that they stand for."""

# The signs that a quantity may have. 2 stands for "not a real number".
Sign = frozenset[int]
POSITIVE, ZERO, NEGATIVE = frozenset({1}), frozenset({0}), frozenset({-1})
NONNEGATIVE, NONPOSITIVE, NONZERO = POSITIVE | ZERO, NEGATIVE | ZERO, POSITIVE | NEGATIVE
REAL = NONZERO | ZERO
ANY = REAL | {2}

# The signs of left - right that each relation allows.
SIGNS = {"==": ZERO, "!=": NONZERO, "<": NEGATIVE, ">": POSITIVE}
SIGNS |= {"<=": NONPOSITIVE, ">=": NONNEGATIVE}
