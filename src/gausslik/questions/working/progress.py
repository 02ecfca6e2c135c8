"""What some checked working has shown: its goal, its milestones, its steps and its slips."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from gausslik.algebra.decision import Decision
from gausslik.algebra.language import tree
from gausslik.algebra.language.canonical_order import canonical
from gausslik.algebra.language.definitions import opened
from gausslik.algebra.language.lines import Line, overall_sign
from gausslik.algebra.language.tree import Node, Relation
from gausslik.algebra.language.vocabulary import Vocabulary
from gausslik.algebra.slips import Slip
from gausslik.algebra.working.document import Statement
from gausslik.questions.question import Mistake
from gausslik.questions.working.idle_lines import is_disguise, is_spelling, unpadded
from gausslik.questions.working.milestones import LastLine, Milestone


@dataclass(frozen=True)
class Scheme:
    """What an author asks of some working."""

    vocabulary: Vocabulary
    model: list[Line]  # the start, and then the author's own lines
    goal: Milestone | LastLine
    milestones: list[Milestone]
    mistakes: list[tuple[Mistake, Line]]
    steps: int  # the fewest that count as working
    leap: float  # the share for the answer alone
    slip: float  # the share for one slip that is carried through

    @cached_property
    def is_rearranging(self) -> bool:
        """Whether the whole task is to respell the start, as in completing a square."""
        start, *between, answer = (line.tree for line in self.model)
        is_like = partial(is_disguise, vocabulary=self.vocabulary)
        if is_like(start, answer) or is_like(answer, start):
            return True
        return bool(between) and all(is_like(line, start) for line in between)

    @cached_property
    def counts_spellings(self) -> bool:
        """Whether a spelling of the answer is a step, as it is if the author has no other kind."""
        _, *between, answer = (line.tree for line in self.model)
        is_all = bool(between) and all(is_spelling(x, answer, self.vocabulary) for x in between)
        return is_all or self.is_rearranging


@dataclass(frozen=True)
class Checked:
    """One step of a reader's working, and the verdict on it."""

    number: int  # of the line, as typed
    line: Line
    decision: Decision
    is_resumed: bool = False  # whether it follows only from a line above a false one

    @property
    def status(self) -> str:
        return self.decision.status.replace("checked", "undecided")  # a few sizes are no proof

    @property
    def why(self) -> str:
        if self.decision.status == "checked":
            return f"It holds at {self.decision.reason}, but is not proved for every size."
        return self.decision.why

    @property
    def slip(self) -> Slip | None:
        return self.decision.slip


@dataclass
class Progress:
    """One reading of some working. An undecided step is taken to hold."""

    scheme: Scheme
    decide: Callable[[Line, Line], Decision]
    may_equal: Callable[[Node, list[Node]], list[Node]]  # a quick test, before any proof is sought
    steps: list[Checked]  # the chain from the start
    beside: list[Statement]  # definitions, side calculations, remarks
    unread: dict[int, str]  # why, by the number of the line

    @cached_property
    def side_steps(self) -> list[Checked]:
        return [Checked(x.number, x.line, x.decision) for x in self.beside if x.kind == "step"]

    def _with_status(self, status: str) -> list[Checked]:
        found = [step for step in (*self.steps, *self.side_steps) if step.status == status]
        return sorted(found, key=lambda step: step.number)

    @cached_property
    def slips(self) -> list[Checked]:
        return self._with_status("refuted")

    @cached_property
    def undecided(self) -> list[Checked]:
        return self._with_status("undecided")

    @property
    def faults(self) -> int:
        return len(self.slips) + len(self.undecided) + len(self.unread)

    @property
    def words(self) -> int:
        remarks = [x.line.text for x in self.beside if x.kind == "remark"]
        return len(" ".join([*remarks, *(step.line.reason for step in self.steps)]).split())

    @cached_property
    def mistake(self) -> Mistake | None:
        """The listed mistake that the first such false line is equal to."""
        for step in (step for step in self.steps if step.status == "refuted"):
            line = replace(step.line, relation="==")
            alike = [x for x in self.scheme.mistakes if _is_equation(x[1]) == _is_equation(line)]
            likely = self.may_equal(line.tree, [slip.tree for _, slip in alike]) if alike else []
            for mistake, slip in alike:
                if slip.tree in likely and self.decide(slip, line):
                    return mistake
        return None

    def has_goal_form(self, step: Checked) -> bool:
        return self.scheme.goal.is_met(step.line.tree, self.scheme.vocabulary)

    @cached_property
    def end(self) -> int:
        """How many steps there are down to the last that reaches the goal, or else 0."""
        places = range(len(self.steps), 0, -1)
        return next((place for place in places if self._is_goal(self.steps[:place])), 0)

    @property
    def reaches_the_goal(self) -> bool:
        return bool(self.end)

    def _is_goal(self, steps: list[Checked]) -> bool:
        scheme, line = self.scheme, steps[-1].line
        shown, wanted = _overall([step.line for step in steps]), _overall(scheme.model)
        if not self.has_goal_form(steps[-1]):
            # A slip may put the goal's form out of reach. Its like then ends the working.
            answer, is_last = scheme.model[-1].tree, steps[-1] is self.steps[-1]
            is_short = len(tree.terms(line.tree)) <= len(tree.terms(answer))
            is_like = is_short and line.tree.names <= answer.names
            return is_last and is_like and any(x.status == "refuted" for x in steps)
        if wanted != "==" and not self.slips:  # a bound must be the very one that was asked for
            last = scheme.model[-1]
            if _is_equation(last) != _is_equation(line):
                return False
            if not self.decide(last, replace(line, relation="==")):
                return False
        return shown == wanted or bool(shown and wanted in ("<=", ">=") and shown in wanted + "=")

    @cached_property
    def way(self) -> list[Checked]:
        """The steps on the way: down to the goal, or past it if they lead back to the start."""
        start = self._shape(self.scheme.model[0].tree)
        leads_back = any(self._shape(step.line.tree) == start for step in self.steps[self.end :])
        steps = self.steps if leads_back or not self.end else self.steps[: self.end]
        shapes = {self._shape(step.line.tree): step for step in reversed(steps)}
        found = (x for x in shapes.values() if not (self._is_start(x) or self._is_answer(x)))
        return sorted(found, key=self.steps.index)

    def _is_start(self, step: Checked) -> bool:
        """Padding is no step, unless it is the author's own, as in adding and taking away."""
        start, *own = (self._shape(line.tree) for line in self.scheme.model)
        line = step.line.tree
        if self._shape(line) not in own:
            line = unpadded(line, self.scheme.vocabulary)
        return self._shape(line) == start

    def _shape(self, line: Node) -> object:
        return canonical(line, self.scheme.vocabulary)

    def _is_answer(self, step: Checked) -> bool:
        """Tell whether a line is the one that the working ends with, or another spelling of it."""
        scheme, line = self.scheme, step.line.tree
        if not self.end:
            return False
        answer = self.steps[self.end - 1].line.tree
        if self._shape(line) == self._shape(answer):
            return True
        is_authors = self._shape(line) in [self._shape(own.tree) for own in scheme.model[:-1]]
        ends = answer, scheme.model[-1].tree
        if is_authors or scheme.counts_spellings:
            return not is_authors and isinstance(scheme.goal, LastLine) and self.has_goal_form(step)
        is_spelt = any(is_spelling(line, end, scheme.vocabulary) for end in ends)
        return is_spelt and not self._cancels_an_authors_term(line)

    def _cancels_an_authors_term(self, line: Node) -> bool:
        """Terms that cancel are no padding if the author's working has one, as cross terms are."""
        taken_away = [self._shape(term) for way, term in tree.terms(line) if way < 0]
        twins = [x for way, x in tree.terms(line) if way > 0 and self._shape(x) in taken_away]
        between = [own.tree for own in self.scheme.model[1:-1] if not _is_equation(own)]
        terms = [term for own in between for _, term in tree.terms(own)]
        return any(self.may_equal(twin, terms) for twin in twins if terms)

    @property
    def is_answer_alone(self) -> bool:
        """Whether there is nothing but the start, and one answer in any number of spellings."""
        if self.way or self.side_calculations or not self.end:
            return not (self.way or self.side_calculations)
        answer, own = self.steps[self.end - 1].line.tree, self.scheme.model[-1].tree
        # An answer that still has something to cancel shows a step.
        is_tidy = is_spelling(answer, answer, self.scheme.vocabulary)
        is_own = self.slips or is_spelling(answer, own, self.scheme.vocabulary)
        return self.scheme.steps > 1 and is_tidy and bool(is_own)

    @property
    def steps_shown(self) -> int:
        return len(self.way) + len(self.side_calculations) + bool(self.end)

    @cached_property
    def side_calculations(self) -> list[list[Node]]:
        """The lines of each chain beside the main one that does more than restate a formula."""
        vocabulary, found = self.scheme.vocabulary, {}
        for step in (x for x in self.beside if x.kind == "step" and x.thread):
            assert step.thread
            lines = [opened(line, step.vocabulary, vocabulary) for line in step.thread.lines]
            is_known = lines[-1].names.isdisjoint({*step.vocabulary.names} - {*vocabulary.names})
            ends = lines[-1], self.scheme.model[0].tree
            is_idle = any(is_disguise(lines[0], end, vocabulary) for end in ends)
            if is_known and lines[0].names and (self.scheme.is_rearranging or not is_idle):
                found[step.thread] = lines
        return list(found.values())

    def missed(self, steps: Sequence[Checked]) -> list[Milestone]:
        """Return the milestones that none of some lines meets, and no side calculation gets to."""

        def is_reached(milestone: Milestone, lines: list[Node]) -> bool:
            first, *later = (milestone.is_met(line, self.scheme.vocabulary) for line in lines)
            return not first and any(later)

        return [
            milestone
            for milestone in self.scheme.milestones
            if not any(self._meets(step, milestone) for step in steps)
            and not any(is_reached(milestone, lines) for lines in self.side_calculations)
        ]

    def _meets(self, step: Checked, milestone: Milestone) -> bool:
        line, start = step.line.tree, self.scheme.model[0].tree
        if not milestone.is_met(line, self.scheme.vocabulary):
            return False
        if not (milestone.unscaled and isinstance(start, Relation) and isinstance(line, Relation)):
            return True
        old, *ways = (
            Line("==", tree.Subtract(*sides), "")
            for sides in (start.sides, line.sides, line.sides[::-1])
        )
        return bool(self.slips) or any(self.decide(old, new) for new in ways)

    @cached_property
    def real_lines(self) -> list[Checked]:
        """The lines on the way that are neither the start nor the answer in disguise."""
        scheme = self.scheme
        ends = [scheme.model[0], scheme.model[-1], *(x.line for x in self.steps[: self.end][-1:])]
        own = [self._shape(line.tree) for line in scheme.model]
        return [
            step
            for step in self.way
            if scheme.is_rearranging
            or self._shape(step.line.tree) in own
            or not any(is_disguise(step.line.tree, end.tree, scheme.vocabulary) for end in ends)
        ]


def _is_equation(line: Line) -> bool:
    return isinstance(line.tree, Relation)


def _overall(lines: Sequence[Line]) -> str:
    return overall_sign([line.relation for line in lines])
