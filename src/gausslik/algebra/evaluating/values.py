"""The value of a line at a point that the caller chooses."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from mpmath.libmp import to_float

from ..budget import Budget
from ..language.tree import Node
from ..language.vocabulary import Vocabulary
from .numbers.reals import Real, Undefined, Unsupported, ends, middle, tidy
from .points import Point
from .variables import Coordinate, Variables


class OutOfRange(LookupError):
    """A subscript that the data do not have. The argument is the name of the sequence."""


def value_at(line: Node, vocabulary: Vocabulary, data: Mapping[str, Any], budget: Budget) -> float:
    """Return a line's value to 12 digits, or raise `NoValue`. The data are numbers and lists."""

    def exactly(key: Coordinate) -> Real:
        value = data[key.name]
        if key.place[1:] or (key.place and not 1 <= key.place[0] <= len(value)):
            raise OutOfRange(key.name)
        return tidy(Fraction(value[key.place[0] - 1] if key.place else value))

    value = Point(Variables(vocabulary), exactly, budget).scalar(line, {})
    if isinstance(value, float):
        raise Undefined("it is infinite")
    low, high = map(to_float, ends(value))
    if not math.isclose(low, high, rel_tol=1e-12, abs_tol=1e-40):
        raise Unsupported("it knows the value only roughly")
    return 0.0 if low <= 0 <= high else to_float(middle(value), rnd="n")
