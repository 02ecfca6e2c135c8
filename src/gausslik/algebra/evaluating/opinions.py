"""Try a step at many points, and report what was seen."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice

from ..language.syntax import called, items
from ..language.vocabulary import Vocabulary
from .examiners import Claims, Equations, Examiner
from .numbers.reals import Beyond, NoValue, Spent, allowing
from .optima import Answer, Objectives
from .points import Point
from .relations import Relation, relations
from .search import FIRST, Search

# The most trials, and the most arithmetical operations, in a glance and in a thorough search.
GLANCE_TRIALS, GLANCE_WORK = 15, 6_000
TRIALS, WORK = 100, 150_000
TRIALS_A_NUMBER = 20  # lines with few numbers in them need fewer


@dataclass
class Opinion:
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


def opinion(
    vocabulary: Vocabulary,
    before: ast.expr,
    relation: str,
    after: ast.expr,
    given: Sequence[ast.expr],
    *,
    thorough: bool,
) -> Opinion:
    """Look for a counterexample. Unless ``thorough``, stop soon after the step is seen to hold."""
    search, seen = Search(vocabulary, [before, after], given), Opinion()
    search.thorough = thorough
    if (examiner := _examiner(search, before, relation, after)) is None:
        return Opinion(blind=True)
    trial = 0
    costly = search.scene.random & vocabulary.shapes.keys()  # a whole covariance matrix to meet
    with allowing(WORK * max(examiner.effort, 2 if costly else 1)) as allowance:
        try:
            for trial, point, plain in _points(search, examiner):
                if not thorough and (seen.agreed or seen.blind or (trial > 3 and not seen.met)):
                    allowance.left = min(allowance.left, GLANCE_WORK * (1 if seen.met else 4))
                    if trial >= GLANCE_TRIALS:
                        break
                try:
                    if settled := search.settled(point):
                        seen.met = True
                        if words := _fair(search, examiner, settled):
                            seen.counterexample = words
                            break
                        seen.agreed.append(settled)
                except NoValue as error:
                    seen.blind |= plain and isinstance(error, Beyond)
                    seen.obstacle = seen.obstacle or str(error)
        except (Spent, RecursionError):
            seen.blind |= trial < len(FIRST)
    seen.doubt = examiner.doubt
    if thorough and not seen.counterexample:  # large sizes may have used up the allowance
        with suppress(NoValue, Spent, RecursionError), allowing(GLANCE_WORK):
            if search.meets(small := search.near_zero()):
                seen.counterexample = _fair(search, examiner, small)
    return seen


def _fair(search: Search, examiner: Examiner, point: Point) -> str:
    """Examine a point, unless the lines use a random entry past those that a moment speaks of."""
    covered = set(point.law.values)
    words = examiner.examine(point)
    stated = (
        search.scene.free(r.left) | search.scene.free(r.right) for r in search.given if r.each
    )
    names = frozenset[str]().union(*stated)
    if words and any(key.place and key.name in names for key in point.law.values.keys() - covered):
        raise Beyond("the stated moments do not reach that entry")
    return words


def _points(search: Search, examiner: Examiner) -> Iterator[tuple[int, Point, bool]]:
    """Yield the first trials' plain points, and then more, each followed by the points near it."""
    trials = search.trials()
    first = list(islice(trials, len(FIRST)))
    early = 2 if isinstance(examiner, Equations) else 0  # a plain point seldom solves an equation
    for trial, point in enumerate(chain(first, first[early:4], islice(trials, TRIALS))):
        yield trial, point, True
        if trial < early or trial >= len(FIRST):
            with suppress(NoValue):
                start = search.settled(point) or point
                yield from ((trial, near, False) for near in examiner.nearby(start))
        if trial >= TRIALS_A_NUMBER * len(search.chosen) + 3:
            return


def _examiner(search: Search, before: ast.expr, relation: str, after: ast.expr) -> Examiner | None:
    """Return what can judge these two lines, or None if they make no step."""
    if isinstance(before, ast.Compare) and isinstance(after, ast.Compare):
        return Equations(search, relations(before)[0], relations(after)[0])
    optima = [
        x for x in (before, after) if isinstance(x, ast.Call) and called(x) in ("argmax", "argmin")
    ]
    if len(optima) == 2:
        return Objectives(search, *optima)
    if optima:
        return Answer(search, optima[0], after if optima[0] is before else before)
    if len(items(before)) != len(items(after)):
        return None
    sides = zip(items(before), items(after), strict=True)
    return Claims(search, [Relation(left, relation, right) for left, right in sides])


def can_hold(vocabulary: Vocabulary, given: Sequence[ast.expr]) -> bool:
    """Tell whether a point was found at which all the assumptions hold."""
    search = Search(vocabulary, [], given)
    with suppress(Spent, RecursionError), allowing(4 * GLANCE_WORK):
        for point in islice(search.trials(), GLANCE_TRIALS):
            with suppress(NoValue):
                if search.settled(point):
                    return True
    return False
