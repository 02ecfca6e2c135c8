"""Judge a step of an optimisation at one point: a change of objective, or the optimum itself."""

from contextlib import suppress
from fractions import Fraction
from itertools import combinations

from ..language.tree import Node, Optimum, items
from .counterexample_text import describe, show, show_pair
from .local_search import LocalOptimum, is_highest, local_optimum
from .numbers import matrices
from .numbers.arithmetic import order, size
from .numbers.reals import Exact, Undefined, Unsupported, Unsure, nearly, tidy
from .objective import Candidate, Objective, side_by_side
from .point_checks import PointCheck
from .points import Point
from .sampling import SIMPLE, VARIED, Sampler

CLIMBS = 6  # the most points at which optima are looked for

_SIZES: list[Exact] = [1, Fraction(1, 10), Fraction(1, 1000), 10]
_STEPS = [way * step for step in _SIZES for way in (1, -1)]


def _simple(candidate: Candidate, limit: int) -> Candidate:
    return tuple(tidy(nearly(x).limit_denominator(limit)) for x in candidate)


class Answer(PointCheck):
    """A candidate is said to be the one and only optimum."""

    def __init__(self, sampler: Sampler, line: Optimum, answer: Node) -> None:
        super().__init__(sampler)
        self.line, self.answer, self.climbs = line, answer, 0

    def examine(self, point: Point) -> str:
        [objective] = side_by_side(self.sampler, point, self.line)
        parts = (point(part) for part in items(self.answer))
        answer = tuple(size(x) for part in parts for x in matrices.entries(part))
        if len(answer) != len(objective.keys):
            raise Unsupported("the answer does not give each variable a value")
        words = self._no_candidate(objective, answer) or self._rival(objective, answer)
        return words and describe(point, objective.names) + words

    def _no_candidate(self, objective: Objective, answer: Candidate) -> str:
        """An answer that is not allowed is wrong if there is an optimum, and idle otherwise."""
        if objective.value(answer) is not None:
            return ""
        self.climbs += 1
        if (
            self.climbs > CLIMBS
            or not (top := local_optimum(objective))
            or not is_highest(objective, top.best)
        ):
            raise Undefined("the answer is not among the candidates")
        why = "the objective is undefined there, or the assumptions forbid it"
        return f"{objective.words(answer)} is no candidate: {why}."

    def _rival(self, objective: Objective, answer: Candidate) -> str:
        centre, anywhere = _simple(answer, 1000), self.sampler.rng.choice(self.sampler.grid)
        rivals = [*objective.shifted(centre, _STEPS[:6]), tuple(-x for x in centre)]
        rivals += [(anywhere,) * len(centre), objective.here()]
        if self.sampler.thorough:
            rivals += [*objective.shifted(centre, _STEPS, diagonal=True), *objective.swept(centre)]
        tie, value, claimed = "", objective.value(answer), objective.words(answer)
        for rival in filter(objective.admits, rivals):
            if (rank := objective.prefers(rival, answer)) == 1:
                a, b = show_pair(value, objective.value(rival))
                return (
                    f"the objective is ${a}$ at {claimed}, but ${b}$ at {objective.words(rival)}."
                )
            with suppress(Unsure):
                if rank == 0 and not tie and any(map(order, rival, answer)):
                    tie = f"${show(value)}$ at {claimed}, and also at {objective.words(rival)}"
        return tie and f"the objective is {tie}."


class Objectives(PointCheck):
    """Two objectives are said to be best at the same candidates.

    To rank two candidates differently is not yet a fault. The better of the two must be an optimum.
    """

    effort = 3

    def __init__(self, sampler: Sampler, old: Optimum, new: Optimum) -> None:
        super().__init__(sampler)
        self.lines, self.climbs = (old, new), 0

    def examine(self, point: Point) -> str:
        old, new = side_by_side(self.sampler, point, *self.lines)
        rng, here = self.sampler.rng, old.here()
        pools = [SIMPLE, VARIED, SIMPLE] + ([self.sampler.grid, VARIED] * 4) * self.sampler.thorough
        sample = [here, *(tuple(rng.choice(pool) for _ in here) for pool in pools)]
        with suppress(Unsure):
            old.value(here), new.value(here)  # so that a line beyond the rules says so
        shared = [c for c in sample if old.admits(c) and new.admits(c)]
        ranks = ({old.prefers(*pair), new.prefers(*pair)} for pair in combinations(shared, 2))
        differ = any(len(rank - {None}) > 1 for rank in ranks)
        if self.climbs < CLIMBS and (differ or any(old.admits(c) != new.admits(c) for c in sample)):
            self.climbs += 1
            tops = local_optimum(old), local_optimum(new)
            found = [top.best for top in tops if top]
            for names, own, other, top in (
                (("old", "new"), old, new, tops[0]),
                (("new", "old"), new, old, tops[1]),
            ):
                pair = top and self._dispute(own, other, top, found, names[1])
                if top and pair and is_highest(own, top.best):
                    return describe(point, old.names + new.names) + _words(names, own, other, *pair)
        if not shared:
            raise Undefined("no candidate suits both objectives")
        return ""

    def _dispute(
        self, own: Objective, other: Objective, top: LocalOptimum, found: list[Candidate], name: str
    ) -> tuple[Candidate, Candidate] | None:
        """Return a best candidate of one objective, and a rival that the other prefers to it."""
        best, centre = top.best, _simple(top.best, 24)
        rivals = [
            c for c in (*own.shifted(centre, _STEPS), *found, *own.swept(centre)) if own.admits(c)
        ]
        if any(own.prefers(rival, best) == 1 for rival in rivals):
            return None
        if other.value(best) is None:
            self.doubt = f"the {name} objective is undefined at {other.words(best)}"
            return None
        # The optimum is known only roughly, so the rival must beat its neighbours too.
        close = [] if self.sampler.variables.is_whole(own.names[0]) else top.neighbours
        for rival in filter(other.admits, rivals):
            mine, theirs = own.prefers(best, rival), other.prefers(best, rival)
            if (mine, theirs) == (0, 1) and centre == best:  # the rival is an optimum as well
                return rival, best
            if mine is not None and theirs == -1:
                worse = mine == 0 or all(own.prefers(c, rival) == 1 for c in close)
                if worse and all(other.prefers(c, rival) == -1 for c in close):
                    return best, rival
        return None


def _words(
    names: tuple[str, str], own: Objective, other: Objective, best: Candidate, rival: Candidate
) -> str:
    (a, b), (c, d) = (
        show_pair(objective.value(best), objective.value(rival)) for objective in (own, other)
    )
    first, second = own.words(best), own.words(rival)
    if own.prefers(best, rival) == 0:
        mine = f"is at its best both at {first} and at {second} (${show(own.value(best))}$)"
    else:
        mine = f"prefers {first}, the best that was found, to {second} (${a}$ against ${b}$)"
    aside = "" if own.names == other.names else ", taking the values in the order written,"
    theirs = f"prefers the second (${c}$ against ${d}$)"
    return f"the {names[0]} objective {mine}, but the {names[1]} one{aside} {theirs}."
