"""A question whose answer is several lines: each step is checked, and the working earns marks."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import lru_cache, partial
from typing import Any

from gausslik.algebra import Decision, Notation
from gausslik.algebra.budget import Budget
from gausslik.algebra.language.lines import Line, count_steps, leading_relation
from gausslik.algebra.language.to_latex import RELATION_LATEX, typeset
from gausslik.algebra.language.tree import Node, Relation
from gausslik.algebra.working.other_reading import other_reading
from gausslik.questions.credit import Checked, Decide, Marking, Scheme
from gausslik.questions.forms import BadAnswer, Reading
from gausslik.questions.milestones import LastLine, Milestone
from gausslik.questions.question import CORRECT, Case, Mistake, Question
from gausslik.questions.side_calculations import fairer, faults
from gausslik.questions.verdict import Verdict
from gausslik.questions.working import DerivationForm, Numbered

WORK = 3_000_000  # units, for the whole of some working. An honest one takes a hundredth of that


class Derivation(Question):
    """Working from a first line to a goal, by any route.

    Parameters
    ----------
    notation, start, given
        The names, the first line and the assumptions, as in `Notation.derive`.
    answer
        Your own lines after the first. They are proved when the question is built.
    goal
        The form of the last line, as a `Milestone`. By default it is the form of your last line.
    milestones
        Forms that a line short of the goal must have. Each earns as much as the goal.
    mistakes
        False lines that people write.
    steps
        The fewest steps that count as working. By default two, if your own has as many.
    leap
        The share that the right last line earns with too little working.

    Examples
    --------
    >>> from gausslik.algebra import Notation
    >>> from gausslik.questions import Derivation
    >>> question = Derivation("square", notation=Notation(real="a b"), start="(a + b)^2",
    ...                       answer=["a(a + b) + b(a + b)", "a^2 + 2ab + b^2"])
    >>> question.check(["a² + ab + ba + b²", "b² + 2ab + a²"])
    Correct.
    >>> question.check("a² + 2ab + b²").correct
    False
    """

    form: DerivationForm

    def __init__(
        self,
        label: str,
        *,
        notation: Notation,
        start: str,
        answer: str | Sequence[Any],
        given: str | Sequence[str] = (),
        goal: Milestone | None = None,
        milestones: Sequence[Milestone] = (),
        mistakes: Sequence[Mistake] = (),
        steps: int | None = None,
        leap: float = 0.0,
        points: float = 1,
    ) -> None:
        fields = {
            "label": label,
            "notation": notation.export(),
            "start": start,
            "given": [given] if isinstance(given, str) else list(given),
            "goal": goal and vars(goal),
            "milestones": [vars(milestone) for milestone in milestones],
            "mistakes": [vars(mistake) for mistake in mistakes],
            "steps": steps,
            "leap": leap,
            "points": points,
        }
        vars(self).update(vars(_proved(json.dumps(fields), _frozen(answer))))

    @classmethod
    def from_export(cls, **fields: Any) -> "Derivation":
        """Build the question, trusting that its answer was proved when it was exported."""
        question = cls.__new__(cls)
        question._build(**fields)
        return question

    @classmethod
    def from_display(cls, data: Mapping[str, Any]) -> "Derivation":
        """Make a question of a derivation's displayed data: reach its last line from its first."""
        start, *lines = data["lines"]
        return cls.from_export(
            label=data["label"] or "derivation",
            notation=data["notation"],
            start=start,
            answer=lines,
            given=data["given"],
        )

    def _build(
        self,
        *,
        label: str,
        notation: list[dict[str, Any]],
        start: str,
        answer: Any,
        given: list[str],
        goal: dict[str, Any] | None = None,
        milestones: Sequence[dict[str, Any]] = (),
        mistakes: Sequence[Mistake] = (),
        steps: int | None = None,
        leap: float = 0.0,
        points: float = 1,
    ) -> None:
        if not 0 <= leap < 1:
            raise ValueError(f"In {label}, leap is a share from 0 to below 1, not {leap}.")
        self.label, self.points, self.mistakes = label, points, list(mistakes)
        form = DerivationForm(notation, start, given)
        self.answer, model = self._own(form, answer)
        vocabulary = form.names.vocabulary
        self.scheme = Scheme(
            vocabulary,
            model,
            Milestone(**goal) if goal else LastLine([line.tree for line in model], vocabulary),
            [Milestone(**milestone) for milestone in milestones],
            [(mistake, self._own(form, mistake.answer)[1][-1]) for mistake in mistakes],
            min(2, count_steps(model, vocabulary)) if steps is None else steps,
            leap,
        )
        self.form = replace(
            form,
            goal=self.scheme.goal.words,
            milestones=[milestone.words for milestone in self.scheme.milestones],
            steps=self.scheme.steps,
        )
        self.known = [Case(self.answer, [], CORRECT)]
        self.known += [Case(form.read(m.answer).values, [], m.verdict) for m in mistakes]
        self._decided: dict[tuple[Node, str, Node], Decision] = {}

    def _own(self, form: DerivationForm, working: Any) -> tuple[list[str], list[Line]]:
        """Read the author's working, or a mistake."""
        try:
            texts = form.read(working).values
        except BadAnswer as error:
            raise ValueError(f"In {self.label}, give lines of working. {error}") from None
        lines, problem = form.lines(texts)
        if problem or not lines[1:]:
            raise ValueError(
                f"In {self.label}, {texts} is unusable. {problem or 'It has no step.'}"
            )
        return texts, [line for _, line in lines]

    def _prove(self) -> None:
        """Refuse a question that its own answer would fail, or that its first line would pass."""
        start = self.scheme.model[0]
        for form in (self.scheme.goal, *self.scheme.milestones):
            if form.is_met(start.tree, self.scheme.vocabulary):
                raise ValueError(f"In {self.label}, the start already has the form “{form.words}”.")
        if not (verdict := self.judge(Reading(self.answer), trusted=False)).correct:
            raise ValueError(f"In {self.label}, the answer does not pass. {verdict.message}")
        for mistake, line in self.scheme.mistakes:
            if self._decide(Budget(), start, line):
                raise ValueError(f"In {self.label}, the mistake “{mistake.message}” is true.")

    def _decide(self, budget: Budget, before: Line, after: Line) -> Decision:
        """Decide a step once, however many students take it."""
        step = before.tree, after.relation, after.tree
        if step not in self._decided:
            decision = (
                self.form.chain.check(*step, budget, [self.scheme.model[0].tree])
                if budget.left > 0
                else None
            )
            if (
                decision is None or budget.left <= 0
            ):  # with more to spend, it might have been decided
                return Decision("undecided", reason="There was too much to check.")
            self._decided[step] = decision
        return self._decided[step]

    def judge(
        self, reading: Reading, budget: Budget | None = None, trusted: bool = True
    ) -> Verdict:
        """Return the verdict on some lines. Once the budget is spent, new steps are undecided.

        If the author's lines are ``trusted``, an undecided step is also tried from each of them.
        """
        budget = budget or Budget(WORK)
        texts = [str(text) for text in reading.values]
        verdict = self._as_typed(texts, budget, trusted)
        if not verdict.correct and (others := list(map(other_reading, texts))) != texts:
            # Of two ordinary readings, the student gets the one that makes the working sound.
            other = self._as_typed(others, budget, trusted)
            return (
                other
                if faults(other) < faults(verdict) and other.credit >= verdict.credit
                else verdict
            )
        return verdict

    def _as_typed(self, texts: list[str], budget: Budget, trusted: bool) -> Verdict:
        """Judge the lines as one chain, and if that fails, as a chain with others beside it."""
        decide = partial(self._decide, budget)
        lines, beside, problem = self.form.parts(texts, None)
        plain = self._as_chain(texts, decide, lines, problem, trusted)
        if not (beside or faults(plain)) or all(leading_relation(text)[0] for text in texts):
            return plain
        lines, beside, problem = self.form.parts(texts, budget)
        if not beside or (beside[0].kind == "start" and lines[-1][0] < beside[0].number):
            return plain  # a chain that never comes back is a slip, and no side calculation
        return fairer(plain, self._as_chain(texts, decide, lines, problem, trusted), beside)

    def _as_chain(
        self, texts: list[str], decide: Decide, lines: Numbered, problem: str, trusted: bool
    ) -> Verdict:
        steps: list[Checked] = []
        for number, line in lines[1:]:
            try:
                steps.append(Checked(number, line, self._follows(line, steps, decide, trusted)))
            except ValueError as error:  # the line reads, but its shapes or its kind do not fit
                problem = f"Line {number}: {error}"
                break
        verdict = Marking(self.scheme, decide, steps).verdict()
        shown = [self._shown(step) for step in steps]
        if not problem:
            return replace(verdict, steps=tuple(shown))
        where, _, why = problem.partition(": ")
        number = int(where.removeprefix("Line "))
        unread = {"line": number, "text": texts[number - 1]}
        unread |= {"relation": "", "latex": "", "status": "unread", "why": why, "conditions": []}
        doubt = f"line {number} cannot be read"
        message = f"Not in the right form. {problem}"
        return Verdict(False, message, None, verdict.credit, doubt=doubt, steps=(*shown, unread))

    def _follows(
        self, line: Line, earlier: list[Checked], decide: Decide, trusted: bool
    ) -> Decision:
        """Decide whether a line follows from the one before, or else from one that is equal."""
        before = [self.scheme.model[0], *(step.line for step in earlier)]
        decision = decide(before[-1], line)
        slips = [place for place, step in enumerate(earlier) if step.is_slip]
        others = []
        if slips and not decision:  # a line that was only miscopied costs once
            others = [before[slips[-1]], before[slips[0]]]
        elif decision.status != "refuted" and not decision:
            proved = all(step.decision for step in earlier)
            if proved and all(x.relation == "==" for x in [*before, *self.scheme.model]):
                others = [before[0], *(self.scheme.model[1:] if trusted else [])]
        return next(filter(None, (decide(other, line) for other in others)), decision)

    def _shown(self, step: Checked) -> dict[str, Any]:
        equations = isinstance(step.line.tree, Relation)
        return {
            "line": step.number,
            "text": step.line.text,
            "relation": r"\iff" if equations else RELATION_LATEX[step.line.relation],
            "latex": typeset(step.line.tree, self.scheme.vocabulary),
            "status": step.status,
            "why": step.why,
            "conditions": list(step.decision.conditions),
        }

    def _exported(self) -> dict[str, Any]:
        return {
            **{
                field: getattr(self.form, field)
                for field in ("notation", "start", "given", "steps")
            },
            "goal": asdict(self.scheme.goal) if isinstance(self.scheme.goal, Milestone) else None,
            "milestones": [asdict(milestone) for milestone in self.scheme.milestones],
            "leap": self.scheme.leap,
        }


def _frozen(answer: Any) -> Any:
    return tuple(answer) if isinstance(answer, list) else answer


@lru_cache(maxsize=256)  # grading builds each question again for each student
def _proved(fields: str, answer: Any) -> Derivation:
    given = json.loads(fields)
    given["mistakes"] = [Mistake(**mistake) for mistake in given["mistakes"]]
    question = Derivation.from_export(answer=answer, **given)
    question._prove()
    return question
