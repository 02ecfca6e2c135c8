"""The assignments, over many students' data."""

import json
import re

import nbformat
import numpy as np
import pytest

from gausslik import book
from gausslik.coursework.assignment import NAMES, locate, role
from gausslik.coursework.course import Course
from gausslik.coursework.grading.intake.submission import AnswerCell, Submission
from gausslik.coursework.grading.scoring.answers import score_answers
from gausslik.coursework.setting.assigning import assign
from gausslik.coursework.student import records
from gausslik.coursework.student.worksheet import Worksheet
from gausslik.questions import Number, Question
from gausslik.questions.exercises import run_cell

STUDENTS = [f"s{number}" for number in range(40)]


@pytest.fixture(scope="module", params=NAMES)
def course(request, tmp_path_factory):
    return Course(assign(request.param, tmp_path_factory.mktemp("course"), seed="tests"))


@pytest.mark.built
@pytest.mark.parametrize("name", NAMES)
def test_each_passes_the_trials_of_an_instructors_own(name, tmp_path):
    """Given by its path, it is tried in a real kernel, and for slips that would cost twice."""
    assert Course(assign(locate(name), tmp_path / "course")).points > 25


def automatic(paper):
    return {label: q for label, q in paper.questions.items() if isinstance(q, Question)}


def marks_for(course, student, answers):
    work = Worksheet(student, course.handout)
    work.seal(*course.paper(student).data.values())
    found = {
        label: AnswerCell(record=records.Record.loads(work.output(label, answer)[records.MIME]))
        for label, answer in answers.items()
    }
    return score_answers(course, Submission(student, found))


def test_each_solution_earns_every_automatic_point(course):
    for student in STUDENTS[:6]:
        namespace = {"rng": records.generator(course.seed, student)}
        answers, labels = {}, iter(course.items)
        for cell in course.assignment.cells:
            plots = "matplotlib" in cell.source and student != "s0"  # once is enough
            if (role(cell) in ("data", "solution") or "import pandas" in cell.source) and not plots:
                run_cell(cell.source, namespace)
            if role(cell) == "solution":
                answers[next(labels).label] = namespace["answer"]
        marks = marks_for(course, student, answers)
        assert sum(m.decided or 0 for m in marks.values()) == course.auto_points
        assert {marks[i.label].verdict.message for i in course.items if not i.by_hand} == {
            "Correct."
        }


def test_the_empty_cells_earn_nothing(course):
    answers = {}
    for item in course.items:
        answers[item.label] = run_cell(item.starter + "\nanswer", {})
    assert not any(m.points for m in marks_for(course, "s1", answers).values())


def test_a_classmates_numbers_earn_nothing(course):
    for student, classmate in zip(STUDENTS[:15], STUDENTS[1:], strict=False):
        theirs = automatic(course.paper(classmate))
        copied = {label: q.answer for label, q in theirs.items() if isinstance(q, Number)}
        assert len(copied) >= 5
        assert not any(m.decided for m in marks_for(course, student, copied).values())


def test_each_known_mistake_is_named(course):
    worked = [item.label for item in course.items if item.type == "derivation"]
    for student in STUDENTS:
        paper = course.paper(student)
        assert not paper.clashes
        for label, question in automatic(paper).items() if student in STUDENTS[:5] else ():
            # Only numbers differ between students, and they are given rounded.
            for known in (
                question.mistakes if isinstance(question, Number) or student == "s0" else ()
            ):
                answer = known.answer
                if getattr(question, "decimals", None):
                    answer = np.round(answer, question.decimals)
                result = marks_for(course, student, {label: answer})[label]
                assert result.verdict.mistake == known.message
                assert result.points == known.credit * question.points or label in worked


def test_each_mistake_points_to_a_section_of_the_book(course):
    for question in automatic(course.paper("s1")).values():
        for known in question.mistakes:
            assert book.section(known.see).title


RESTATED = {
    "gravity-error": "-s*Derivative(4*pi**2/m, m)",
    "two-readings": "log(exp(-(u-mu)**2/(2*phi)) * exp(-(v-mu)**2/(2*phi)) / (2*pi*phi))",
    "score": "Derivative(-(Syy - 2*Sxy/c + Sxx/c**2)/(2*phi), c)",
    "precision": "Derivative(-n/2*log(2*pi/tau) - tau*R/2, tau)",
    "pull": "Derivative(-log(exp(-e/s)/(s*(1 + exp(-e/s))**2)), e)",
    "spreadsheet": "Sum(log((1 - v)/(1 - u)), (i, 1, n)) + 2*q",
}


def test_a_restated_question_earns_nothing(course):
    questions = automatic(course.paper("s1"))
    answers = {label: text for label, text in RESTATED.items() if label in questions}
    marks = marks_for(course, "s1", answers | {"errors": "ABCDE"})
    assert not any(m.points for m in marks.values())
    assert answers and all("still holds" in marks[label].verdict.message for label in answers)


def test_the_students_notebook_holds_no_solution_or_expected_value(course):
    path = course.folder / "student.ipynb"
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    text = "\n".join(cell.source for cell in notebook.cells) + json.dumps(notebook.metadata)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    assert next(c for c in notebook.cells if c.cell_type == "code").source == 'STUDENT_ID = ""'
    for cell in course.assignment.cells:
        for line in cell.source.splitlines() if role(cell) == "solution" else ():
            assert line not in text or not re.match(r"answer = [^rf]|\s+return|#", line)
    for student in ("", "trial-0"):
        for question in automatic(course.paper(student)).values():
            assert not any(known.message in text for known in question.mistakes)
            expected = [repr(x)[:9] for x in question.known[0].values if len(repr(x)) > 12]
            assert not any(value in text for value in expected if "0000" not in value)
    assert not any(line in text for item in course.items for line in item.rubric)


def test_every_kind_of_question_is_set(course):
    kinds = {item.type for item in course.items}
    assert kinds == {"number", "function", "expression", "derivation", "choice", "plot", "text"}


@pytest.mark.parametrize("course", ["likelihood"], indirect=True)
def test_a_slip_in_a_function_costs_once(course):
    paper = course.paper("s1")
    loglik, rss = paper.questions["loglik-function"].mistakes[0].answer, paper.answer("maker-rss")
    count, sigma = paper.data["load"].size, paper.data["sigma"]
    answers = {"loglik-function": loglik, "maker-loglik": loglik(rss, count, sigma)}
    marks = marks_for(course, "s1", answers)
    assert (marks["loglik-function"].points, marks["maker-loglik"].points) == (1, 2)
    del answers["loglik-function"]
    assert marks_for(course, "s1", answers)["maker-loglik"].points == 1


@pytest.mark.parametrize("course", ["practice"], indirect=True)
def test_keeping_the_failed_readings_costs_once(course):
    data = course.paper("s1").data
    days, n = (data["seconds"] - data["seconds"][0]) / 86_400, data["algae"].size
    (slope, _), (rss,), *_ = np.polyfit(days, data["algae"], 1, full=True)
    deviance = n * (np.log(2 * np.pi * rss / n) + 1)
    aics = [deviance + 6, deviance + 4, n * np.log(rss / n) + 4]
    marks = marks_for(course, "s1", {"slope": slope, "three-aics": aics})
    assert (marks["slope"].points, marks["three-aics"].points) == (0.5, 3)
    assert marks_for(course, "s1", {"three-aics": aics})["three-aics"].points == 0
