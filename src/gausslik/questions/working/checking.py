"""Check each line of an answer to one question. What is decided is kept for the next student."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from gausslik.algebra.budget import Budget
from gausslik.algebra.decision import Decision
from gausslik.algebra.language.errors import Ambiguous
from gausslik.algebra.language.lines import Line
from gausslik.algebra.language.tree import Node
from gausslik.algebra.slips import Slip
from gausslik.algebra.working.knowledge import Knowledge
from gausslik.algebra.working.other_reading import other_reading
from gausslik.questions.working.form import DerivationForm, Parts
from gausslik.questions.working.progress import Checked, Progress, Scheme


@dataclass
class Checking:
    """The checking of one answer. Once its budget is spent, new steps are undecided."""

    form: DerivationForm
    scheme: Scheme
    decided: dict[Hashable, Decision]  # the question's, as are the slips
    slips: dict[Hashable, Slip | None]
    budget: Budget
    trusted: bool  # whether an undecided step may be tried from the author's lines too

    @property
    def _start(self) -> Node:
        return self.scheme.model[0].tree

    @property
    def _knowledge(self) -> Knowledge:
        chain, decided = self.form.chain, self.decided
        return Knowledge(chain, self.budget, chain.vocabulary, [], [self._start], True, decided)

    def decide(self, before: Line, after: Line) -> Decision:
        return self._knowledge.exactly(before.tree, after.relation, after.tree, [])

    def progress(self, texts: Sequence[str]) -> Progress:
        """Check some lines. Of two ordinary readings, their writer gets the sounder."""
        parts = self.form.parts(texts, self._knowledge)
        working, others = self._joined(parts), [other_reading(text) for text in texts]
        for number, error in parts.unread.items():
            if isinstance(error, Ambiguous):
                others[number - 1] = others[number - 1].replace(error.typed, error.usual)
        if working.faults and others != list(texts):
            return min(working, self.progress(others), key=lambda reading: reading.faults)
        return working

    def _joined(self, parts: Parts) -> Progress:
        """A last chain that does not follow from the start may yet be meant as the answer."""
        working = self._checked(parts)
        if working.reaches_the_goal or not parts.last:
            return working
        number, first = parts.last[0]
        opening = [x for x in parts.beside if x.number == number and x.kind != "step"][-1]
        beside = [x for x in parts.beside if x.thread is not opening.thread]
        joined = self._checked(Parts([*parts.lines, *parts.last], beside, parts.unread, []))
        if opening.kind == "start" and not (opening.has_words and working.steps):
            return joined
        # Under a name of its own, it must be about the whole problem, and end like an answer.
        ends = (self._knowledge.free(self.scheme.model[k].tree) for k in (0, -1))
        is_whole = any(self._knowledge.free(first.tree) >= names for names in ends)
        return joined if is_whole and (joined.reaches_the_goal or joined.mistake) else working

    def _checked(self, parts: Parts) -> Progress:
        steps: list[Checked] = []
        unread = {number: self.form.explained(error) for number, error in parts.unread.items()}
        for number, line in parts.lines[1:]:
            try:
                steps.append(self._step(number, line, steps))
            except ValueError as error:  # the line reads, but it is of the wrong kind
                unread[number] = str(error)
        may_equal = partial(self.form.chain.may_equal, self.budget, self._start)
        return Progress(self.scheme, self.decide, may_equal, steps, parts.beside, unread)

    def _step(self, number: int, line: Line, earlier: list[Checked]) -> Checked:
        """Decide whether a line follows from the one before, or else from one that is equal."""
        model = self.scheme.model
        before = [model[0], *(step.line for step in earlier)]
        decision = self.decide(before[-1], line)
        slips = [place for place, step in enumerate(earlier) if step.status == "refuted"]
        others = []
        if slips and not decision:  # a line that was only miscopied is not false twice
            others = [before[slips[-1]], before[slips[0]]]
        elif decision.status != "refuted" and not decision:
            proved = all(step.decision for step in earlier)
            if proved and all(x.relation == "==" for x in [*before, *model]):
                others = model if self.trusted else model[:1]
        found = next(filter(None, (self.decide(other, line) for other in others)), decision)
        return Checked(number, line, found, is_resumed=bool(slips) and found is not decision)

    def with_slips(self, working: Progress) -> Progress:
        """Find what is wrong in each false line of the chain."""
        before = [self.scheme.model[0], *(step.line for step in working.steps)]
        return replace(working, steps=list(map(self._with_slip, before, working.steps)))

    def _with_slip(self, before: Line, step: Checked) -> Checked:
        if step.status != "refuted":
            return step
        claim = before.tree, step.line.relation, step.line.tree
        # Two lines that are built alike may be typed differently, and a slip quotes what was typed.
        if (key := (*claim, step.line.text)) not in self.slips:
            model = [line.tree for line in self.scheme.model]
            self.slips[key] = self.form.chain.slip(*claim, self.budget, model[:1], model)
        return replace(step, decision=replace(step.decision, slip=self.slips[key]))
