"""Small matrices, written out. One that is 1 by 1 is a number."""

from collections.abc import Callable, Iterable
from typing import Any

from . import arithmetic
from .arithmetic import Value, add, divide, multiply, negate, total
from .reals import Undefined, Unsupported, Unsure, cost


class Matrix:
    def __init__(self, rows: list[list[Value]]) -> None:
        self.rows = rows


def matrix(rows: Iterable[Iterable[Value]]) -> Any:
    table = [list(row) for row in rows]
    return table[0][0] if len(table) == len(table[0]) == 1 else Matrix(table)


def rows(a: Any) -> list[list[Value]]:
    return a.rows if isinstance(a, Matrix) else [[a]]


def shape(a: Any) -> tuple[int, int]:
    return len(rows(a)), len(rows(a)[0])


def entries(a: Any) -> list[Value]:
    return [x for row in rows(a) for x in row]


def entry(a: Any, place: tuple[int, ...]) -> Value:
    row, column = (*place, 1)[:2]
    if not (1 <= row <= shape(a)[0] and 1 <= column <= shape(a)[1]):
        raise Undefined("a subscript lies outside the matrix")
    return rows(a)[row - 1][column - 1]


def entrywise(function: Callable[[Value], Value], a: Any) -> Any:
    return matrix(map(function, row) for row in a.rows) if isinstance(a, Matrix) else function(a)


def alike(a: Any, b: Any) -> tuple[Any, Any]:
    """Return two values of one shape. The number 0 stands for a matrix of zeros."""
    if shape(a) == shape(b):
        return a, b
    if a != 0 and b != 0:
        raise Unsupported("the shapes differ")
    return (entrywise(lambda _: 0, b), b) if a == 0 else (a, entrywise(lambda _: 0, a))


def paired(function: Callable[[Value, Value], Value], a: Any, b: Any) -> Any:
    if not isinstance(a, Matrix) and not isinstance(b, Matrix):
        return function(a, b)
    return matrix(map(function, *pair) for pair in zip(*map(rows, alike(a, b)), strict=True))


def transpose(a: Any) -> Any:
    return matrix(zip(*rows(a), strict=True))


def times(a: Any, b: Any) -> Any:
    if not isinstance(a, Matrix):
        return entrywise(lambda x: multiply(a, x), b) if isinstance(b, Matrix) else multiply(a, b)
    if not isinstance(b, Matrix):
        return times(b, a)
    if shape(a)[1] != shape(b)[0]:
        raise Unsupported("the shapes differ")
    columns = list(zip(*b.rows, strict=True))
    return matrix([total(map(multiply, row, column)) for column in columns] for row in a.rows)


def product_cost(a: Any, b: Any) -> int:
    """Return the units of work in a product of matrices, so that it can be paid for first."""
    return 2 * len(entries(a)) * shape(b)[1] * max(map(cost, entries(a) + entries(b)))


def diagonal(values: list[Value]) -> Any:
    return matrix([x if r == c else 0 for c in range(len(values))] for r, x in enumerate(values))


def trace(a: Any) -> Value:
    if shape(a)[0] != shape(a)[1]:
        raise Unsupported("the matrix is not square")
    return total(row[k] for k, row in enumerate(rows(a)))


def norm(a: Any) -> Value:
    if not isinstance(a, Matrix):
        return arithmetic.apply("abs", a)
    return arithmetic.sqrt(squared_norm(a))


def squared_norm(a: Any) -> Value:
    return total(multiply(x, x) for x in entries(a))


def _faddeev(a: Any) -> tuple[Any, Value]:
    """Return B and d with A B = d I, by the Faddeev-LeVerrier method, which needs no pivots."""
    size = shape(a)[0]
    b, ab = diagonal([1] * size), a
    for k in range(1, size):
        b = paired(add, ab, diagonal([negate(divide(trace(ab), k))] * size))
        ab = times(a, b)
    return b, divide(trace(ab), size)


def determinant(a: Any) -> Value:
    return multiply((-1) ** (shape(a)[0] + 1), _faddeev(a)[1])


def inverse(a: Any) -> Any:
    b, d = _faddeev(a)
    try:
        return times(arithmetic.power(d, -1), b)
    except Undefined:
        # A derivation states that its inverses exist, so this point is no evidence against it.
        raise Unsure("a matrix has no inverse") from None
