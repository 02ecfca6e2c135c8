"""Evaluate a line at values that the caller supplies."""

import ast
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from mpmath.libmp import to_float

from ..language.vocabulary import Vocabulary
from .numbers import matrices
from .numbers.reals import NoValue, Real, Spent, Undefined, allowing, is_exact, middle, tidy
from .points import Point
from .scenes import MOMENTS, Key, Scene

OPERATIONS = 200_000


class TooMuchWork(Undefined):
    """The line needs more arithmetic than is allowed."""


def exact_at(tree: ast.expr, vocabulary: Vocabulary, values: Mapping[str, Any]) -> Any:
    """Return a line's value: a Fraction where it is known to be one, and otherwise a float.

    A sequence's values are a list, from entry 1 on. A tuple, vector or matrix gives lists.

    Raises
    ------
    Undefined
        If the line has no value there, or uses an entry that was not supplied.
    """

    def choose(key: Key) -> Real:
        if key.name not in values:
            raise Undefined(f"{key.name} has no value")
        value = values[key.name]
        for index in key.place:
            if not (hasattr(value, "__len__") and 1 <= index <= len(value)):
                raise Undefined(f"a subscript of {key.name} lies outside the data")
            value = value[index - 1]
        if hasattr(value, "__len__"):
            raise Undefined(f"{key.name} needs another subscript")
        return tidy(Fraction(value.item() if hasattr(value, "item") else value))

    def read(node: ast.expr) -> Any:
        if isinstance(node, ast.Tuple):
            return [read(part) for part in node.elts]
        rows = [[_plain(x) for x in row] for row in matrices.rows(point(node))]
        return rows if rows[0][1:] else [row[0] for row in rows] if rows[1:] else rows[0][0]

    point = Point(Scene(vocabulary), choose)
    if point.scene.free(tree) & (MOMENTS | {"argmax", "argmin"}):
        raise Undefined("an expectation or an optimum has no value at one point")
    try:
        with allowing(OPERATIONS):
            return read(tree)
    except (Spent, RecursionError):
        raise TooMuchWork("it needs too much arithmetic") from None
    except NoValue as error:
        raise Undefined(str(error)) from None


def value_at(tree: ast.expr, vocabulary: Vocabulary, values: Mapping[str, Any]) -> Any:
    """Return a line's value in floats. It is ``exact_at``, rounded."""

    def rounded(x: Any) -> Any:
        if isinstance(x, list):
            return list(map(rounded, x))
        return x if isinstance(x, float) else to_float(middle(x), rnd="n")

    return rounded(exact_at(tree, vocabulary, values))


def _plain(x: Real) -> Fraction | float:
    return (
        Fraction(x) if is_exact(x) else x if isinstance(x, float) else to_float(middle(x), rnd="n")
    )
