"""Right work, written as students write it, earns its marks."""

import copy

import numpy as np
import pytest
import sympy as sp
from coursework.classroom import cell_of, read_csv, rerecord

from gausslik.coursework.assignment import Assignment
from gausslik.coursework.grading.judging import judge
from gausslik.coursework.student import records
from gausslik.questions import Expression, Function, Mistake, Number


def credit(question, answer):
    values = question.form.read(answer).values
    return judge(question, records.Record("", "", "", "", "", 0.0, values)).credit


def text_cell(source):
    return {"cell_type": "markdown", "source": source, "metadata": {}}


@pytest.mark.parametrize(
    ("answer", "share"),
    [(3.1415, 1), (3.1417, 1), (3.1419, 0.75), (3.14, 0.75), (3.15, 0), (6.2833, 0.5)],
)
def test_a_number_from_rounded_working(answer, share):
    doubled = Mistake(2 * np.pi, "Doubled.", credit=0.5)
    assert credit(Number("x", answer=np.pi, decimals=4, mistakes=[doubled]), answer) == share


def test_a_coarse_answer_gets_no_allowance():
    assert credit(Number("count", answer=7, decimals=0), 8) == 0


def test_a_function_that_rounds_its_result():
    question = Function("third", answer=lambda x: x / 3, probes=[(1.0,), (20.0,)])
    assert credit(question, lambda x: round(x / 3, 4)) == 1
    assert credit(question, lambda x: x * 0.3333) == 0
    assert credit(Function("tiny", answer=lambda x: x / 1e6, probes=[(1.0,)]), lambda x: 0.0) == 0


def test_symbols_named_as_they_are_printed():
    question = Expression("slope", answer="Sxy / phi")
    sxy, phi, other = sp.symbols(r"S_{xy} \phi S_xx")
    assert credit(question, sxy / phi) == credit(question, [sxy / phi]) == 1
    assert "uses S_xx" in question.check(other / phi).message


def test_an_empty_copy_of_a_cell_does_not_hide_its_answer(room):
    notebook = room.answered("ann")
    blank = copy.deepcopy(cell_of(notebook, "exponent"))
    rerecord(blank, values=None, problem=records.UNANSWERED, time=99.0)
    notebook["cells"].append(blank)
    room.hand_in("ann.ipynb", notebook)
    assert room.grade()["ann"]["auto"] == "6"


def test_an_emptier_notebook_that_was_run_later_goes_to_review(room):
    room.solved_by("ann")
    notebook = room.answered("ann")
    rerecord(cell_of(notebook, "exponent"), values=None, problem=records.UNANSWERED, time=99.0)
    room.hand_in("ann (1).ipynb", notebook)
    row = room.grade()["ann"]
    assert row["status"] == "review" and "has more answers" in row["note"]


def test_a_second_attempt_that_was_changed_but_not_run_goes_to_review(room):
    room.hand_in("a.ipynb", room.answered("ann"))
    notebook = room.answered("ann")
    cell_of(notebook, "why")["source"].insert(0, "answer = 'Second thoughts.'\n")
    room.hand_in("b.ipynb", notebook)
    assert room.grade()["ann"]["status"] == "review"


def test_the_marker_sees_text_above_the_cell_and_the_students_own_numbers(room):
    notebook = room.answered("ann", rss=0)
    place = notebook["cells"].index(cell_of(notebook, "why"))
    notebook["cells"].insert(place, text_cell("My own words."))
    room.hand_in("ann.ipynb", notebook)
    room.grade()
    row = read_csv(room.sheet)[0]
    assert "My own words." in row["why answer"] and "points" not in row["why answer"]
    assert (
        f"They gave {room.course.paper('ann').answer('rss') / 5:.10g} for rss" in row["why facts"]
    )


def test_no_student_is_marked_against_anothers_results(tmp_path):
    cells = [
        ("data", "x = round(rng.normal(), 3)"),
        ("question", "from gausslik.questions import Number\nseen = []\nNumber('a', answer=1)"),
        ("question", "seen.append(x)\nNumber('b', answer=x)"),
        ("question", "Number('c', answer=seen[0])"),
    ]
    path = tmp_path / "own.md"
    header = "---\nkernelspec: {name: python3, display_name: Python 3}\n---\n"
    path.write_text(
        header + "".join(f"```{{code-cell}}\n:tags: [{t}]\n{s}\n```\n" for t, s in cells)
    )
    assignment = Assignment(path)
    for student in ("ann", "bob"):
        paper = assignment.paper("seed", student)
        assert paper.answer("c") == paper.data["x"]


@pytest.mark.parametrize(
    ("name", "status"), [("work", "review"), ("errors", "review"), ("erors", "graded")]
)
def test_a_cell_run_alone_after_a_restart_is_no_silent_zero(room, name, status):
    notebook = room.answered("ann")
    failure = {"ename": "NameError", "evalue": f"name '{name}' is not defined"}
    cell_of(notebook, "rss")["outputs"] = [{"output_type": "error", **failure}]
    room.hand_in("ann.ipynb", notebook)
    assert room.grade()["ann"]["status"] == status
