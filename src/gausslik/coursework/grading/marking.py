"""Mark one submission against the questions that its own data set."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gausslik.coursework.assignment import Paper
from gausslik.coursework.course import Course, Item
from gausslik.coursework.grading.submission import Answer, Submission, clean
from gausslik.coursework.student import records
from gausslik.coursework.student.records import Record
from gausslik.coursework.student.worksheet import describe
from gausslik.coursework.student.written import Written
from gausslik.questions import Function, Number, Question, Verdict
from gausslik.questions.forms import Reading
from gausslik.questions.question import CORRECT, WRONG, Case

_NOTHING = Verdict(False, "Not answered.")


@dataclass
class Mark:
    """The outcome of one question for one student."""

    points: float | None  # None until a person has marked a written answer
    verdict: Verdict = _NOTHING
    answer: str = ""  # as the feedback or the marking sheet shows it
    doubt: str = ""  # why a person should look before these points count
    facts: str = ""  # the student's own results, for the marker of a written answer

    @property
    def decided(self) -> float | None:
        return None if self.doubt else self.points


def mark(course: Course, submission: Submission) -> dict[str, Mark]:
    """Return the mark for each question."""
    latest = submission.latest
    paper = course.paper(latest.student if latest else submission.student)
    data = records.fingerprint(*paper.data.values())
    marks: dict[str, Mark] = {}
    own: dict[str, Any] = {}  # the student's earlier answers, for the questions that build on them
    for item in course.items:
        question, answer = paper.questions[item.label], submission.answers.get(item.label)
        if isinstance(question, Written):
            # The marker should not charge again for a wrong number that the text quotes.
            slips = [
                f"They gave {marks[label].answer} for {label}."
                for label in own
                if isinstance(paper.questions[label], Number)
                and marks[label].verdict is not CORRECT
            ]
            facts = " ".join([question.facts, *slips]).strip()
            marks[item.label] = Mark(None, answer=_text(item, answer), facts=facts)
        elif answer is None:
            marks[item.label] = Mark(0, Verdict(False, "The answer cell is missing."))
        elif (record := answer.record) is None:
            marks[item.label] = _without_record(item, answer, paper)
        else:
            verdict = _best_verdict(course, paper, question, record, own)
            shown = clean(describe(item.type, record.values), 300) if record.values else ""
            points = round(verdict.credit * item.points, 6)
            doubt = _doubt(question, answer, record, verdict, data)
            marks[item.label] = Mark(points, verdict, shown, doubt)
    return marks


def judge(question: Question, record: Record) -> Verdict:
    """Return the verdict on a recorded answer."""
    if record.values is None:
        if record.problem == records.UNANSWERED:
            return _NOTHING
        return Verdict(False, f"Not in the right form. {clean(record.problem, 500)}")
    if not _fits(question, record):
        return Verdict(False, "The recorded answer does not fit the question.")
    used = [clean(name, 100) for name in record.used]
    verdict = question.judge(Reading(record.values, used))
    if not verdict.correct and not verdict.mistake:
        for case in question.cases[: 1 + len(question.mistakes)]:
            if _only_rounded(question, case, record.values):
                return question.judge(Reading(list(case.values), used))
    return verdict


def _only_rounded(question: Question, case: Case, values: list[Any]) -> bool:
    """Say whether values differ from a known answer's only by rounding that should cost nothing."""
    if isinstance(question, Number):
        # Working from earlier answers, rounded as allowed, moves the last place by one or two.
        pairs = zip(case.values, case.tolerance, strict=True)
        return case.matches(values, [min(3 * half, abs(x) / 1000) for x, half in pairs])
    return (  # a function that ends in round(..., 4)
        isinstance(question, Function)
        and any(values == [round(x, places) for x in case.values] for places in range(2, 10))
        and case.matches(values, [abs(x) / 100 for x in case.values])
    )


def _fits(question: Question, record: Record) -> bool:
    values, right = record.values or [], question.cases[0].values
    if question.form.type == "choice":
        return all(isinstance(value, str) for value in values)
    allowed = not set(record.used) & set(getattr(question.form, "forbid", ()))
    return allowed and len(values) == len(right) and all(isinstance(x, float) for x in values)


def _best_verdict(
    course: Course, paper: Paper, question: Question, record: Record, own: dict[str, Any]
) -> Verdict:
    """Judge an answer as it stands, and again as it follows from the student's earlier ones."""
    verdict = judge(question, record)
    if record.values is None or not _fits(question, record):
        return verdict
    if not verdict.correct and (following := paper.following(question.label, own)):
        second = judge(following, record)
        if second.correct:
            earlier = [label for label in paper.builds_on[question.label][0] if label in own]
            titles = " and ".join(
                f"“{course.handout['titles'][k]}”" for k in dict.fromkeys(earlier)
            )
            verdict = Verdict(True, f"Correct, given your answer to {titles}.", credit=1.0)
        elif second.mistake and (second.credit > verdict.credit or verdict is WRONG):
            verdict = second
    if isinstance(question, Number):
        own[question.label] = np.reshape(record.values, np.shape(question.answer))[()]
    elif isinstance(question, Function) and verdict.mistake:
        own[question.label] = next(
            known.answer for known in question.mistakes if known.message == verdict.mistake
        )
    return verdict


def _doubt(question: Question, answer: Answer, record: Record, verdict: Verdict, data: str) -> str:
    if answer.edited:
        return "edited after its last run"
    if record.values is not None and not _fits(question, record):
        return "the record does not fit the question"
    if record.data != data:
        return "answered for other data than this id's"
    if isinstance(question, Function) and record.used and verdict.credit:
        return f"only calls gausslik's own {clean(record.used[0], 100)}"
    return ""


def _without_record(item: Item, answer: Answer, paper: Paper) -> Mark:
    if answer.error:
        verdict = Verdict(False, f"The cell stopped with {answer.error}, and recorded nothing.")
        restarted = answer.undefined in ("work", "np", *paper.data)  # the answer may well be right
        return Mark(0, verdict, doubt="run before the cells that make the data" * restarted)
    if _is_untouched(item, answer):
        return Mark(0)
    verdict = Verdict(False, "The cell has no recorded answer.")
    return Mark(0, verdict, doubt="not run, or its output was cleared")


def _is_untouched(item: Item, answer: Answer) -> bool:
    return answer.source.split() == f'{item.starter} work.record("{item.label}", answer)'.split()


def _text(item: Item, answer: Answer | None) -> str:
    """Return a written answer. A person reads it, so a cell that was never run will do."""
    if answer is None:
        return ""
    if answer.record and answer.record.values and not answer.edited:
        text = str(answer.record.values[0])
    else:
        text = "" if _is_untouched(item, answer) else answer.source
    return clean(text + answer.notes)
