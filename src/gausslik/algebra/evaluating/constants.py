"""The value of a part of a line that has no names in it."""

import ast
from fractions import Fraction

from mpmath.libmp import to_float

from ..language.vocabulary import Vocabulary
from .numbers.reals import NoValue, Real, Spent, Undefined, allowing, is_exact, middle
from .points import Point
from .scenes import Key, Scene

OPERATIONS = 200_000


def constant(tree: ast.expr, vocabulary: Vocabulary) -> Fraction | float | None:
    """Return a number, as a fraction where it is known to be one, or None if there is none."""

    def refuse(key: Key) -> Real:
        raise Undefined(f"{key.name} has no value")

    try:
        with allowing(OPERATIONS):
            return plain(Point(Scene(vocabulary), refuse).scalar(tree, {}))
    except (NoValue, Spent, RecursionError):
        return None


def plain(x: Real) -> Fraction | float:
    if is_exact(x):
        return Fraction(x)
    return x if isinstance(x, float) else to_float(middle(x), rnd="n")
