"""Random quantities, as tables of their values in a few outcomes."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from ...budget import Budget
from . import arithmetic, reals
from .arithmetic import LEVELS, Composite, Value
from .reals import SLOW, Exact, Unsupported

MAX_OUTCOMES = 1000
NORMAL_DEGREE = 5  # a draw that stands in for a normal variable has its moments up to this one


@dataclass(frozen=True, eq=False)
class Draw:
    """A random choice among a few results, independent of every other."""

    probabilities: tuple[Exact, ...]
    budget: Budget
    serial: int = field(default_factory=LEVELS.__next__)


class RandomVariable(Composite):
    """A value for each outcome of some draws. ``degree`` is its power of the normal ones."""

    level = math.inf

    def __init__(self, draws: tuple[Draw, ...], table: dict[Any, Value], degree: float) -> None:
        draws[0].budget.spend(sum(map(reals.cost, table.values())))
        self.draws, self.table, self.degree = draws, table, degree

    def plus(self, other: Value) -> Value:
        return each(arithmetic.add, self, other, linear=True)

    def times(self, other: Value) -> Value:
        return _table(arithmetic.multiply, (self, other), self.degree + _degree(other))

    def power(self, base: Value, exponent: Value) -> Value:
        if type(exponent) is int and exponent >= 0:
            return _table(arithmetic.power, (base, exponent), self.degree * exponent)
        return each(arithmetic.power, base, exponent, cost=SLOW)

    def apply(self, name: str) -> Value:
        return each(lambda x: arithmetic.apply(name, x), self, cost=SLOW)


def _degree(x: Value) -> float:
    return x.degree if isinstance(x, RandomVariable) else 0


def each(
    function: Callable[..., Value], *values: Value, linear: bool = False, cost: int = 0
) -> Value:
    """Apply a function in every outcome. ``cost`` is its units of work, if it is slow."""
    if not any(isinstance(x, RandomVariable) for x in values):
        return function(*values)
    draws = _draws(values)
    draws[0].budget.spend(cost * math.prod(len(draw.probabilities) for draw in draws))
    degree = max(map(_degree, values))
    return _table(function, values, degree if linear or not degree else math.inf)


def _table(
    function: Callable[..., Value], values: tuple[Value, ...], degree: float
) -> RandomVariable:
    if degree > NORMAL_DEGREE:
        raise Unsupported("it knows only the first five moments of a normal variable")
    draws = _draws(values)
    return RandomVariable(
        draws, {result: function(*row) for result, row in _rows(draws, values)}, degree
    )


def _draws(values: tuple[Value, ...]) -> tuple[Draw, ...]:
    found = {draw for x in values if isinstance(x, RandomVariable) for draw in x.draws}
    return tuple(sorted(found, key=lambda draw: draw.serial))


def _rows(draws: tuple[Draw, ...], values: tuple[Value, ...]) -> Iterator[tuple[Any, Any]]:
    if (count := math.prod(len(draw.probabilities) for draw in draws)) > MAX_OUTCOMES:
        raise Unsupported("there are too many outcomes to list")
    if draws:
        draws[0].budget.spend(count)
    results = list(product(*(range(len(draw.probabilities)) for draw in draws)))

    def column(x: Value) -> list[Value]:
        if not isinstance(x, RandomVariable):
            return [x] * count
        if x.draws == draws:
            return list(x.table.values())
        places = [draws.index(draw) for draw in x.draws]
        return [x.table[tuple([result[k] for k in places])] for result in results]

    return zip(results, zip(*map(column, values), strict=True), strict=True)


def outcomes(*values: Value) -> Iterator[tuple[Exact, tuple[Value, ...]]]:
    """Yield the probability of each outcome, and the values in it."""
    draws = _draws(values)
    for result, row in _rows(draws, values):
        yield math.prod(draw.probabilities[k] for draw, k in zip(draws, result, strict=True)), row


def expectation(x: Value) -> Value:
    if not isinstance(x, RandomVariable):
        return x
    values = list(x.table.values())
    x.draws[0].budget.spend(2 * len(values))
    for draw in reversed(x.draws):  # the last draw changes fastest
        sides = len(draw.probabilities)
        values = [
            arithmetic.total(map(arithmetic.multiply, draw.probabilities, values[k : k + sides]))
            for k in range(0, len(values), sides)
        ]
    return values[0]
