"""An objective as a function of its variables, with every other name held at one point."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, product
from typing import Any

import mpmath

from ..language.tree import Optimum, Power, variable_name
from .counterexample_text import listed
from .numbers.arithmetic import multiply, order, power, size, sqrt
from .numbers.reals import (
    Exact,
    NoValue,
    Real,
    Undefined,
    Unsupported,
    Unsure,
    middle,
    nearly,
    tidy,
)
from .points import Point
from .sampling import Sampler
from .variables import Coordinate

Candidate = tuple[Real, ...]  # a value for each variable, or for each of its entries


class Objective:
    def __init__(self, sampler: Sampler, point: Point, line: Optimum) -> None:
        self.sampler, self.point, self.line = sampler, point, line.objective
        self.way = 1 if line.name == "argmax" else -1
        self.names = [variable_name(variable) for variable in line.variables]
        self.squared = {variable_name(v) for v in line.variables if isinstance(v, Power)}
        self.keys: list[Coordinate] = []
        self._values: dict[Candidate, Real] = {}

    def value(self, candidate: Candidate) -> Real:
        """Return the objective, or None for a candidate that is certainly not allowed."""
        if candidate not in self._values:
            try:
                self._values[candidate] = self._value(candidate)
            except Undefined:
                self._values[candidate] = None
        return self._values[candidate]

    def _value(self, candidate: Candidate) -> Real:
        pairs = zip(self.keys, candidate, strict=True)
        changes = {key: sqrt(x) if key.name in self.squared else x for key, x in pairs}
        if not all(self.sampler.variables.allows(*change) for change in changes.items()):
            return None
        moved = self.point.moved(changes)
        if any(moved.number(key) != x for key, x in changes.items()):  # an index past its end
            return None
        if not all(relation.holds(moved) for relation in self.sampler.given):
            return None
        value = size(moved.scalar(self.line, {}))
        held = {key: x for key, x in moved.values.items() if key not in changes}
        if any(key.name in self.names for key in held):
            raise Unsupported("it has not found all the entries of a variable")
        self.point.values |= held  # a counterexample must name them
        return value

    def prefers(self, first: Candidate, second: Candidate) -> int | None:
        """Return 1, 0 or -1 as the first is better, as good or worse; or None if it cannot tell."""
        with suppress(Unsure):
            a, b = self.value(first), self.value(second)
            return None if a is None or b is None else self.way * order(a, b)
        return None

    def height(self, candidate: Candidate) -> Any:
        """Return a number that is larger for a better candidate. It only guides the search."""
        with suppress(NoValue):
            if (value := self.value(candidate)) is not None:
                return mpmath.mp.make_mpf(middle(multiply(self.way, value)))
        return -mpmath.inf

    def admits(self, candidate: Candidate) -> bool:
        return bool(self.height(candidate) > -mpmath.inf)

    def here(self) -> Candidate:
        return tuple(power(self.point.number(k), 1 + (k.name in self.squared)) for k in self.keys)

    def shifted(
        self, centre: Candidate, steps: Sequence[Exact], diagonal: bool = False
    ) -> Iterator[Candidate]:
        """Yield candidates that differ from the centre in one variable, or in two."""
        places = range(len(centre))
        moves = [{k: 1} for k in places]
        moves += [{j: 1, k: way} for j, k in combinations(places, 2) for way in (1, -1) if diagonal]
        for step, move in product(steps, moves):
            yield tuple(tidy(nearly(x) + step * move.get(k, 0)) for k, x in enumerate(centre))

    def swept(self, centre: Candidate) -> Iterator[Candidate]:
        for x, k in product(self.sampler.grid, range(len(centre))):
            yield (*centre[:k], x, *centre[k + 1 :])

    def words(self, candidate: Candidate) -> str:
        parts = []
        for name in self.names:
            values = {k: x for k, x in zip(self.keys, candidate, strict=True) if k.name == name}
            for part in listed(self.point, values):
                parts.append(part.replace(" ", "^2 ", 1) if name in self.squared else part)
        return "$" + r",\ ".join(parts) + "$"


def side_by_side(sampler: Sampler, point: Point, *lines: Optimum) -> list[Objective]:
    """Set objectives side by side. A candidate's values go to the variables by their place."""
    objectives = [Objective(sampler, point, line) for line in lines]
    slots: set[tuple[int, tuple[int, ...]]] = set()
    for objective in objectives:
        names = set(objective.names)
        if len(names) != len(lines[0].variables) or names & sampler.variables.random:
            raise Unsupported("it cannot vary those names")
        for name in objective.names:
            point.name(name, {})
        with suppress(Undefined, Unsure):
            point(objective.line)
        varied = (key for key in point.values if key.name in objective.names and not key.role)
        slots |= {(objective.names.index(key.name), key.place) for key in varied}
    if not slots:
        raise Unsupported("it has nothing to vary")
    for objective in objectives:
        objective.keys = [Coordinate(objective.names[k], place) for k, place in sorted(slots)]
    return objectives
