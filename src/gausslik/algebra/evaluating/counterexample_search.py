"""Try a step at many points, and report what was seen."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice

from ..budget import Budget, BudgetExceeded
from ..language.functions import MOMENTS
from ..language.tree import Node, Optimum, Relation, items
from ..language.vocabulary import Step, Vocabulary
from .constraints import Constraint, constraints
from .numbers.reals import NoValue, Unsupported
from .optima import Answer, Objectives
from .point_checks import Claims, Equations, PointCheck
from .points import Point
from .sampling import FIRST, Sampler

# The most trials, and the most units of work, in a glance and in a thorough search.
GLANCE_TRIALS, GLANCE_WORK = 15, 6_000
TRIALS, WORK = 100, 150_000
TRIALS_A_NUMBER = 20  # lines with few numbers in them need fewer


@dataclass
class Findings:
    """What the points showed. Agreement at all of them proves nothing."""

    counterexample: str = ""
    agreed: list[Point] = field(default_factory=list)  # where the step was seen to hold
    met: bool = False  # whether any point met the assumptions
    blind: bool = False  # whether some point was beyond the evaluator's rules or its allowance
    obstacle: str = ""  # why the first point without a value had none
    doubt: str = ""

    @property
    def is_nowhere_defined(self) -> bool:
        return self.met and not (self.counterexample or self.agreed or self.blind)


def search(step: Step, budget: Budget, *, thorough: bool, moments: bool = False) -> Findings:
    """Look for a counterexample. Unless ``thorough``, stop soon after the step is seen to hold.

    With ``moments``, stated moments bind their symbols even in lines that take no expectation.
    """
    seen, vocabulary = Findings(), step.vocabulary
    moments = moments or bool(vocabulary.reached(step.before, step.after) & MOMENTS)
    given = [line for line in step.given if moments or not vocabulary.reached(line) & MOMENTS]
    with budget.part(WORK) as work:
        sampler = Sampler(vocabulary, [step.before, step.after], given, work)
        sampler.thorough = thorough
        if (check := _check_for(sampler, step)) is None:
            return Findings(blind=True)
        costly = sampler.variables.random & vocabulary.shapes.keys()  # a covariance matrix to meet
        work.limit = min(budget.left, WORK * max(check.effort, 2 if costly else 1))
        _try_points(sampler, check, seen)
        seen.doubt = check.doubt
        if thorough and not seen.counterexample:  # large sizes may have used up the budget
            work.limit = min(budget.left, work.spent + GLANCE_WORK)
            with suppress(NoValue, BudgetExceeded, RecursionError):
                if sampler.meets(small := sampler.near_zero()):
                    seen.counterexample = _fair(sampler, check, small)
    return seen


def _try_points(sampler: Sampler, check: PointCheck, seen: Findings) -> None:
    trial, work = 0, sampler.budget
    try:
        for trial, point, plain in _points(sampler, check):
            if not sampler.thorough and (seen.agreed or seen.blind or (trial > 3 and not seen.met)):
                work.limit = min(work.limit, work.spent + GLANCE_WORK * (1 if seen.met else 4))
                if trial >= GLANCE_TRIALS:
                    return
            try:
                if settled := sampler.settled(point):
                    seen.met = True
                    seen.counterexample = _fair(sampler, check, settled)
                    if seen.counterexample:
                        return
                    seen.agreed.append(settled)
            except NoValue as error:
                seen.blind |= plain and isinstance(error, Unsupported)
                seen.obstacle = seen.obstacle or str(error)
    except (BudgetExceeded, RecursionError):
        seen.blind |= trial < len(FIRST)


def _fair(sampler: Sampler, check: PointCheck, point: Point) -> str:
    """Examine a point, unless the lines use an entry past those that an assumption speaks of."""
    covered = {*point.distribution.values, *point.values}
    words = check.examine(point)
    stated = point.names.reached(*(x for r in sampler.given if r.each for x in (r.left, r.right)))
    used = {*point.distribution.values, *point.values} - covered
    if words and any(key.place and not key.role and key.name in stated for key in used):
        raise Unsupported("the assumptions do not reach that entry")
    return words


def _points(sampler: Sampler, check: PointCheck) -> Iterator[tuple[int, Point, bool]]:
    """Yield the first trials' plain points, and then more, each followed by the points near it."""
    trials = sampler.trials()
    first = list(islice(trials, len(FIRST)))
    early = 2 if isinstance(check, Equations) else 0  # a plain point seldom solves an equation
    for trial, point in enumerate(chain(first, first[early:4], islice(trials, TRIALS))):
        yield trial, point, True
        if trial < early or trial >= len(FIRST):
            with suppress(NoValue):
                start = sampler.settled(point) or point
                yield from ((trial, near, False) for near in check.nearby(start))
        if trial >= TRIALS_A_NUMBER * len(sampler.chosen) + 3:
            return


def _check_for(sampler: Sampler, step: Step) -> PointCheck | None:
    """Return what can judge the two lines, or None if they make no step."""
    before, after = step.before, step.after
    if isinstance(before, Relation) and isinstance(after, Relation):
        return Equations(sampler, constraints(before)[0], constraints(after)[0])
    optima = [line for line in (before, after) if isinstance(line, Optimum)]
    if len(optima) == 2:
        return Objectives(sampler, *optima)
    if optima:
        return Answer(sampler, optima[0], after if optima[0] is before else before)
    if len(items(before)) != len(items(after)):
        return None
    sides = zip(items(before), items(after), strict=True)
    return Claims(sampler, [Constraint(left, step.relation, right) for left, right in sides])


def can_hold(vocabulary: Vocabulary, given: Sequence[Node], budget: Budget) -> bool:
    """Tell whether a point was found at which all the assumptions hold."""
    with suppress(BudgetExceeded, RecursionError), budget.part(4 * GLANCE_WORK) as work:
        sampler = Sampler(vocabulary, [], given, work)
        for point in islice(sampler.trials(), GLANCE_TRIALS):
            with suppress(NoValue):
                if sampler.settled(point):
                    return True
    return False
