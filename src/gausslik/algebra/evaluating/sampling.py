"""Choose points that meet the assumptions: simple ones first, then those where rules break."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from ..budget import Budget
from ..language import tree
from ..language.functions import MOMENTS
from ..language.tree import Node
from ..language.vocabulary import Vocabulary
from .constraints import Constraint, constraints
from .joint_distribution import BACKWARDS, FORWARDS, PLAIN
from .numbers.reals import Exact, NoValue, Real, Unsupported, Unsure, is_exact, nearly, tidy
from .points import Point
from .roots import linear_solution, roots
from .variables import Coordinate, Variables

HALF = Fraction(1, 2)

SIMPLE: list[Exact] = [1, 2, 3, 1, 2, 3, 0, -1]
VARIED = [tidy(Fraction(a, b)) for a in range(-7, 8) for b in (1, 1, 2, 3)]
ODD: list[Exact] = [3, 5, 7, Fraction(3, 2), Fraction(7, 3), Fraction(5, 4), Fraction(11, 5)]
BELOW_FOUR: list[Exact] = [2, *(x for x in ODD if x < 4)]
ZEROS: list[Exact] = [0, 0, 1, 5]
SIGNS: list[Exact] = [-1, 0, 1]
NEGATIVE: list[Exact] = [-1, -2, -3, -4, -HALF]
SMALL: list[Exact] = [Fraction(a, 10) for a in range(1, 10)] + [Fraction(1, 4)]
TINY: list[Exact] = [0, 0, Fraction(1, 100), Fraction(1, 10)]
SQUARES: list[Exact] = [1, 4, 9, Fraction(1, 4)]
_GRID = [tidy(Fraction(a, 2)) for a in range(-8, 9)] + [-1000, -30, -7, 7, 30, 1000]
_GRID += [Fraction(way, size) for way in (1, -1) for size in (10, 1000)]


class Trial(NamedTuple):
    n: int
    sizes: Sequence[int]  # for the other counts
    pool: Sequence[Exact]
    covariance: Exact = 0
    style: int = PLAIN


FIRST = [
    Trial(2, [2], SIMPLE),
    Trial(3, [2], SIMPLE, 1),
    Trial(1, [1], [-1, -1, -1, 2], HALF, FORWARDS),
    Trial(2, [1, 2], ZEROS, 1),
    Trial(2, [1, 2], NEGATIVE, 0, BACKWARDS),
    Trial(3, [3], VARIED, HALF),
    Trial(4, [2], VARIED),
    Trial(1, [1], [0]),
    Trial(2, [2], [1]),
    Trial(2, [1, 2], SMALL, Fraction(1, 20)),
    Trial(2, [1, 2, 3], SIGNS, -HALF),
]


class Sampler:
    """The points to try for some lines, under some assumptions."""

    def __init__(
        self, vocabulary: Vocabulary, lines: Sequence[Node], given: Sequence[Node], budget: Budget
    ) -> None:
        self.variables = variables = Variables(vocabulary)
        self.rng, self.budget = random.Random(0), budget
        self.chosen: set[Coordinate] = set()  # every number that some point has needed
        self.thorough = True  # false for a step that has a proof, and needs only a second look
        stated = [variables.reached(line) for line in given if variables.reached(line) & MOMENTS]
        variables.in_moments = frozenset[str]().union(*stated)
        if stated or variables.reached(*lines) & MOMENTS:
            variables.random = vocabulary.random & vocabulary.reached(*lines, *given)
        self.given = [part for line in given for part in self._assumed(line)]
        # Sizes first, since they decide how many entries there are; equations last.
        self.given.sort(key=lambda r: (not self._is_of_sizes(r.left, r.right), r.sign == "=="))
        nodes = list(self._nodes([*lines, *given]))
        self.has_matrices = not vocabulary.reached(*lines, *given).isdisjoint(vocabulary.shapes)
        self.sizes = {size for shape in vocabulary.shapes.values() for size in shape}
        self.sizes |= {node.name for node in _counting(nodes) if isinstance(node, tree.Name)}
        # A claim that fails only far away usually names the place.
        written = {node.value for node in nodes if isinstance(node, tree.Number)}
        largest = sorted(written, key=abs)[-12:]
        marks = {tidy(way * (m + step)) for m in largest for step in (0, 1, m) for way in (1, -1)}
        self.marks = sorted(filter(is_exact, marks))
        self.grid = sorted({*_GRID, *self.marks}, key=lambda x: (abs(x), x < 0))

    def _is_of_sizes(self, *trees: Node) -> bool:
        names = self.variables.reached(*trees)
        return all(map(self.variables.is_whole, names & self.variables.vocabulary.symbols.keys()))

    def _assumed(self, line: Node) -> list[Constraint]:
        """Read an assumption. It holds for each value of a free index, unless it is about it."""
        variables, names = self.variables, self.variables.vocabulary
        free = sorted(variables.reached(line) & names.indices.keys())
        parts = constraints(line, () if self._is_of_sizes(line) else tuple(free))
        bound = names.independent | names.uncorrelated | names.normal | variables.aliases.keys()
        match parts:
            case [Constraint(tree.Name(name), "==", formula, ())] if (
                name in variables.random - bound
            ):
                if not variables.reached(formula) & {name, *variables.aliases}:
                    variables.aliases[name] = formula
        return parts

    def _nodes(self, trees: Sequence[Node]) -> Iterator[Node]:
        definitions = self.variables.vocabulary.definitions
        used = self.variables.reached(*trees) & definitions.keys()
        for line in (*trees, *(definitions[name].body for name in used)):
            yield from line.walk()

    def trials(self) -> Iterator[Point]:
        """Yield points without end. They need not meet the assumptions yet."""
        names = self.variables.vocabulary
        if self.variables.random & names.normal & names.shapes.keys():
            yield self._point(Trial(2, [1], SIMPLE))  # the cheapest that leaves a residual
        yield from map(self._point, FIRST)
        far = [*self.marks, *SIMPLE]
        large = [m for m in self.marks if type(m) is int and 4 <= m <= 150] + [6, 12]
        while True:
            for pool in (SIMPLE, VARIED, SIGNS, SMALL + SIMPLE, far, ZEROS, SQUARES, SMALL, TINY):
                n = self.rng.choice(large if self.rng.random() < 0.1 else [1, 2, 2, 3, 3, 4, 5])
                sizes = [0, 1, 2, 2, 3, n]
                covariance = self.rng.choice([0, 0, 1, HALF, -HALF])
                yield self._point(Trial(n, sizes, pool, covariance, self.rng.randrange(3)))

    def without_coincidences(self) -> Iterator[Point]:
        """Yield a few points at which different formulas are unlikely to agree."""
        for k, pool in enumerate((ODD, ODD, ODD, SMALL, SMALL, ODD + SMALL, ODD + SMALL, VARIED)):
            n = 2 if self.variables.random and k != 1 else 3  # a joint distribution is costly
            if k == 2 and not (self.variables.random or self.has_matrices):
                # With n = 3, n > p leaves n - p = 1, which hides every factor or power of it.
                yield self._point(Trial(5, [2], BELOW_FOUR))
            else:
                yield self._point(Trial(n, [n - 1], pool, HALF))

    def near_zero(self) -> Point:
        """Return a point where every number is small at once, which chance seldom finds."""
        return self._point(Trial(1, [1], [Fraction(1, 100)]))

    def _point(self, trial: Trial) -> Point:
        # A float would seed by its hash, which differs in a browser.
        variables, rng = self.variables, random.Random(int(self.rng.random() * 2**61))
        is_plain = cache(lambda name: rng.random() < 0.3)

        @cache
        def choose(key: Coordinate) -> Real:
            self.chosen.add(key)
            options = trial.pool
            if key.role == "covariance":
                return (
                    trial.covariance
                    if trial.n < 3 and not trial.style
                    else rng.choice([0, trial.covariance])
                )
            if key.role == "variance":
                options = [1, 1, 4]
            elif key.role == "coefficient":
                options = [0, 1, 1, 2, -1] if len(key.place[1]) < 3 else [0, 0, 0, 1]
                options = [0] if len(key.place[1]) > 1 and is_plain(key.name) else options
            elif key.name == "n" and variables.is_whole("n"):
                options = [trial.n]
            elif key.name in variables.vocabulary.indices:
                options = [1, 2, 3]
            elif key.name in self.sizes and not key.place:
                options = trial.sizes
            elif self.given and len(key.place) == 2 and is_plain(key.name):
                options = [int(key.place[0] == key.place[1])]  # it meets Q.T@Q = I, and much else
            for candidates in (options, SIMPLE, VARIED):
                for _ in range(12):
                    if variables.allows(key, value := rng.choice(candidates)):
                        return value
            raise Unsupported(f"it knows no value that {key.name} may take")

        return Point(variables, choose, self.budget, style=trial.style)

    def meets(self, point: Point, wanted: Iterable[Constraint] | None = None) -> bool:
        """Tell whether the assumptions certainly hold."""
        try:
            return all(r.holds(point) for r in (self.given if wanted is None else wanted))
        except Unsupported:
            raise
        except NoValue:
            return False

    def settled(self, point: Point) -> Point | None:
        """Move a point until it meets the assumptions."""
        if moved := self._settled(point):
            return moved
        # Covariances near the edge of what is possible leave no room to move the other moments.
        tied = [key for key in point.values if key.role == "covariance" and point.values[key]]
        return self._settled(point.moved(dict.fromkeys(tied, 0))) if tied else None

    def _settled(self, point: Point) -> Point | None:
        for _ in range(min(len(self.given), 4) + 1):
            for k, relation in enumerate(self.given):
                if not self.meets(point, [relation]):
                    if (moved := self._mended(point, relation, self.given[:k])) is None:
                        return None
                    point = moved
            if self.meets(point := point.moved({})):
                return point
        return None

    def _mended(
        self, point: Point, relation: Constraint, earlier: list[Constraint]
    ) -> Point | None:
        """Meet one more assumption, and keep the earlier ones if that can be done at once."""
        if relation.sign != "==":
            kept = [r for r in self.given if r is not relation and self.meets(point, [r])]
            return (
                self._improved(point, relation, kept)
                or (kept and self._improved(point, relation, []))
                or None
            )
        moves = (
            p
            for p in islice(self.solutions(point, relation, earlier), 8)
            if self.meets(p, [relation])
        )
        fallback = None
        for moved in moves:
            if self.meets(moved, earlier):
                return moved
            fallback = fallback or moved
        return fallback

    def keys(self, point: Point, read: Callable[[Point], object]) -> list[Coordinate]:
        """List the numbers that something depends on. The first that it reads tends to lead."""
        with suppress(NoValue):
            read(point := point.moved({}))
        keys = list(point.values)
        if self.rng.random() < 0.5:
            self.rng.shuffle(keys)
        return sorted(keys, key=lambda key: (not key.role, self.variables.is_whole(key.name)))

    def zeros(
        self, point: Point, key: Coordinate, quantity: Callable[[Point], Real], scan: bool = True
    ) -> Iterator[Real]:
        """Yield values of one number that make a quantity zero."""

        def function(x: Real) -> Real:
            if key.name in self.sizes and not (type(x) is int and -200 <= x <= 200):
                raise Unsure("it is no size")
            return quantity(point.moved({key: x}))

        start = tidy(nearly(point.number(key)).limit_denominator(1000))
        return roots(function, start, self.grid if scan else ())

    def move(self, point: Point, changes: Mapping[Coordinate, Real]) -> Point | None:
        """Return the point with other values, if their declarations allow them."""
        with suppress(NoValue):
            if all(self.variables.allows(*change) for change in changes.items()):
                return point.moved(changes)
        return None

    def around(self, point: Point, key: Coordinate, root: Real) -> Iterator[Point]:
        """Yield the point with one number at a root, and then just beside it."""
        near: Exact = nearly(root).limit_denominator(1000)
        step: Exact = (
            1 if self.variables.is_whole(key.name) else self.rng.choice([1, HALF, Fraction(1, 10)])
        )
        near = near if step != 1 else round(near)
        for value in (root, tidy(near + step), tidy(near - step)):
            if moved := self.move(point, {key: value}):
                yield moved

    def solutions(
        self, point: Point, relation: Constraint, kept: Sequence[Constraint]
    ) -> Iterator[Point]:
        """Yield points where two sides are equal, found with an eye to keeping other equations."""
        keys = self.keys(point, relation.gaps)
        others = {r: set(self.keys(point, r.gaps)) for r in kept if r.sign == "=="}
        single = True
        with suppress(NoValue):
            single = len(relation.gaps(point)) == 1
        for family in dict.fromkeys(map(_family, keys)):
            group = [key for key in keys if _family(key) == family]
            linked = [r for r, read in others.items() if not read.isdisjoint(group)]
            if (linked or not single) and (
                moved := self._linear(point, [*linked, relation], group)
            ):
                yield moved
        keys.sort(key=lambda key: any(key in read for read in others.values()))
        for key in keys[:4] if single else ():
            for root in self.zeros(point, key, lambda p: _only(relation.gaps(p))):
                if moved := self.move(point, {key: root}):
                    if relation.sign == "==" and not is_exact(root) and not self.variables.random:
                        read = self.keys(moved, relation.gaps)
                        moved.roots[relation] = {k: moved.number(k) for k in read}
                    yield moved

    def _linear(
        self, point: Point, system: list[Constraint], keys: list[Coordinate]
    ) -> Point | None:
        """Solve as if the equations were linear in these numbers. The caller checks the result."""

        def gaps(at: Point) -> list[Exact]:
            found = [gap for relation in system for gap in relation.gaps(at)]
            if not all(map(is_exact, [*found, *map(point.number, keys)])):
                raise Unsure("it is not linear")
            return found

        step = 1 if self.variables.is_whole(keys[0].name) else Fraction(1, 64)
        with suppress(NoValue):
            start = gaps(point.moved({}))
            nudged = [gaps(point.moved({key: tidy(point.number(key) + step)})) for key in keys]
            if all(len(column) == len(start) for column in nudged):
                columns = [[a - b for a, b in zip(start, c, strict=True)] for c in nudged]
                if (steps := linear_solution(columns, start, self.budget)) is not None:
                    moves = zip(keys, steps, strict=True)
                    return self.move(point, {k: tidy(point.number(k) + step * s) for k, s in moves})
        return None

    def _improved(self, point: Point, relation: Constraint, kept: list[Constraint]) -> Point | None:
        """Change one number at a time, for as long as that leaves an inequality failing less."""

        def failures(at: Point) -> float:
            try:
                return relation.failures(at)
            except NoValue:
                return float("inf")

        keys, least = self.keys(point, relation.gaps), failures(point)
        for key in (keys * 3)[:12]:
            values = [self.rng.choice(pool) for pool in (SIMPLE, SMALL, VARIED)]
            options = [
                self.move(point, {key: value}) for value in values if key.name not in self.sizes
            ]
            edges = self.zeros(point, key, lambda p: _only(relation.gaps(p)), scan=False)
            for root in islice(edges, 2):
                options += self.around(point, key, root)
            for moved in filter(None, options):
                if (count := failures(moved)) < least and self.meets(moved, kept):
                    point, least = moved, count
                    break
            if not least:
                return point
        return None

    def edges(self, point: Point, read: Callable[[Point], object]) -> Iterator[Point]:
        """Yield points at and beside the zeros of denominators and of what logs and roots hold."""

        def met(at: Point) -> dict[Node, Real]:
            with suppress(NoValue):
                read(at)
            return at.edges

        def quantity(node: Node, at: Point) -> Real:
            if node not in met(at):
                raise Unsure("the line fails before it")
            return at.edges[node]

        nodes = list(met(point := point.moved({})))
        # The last is where the line failed, if it did.
        for node in nodes[-1:] + self.rng.sample(nodes[:-1], min(len(nodes[:-1]), 2)):
            keys = self.keys(point, read)
            named = [key for key in keys if key.name in self.variables.reached(node)]
            for key in (named or keys)[:2]:
                for root in islice(
                    self.zeros(point, key, partial(quantity, node), self.thorough), 3
                ):
                    yield from self.around(point, key, root)


def _family(key: Coordinate) -> tuple[str, str]:
    """Name the numbers that are solved for together: those of one name, or all the covariances."""
    return ("", key.role) if key.role == "covariance" else (key.name, key.role)


def _only(gaps: list[Real]) -> Real:
    if len(gaps) != 1:
        raise Unsure("there are several equations")
    return gaps[0]


def _counting(nodes: Iterable[Node]) -> Iterator[Node]:
    """Yield what stands in the limits of sums and in subscripts."""
    for node in nodes:
        match node:
            case tree.Sum(low=low, high=high) | tree.Product(low=low, high=high):
                parts: Sequence[Node] = low, high
            case tree.Call("eye", parts) | tree.Entry(_, parts):
                pass
            case _:
                continue
        for part in parts:
            yield from part.walk()
