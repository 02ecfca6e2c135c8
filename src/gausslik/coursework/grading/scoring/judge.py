"""Judge one recorded answer against one question, allowing for a student's rounding."""

from dataclasses import replace
from typing import Any

from gausslik.coursework.grading.intake.submission import clean
from gausslik.coursework.grading.results import NOT_ANSWERED
from gausslik.coursework.student import records
from gausslik.coursework.student.records import Record
from gausslik.coursework.student.written import LONGEST
from gausslik.questions import Derivation, Function, Number, Question, Verdict
from gausslik.questions.forms import Reading
from gausslik.questions.question import Case


def judge(question: Question, record: Record) -> Verdict:
    """Return the verdict on a recorded answer."""
    if record.values is None:
        if record.problem == records.UNANSWERED:
            return NOT_ANSWERED
        return Verdict(False, f"Not in the right form. {clean(record.problem, 500)}")
    if not fits(question, record):
        return Verdict(False, "The recorded answer does not fit the question.")
    if isinstance(question, Derivation):
        return question.judge(Reading(list(map(clean, record.values))))
    reading = Reading(record.values, [clean(name, 100) for name in record.used], clean(record.text))
    verdict = question.judge(reading)
    if verdict.correct or any(case.matches(record.values) for case in question.known):
        return verdict
    for case in question.known:
        if _only_rounded(question, case, record.values):
            return question.judge(replace(reading, values=list(case.values)))
    close = isinstance(question, Number) and _is_close(question.known[0], record.values)
    if close and verdict.credit < 0.75:
        advice = f"Keep more digits as you work: the question asks for {question.form.wanted}."
        return Verdict(False, f"Close. {advice}", credit=0.75)
    return verdict


def fits(question: Question, record: Record) -> bool:
    """Say whether the question's form can have made these values."""
    values, right = record.values or [], question.known[0].values
    if question.form.type in ("choice", "derivation"):
        return (
            all(isinstance(x, str) for x in values)
            and sum(map(len, values), len(values)) <= 2 * LONGEST
        )
    allowed = not set(record.used) & set(getattr(question.form, "forbid", ()))
    return allowed and len(values) == len(right) and all(isinstance(x, float) for x in values)


def is_listed(question: Question, verdict: Verdict) -> bool:
    """Say whether a verdict names one of the mistakes that the author listed."""
    return any(known.message == verdict.mistake for known in question.mistakes)


def is_rounding(right: Case, values: list[Any], figures: int) -> bool:
    """Say whether each value is right, or is right to this many significant figures or more."""
    return all(
        abs(value - x) <= allowed or any(value == float(f"{x:.{k}g}") for k in range(figures, 16))
        for value, x, allowed in zip(values, right.values, right.tolerance, strict=True)
    )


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


def _is_close(right: Case, values: list[Any]) -> bool:
    """Say whether a number was rounded too far, or was worked from numbers that were."""
    return is_rounding(right, values, 3) or all(
        abs(value - x) <= max(allowed, min(100 * allowed, 1e-3 * abs(x)))
        for value, x, allowed in zip(values, right.values, right.tolerance, strict=True)
    )
