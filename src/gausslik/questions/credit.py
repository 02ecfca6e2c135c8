"""What checked working has shown, what it earns, and what its author is told."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from gausslik.algebra.decision import Decision, listed
from gausslik.algebra.language.canonical_order import canonical
from gausslik.algebra.language.lines import Line, count_steps
from gausslik.algebra.language.to_text import written
from gausslik.algebra.language.tree import Relation
from gausslik.algebra.language.vocabulary import Vocabulary
from gausslik.questions.milestones import LastLine, Milestone
from gausslik.questions.question import CORRECT, Mistake
from gausslik.questions.verdict import Verdict

Decide = Callable[[Line, Line], Decision]


@dataclass(frozen=True)
class Scheme:
    """What an author asks of some working."""

    vocabulary: Vocabulary
    model: list[Line]  # the start, and then the author's own lines
    goal: Milestone | LastLine
    milestones: list[Milestone]
    mistakes: list[tuple[Mistake, Line]]
    steps: int  # the fewest that count as working
    leap: float  # the share for the goal with fewer


@dataclass(frozen=True)
class Checked:
    """One step of a reader's working, and the verdict on it."""

    number: int  # of the line, as typed
    line: Line
    decision: Decision

    @property
    def status(self) -> str:
        return self.decision.status.replace("checked", "undecided")  # a few sizes are no proof

    @property
    def why(self) -> str:
        if self.decision.status == "checked":
            return f"It holds at {self.decision.reason}, but is not proved for every size."
        return self.decision.counterexample or self.decision.reason

    @property
    def is_slip(self) -> bool:
        return self.status == "refuted"


class Marking:
    """What some checked steps have shown. An undecided step is taken to hold, and is flagged."""

    def __init__(self, scheme: Scheme, decide: Decide, steps: list[Checked]) -> None:
        self.scheme, self.decide, self.steps = scheme, decide, steps
        self.lines = [scheme.model[0], *(step.line for step in steps)]
        self.slips = [step for step in steps if step.is_slip]
        self.mistake = next(filter(None, map(self._known_mistake, self.slips)), None)
        self.earned: set[int] = set()  # the milestones, by number, with the goal as the last
        self.plain_steps = 0  # sound steps that earn no milestone
        self._follow()

    def _known_mistake(self, step: Checked) -> Mistake | None:
        line, pairs = replace(step.line, relation="=="), self.scheme.mistakes
        same_kind = [(m, slip) for m, slip in pairs if _is_equation(slip) == _is_equation(line)]
        return next((mistake for mistake, slip in same_kind if self.decide(slip, line)), None)

    def _follow(self) -> None:
        vocabulary = self.scheme.vocabulary
        seen = [canonical(self.lines[0].tree, vocabulary)]
        # If a false line drops the product, the next line does not earn “no product left”.
        by_slip: set[int] = set()
        for place, step in enumerate(self.steps, 1):
            forms, shape = self._forms(place), canonical(step.line.tree, vocabulary)
            if step.is_slip:
                if not self._keeps_to_the_problem(place):
                    return
                by_slip = forms
            elif new := forms - by_slip - self.earned:
                self.earned |= new
            elif shape not in seen and self._is_progress(place):
                self.plain_steps += 1
            seen.append(shape)

    def _is_progress(self, place: int) -> bool:
        """A line gets nowhere if it only wraps the start, or gives up the relation asked for."""
        scheme, vocabulary = self.scheme, self.scheme.vocabulary
        shown, wanted = _overall(self.lines[: place + 1]), _overall(scheme.model)
        if wanted and shown != "==" and shown[:1] != wanted[0]:
            return False
        start = self.lines[0].tree
        if isinstance(start, Relation) and written(start.right) == "0":
            start = start.left
        parts = (part for part in self.lines[place].tree.walk() if type(part) is type(start))
        return canonical(start, vocabulary) not in (canonical(part, vocabulary) for part in parts)

    def _steps_shown(self) -> int:
        """Count the steps. Those after the last line was written count if they lead back."""
        vocabulary = self.scheme.vocabulary
        first, *shapes = (canonical(line.tree, vocabulary) for line in self.lines)
        last = canonical(self.scheme.model[-1].tree, vocabulary)
        end = shapes.index(last) + 1 if last in shapes else len(shapes)
        lines = self.lines if first in shapes[end:] else self.lines[: end + 1]
        return count_steps(lines, vocabulary)

    def _forms(self, place: int) -> set[int]:
        """Return the goal, if a line has its form, and the milestones that it meets on the way."""
        scheme, vocabulary, line = self.scheme, self.scheme.vocabulary, self.lines[place]
        met = {k for k, form in enumerate(scheme.milestones) if form.is_met(line.tree, vocabulary)}
        if not scheme.goal.is_met(line.tree, vocabulary):
            return met
        if not self._is_tidied_later(place):
            met = set()
        shown, wanted = _overall(self.lines[: place + 1]), _overall(scheme.model)
        if wanted != "==" and not self.slips:  # a bound must be the very one that was asked for
            last = scheme.model[-1]
            if _is_equation(last) != _is_equation(line) or not self.decide(
                last, replace(line, relation="==")
            ):
                return met
        implied = shown == wanted or (shown and wanted in ("<=", ">=") and shown in wanted + "=")
        return met | {len(scheme.milestones)} if implied else met

    def _is_tidied_later(self, place: int) -> bool:
        """Tell whether a line in the goal's form is still on the way, to a shorter one."""
        vocabulary, goal, tree = self.scheme.vocabulary, self.scheme.goal, self.lines[place].tree
        shape = canonical(tree, vocabulary)
        return shape != canonical(self.scheme.model[-1].tree, vocabulary) and any(
            not step.is_slip
            and goal.is_met(step.line.tree, vocabulary)
            and step.line.tree.size < tree.size
            and canonical(step.line.tree, vocabulary) != shape
            for step in self.steps[place:]
        )

    def _keeps_to_the_problem(self, place: int) -> bool:
        """Tell a slip from the start of an easier problem, by the names that it keeps."""
        vocabulary = self.scheme.vocabulary
        before, goal, after = (
            vocabulary.reached(line.tree) & (vocabulary.symbols.keys() - vocabulary.indices.keys())
            for line in (self.lines[place - 1], self.scheme.model[-1], self.lines[place])
        )
        kept = 2 * len(before & after) >= len(before) or (goal and after >= goal)
        return bool(kept or self._known_mistake(self.steps[place - 1]))

    def verdict(self) -> Verdict:
        scheme = self.scheme
        reached = len(scheme.milestones) in self.earned
        missed = [m.words for k, m in enumerate(scheme.milestones) if k not in self.earned]
        leapt = reached and self._steps_shown() < scheme.steps
        unsure = [s for s in self.steps if not s.decision and not s.is_slip]
        doubt = f"the checker cannot decide line {unsure[0].number}" if unsure else ""
        if self.slips:
            return self._slipped(reached, doubt)
        credit = scheme.leap if leapt else 1.0 if reached and not missed else self._share()
        if unsure:
            message = (
                f"Undecided. Line {unsure[0].number} may be right. {unsure[0].why} "
                "Try smaller steps."
            )
        elif leapt:
            message = (
                "Not enough working. It is true, but it leaps to the end: "
                f"show at least {scheme.steps} steps."
            )
        elif not reached:
            message = f"Not there yet. {self._what_is_left()}"
        elif missed:
            message = (
                "Not enough working. You reach the goal, "
                f"but before it show a line with: {missed[0]}."
            )
        else:
            return replace(CORRECT, message=f"Correct.{self._needs()}")
        return Verdict(False, message, credit=credit, doubt=doubt)

    def _share(self) -> float:
        """Each milestone and the goal is one part. Each slip, or stopping short, costs a part."""
        parts = max(2, len(self.scheme.milestones) + 1)
        earned = len(self.earned) + min(1, self.plain_steps / 2)
        return max(0, min(earned, parts - max(1, len(self.slips)))) / parts

    def _slipped(self, reached: bool, doubt: str) -> Verdict:
        first, mistake = self.slips[0], self.mistake
        later = self.steps[self.steps.index(first) + 1 :]
        sentences = [f"Not right. Line {first.number} is false.", first.decision.counterexample]
        sentences += [mistake.message] if mistake else []
        if self.slips[1:]:
            sentences.append(f"There is another slip in line {self.slips[1].number}.")
        elif later and all(step.decision for step in later):
            ending = ", and end in the form that was asked for." if reached else "."
            sentences.append(f"The steps after it are sound{ending}")
        credit = max(self._share(), mistake.credit if mistake and not self.slips[1:] else 0)
        see, name = (mistake.see, mistake.message) if mistake else (None, None)
        return Verdict(False, " ".join(sentences), see, credit, name, doubt)

    def _what_is_left(self) -> str:
        scheme = self.scheme
        if not self.steps:
            return "That is the line to start from. Write the next one."
        if scheme.goal.is_met(self.lines[-1].tree, scheme.vocabulary):
            return (
                "Every step holds, but together they do not show the relation that was asked for."
            )
        goal = f": {scheme.goal.words}" if scheme.goal.words else ""
        return f"Every step holds{self._needs(' if')}, but the goal is not reached{goal}."

    def _needs(self, opening: str = "") -> str:
        needed = [*dict.fromkeys(c for step in self.steps for c in step.decision.conditions)]
        if not needed:
            return ""
        return f"{opening} {listed(needed)}" if opening else f" It needs {listed(needed)}."


def _is_equation(line: Line) -> bool:
    return isinstance(line.tree, Relation)


def _overall(lines: Sequence[Line]) -> str:
    """Return how the first line of a chain stands to the last, or "" if the chain does not say."""
    signs = [line.relation for line in lines if line.relation != "=="]
    for weak in ("<=", ">="):
        if signs and set(signs) <= {weak, weak[0]}:
            return weak[0] if weak[0] in signs else weak
    return "==" if not signs else "!=" if signs == ["!="] else ""
