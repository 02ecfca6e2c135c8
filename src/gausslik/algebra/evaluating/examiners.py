"""Judge one step at one point, and say which points near it are worth a look."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from itertools import islice

from .numbers import matrices
from .numbers.chance import outcomes
from .numbers.reals import NoValue, Real, Undefined, Unsure, sign
from .points import ALLOWED, Point
from .relations import Relation, difference, pairs
from .search import Search
from .wording import describe, show, show_pair


class Examiner:
    """``examine`` returns a counterexample, or "" if the step holds at the point.

    It raises NoValue if the point says nothing, because a line has no value there.
    """

    effort = 1  # how many times the usual work a search may do
    doubt = ""  # something seen that is no counterexample, but that no proof should allow

    def __init__(self, search: Search) -> None:
        self.search = search

    def examine(self, point: Point) -> str:
        raise NotImplementedError

    def nearby(self, point: Point) -> Iterator[Point]:
        return iter(())


class Claims(Examiner):
    """Each relation is said to hold wherever both of its sides are defined."""

    def __init__(self, search: Search, claims: list[Relation]) -> None:
        super().__init__(search)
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
                        return f"{describe(point)}{words}."
        return ""

    def _fault(self, point: Point, claim: Relation, a: Real, b: Real, single: bool) -> str:
        try:
            gap = sign(difference(a, b))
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
        claim = self.search.rng.choice(self.claims)
        yield from self.search.edges(point, claim.gaps)
        if claim.sign != "==":
            yield from _boundary(self.search, point, claim, self.search.thorough)


def _boundary(search: Search, point: Point, relation: Relation, scan: bool) -> Iterator[Point]:
    """Yield points where the two sides meet, and points just beside them."""
    for key in search.keys(point, relation.gaps)[:2]:
        for root in islice(search.zeros(point, key, lambda p: relation.gaps(p)[0], scan), 4):
            yield from search.around(point, key, root)


def _terms(node: ast.expr, way: int) -> list[tuple[int, ast.expr]]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        return _terms(node.left, way) + _terms(
            node.right, way if isinstance(node.op, ast.Add) else -way
        )
    return [(way, node)]


def _unshared(claim: Relation) -> ast.expr | None:
    """Return left minus right without the terms that cancel, if any do."""
    terms, kept = _terms(claim.left, 1) + _terms(claim.right, -1), list[tuple[int, ast.expr]]()
    for way, term in terms:
        twins = (k for k, (w, t) in enumerate(kept) if w != way and _is_same(t, term))
        if (twin := next(twins, None)) is None:
            kept.append((way, term))
        else:
            del kept[twin]
    if len(kept) == len(terms):
        return None
    zero: ast.expr = ast.Constant("0")
    return reduce(lambda a, t: ast.BinOp(a, ast.Add() if t[0] > 0 else ast.Sub(), t[1]), kept, zero)


def _is_same(a: object, b: object) -> bool:
    if isinstance(a, ast.AST):
        return type(a) is type(b) and all(
            _is_same(getattr(a, f, None), getattr(b, f, None)) for f in a._fields if f != "ctx"
        )
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(_is_same, a, b))
    return a == b


class Equations(Examiner):
    """Two equations, or inequalities, are said to have the same solutions."""

    def __init__(self, search: Search, old: Relation, new: Relation) -> None:
        super().__init__(search)
        self.old, self.new = old, new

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
                return f"{describe(point)}the {true} formula holds and the {other} one does not."
            # A new line may need a condition on other names, but not on its only unknown.
            if (
                truths.get(true)
                and other not in truths
                and (true == "new" or self._has_one_unknown(point))
            ):
                words = f"the {true} formula holds, but the {other} one is undefined: {obstacle}."
                return describe(point) + words
        if len(truths) < 2:
            raise obstacle
        return ""

    def _has_one_unknown(self, point: Point) -> bool:
        sides = self.old.left, self.old.right, self.new.left, self.new.right
        names = {
            name for side in sides for name in point.scene.free(side)
        } & point.names.symbols.keys()
        return len(names) == 1 and not any(key.place for key in point.values)

    def nearby(self, point: Point) -> Iterator[Point]:
        search = self.search
        yield from self._solutions(point)
        for relation in (self.old, self.new):
            for edge in islice(search.edges(point, relation.gaps), 9):
                yield edge
                if len(point.values) > 1:
                    yield from islice(search.solutions(edge, self.new, search.given), 2)

    def _solutions(self, point: Point) -> Iterator[Point]:
        for relation in (self.new, self.old):
            if relation.sign in ("==", "!="):
                equation = (
                    relation
                    if relation.sign == "=="
                    else Relation(relation.left, "==", relation.right)
                )
                yield from islice(self.search.solutions(point, equation, self.search.given), 5)
            else:
                yield from _boundary(self.search, point, relation, True)
