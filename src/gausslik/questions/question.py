"""The private half of a question: the expected values, the known mistakes and the comparison."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from gausslik.book import MIME
from gausslik.questions.forms import AnswerForm, BadAnswer, NoAnswer, Reading
from gausslik.questions.verdict import Verdict

CORRECT = Verdict(True, "Correct.", credit=1.0)
WRONG = Verdict(False, "Not right. It matches none of the usual mistakes, so check each step.")
UNANSWERED = Verdict(False, "This is not answered yet. Put your answer in place of the dots.")


@dataclass(frozen=True)
class Mistake:
    """A wrong answer that people give, written as the right one is, and what to tell them."""

    answer: Any
    message: str
    see: str | None = None  # the label of the heading to read again
    credit: float = 0.0  # the share of the points that it earns in coursework

    def __post_init__(self) -> None:
        if not 0 <= self.credit < 1:
            raise ValueError(f"A mistake's credit is a share from 0 to below 1, not {self.credit}.")

    @property
    def verdict(self) -> Verdict:
        return Verdict(False, f"Not right. {self.message}", self.see, self.credit, self.message)


@dataclass(frozen=True)
class Case:
    """Values that an answer may have, with absolute tolerances, and the verdict on them."""

    values: Sequence[Any]
    tolerance: Sequence[float]  # empty for letters
    verdict: Verdict

    def matches(self, values: Sequence[Any], slack: Sequence[float] = ()) -> bool:
        """Say whether values lie within the tolerance, widened by `slack`."""
        if not self.tolerance or len(values) != len(self.values):
            return list(values) == list(self.values)
        slack = slack or [0.0] * len(values)
        return all(
            a == b or abs(a - b) <= tolerance + extra or (a != a and b != b)  # both NaN
            for a, b, tolerance, extra in zip(
                values, self.values, self.tolerance, slack, strict=True
            )
        )


class Indistinct(ValueError):
    """A question at whose data two of the answers agree. It is whole, and the earlier one wins."""

    def __init__(self, message: str, question: "Question") -> None:
        super().__init__(message)
        self.question = question


class Question:
    """A form, with the answer and the known mistakes read through it."""

    def __init__(
        self, label: str, form: AnswerForm, answer: Any, mistakes: Sequence[Mistake], points: float
    ) -> None:
        self.label, self.form, self.answer = label, form, answer
        self.mistakes, self.points = list(mistakes), points
        known = [self._case(answer, CORRECT), *(self._case(m.answer, m.verdict) for m in mistakes)]
        self.cases = known + self._near_misses(known[0])
        for first, second in combinations(known, 2):
            if first.matches(second.values, second.tolerance):
                raise Indistinct(
                    f"In {label}, {_name(second.verdict)} cannot be told from "
                    f"{_name(first.verdict)}. Choose data or probes at which they differ.",
                    self,
                )

    def check(self, answer: Any) -> Verdict:
        """Return the verdict on an answer, whatever it is."""
        try:
            return self.judge(self.form.read(answer))
        except NoAnswer:
            return UNANSWERED
        except BadAnswer as error:
            return Verdict(False, f"Not in the right form. {error}")

    def judge(self, reading: Reading) -> Verdict:
        """Return the verdict on an answer's values."""
        return next((case.verdict for case in self.cases if case.matches(reading.values)), WRONG)

    def _case(self, answer: Any, verdict: Verdict) -> Case:
        try:
            values = self._values(answer)
        except BadAnswer as error:
            raise ValueError(f"In {self.label}, {_name(verdict)} is unusable. {error}") from error
        return Case(values, self._tolerance(values), verdict)

    def _values(self, answer: Any) -> list[Any]:
        return self.form.read(answer).values

    def _tolerance(self, values: list[Any]) -> list[float]:
        return []

    def _near_misses(self, right: Case) -> list[Case]:
        return []

    def __repr__(self) -> str:
        return f"<{self.form.type} question {self.label}>"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        form = self.form
        data: dict[str, Any] = {
            "kind": "question",
            "label": self.label,
            "type": form.type,
            "starter": form.starter,
            "wanted": form.wanted,
        }
        data |= {key: getattr(form, key) for key in ("options", "several") if hasattr(form, key)}
        if form.type in ("number", "choice"):
            data["otherwise"] = WRONG.message
            data["cases"] = [
                {
                    "value": case.values,
                    "tolerance": case.tolerance,
                    "correct": case.verdict.correct,
                    "message": case.verdict.message,
                    "see": case.verdict.see,
                }
                for case in self.cases
            ]
        return {"text/plain": repr(self), MIME: data}


def _name(verdict: Verdict) -> str:
    return "the answer" if verdict.correct else f"the mistake “{verdict.mistake}”"
