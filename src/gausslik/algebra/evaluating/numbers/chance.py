"""Random quantities, as tables of their values in a few outcomes."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from . import arithmetic
from .arithmetic import LEVELS, Layer, Value
from .reals import Beyond, Exact, spend

MAX_OUTCOMES = 1000
NORMAL_DEGREE = 5  # a die that stands in for a normal variable has its moments up to this one


@dataclass(frozen=True, eq=False)
class Die:
    """A source of chance, independent of every other."""

    chances: tuple[Exact, ...]
    serial: int = field(default_factory=LEVELS.__next__)


class Chance(Layer):
    """A value for each way that some dice can fall. ``degree`` is its power of the normal ones."""

    level = math.inf

    def __init__(self, dice: tuple[Die, ...], table: dict[Any, Value], degree: float) -> None:
        self.dice, self.table, self.degree = dice, table, degree

    def plus(self, other: Value) -> Value:
        return each(arithmetic.add, self, other, linear=True)

    def times(self, other: Value) -> Value:
        return _table(arithmetic.multiply, (self, other), self.degree + _degree(other))

    def power(self, base: Value, exponent: Value) -> Value:
        if type(exponent) is int and exponent >= 0:
            return _table(arithmetic.power, (base, exponent), self.degree * exponent)
        return each(arithmetic.power, base, exponent)

    def apply(self, name: str) -> Value:
        return each(lambda x: arithmetic.apply(name, x), self)


def _degree(x: Value) -> float:
    return x.degree if isinstance(x, Chance) else 0


def each(function: Callable[..., Value], *values: Value, linear: bool = False) -> Value:
    """Apply a function in every outcome."""
    if not any(isinstance(x, Chance) for x in values):
        return function(*values)
    degree = max(map(_degree, values))
    return _table(function, values, degree if linear or not degree else math.inf)


def _table(function: Callable[..., Value], values: tuple[Value, ...], degree: float) -> Chance:
    if degree > NORMAL_DEGREE:
        raise Beyond("it knows only the first five moments of a normal variable")
    dice = _dice(values)
    return Chance(dice, {fall: function(*row) for fall, row in _rows(dice, values)}, degree)


def _dice(values: tuple[Value, ...]) -> tuple[Die, ...]:
    found = {die for x in values if isinstance(x, Chance) for die in x.dice}
    return tuple(sorted(found, key=lambda die: die.serial))


def _rows(dice: tuple[Die, ...], values: tuple[Value, ...]) -> Iterator[tuple[Any, Any]]:
    if (outcomes := math.prod(len(die.chances) for die in dice)) > MAX_OUTCOMES:
        raise Beyond("there are too many outcomes to list")
    spend(outcomes)
    falls = list(product(*(range(len(die.chances)) for die in dice)))

    def column(x: Value) -> list[Value]:
        if not isinstance(x, Chance):
            return [x] * outcomes
        if x.dice == dice:
            return list(x.table.values())
        places = [dice.index(die) for die in x.dice]
        return [x.table[tuple([fall[k] for k in places])] for fall in falls]

    return zip(falls, zip(*map(column, values), strict=True), strict=True)


def outcomes(*values: Value) -> Iterator[tuple[Exact, tuple[Value, ...]]]:
    """Yield the probability of each outcome, and the values in it."""
    dice = _dice(values)
    for fall, row in _rows(dice, values):
        yield math.prod(die.chances[k] for die, k in zip(dice, fall, strict=True)), row


def expectation(x: Value) -> Value:
    if not isinstance(x, Chance):
        return x
    values = list(x.table.values())
    for die in reversed(x.dice):  # the last die changes fastest
        sides = len(die.chances)
        values = [
            arithmetic.total(map(arithmetic.multiply, die.chances, values[k : k + sides]))
            for k in range(0, len(values), sides)
        ]
    return values[0]
