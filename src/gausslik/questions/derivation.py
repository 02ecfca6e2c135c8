"""A question whose answer is several lines: each step is checked, and the working earns marks."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any

from gausslik.algebra import Notation
from gausslik.algebra.budget import Budget
from gausslik.algebra.language.lines import Line, count_steps
from gausslik.questions.forms import BadAnswer, NoAnswer, Reading
from gausslik.questions.question import CORRECT, Case, Mistake, Question
from gausslik.questions.verdict import Verdict
from gausslik.questions.working import replies
from gausslik.questions.working.checking import Checking
from gausslik.questions.working.form import DerivationForm
from gausslik.questions.working.hints import Hint, steps_made, words_for
from gausslik.questions.working.milestones import LastLine, Milestone
from gausslik.questions.working.progress import Scheme

WORK = 3_000_000  # units, for the whole of some working. An honest one takes a hundredth of that


class Derivation(Question):
    """Working from a first line to a goal, by any route.

    Parameters
    ----------
    notation, start, given
        The names, the first line and the assumptions, as in `Notation.derive`.
    answer
        Your own lines after the first, each with a reason if you like, which is then its hint.
        They are proved when the question is built.
    goal
        The form of the last line, as a `Milestone`. By default it is your last line.
    milestones
        Forms that some line short of the goal must have.
    mistakes
        False lines that people write.
    steps
        The fewest steps that count as working. By default two, if your own has as many.
    leap, slip
        The shares that the right answer earns alone, and with one slip that is carried through.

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
        slip: float = 0.5,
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
            "slip": slip,
            "points": points,
        }
        lines = tuple(answer) if isinstance(answer, list) else answer
        vars(self).update(vars(_proved(json.dumps(fields), lines)))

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
            is_shown=True,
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
        slip: float = 0.5,
        points: float = 1,
        is_shown: bool = False,
    ) -> None:
        for name, share in (("leap", leap), ("slip", slip)):
            if not 0 <= share < 1:
                raise ValueError(f"In {label}, {name} is a share from 0 to below 1, not {share}.")
        self.label, self.points, self.mistakes = label, points, list(mistakes)
        form = DerivationForm(notation, start, given)
        self.answer, model = self._own(form, answer)
        vocabulary = form.names.vocabulary
        last_line = LastLine([line.tree for line in model], vocabulary, is_shown)
        self.scheme = Scheme(
            vocabulary,
            model,
            Milestone(**goal) if goal else last_line,
            [Milestone(**milestone) for milestone in milestones],
            [(mistake, self._own(form, mistake.answer)[1][-1]) for mistake in mistakes],
            min(2, count_steps(model, vocabulary)) if steps is None else steps,
            leap,
            slip,
        )
        self.form = replace(
            form,
            goal=self.scheme.goal.words,
            milestones=[milestone.words for milestone in self.scheme.milestones],
            steps=self.scheme.steps,
        )
        self.known = [Case(self.answer, [], CORRECT)]
        self.known += [Case(form.read(m.answer).values, [], m.verdict) for m in mistakes]
        self.formula_names = list(vocabulary.names)
        self._decided: dict = {}
        self._slips: dict = {}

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
            if self.checking().decide(start, line):
                raise ValueError(f"In {self.label}, the mistake “{mistake.message}” is true.")

    def checking(self, trusted: bool = True) -> Checking:
        return Checking(self.form, self.scheme, self._decided, self._slips, Budget(WORK), trusted)

    def judge(self, reading: Reading, trusted: bool = True) -> Verdict:
        """Return the verdict on some lines. Once `WORK` is spent, new steps are undecided.

        If the author's lines are ``trusted``, an undecided step is also tried from each of them.
        """
        texts, checking = [str(text) for text in reading.values], self.checking(trusted)
        return replies.verdict(checking.with_slips(checking.progress(texts)), texts)

    def hint(self, working: Any = "") -> Hint:
        """Return the first of the author's steps that some lines have not yet made."""
        try:
            texts = self.form.read(working).values
        except NoAnswer:
            texts = []
        except BadAnswer as error:
            return Hint(str(error))
        verdict = self.judge(Reading(texts))
        if verdict.correct:
            return Hint("You have reached the goal.")
        if fault := next((x for x in verdict.steps if x["status"] in ("refuted", "unread")), None):
            return Hint(f"First mend line {fault['line']}. {verdict.message.partition('. ')[2]}")
        made = steps_made(self.checking().progress(texts))
        words, line = self.hints[made]
        return Hint(f"{words[0].upper()}{words[1:].removesuffix('.')}.", line)

    @property
    def hints(self) -> list[tuple[str, str]]:
        """The author's steps: each in words, and as it would be typed."""
        return [
            (
                line.reason or words_for(before.tree, line.tree, self.scheme.vocabulary),
                f"{line.relation} {line.text}".removeprefix("== "),
            )
            for before, line in pairwise(self.scheme.model)
        ]

    def _exported(self) -> dict[str, Any]:
        return {
            "notation": self.form.notation,
            "start": self.form.start,
            "given": self.form.given,
            "steps": self.form.steps,
            "goal": asdict(self.scheme.goal) if isinstance(self.scheme.goal, Milestone) else None,
            "milestones": [asdict(milestone) for milestone in self.scheme.milestones],
            "leap": self.scheme.leap,
            "slip": self.scheme.slip,
        }


@lru_cache(maxsize=256)  # grading builds each question again for each student
def _proved(fields: str, answer: Any) -> Derivation:
    given = json.loads(fields)
    given["mistakes"] = [Mistake(**mistake) for mistake in given["mistakes"]]
    question = Derivation.from_export(answer=answer, **given)
    question._prove()
    return question
