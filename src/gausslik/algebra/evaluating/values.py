"""The value of a line at a point that the caller chooses."""

import math
from collections.abc import Callable
from fractions import Fraction

from mpmath.libmp import to_float

from ..budget import Budget
from ..language.tree import Node
from ..language.vocabulary import Vocabulary
from .numbers.reals import Real, Undefined, Unsupported, ends, middle, tidy
from .points import Point
from .variables import Coordinate, Variables


def value_at(
    line: Node,
    vocabulary: Vocabulary,
    choose: Callable[[str, tuple[int, ...]], float],
    budget: Budget,
) -> float:
    """Return a line's value to 12 digits, or raise `NoValue`.

    ``choose`` gives the number for a name, or for its entry at some subscripts.
    """

    def exactly(key: Coordinate) -> Real:
        return tidy(Fraction(choose(key.name, key.place)))

    value = Point(Variables(vocabulary), exactly, budget).scalar(line, {})
    if isinstance(value, float):
        raise Undefined("it is infinite")
    low, high = map(to_float, ends(value))
    if not math.isclose(low, high, rel_tol=1e-12, abs_tol=1e-40):
        raise Unsupported("it knows the value only roughly")
    return 0.0 if low <= 0 <= high else to_float(middle(value), rnd="n")
