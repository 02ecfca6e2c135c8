"""Find where a function of one number is zero, and solve linear equations."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

from ..budget import Budget
from .numbers.arithmetic import add, multiply, sqrt
from .numbers.reals import Exact, NoValue, Real, Surd, between, cost, nearly, sign, tidy

_NARROW = Fraction(1, 2**50)


def roots(function: Callable[[Real], Real], start: Exact, grid: Sequence[Exact]) -> Iterator[Real]:
    """Yield roots: exact ones, or narrow intervals across which the function changes sign.

    A line and a parabola through three values give the first guesses, and then the grid is scanned.
    """
    heights: dict[Exact, Real] = {}

    def height(x: Exact) -> Fraction | None:
        try:
            if x not in heights:
                heights[x] = None
                heights[x] = function(tidy(x))
            return None if (value := heights[x]) is None else nearly(value)
        except NoValue:
            return None

    def confirmed(proposal: Real) -> Real:
        with suppress(NoValue):
            if isinstance(proposal, Surd) and function(proposal) == 0:
                return proposal
        guess = nearly(proposal)
        for x in (guess, Fraction(guess).limit_denominator(10**4)):
            if height(x) == 0 and heights[x] == 0:
                return tidy(x)
        reach = _NARROW * 4 * max(abs(guess), Fraction(1))
        try:
            # If it has a value on the whole interval, it has no pole or jump there.
            function(box := between(guess - reach, guess + reach))
            return (
                box if sign(function(guess - reach)) * sign(function(guess + reach)) < 0 else None
            )
        except NoValue:
            return None

    found: list[Exact] = []
    for proposal in _guesses(height, start, grid):
        guess = nearly(proposal)
        if all(abs(guess - x) > 1000 * _NARROW * max(abs(x), 1) for x in found):
            found.append(guess)
            if (root := confirmed(proposal)) is not None:
                yield root


def _guesses(
    height: Callable[[Exact], Fraction | None], start: Exact, grid: Sequence[Exact]
) -> Iterator[Real]:
    y0, y1, y2 = (height(start + k) for k in range(3))
    if y0 is not None and y1 is not None and y2 is not None:
        a, b = (y2 - 2 * y1 + y0) / 2, (4 * y1 - 3 * y0 - y2) / 2
        if abs(a) <= abs(b) * _NARROW**2:
            yield from [start - y0 / b] if b else []
            if a == 0 and height(start - 7) == y0 - 7 * b:
                return
        elif (square := b * b - 4 * a * y0) >= 0:
            for way in (1, -1):
                yield add(start - b / (2 * a), multiply(way / (2 * a), sqrt(tidy(square))))
    yield from (x for x in grid if height(x) == 0)
    for low, high in sorted(pairwise(sorted(grid)), key=lambda ends: abs(sum(ends))):
        below, above = height(low), height(high)
        if below is None:
            low, high, below, above = high, low, above, below
        if below is None or (above is not None and below * above >= 0):
            continue
        # Halve towards the change of sign, or towards the edge of the domain, where one may hide.
        for _ in range(52 + math.ceil(abs(high - low)).bit_length()):
            middle = height(x := Fraction(low + high, 2))
            low, high = (x, high) if middle is not None and middle * below > 0 else (low, x)
        yield high


def linear_solution(
    columns: list[list[Exact]], target: list[Exact], budget: Budget
) -> list[Exact] | None:
    """Return x with sum(x[k] * columns[k]) = target, using the earliest columns that will do."""
    rows = [[Fraction(x) for x in row] for row in zip(*columns, target, strict=True)]
    pivots: dict[int, list[Fraction]] = {}
    for k in range(len(columns)):
        if pivot := next((row for row in rows if row[k]), None):
            rows.remove(pivot)
            pivot = [x / pivot[k] for x in pivot]
            for row in (*rows, *pivots.values()):
                if factor := row[k]:
                    budget.spend(sum(map(cost, row)))
                    row[:] = [x - factor * p for x, p in zip(row, pivot, strict=True)]
            pivots[k] = pivot
    if any(row[-1] for row in rows):
        return None
    return [pivots[k][-1] if k in pivots else 0 for k in range(len(columns))]
