"""Climb to an objective's best candidate. This is the one search that is not certified."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from .numbers.reals import nearly, tidy
from .objective import Candidate, Objective

MAX_VARIABLES = 4
MAX_PEAKS = 6  # an objective with more is too rugged to trust

_ROUGH, _FINE, _IN_FULL = 1e-2, 1e-8, 10**15
_NEAR = Fraction(1, 10**6)
_DISTANCES = [Fraction(1.4**k).limit_denominator(64) for k in range(-6, 36)]  # 0.13 to 130,000


class LocalOptimum(NamedTuple):
    best: Candidate
    neighbours: list[Candidate]  # none is better. The true optimum lies among them


def local_optimum(objective: Objective) -> LocalOptimum | None:
    """Climb from the best candidate on a grid, and return where that ends, if it does."""
    variables = objective.sampler.variables
    kinds = {variables.is_whole(name) for name in objective.names}
    equations = [r for r in objective.sampler.given if r.sign == "=="]
    tied = variables.reached(*(side for r in equations for side in (r.left, r.right)))
    if len(objective.keys) > MAX_VARIABLES or len(kinds) > 1 or tied & {*objective.names}:
        return None
    step = 1 if True in kinds else _NEAR
    for place, width in _climb(
        objective, max(objective.swept(objective.here()), key=objective.height)
    ):
        # An optimum is usually at a simple fraction, which can be tested before the climb ends.
        for limit in (24,) if width > _FINE else (24, 1000, _IN_FULL):
            best = _candidate(objective, place, limit)
            if objective.admits(best) and objective.height(best) >= objective.height(
                _candidate(objective, place)
            ):
                near = objective.shifted(best, (step, -step), diagonal=True)
                # Only a simple fraction can be trusted to lie on the edge of what is allowed.
                neighbours = [c for c in near if limit == _IN_FULL or objective.admits(c)]
                if all(objective.prefers(best, c) in (0, 1) for c in neighbours):
                    return LocalOptimum(best, neighbours)
    return None


def is_highest(objective: Objective, best: Candidate) -> bool:
    """Look far along each axis for other peaks, climb them all, and tell whether none is higher."""
    whole = objective.sampler.variables.is_whole(objective.names[0])
    distances = sorted({round(d) for d in _DISTANCES} - {0}) if whole else _DISTANCES
    peaks = []
    for way in (1, -1):
        outwards = list(objective.shifted(best, [way * distance for distance in distances]))
        for k in range(len(best)):
            line = outwards[k :: len(best)]
            heights = [objective.height(candidate) for candidate in (best, *line, line[-1])]
            steps = zip(line, heights, heights[1:], heights[2:], strict=False)
            peaks += [peak for peak, before, here, after in steps if before < here >= after]
            if max(heights) > heights[0]:
                return False
    if len(peaks) > MAX_PEAKS:
        return False
    for peak in peaks:
        ends = [_candidate(objective, place) for place, _ in _climb(objective, peak)]
        if not ends or objective.height(ends[-1]) > objective.height(best):
            return False
    return True


def _candidate(objective: Objective, place: Sequence[float], limit: int = _IN_FULL) -> Candidate:
    limit = 1 if objective.sampler.variables.is_whole(objective.names[0]) else limit
    return tuple(tidy(Fraction(x).limit_denominator(limit)) for x in place)


def _climb(objective: Objective, start: Candidate) -> Iterator[tuple[list[float], float]]:
    if all(abs(nearly(x)) < 10**12 for x in start):
        place = [float(nearly(x)) for x in start]
        yield from _nelder_mead(lambda x: objective.height(_candidate(objective, x)), place)


def _nelder_mead(
    height: Callable[[list[float]], Any], start: list[float]
) -> Iterator[tuple[list[float], float]]:
    """Yield the simplex's best corner and its width, when that is roughly and then finely small."""
    count, stages = len(start), [_FINE, _ROUGH]
    corners = [[x + 0.5 * (j == k) for j, x in enumerate(start)] for k in range(-1, count)]
    far = 1e4 * max(100, *map(abs, start))
    for _ in range(120 * count):
        corners.sort(key=height, reverse=True)
        best, worst = corners[0], corners[-1]
        width = max(abs(a - b) for corner in corners for a, b in zip(corner, best, strict=True))
        if width < stages[-1]:
            yield best, width
            stages.pop()
        if not stages or max(map(abs, best)) > far:
            return
        centre = [sum(xs) / count for xs in zip(*corners[:-1], strict=True)]
        mirrored, beyond, inside = (_along(centre, worst, t) for t in (-1, -2, 0.5))
        if height(mirrored) > height(best):
            corners[-1] = max(mirrored, beyond, key=height)
        elif height(mirrored) > height(corners[-2]):
            corners[-1] = mirrored
        elif height(inside) > height(worst):
            corners[-1] = inside
        else:
            corners = [_along(best, corner, 0.5) for corner in corners]


def _along(start: list[float], end: list[float], share: float) -> list[float]:
    return [a + share * (b - a) for a, b in zip(start, end, strict=True)]
