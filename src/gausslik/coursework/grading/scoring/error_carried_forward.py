"""Error carried forward: a wrong answer is judged again, given the student's own earlier ones.

A student gives 12 for an RSS of 10, and then 12/4 for RSS/n. The second answer earns its marks.
At each step a student may go on from their own answer, from the right one (which they worked
out again), or from what an earlier slip makes of it. Every mixture of these is tried.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product
from operator import attrgetter
from typing import Any

import numpy as np

from gausslik.coursework.assignment import Paper
from gausslik.coursework.course import Course
from gausslik.coursework.grading.intake.submission import Submission
from gausslik.coursework.grading.scoring import dataflow
from gausslik.coursework.grading.scoring.interpreter import read_function
from gausslik.coursework.grading.scoring.judge import is_listed, is_rounding, judge
from gausslik.coursework.student.records import Record
from gausslik.questions import Expression, Function, Mistake, Number, Question, Verdict
from gausslik.questions.forms import BadAnswer

_ROUTES = 500  # for one question. What none of them explains goes to a person
_credit = attrgetter("credit")


@dataclass(frozen=True)
class Carried:
    """A value that a student may have used in place of a question's right answer."""

    value: Any
    origins: tuple[str, ...]  # the questions whose own answers it comes from
    shortcut: str = ""  # the one among them that ignores a variable, as `lambda rss, n: rss` does


class CarryForward:
    """Takes one student's answers in order, and remembers which were wrong."""

    def __init__(self, course: Course, paper: Paper, submission: Submission) -> None:
        self.course, self.paper, self.submission = course, paper, submission
        self.own: dict[str, tuple[Record, Verdict]] = {}  # with its verdict against the key
        self.wrong: list[str] = []  # the questions whose answers are not the key's
        self.penalised: dict[str, str] = {}  # the listed mistake that each was charged for
        self.unexplained: list[str] = []  # those that are wrong in no way that we know
        self._carried: dict[str, list[Carried]] = {}

    def judge(self, question: Question, record: Record) -> tuple[Verdict, str]:
        """Return the best verdict that an answer deserves, and any reason to ask a person."""
        label = question.label
        first = best = judge(question, record)
        if not isinstance(question, Number | Function | Expression):
            return first, ""
        self.own[label] = record, first
        if first.correct:
            return first, ""
        self.wrong.append(label)
        if excused := self._already_penalised(question, first):
            return excused, ""
        if is_listed(question, first):
            self.penalised[label] = first.mistake or ""
        near, traced = "", set[str]()
        for variant, route in self._routes(label):
            if isinstance(variant, Number) and not _is_near(variant, record):
                continue  # which spares working out every way to round each of its answers
            second = judge(variant, record)
            if second.correct:
                self.penalised.pop(label, None)
                given = self._titles(route.origins)
                verdict = Verdict(True, f"Correct, given your answer to {given}.", credit=1.0)
                return verdict, self._unearned(route)
            if excused := self._already_penalised(variant, second):
                return excused, ""
            if is_listed(variant, second):
                if label not in self.penalised or second.credit > best.credit:
                    traced = set(route.origins)
                    self.penalised[label], best = (
                        second.mistake or "",
                        max(second, best, key=_credit),
                    )
            elif second.credit and is_rounding(variant.known[0], record.values or [], 3):
                best, traced = max(best, second, key=_credit), traced | set(route.origins)
            elif second.credit:  # among so many routes, even a copied number may come near
                near = f"is near what follows from the answer to {', '.join(route.origins)}"
        if best.credit or label in self.penalised:
            # It divides by n - 1, say, and so may an earlier answer that nothing explained.
            return best, self._possible_source(
                label, [key for key in self.unexplained if key not in traced]
            )
        self.unexplained.append(label)
        return best, near or self._possible_source(label, self.wrong[:-1])

    def note_failure(self, label: str) -> None:
        """Count an answer that could not be judged as wrong, so that what uses it is reviewed."""
        self.own.pop(label, None)
        if label in self.submission.answers and label not in self.wrong:
            self.wrong.append(label)

    def errors_behind(self, label: str, verdict: Verdict) -> list[str]:
        """Return the earlier wrong answers, if a verdict is better than the key alone gives."""
        carried = label in self.own and verdict.credit > self.own[label][1].credit
        return [other for other in self.wrong if other != label] if carried else []

    def _unearned(self, route: Carried) -> str:
        """Say why an answer that does follow from the student's own may not deserve its marks."""
        if route.shortcut:
            return f"follows from {route.shortcut}, which may have made it much easier"
        numbers = {key for key in self.own if isinstance(self.paper.questions[key], Number)}
        if len(numbers & {*self.unexplained}) >= 3 and numbers <= {*self.wrong}:  # as when copied
            return "follows from numbers of which none fits this id's data"
        return ""

    def _already_penalised(self, question: Question, verdict: Verdict) -> Verdict | None:
        """Excuse a listed mistake that was charged in a question which this one goes on from."""
        if not is_listed(question, verdict):
            return None
        label = question.label
        for other, mistake in self.penalised.items():
            related = other in self._ancestors(label) or self._shared(label, other)
            if other != label and mistake == verdict.mistake and related:
                self.penalised[label] = mistake
                message = (
                    f"Correct, but for the slip in {self._titles((other,))}, which costs once."
                )
                return Verdict(True, message, verdict.see, credit=1.0)
        return None

    def _possible_source(self, label: str, others: list[str]) -> str:
        """Say why a wrong answer may come from the slip in one of these earlier ones."""
        for other in others:
            if other in self._ancestors(label) and not self._own_values(other):
                return f"may follow from the answer to {other}, which could not be tried here"
            if names := self._shared(label, other):
                return f"may be the same slip as in {other}, for both use {', '.join(names[:3])}"
        return ""

    def _routes(self, label: str) -> Iterator[tuple[Question, Carried]]:
        """Give the question as it follows from each mixture of earlier answers."""
        earlier = self.paper.earlier(label)
        mixtures = product(*([None, *self._carried_from(other)] for other in earlier))
        routes = (
            {other: x for other, x in zip(earlier, mixture, strict=True) if x}
            for mixture in islice(mixtures, 1, _ROUTES)
        )
        for route in sorted(routes, key=len):  # so that the feedback names no more than it must
            question = self.paper.question_given(label, {key: x.value for key, x in route.items()})
            if isinstance(question, Question):
                origins = tuple(dict.fromkeys(key for x in route.values() for key in x.origins))
                shortcut = max(x.shortcut for x in route.values())
                yield question, Carried(question.answer, origins, shortcut)

    def _carried_from(self, label: str) -> list[Carried]:
        if label not in self._carried:
            question, found = self.paper.questions[label], self._own_values(label)
            if isinstance(question, Number | Expression):
                seen = {_identity(question.answer)}
                found, every = [], [*found, *(route for _, route in self._routes(label))]
                for carried in every:
                    if (name := _identity(carried.value)) not in seen:
                        seen.add(name)
                        found.append(carried)
            self._carried[label] = found
        return self._carried[label]

    def _own_values(self, label: str) -> list[Carried]:
        """Return a student's answer in the forms in which they may have used it again."""
        if label not in self.own:
            return []
        question, (record, verdict) = self.paper.questions[label], self.own[label]
        assert isinstance(question, Question) and record.values is not None
        if isinstance(question, Number):
            forms = [record.values]
            if not verdict.correct:  # it may have been typed in again, rounded as allowed
                style = f".{question.digits}g" if question.digits else ".17g"
                places = 17 if question.decimals is None else question.decimals
                forms.append([round(float(f"{x:{style}}"), places) for x in record.values])
            return [Carried(np.reshape(x, np.shape(question.answer))[()], (label,)) for x in forms]
        if listed := _as_listed(question, record.values, verdict):
            value = listed.answer
            if isinstance(question, Expression):
                value = question.formula(value)
            return [Carried(value, (label,))]
        if verdict.correct:
            return []
        if isinstance(question, Expression):
            value = _own_formula(question, record)
            whole = question.names <= {str(symbol) for symbol in getattr(value, "free_symbols", ())}
        else:
            assert isinstance(question, Function)
            cells = self.submission.code[: self.submission.answers[label].place + 1]
            value = read_function(cells, self.paper.data, question.form, record.values)
            whole = value is not None and value.uses_every_argument
        return [] if value is None else [Carried(value, (label,), "" if whole else label)]

    def _ancestors(self, label: str) -> set[str]:
        earlier = self.paper.earlier(label)
        return set(earlier).union(*map(self._ancestors, earlier))

    def _shared(self, label: str, other: str) -> list[str]:
        """Return the names, set by the student, from which both answers are made."""
        places = [self.submission.answers[key].place for key in (label, other)]
        if min(places) < 0:
            return []
        both = self._lines[places[0]] & self._lines[places[1]]
        names = list(dict.fromkeys(name for *_, name in sorted(both, reverse=True)))
        return [name for name in names if name != "answer"] or names

    @cached_property
    def _lines(self) -> list[set[dataflow.Line]]:
        return dataflow.lines_behind(self.submission.code)

    def _titles(self, labels: tuple[str, ...]) -> str:
        return " and ".join(f"“{self.course.handout['titles'][label]}”" for label in labels)


def _as_listed(question: Question, values: list[Any], verdict: Verdict) -> Mistake | None:
    """Return the author's mistake, or second answer, that a formula or a function is."""
    for listed, case in zip([None, *question.mistakes], question.known, strict=True):
        if case.matches(values):
            return listed
    # A function that rounds its result matches none, but its verdict names the mistake.
    return next((m for m in question.mistakes if m.message == verdict.mistake), None)


def _own_formula(question: Expression, record: Record) -> Any:
    """Return a student's formula, if its text gives the values that were recorded."""
    try:
        values = question.form.read(record.text).values
    except BadAnswer:
        return None
    same = np.allclose(values, record.values or [], 1e-6, 0, equal_nan=True)
    return question.formula(record.text) if same else None


def _is_near(question: Number, record: Record) -> bool:
    return any(
        case.matches(record.values or [], [abs(x) / 100 for x in case.values])
        for case in question.known
    )


def _identity(value: Any) -> Any:
    """Return what is the same for two formulas, or two numbers, that need not both be tried."""
    return value if hasattr(value, "free_symbols") else tuple(f"{x:.11g}" for x in np.ravel(value))
