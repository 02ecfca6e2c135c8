"""Judge a step of an optimisation at one point: a change of objective, or the optimum itself."""

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, product

import mpmath

from ..language.syntax import called, items
from .examiners import Examiner
from .numbers import matrices
from .numbers.arithmetic import multiply, order, power, size, sqrt
from .numbers.reals import Beyond, Exact, Real, Undefined, Unsure, middle, nearly, tidy
from .points import Point, variable_of
from .scenes import Key
from .search import SIMPLE, VARIED, Search
from .wording import describe, listed, show, show_pair

Candidate = tuple[Real, ...]

MAX_VARIABLES = 4  # for the search for a summit
_STEPS = [
    tidy(Fraction(way) * step)
    for step in (1, Fraction(1, 10), Fraction(1, 1000), 10)
    for way in (1, -1)
]


class Landscape:
    """One objective as a function of its variables, with every other name held at a point."""

    def __init__(self, search: Search, point: Point, line: ast.Call) -> None:
        self.search, self.point, self.objective = search, point, line.args[0]
        self.way = 1 if called(line) == "argmax" else -1
        self.squared = {variable_of(v) for v in line.args[1:] if isinstance(v, ast.BinOp)}
        self.names = [variable_of(variable) for variable in line.args[1:]]
        self.keys: list[Key] = []
        self._values: dict[Candidate, Real] = {}

    def value(self, candidate: Candidate) -> Real:
        """Return the objective, or None for a candidate that is certainly not allowed."""
        if candidate not in self._values:
            self._values[candidate] = None
            with suppress(Undefined):
                changes = {
                    key: sqrt(x) if key.name in self.squared else x
                    for key, x in zip(self.keys, candidate, strict=True)
                }
                try:
                    if all(self.search.scene.allows(*change) for change in changes.items()):
                        moved = self.point.moved(changes)
                        if all(relation.holds(moved) for relation in self.search.given):
                            self._values[candidate] = size(moved.scalar(self.objective, {}))
                            self.point.values |= {
                                k: x for k, x in moved.values.items() if k not in changes
                            }
                except (Unsure, Beyond):
                    del self._values[candidate]
                    raise
        return self._values[candidate]

    def prefers(self, first: Candidate, second: Candidate) -> int | None:
        """Return 1, 0 or -1 as the first is better, as good or worse; or None if it cannot tell."""
        with suppress(Unsure):
            a, b = self.value(first), self.value(second)
            return None if a is None or b is None else self.way * order(a, b)
        return None

    def here(self) -> Candidate:
        return tuple(
            power(self.point.number(k), 2 if k.name in self.squared else 1) for k in self.keys
        )

    def words(self, candidate: Candidate) -> str:
        parts = []
        for name in self.names:
            values = {k: x for k, x in zip(self.keys, candidate, strict=True) if k.name == name}
            for part in listed(self.point, values):
                letter, _, rest = part.partition(" = " if " = " in part else r" \approx ")
                parts.append(
                    part.replace(letter, f"{letter}^2", 1) if name in self.squared else part
                )
        return "$" + r",\ ".join(parts) + "$"

    def shifted(
        self, centre: Candidate, steps: Sequence[Exact], diagonal: bool
    ) -> Iterator[Candidate]:
        """Yield candidates that differ from the centre in one variable, or in two."""
        places = range(len(centre))
        for step in steps:
            moves = [{k: 1} for k in places]
            moves += [{j: 1, k: w} for j, k in combinations(places, 2) for w in (1, -1) if diagonal]
            for move in moves:
                yield tuple(
                    tidy(nearly(x) + step * move[k]) if k in move else x
                    for k, x in enumerate(centre)
                )

    def swept(self, centre: Candidate) -> Iterator[Candidate]:
        for x, k in product(self.search.grid, range(len(centre))):
            yield (*centre[:k], x, *centre[k + 1 :])

    def height(self, candidate: Candidate) -> object:
        """Return a number that is larger for a better candidate. It guides the search only."""
        with suppress(Unsure):
            if (value := self.value(candidate)) is not None:
                return mpmath.mp.make_mpf(middle(multiply(self.way, value)))
        return -mpmath.inf

    def summit(self) -> tuple[Candidate, list[Candidate]] | None:
        """Search for the best candidate. Return it with its neighbours, if none is better."""
        scene, names = self.search.scene, set(self.names)
        ties = (r for r in self.search.given if r.sign == "==")
        if len(self.keys) > MAX_VARIABLES or any(
            (scene.free(r.left) | scene.free(r.right)) & names for r in ties
        ):
            return None
        whole = [scene.is_whole(key.name) for key in self.keys]

        def simplest(x: Sequence[float], limit: int) -> Candidate:
            parts = zip(x, whole, strict=True)
            return tuple(tidy(Fraction(a).limit_denominator(1 if w else limit)) for a, w in parts)

        start = max(self.swept(self.here()), key=self.height)  # type: ignore[type-var]
        if abs(max(map(nearly, start), key=abs)) >= 10**12:
            return None
        climb = _climb(
            lambda x: self.height(simplest(x, 10**15)), [float(nearly(x)) for x in start]
        )
        for x, width in climb:
            for limit, reach in ((24, 1e-2), (1000, 1e-8), (10**15, 1e-8)):
                if width < reach and self.height(best := simplest(x, limit)) >= self.height(
                    simplest(x, 10**15)
                ):  # type: ignore[operator]
                    step = 1 if any(whole) else Fraction(1, 10**6)
                    near = list(self.shifted(best, (step, -step), diagonal=True))
                    # Only a simple number can be trusted to lie on the edge of what is allowed.
                    inside = [c for c in near if limit > 1000 or self.height(c) > -mpmath.inf]
                    if self.value(best) is not None and all(
                        self.prefers(best, c) in (0, 1) for c in inside
                    ):
                        return best, inside
        return None


def _climb(
    height: Callable[[list[float]], object], start: list[float]
) -> Iterator[tuple[list[float], float]]:
    """Yield the best corner and the width of Nelder and Mead's simplex, twice as it closes in."""
    corners = [
        start,
        *([x + 0.5 * (j == k) for j, x in enumerate(start)] for k in range(len(start))),
    ]
    far, stages = 1e4 * max(100, *map(abs, start)), [1e-8, 1e-2]
    for _ in range(120 * len(start)):
        corners.sort(key=height, reverse=True)  # type: ignore[arg-type]
        best, worst = corners[0], corners[-1]
        width = max(abs(a - b) for corner in corners for a, b in zip(corner, best, strict=True))
        if width < stages[-1]:
            yield best, width
            stages.pop()
        if not stages or max(map(abs, best)) > far:
            return
        centre = [sum(xs) / len(start) for xs in zip(*corners[:-1], strict=True)]
        mirrored, beyond, between = (
            [c + t * (c - w) for c, w in zip(centre, worst, strict=True)] for t in (1, 2, -0.5)
        )
        if height(mirrored) > height(best):  # type: ignore[operator]
            corners[-1] = max(mirrored, beyond, key=height)  # type: ignore[type-var]
        elif height(mirrored) > height(corners[-2]):  # type: ignore[operator]
            corners[-1] = mirrored
        elif height(between) > height(worst):  # type: ignore[operator]
            corners[-1] = between
        else:
            corners = [
                [(a + b) / 2 for a, b in zip(corner, best, strict=True)] for corner in corners
            ]


def _landscapes(search: Search, point: Point, *lines: ast.Call) -> list[Landscape]:
    """Set the objectives side by side. A candidate's values go to the variables by their place."""
    lands = [Landscape(search, point, line) for line in lines]
    slots: set[tuple[int, tuple[int, ...]]] = set()
    for land in lands:
        for name in land.names:
            point.name(name, {})
        with suppress(Undefined, Unsure):
            point(land.objective)
        slots |= {
            (land.names.index(k.name), k.place)
            for k in point.values
            if k.name in land.names and not k.role
        }
    for land in lands:
        land.keys = [Key(land.names[k], place) for k, place in sorted(slots)]
    if not slots or search.scene.random & {name for land in lands for name in land.names}:
        raise Beyond("it has nothing to vary")
    return lands


class Answer(Examiner):
    """A candidate is said to be the one and only optimum."""

    def __init__(self, search: Search, line: ast.Call, answer: ast.expr) -> None:
        super().__init__(search)
        self.line, self.answer, self.summits = line, answer, 3

    def examine(self, point: Point) -> str:
        [land] = _landscapes(self.search, point, self.line)
        answer = tuple(
            size(x) for part in items(self.answer) for x in matrices.entries(point(part))
        )
        if len(answer) != len(land.keys):
            raise Beyond("the answer does not give each variable a value")
        if (value := land.value(answer)) is None:
            self.summits -= 1
            if (
                self.summits >= 0
                and (summit := land.summit())
                and nearly(summit[0][0]).denominator <= 1000
            ):
                return (
                    f"{describe(point, land.names)}{land.words(answer)} is no candidate: "
                    "the objective is undefined there, or the assumptions forbid it."
                )
            raise Undefined("the answer is not among the candidates")
        centre = tuple(tidy(nearly(x).limit_denominator(1000)) for x in answer)
        rivals = [*land.shifted(centre, _STEPS[:6], diagonal=False), tuple(-x for x in centre)]
        rivals += [(self.search.rng.choice(self.search.grid),) * len(centre), land.here()]
        if self.search.thorough:
            rivals += [*land.shifted(centre, _STEPS, diagonal=True), *land.swept(centre)]
        tie = ""
        for rival in rivals:
            if (rank := land.prefers(rival, answer)) == 1:
                a, b = show_pair(value, land.value(rival))
                return (
                    f"{describe(point, land.names)}the objective is ${a}$ at {land.words(answer)}, "
                    f"but ${b}$ at {land.words(rival)}."
                )
            with suppress(Unsure):
                if rank == 0 and not tie and any(map(order, rival, answer)):
                    places = f"{land.words(answer)}, and also at {land.words(rival)}"
                    tie = f"the objective is ${show(value)}$ at {places}."
        return tie and describe(point, land.names) + tie


class Objectives(Examiner):
    """Two objectives are said to be best at the same candidates.

    To rank two candidates differently is not yet a fault. The better of the two must be a summit.
    """

    def __init__(self, search: Search, old: ast.Call, new: ast.Call) -> None:
        super().__init__(search)
        self.lines = old, new

    def examine(self, point: Point) -> str:
        old, new = _landscapes(self.search, point, *self.lines)
        rng, here = self.search.rng, old.here()
        pools = [SIMPLE, VARIED, SIMPLE] + [self.search.grid, VARIED] * 4 * self.search.thorough
        sample = [here, *(tuple(rng.choice(pool) for _ in here) for pool in pools)]
        ranks = [(old.prefers(a, b), new.prefers(a, b)) for a, b in combinations(sample, 2)]
        allowed = [(old.height(c) > -mpmath.inf, new.height(c) > -mpmath.inf) for c in sample]
        if any(None not in pair and pair[0] != pair[1] for pair in ranks) or any(
            a != b for a, b in allowed
        ):
            summits = old.summit(), new.summit()
            found = [summit[0] for summit in summits if summit]
            for names, lands, summit in zip(
                (("old", "new"), ("new", "old")), ((old, new), (new, old)), summits, strict=True
            ):
                if summit and (words := self._moved(names, *lands, *summit, found)):
                    return describe(point, old.names + new.names) + words
        if (True, True) not in allowed:
            raise Undefined("no candidate suits both objectives")
        return ""

    def _moved(
        self,
        names: tuple[str, str],
        own: Landscape,
        other: Landscape,
        best: Candidate,
        near: list[Candidate],
        found: list[Candidate],
    ) -> str:
        """Look for a rival that shows one objective's best candidate not to be the other's."""
        centre = tuple(tidy(nearly(x).limit_denominator(24)) for x in best)
        rivals = [*own.shifted(centre, _STEPS, diagonal=False), *found, *own.swept(centre)]
        if any(own.prefers(rival, best) == 1 for rival in rivals if rival not in near):
            return ""
        if other.value(best) is None:
            self.doubt = f"the {names[1]} objective is undefined at {other.words(best)}"
            return ""
        for rival in rivals:
            mine, theirs = own.prefers(best, rival), other.prefers(best, rival)
            # The summit is known only roughly, so the rival must beat all its neighbours too.
            if mine in (0, 1) and theirs == -1:
                close = [] if any(self.search.scene.is_whole(n) for n in own.names) else near
                beaten = all(other.prefers(c, rival) == -1 for c in close)
                if beaten and (mine == 0 or all(own.prefers(c, rival) == 1 for c in close)):
                    return self._words(names, own, other, best, rival)
            if mine == 0 and theirs == 1 and centre == best:  # the rival is a summit as well
                return self._words(names, own, other, rival, best)
        return ""

    def _words(
        self,
        names: tuple[str, str],
        own: Landscape,
        other: Landscape,
        best: Candidate,
        rival: Candidate,
    ) -> str:
        (a, b), (c, d) = (show_pair(land.value(best), land.value(rival)) for land in (own, other))
        first, second = own.words(best), own.words(rival)
        order_ = "" if own.names == other.names else ", taking the values in the order written,"
        if own.prefers(best, rival) == 0:
            liking = f"is at its best both at {first} and at {second} (${show(own.value(best))}$)"
        else:
            liking = f"prefers {first}, the best that was found, to {second} (${a}$ against ${b}$)"
        second_liking = f"prefers the second (${c}$ against ${d}$)"
        return f"the {names[0]} objective {liking}, but the {names[1]} one{order_} {second_liking}."
