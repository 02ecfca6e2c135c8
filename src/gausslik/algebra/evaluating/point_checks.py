"""Judge one step at one point, and say which points near it are worth a look."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from ..language import tree
from ..language.tree import Node
from .constraints import Constraint, pairs
from .counterexample_text import describe_for, show, show_pair
from .numbers import matrices
from .numbers.arithmetic import order
from .numbers.random_variables import outcomes
from .numbers.reals import NoValue, Real, Undefined, Unsure, sign
from .points import ALLOWED, Point
from .sampling import Sampler


class PointCheck:
    """``examine`` returns a counterexample, or "" if the step holds at the point.

    It raises NoValue if the point says nothing, because a line has no value there.
    """

    effort = 1  # how many times the usual work a search may do
    doubt = ""  # something seen that is no counterexample, but that no proof should allow

    def __init__(self, sampler: Sampler) -> None:
        self.sampler = sampler

    def examine(self, point: Point) -> str:
        raise NotImplementedError

    def nearby(self, point: Point) -> Iterator[Point]:
        return iter(())

    def describe(self, point: Point, lines: Sequence[Node]) -> str:
        given = [tree.relation(x.left, x.sign, x.right) for x in self.sampler.given]
        return describe_for(point, lines, given)


class Claims(PointCheck):
    """Each relation is said to hold wherever both of its sides are defined."""

    def __init__(self, sampler: Sampler, claims: list[Constraint]) -> None:
        super().__init__(sampler)
        self.claims = claims

    def examine(self, point: Point) -> str:
        sides = [(point(claim.left), point(claim.right)) for claim in self.claims]
        for number, (claim, (left, right)) in enumerate(zip(self.claims, sides, strict=True), 1):
            rows, columns = matrices.shape(matrices.alike(left, right)[0])
            for k, pair in enumerate(pairs(left, right)):
                for chance, (a, b) in outcomes(*pair):
                    if words := self._fault(point, claim, a, b, rows * columns == chance == 1):
                        place = (k // columns + 1, k % columns + 1) if columns > 1 else k + 1
                        words += f", in entry {place}" if rows * columns > 1 else ""
                        words += f", in place {number}" if self.claims[1:] else ""
                        words += ", in one of the outcomes" if chance < 1 else ""
                        return f"{self.describe(point, [claim.left, claim.right])}{words}."
        return ""

    def _fault(self, point: Point, claim: Constraint, a: Real, b: Real, single: bool) -> str:
        try:
            gap = order(a, b)
        except Unsure:  # too close to tell, unless the terms that both sides share are left out
            with suppress(NoValue):
                rest = single and _unshared(claim)
                if rest and sign(excess := point(rest)) not in ALLOWED[claim.sign]:
                    return f"left minus right is ${show(excess)}$"
            return ""
        if gap in ALLOWED[claim.sign]:
            return ""
        if not gap:
            return f"both sides are ${show(a)}$"
        return "the left side is ${}$ and the right is ${}$".format(*show_pair(a, b))

    def nearby(self, point: Point) -> Iterator[Point]:
        claim = self.sampler.rng.choice(self.claims)
        yield from self.sampler.edges(point, claim.gaps)
        if claim.sign != "==":
            yield from _boundary(self.sampler, point, claim, self.sampler.thorough)


def _boundary(sampler: Sampler, point: Point, relation: Constraint, scan: bool) -> Iterator[Point]:
    """Yield points where the two sides meet, and points just beside them."""
    for key in sampler.keys(point, relation.gaps)[:2]:
        for root in islice(sampler.zeros(point, key, lambda p: relation.gaps(p)[0], scan), 4):
            yield from sampler.around(point, key, root)


def _unshared(claim: Constraint) -> Node | None:
    """Return left minus right without the terms that cancel, if any do."""
    terms = tree.terms(claim.left) + tree.terms(claim.right, -1)
    kept: list[tuple[int, Node]] = []
    for way, term in terms:
        if (-way, term) in kept:
            kept.remove((-way, term))
        else:
            kept.append((way, term))
    if len(kept) == len(terms):
        return None
    rest: Node = tree.ZERO
    for way, term in kept:
        rest = tree.Add(rest, term) if way > 0 else tree.Subtract(rest, term)
    return rest


class Equations(PointCheck):
    """Two equations, or inequalities, are said to have the same solutions."""

    def __init__(self, sampler: Sampler, old: Constraint, new: Constraint) -> None:
        super().__init__(sampler)
        self.old, self.new = old, new
        self.sides = old.left, old.right, new.left, new.right

    def examine(self, point: Point) -> str:
        truths, obstacle = {}, Undefined()
        for name, relation in (("old", self.old), ("new", self.new)):
            try:
                truths[name] = relation.holds(point)
            except Undefined as error:
                obstacle = error
            except Unsure:  # both have values, but one is too near the truth to call
                relation.gaps(point)
                truths[name] = None  # type: ignore[assignment]
        for true, other in (("new", "old"), ("old", "new")):
            if truths.get(true) and truths.get(other) is False:
                words = f"the {true} formula holds and the {other} one does not."
                return self.describe(point, self.sides) + words
            # A new line may need a condition on other names, but not on its only unknown.
            if (
                truths.get(true)
                and other not in truths
                and (true == "new" or self._has_one_unknown(point))
            ):
                words = f"the {true} formula holds, but the {other} one is undefined: {obstacle}."
                return self.describe(point, self.sides) + words
        if len(truths) < 2:
            raise obstacle
        return ""

    def _has_one_unknown(self, point: Point) -> bool:
        names = point.names.reached(*self.sides) & point.names.symbols.keys()
        return len(names) == 1 and not any(key.place for key in point.values)

    def nearby(self, point: Point) -> Iterator[Point]:
        sampler = self.sampler
        yield from self._solutions(point)
        for relation in (self.old, self.new):
            for edge in islice(sampler.edges(point, relation.gaps), 9):
                yield edge
                if len(point.values) > 1:
                    yield from islice(sampler.solutions(edge, self.new, sampler.given), 2)

    def _solutions(self, point: Point) -> Iterator[Point]:
        for relation in (self.new, self.old):
            if relation.sign in ("==", "!="):
                equation = relation if relation.sign == "==" else replace(relation, sign="==")
                yield from islice(self.sampler.solutions(point, equation, self.sampler.given), 5)
            else:
                yield from _boundary(self.sampler, point, relation, True)
