"""Equations and inequalities at a point."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from ..language.tree import Node, Relation
from .numbers import matrices
from .numbers.arithmetic import Value, difference
from .numbers.random_variables import outcomes
from .numbers.reals import Real, Unsure, sign
from .points import ALLOWED, Point, Scope


@dataclass(frozen=True, eq=False)
class Constraint:
    """Two sides, compared for every value of the indices in ``each``."""

    left: Node
    sign: str
    right: Node
    each: tuple[str, ...] = ()

    def cases(self, point: Point) -> Iterator[Scope]:
        lasts = [point.last(index) for index in self.each]
        point.budget.spend(sum(lasts))
        for case in product(*(range(1, last + 1) for last in lasts)):
            yield dict(zip(self.each, case, strict=True))

    def gaps(self, point: Point) -> list[Real]:
        """Return left minus right, for every case, entry and outcome."""
        return [
            gap
            for case in self.cases(point)
            for pair in pairs(point(self.left, case), point(self.right, case))
            for _, [gap] in outcomes(difference(*pair))
        ]

    def failures(self, point: Point) -> int:
        """Count the places where it certainly fails. Zero means that it certainly holds."""
        gaps = self.gaps(point)
        if (root := point.roots.get(self)) and all(point.number(k) == x for k, x in root.items()):
            return 0
        count, doubt = 0, None
        for gap in gaps:
            try:
                count += sign(gap) not in ALLOWED[self.sign]
            except Unsure as error:
                doubt = error
        if doubt and not count:
            raise doubt
        return count

    def holds(self, point: Point) -> bool:
        return not self.failures(point)


def constraints(line: Node, each: tuple[str, ...] = ()) -> list[Constraint]:
    assert isinstance(line, Relation)
    return [Constraint(link.left, link.sign, link.right, each) for link in line.links()]


def pairs(left: object, right: object) -> Iterator[tuple[Value, Value]]:
    return zip(*map(matrices.entries, matrices.alike(left, right)), strict=True)
