"""The private half of a question: the expected values, the known mistakes and the comparison."""

import json
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

from gausslik import variance
from gausslik.book import MIME
from gausslik.questions.forms import AnswerForm, BadAnswer, NoAnswer, Reading
from gausslik.questions.verdict import Verdict

CORRECT = Verdict(True, "Correct.", credit=1.0)
WRONG = Verdict(False, "Not right. It matches none of the usual mistakes, so check each step.")
SIGN = Verdict(False, "Not right. The size is right, but the sign is wrong.")
UNANSWERED = Verdict(False, "This is not answered yet. Put your answer in place of the dots.")


@dataclass(frozen=True)
class Mistake:
    """A wrong answer that people give, written as the right one is, and what to tell them."""

    answer: Any
    message: str
    see: str | None = None  # the label of the heading to read again
    credit: float = 0.0  # the share of the points that it earns in coursework; 1 accepts it

    def __post_init__(self) -> None:
        if not 0 <= self.credit <= 1:
            raise ValueError(f"A mistake's credit is a share from 0 to 1, not {self.credit}.")

    @property
    def verdict(self) -> Verdict:
        if self.credit == 1:
            return Verdict(True, f"Correct. {self.message}", self.see, 1.0)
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

    formula_names: Sequence[str] = ()

    def __init__(
        self, label: str, form: AnswerForm, answer: Any, mistakes: Sequence[Mistake], points: float
    ) -> None:
        self.label, self.form, self.answer = label, form, answer
        self.mistakes, self.points = list(mistakes), points
        known = [self._case(answer, CORRECT), *(self._case(m.answer, m.verdict) for m in mistakes)]
        self.known = known  # the answer, and then each mistake
        for first, second in combinations(known, 2):
            if first.matches(second.values, second.tolerance):
                raise Indistinct(
                    f"In {label}, {_name(second.verdict)} cannot be told from "
                    f"{_name(first.verdict)}. Choose data or probes at which they differ.",
                    self,
                )

    @cached_property
    def cases(self) -> list[Case]:
        """Every answer that has a reply of its own. The first that matches wins."""
        return self.known + self._near_misses()

    @property
    def in_sigma(self) -> bool:
        """Whether a formula in it is shown with σ². A function's parameter is always ``phi``."""
        names = self.formula_names
        return any(name.startswith("phi") for name in names) and variance.shows_sigma(names)

    def check(self, answer: Any) -> Verdict:
        """Return the verdict on an answer, whatever it is."""
        try:
            return self.judge(self._read(answer))
        except NoAnswer:
            return UNANSWERED
        except BadAnswer as error:
            return Verdict(False, f"Not in the right form. {error}")

    def _read(self, answer: Any) -> Reading:
        return self.form.read(answer)

    def judge(self, reading: Reading) -> Verdict:
        """Return the verdict on an answer's values."""
        for case in self.known:  # first, as the near misses are slow to work out
            if case.matches(reading.values):
                return case.verdict
        near = self.cases[len(self.known) :]
        return next((case.verdict for case in near if case.matches(reading.values)), WRONG)

    def export(self) -> dict[str, Any]:
        """Return the question as strict JSON values, with its answer, for `load`."""
        mistakes = [vars(m) | {"answer": self._plain(k)} for k, m in enumerate(self.mistakes, 1)]
        fields = {"type": self.form.type, "label": self.label, "points": self.points}
        fields |= {"answer": self._plain(0), "mistakes": mistakes} | self._exported()
        return json.loads(
            json.dumps(fields, default=_as_list), parse_constant=lambda x: {"float": x}
        )

    @classmethod
    def from_export(cls, **fields: Any) -> "Question":
        return cls(**fields)

    def _plain(self, place: int) -> Any:
        """Return the answer or a mistake as JSON values."""
        return list(self.known[place].values)

    def _exported(self) -> dict[str, Any]:
        raise NotImplementedError

    def _case(self, answer: Any, verdict: Verdict) -> Case:
        try:
            values = self._values(answer)
        except BadAnswer as error:
            raise ValueError(f"In {self.label}, {_name(verdict)} is unusable. {error}") from error
        return Case(values, self._tolerance(values), verdict)

    def _values(self, answer: Any) -> list[Any]:
        return (answer if isinstance(answer, Reading) else self.form.read(answer)).values

    def _tolerance(self, values: list[Any]) -> list[float]:
        return []

    def _near_misses(self) -> list[Case]:
        right = self.known[0]
        return [Case([-x for x in right.values], right.tolerance, SIGN)] if right.tolerance else []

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
        shown = ("options", "several", "prompt")
        data |= {key: getattr(form, key) for key in shown if hasattr(form, key)}
        with suppress(ValueError):  # it is then checked in a notebook only
            data["export"] = self.export()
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
        if self.in_sigma:
            data = variance.data_in_sigma(data) | {"variance": variance.SIGMA}
        return {"text/plain": repr(self), MIME: data}


def _name(verdict: Verdict) -> str:
    return "the answer" if verdict is CORRECT else f"the mistake “{verdict.mistake or verdict}”"


def _as_list(value: Any) -> Any:
    if not type(value).__module__.startswith("numpy"):
        raise ValueError(f"A {type(value).__name__} cannot be exported.")
    return value.tolist()


def restored(data: dict[str, Any]) -> dict[str, Any]:
    """Return a copy of exported data, with the infinities that strict JSON lacks."""
    return json.loads(
        json.dumps(data), object_hook=lambda x: float(x["float"]) if [*x] == ["float"] else x
    )


def small_but_real(values: list[float], noise: float) -> set[float]:
    """Return the tiny entries that are not the rounding error of a zero.

    Such error is up to `noise` times the largest entry. It is never a short decimal, such as
    3.3e-10, and does not fade away with one sign, as a density's tail does.
    """
    finite = [x for x in values if math.isfinite(x)]
    largest = max(map(abs, finite), default=0.0)
    # What cancellation leaves, as in 0.1 + 0.2 - 0.3, has only a few bits.
    small = {x for x in finite if abs(x) < 1e-7 * largest and math.frexp(x)[0] * 2**32 % 1}
    fades = any(not 1e-21 < abs(x) / largest <= noise for x in small)
    if fades and (min(finite) >= 0 or max(finite) <= 0):
        return small
    return {x for x in small if float(f"{x:.6g}") == x}


def relative(values: list[float], sizes: list[int], share: float) -> list[float]:
    """Return a share of each value, plus room for the rounding of an entry that should be 0."""
    magnitudes = [abs(value) if math.isfinite(value) else 0.0 for value in values]
    unit = min(1.0, max(magnitudes, default=0.0)) or 1.0
    tolerance: list[float] = []
    for size in sizes:
        probe = magnitudes[len(tolerance) : len(tolerance) + size]
        largest = max(probe, default=0.0)
        # A large neighbour excuses its own rounding error, but not the loss of a small entry.
        floor = share * (1e-3 * unit + 1e-6 * largest)
        noise = [magnitude <= floor for magnitude in probe]
        tolerance += [
            share * (1e-3 * max(unit, largest)) + floor if zero else share * magnitude + floor
            for magnitude, zero in zip(probe, noise, strict=True)
        ]
    return tolerance
