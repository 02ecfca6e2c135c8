"""A question whose answer is several lines: each step is checked, and the working earns marks."""

import ast
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from gausslik.algebra import Decision, Notation
from gausslik.algebra.chains import Chain
from gausslik.algebra.language.lines import Line
from gausslik.algebra.language.outline import outline
from gausslik.algebra.language.typeset import RELATION_LATEX, typeset
from gausslik.questions.forms import BadAnswer, Reading
from gausslik.questions.milestones import LastLine, Milestone
from gausslik.questions.question import CORRECT, Case, Mistake, Question
from gausslik.questions.verdict import Verdict
from gausslik.questions.working import DerivationForm


@dataclass(frozen=True)
class Checked:
    """One step of a reader's working, and the verdict on it."""

    number: int  # of the line, as typed
    line: Line
    decision: Decision

    @property
    def is_slip(self) -> bool:
        return self.decision.status == "refuted"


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
        self.label, self.points, self.leap, self.mistakes = label, points, leap, list(mistakes)
        form = DerivationForm(notation, start, given)
        self.vocabulary = form.names.vocabulary
        self.answer, self.model = self._own(form, answer)
        self.slips = [self._own(form, mistake.answer)[1][-1] for mistake in mistakes]
        self.milestones = [Milestone(**milestone) for milestone in milestones]
        trees = [line.tree for line in self.model]
        self.goal = Milestone(**goal) if goal else LastLine(trees, self.vocabulary)
        self.form = replace(
            form,
            goal=self.goal.words,
            milestones=[milestone.words for milestone in self.milestones],
            steps=min(2, form.steps_in(self.model)) if steps is None else steps,
        )
        self.known = [Case(self.answer, [], CORRECT)]
        self.known += [Case(form.read(m.answer).values, [], m.verdict) for m in mistakes]
        self._decided: dict[tuple[str, ...], Decision] = {}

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
        start = self.model[0]
        for form in (self.goal, *self.milestones):
            if form.is_met(start.tree, self.vocabulary):
                raise ValueError(f"In {self.label}, the start already has the form “{form.words}”.")
        if not (verdict := self.judge(Reading(self.answer), trusted=False)).correct:
            raise ValueError(f"In {self.label}, the answer does not pass. {verdict.message}")
        for mistake, line in zip(self.mistakes, self.slips, strict=True):
            if self._decide(start, line):
                raise ValueError(f"In {self.label}, the mistake “{mistake.message}” is true.")

    @cached_property
    def _chain(self) -> Chain:
        return Chain(self.vocabulary, self.form.given)

    def _decide(self, before: Line, after: Line) -> Decision:
        """Decide a step once, however many students take it."""
        key = ast.dump(before.tree), after.relation, ast.dump(after.tree)
        if key not in self._decided:
            self._decided[key] = self._chain.check(before.tree, after.relation, after.tree)
        return self._decided[key]

    def judge(self, reading: Reading, trusted: bool = True) -> Verdict:
        lines, problem = self.form.lines([str(text) for text in reading.values])
        steps: list[Checked] = []
        for number, line in lines[1:]:
            try:
                steps.append(Checked(number, line, self._follows(line, steps, trusted)))
            except ValueError as error:  # the line reads, but its shapes or its kind do not fit
                problem = f"Line {number}: {error}"
                break
        verdict = _Marking(self, steps).verdict()
        shown = [self._shown(step) for step in steps]
        if not problem:
            return replace(verdict, steps=tuple(shown))
        number, _, why = problem.removeprefix("Line ").partition(": ")
        unread = {"line": int(number), "text": str(reading.values[int(number) - 1])}
        unread |= {"relation": "", "latex": "", "status": "unread", "why": why, "conditions": []}
        doubt = f"line {number} cannot be read"
        message = f"Not in the right form. {problem}"
        return Verdict(False, message, None, verdict.credit, doubt=doubt, steps=(*shown, unread))

    def _follows(self, line: Line, earlier: list[Checked], trusted: bool) -> Decision:
        """Decide whether a line follows from the one before, or else from one that is equal."""
        before = [self.model[0], *(step.line for step in earlier)]
        decision = self._decide(before[-1], line)
        slips = [place for place, step in enumerate(earlier) if step.is_slip]
        others = []
        if slips and not decision:  # a line that was only miscopied costs once
            others = [before[slips[-1]], before[slips[0]]]
        elif decision.status != "refuted" and not decision:
            proved = all(step.decision for step in earlier)
            if proved and all(x.relation == "==" for x in [*before, *self.model]):
                others = [before[0], *(self.model[1:] if trusted else [])]
        return next(filter(None, (self._decide(other, line) for other in others)), decision)

    def _shown(self, step: Checked) -> dict[str, Any]:
        decision, equations = step.decision, isinstance(step.line.tree, ast.Compare)
        status, why = decision.status, decision.counterexample or decision.reason
        if status == "checked":  # agreement at a few sizes is no proof
            status, why = "undecided", f"It holds at {why}, but is not proved for every size."
        return {
            "line": step.number,
            "text": step.line.text,
            "relation": r"\iff" if equations else RELATION_LATEX[step.line.relation],
            "latex": typeset(step.line.tree, self.vocabulary),
            "status": status,
            "why": why,
            "conditions": list(getattr(decision, "conditions", ())),
        }

    def _exported(self) -> dict[str, Any]:
        return {
            **{
                field: getattr(self.form, field)
                for field in ("notation", "start", "given", "steps")
            },
            "goal": asdict(self.goal) if isinstance(self.goal, Milestone) else None,
            "milestones": [asdict(milestone) for milestone in self.milestones],
            "leap": self.leap,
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


class _Marking:
    """What some checked steps have shown. An undecided step is taken to hold, and is flagged."""

    def __init__(self, question: Derivation, steps: list[Checked]) -> None:
        self.question, self.steps = question, steps
        self.lines = [question.model[0], *(step.line for step in steps)]
        self.slips = [step for step in steps if step.is_slip]
        self.mistake = next(filter(None, map(self._known_mistake, self.slips)), None)
        self.earned: set[int] = set()  # the milestones, by number, with the goal as the last
        self.plain_steps = 0  # sound steps that earn no milestone
        self._follow()

    def _known_mistake(self, step: Checked) -> Mistake | None:
        question, line = self.question, replace(step.line, relation="==")
        pairs = zip(question.mistakes, question.slips, strict=True)
        same_kind = [(m, slip) for m, slip in pairs if _kind(slip) == _kind(line)]
        return next((mistake for mistake, slip in same_kind if question._decide(slip, line)), None)

    def _follow(self) -> None:
        vocabulary = self.question.vocabulary
        seen = [outline(self.lines[0].tree, vocabulary)]
        handed: set[int] = set()  # forms that a false line had, and so no later step achieved
        for place, step in enumerate(self.steps, 1):
            forms, shape = self._forms(place), outline(step.line.tree, vocabulary)
            if step.is_slip:
                if not self._keeps_to_the_problem(place):
                    return
                handed = forms
            elif new := forms - handed - self.earned:
                self.earned |= new
            elif shape not in seen:
                self.plain_steps += 1
            seen.append(shape)

    def _forms(self, place: int) -> set[int]:
        """Return the goal, if a line has its form, or else the milestones that it meets."""
        question, vocabulary, line = self.question, self.question.vocabulary, self.lines[place]
        if not question.goal.is_met(line.tree, vocabulary):
            milestones = enumerate(question.milestones)
            return {k for k, milestone in milestones if milestone.is_met(line.tree, vocabulary)}
        shown, wanted = _overall(self.lines[: place + 1]), _overall(question.model)
        if wanted != "==" and not self.slips:  # a bound must be the very one that was asked for
            last = question.model[-1]
            if _kind(last) != _kind(line) or not question._decide(
                last, replace(line, relation="==")
            ):
                return set()
        implied = shown == wanted or (shown and wanted in ("<=", ">=") and shown in wanted + "=")
        return {len(question.milestones)} if implied else set()

    def _keeps_to_the_problem(self, place: int) -> bool:
        """Tell a slip from the start of an easier problem, by the names that it keeps."""
        vocabulary = self.question.vocabulary
        before, goal, after = (
            vocabulary.reached(line.tree) & (vocabulary.symbols.keys() - vocabulary.indices.keys())
            for line in (self.lines[place - 1], self.question.model[-1], self.lines[place])
        )
        kept = 2 * len(before & after) >= len(before) or (goal and after >= goal)
        return bool(kept or self._known_mistake(self.steps[place - 1]))

    def verdict(self) -> Verdict:
        question = self.question
        reached = len(question.milestones) in self.earned
        missed = [m.words for k, m in enumerate(question.milestones) if k not in self.earned]
        leapt = reached and question.form.steps_in(self.lines) < question.form.steps
        unsure = [question._shown(s) for s in self.steps if not s.decision and not s.is_slip]
        doubt = f"the checker cannot decide line {unsure[0]['line']}" if unsure else ""
        if self.slips:
            return self._slipped(reached, doubt)
        credit = question.leap if leapt else 1.0 if reached and not missed else self._share()
        if unsure:
            message = (
                f"Undecided. Line {unsure[0]['line']} may be right. {unsure[0]['why']} "
                "Try smaller steps."
            )
        elif leapt:
            message = (
                "Not enough working. It is true, but it leaps to the end: "
                f"show at least {question.form.steps} steps."
            )
        elif not reached:
            message = f"Not there yet. {self._what_is_left()}"
        elif missed:
            message = f"Not enough working. You reach the goal, but show a line with: {missed[0]}."
        else:
            return replace(CORRECT, message=f"Correct.{self._needs()}")
        return Verdict(False, message, credit=credit, doubt=doubt)

    def _share(self) -> float:
        """Each milestone and the goal is one part. Each slip, or stopping short, costs a part."""
        parts = max(2, len(self.question.milestones) + 1)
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
        question = self.question
        if not self.steps:
            return "That is the line to start from. Write the next one."
        if question.goal.is_met(self.lines[-1].tree, question.vocabulary):
            return (
                "Every step holds, but together they do not show the relation that was asked for."
            )
        goal = f": {question.goal.words}" if question.goal.words else ""
        return f"Every step holds{self._needs(' if')}, but the goal is not reached{goal}."

    def _needs(self, opening: str = "") -> str:
        needed = dict.fromkeys(
            f"${c}$" for step in self.steps for c in getattr(step.decision, "conditions", ())
        )
        listed = " and ".join(needed)
        return listed and (f"{opening} {listed}" if opening else f" It needs {listed}.")


def _kind(line: Line) -> bool:
    return isinstance(line.tree, ast.Compare)


def _overall(lines: Sequence[Line]) -> str:
    """Return how the first line of a chain stands to the last, or "" if the chain does not say."""
    signs = [line.relation for line in lines if line.relation != "=="]
    for weak in ("<=", ">="):
        if signs and set(signs) <= {weak, weak[0]}:
            return weak[0] if weak[0] in signs else weak
    return "==" if not signs else "!=" if signs == ["!="] else ""
