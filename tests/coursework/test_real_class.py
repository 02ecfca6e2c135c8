"""What a real class hands in."""

import copy
import json

import pytest
from coursework.classroom import FORMAT_1, cell_of, code_cell, put, run, with_id

from gausslik.coursework.student import records

ROSTER = "id,name\nann,Ann A\nbob,Bob B\ncyd,Cyd C\n"


def outcome(row):
    return row["status"], row["auto"]


def solution(room, student="ann"):
    return with_id(room.folder / "solution.ipynb", student)


def test_a_course_and_a_notebook_from_the_first_release_keep_their_marks(room):
    row = room.grade(FORMAT_1 / "007.ipynb")["007"]
    assert (row["status"], row["auto"], row["rss"], row["exponent"]) == (
        "graded",
        "5.5",
        "0.5",
        "2",
    )
    assert "given your answer to “Squares”" in room.feedback("007")


def test_hostile_code_and_a_dead_kernel_leave_the_recorded_answers(room):
    notebook = solution(room)
    accidents = ["while True: pass", "input()", "import sys; sys.exit()", "import os; os._exit(1)"]
    notebook["cells"] += map(code_cell, accidents)
    room.hand_in("ann.ipynb", run(notebook, seconds=15))
    assert outcome(room.grade()["ann"]) == ("graded", "6")


def test_grading_runs_nothing(room, tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')"
    notebook = room.answered("ann")
    notebook["cells"].append(code_cell(trap))
    data = cell_of(notebook, "constant")["outputs"][0]["data"]
    data[records.MIME] = json.dumps(json.loads(data[records.MIME]) | {"values": [trap] * 32})
    room.hand_in("ann.ipynb", notebook)
    assert room.grade()["ann"]["status"] == "review"
    assert not (tmp_path / "ran").exists()


def test_untidy_but_right_work_earns_full_marks(room):
    notebook = solution(room)
    put(notebook, "rss", "rss = errors @ errors\nanswer = round(rss, 3)\nnp.log(0)")
    own_symbols = "import sympy as sp\nN, v = sp.Symbol('n'), sp.Symbol('phi', real=True)"
    put(notebook, "constant", f"{own_symbols}\nanswer = -0.5 * N * sp.log(2 * np.pi * v)")
    put(notebook, "sign", "print('x' * 50_000_000)\nanswer = 'b'")
    # A copied cell: the one further up is wrong, and is run first.
    wrong = copy.deepcopy(cell_of(notebook, "exponent"))
    wrong["source"] = 'work.record("exponent", 1.0)'
    notebook["cells"].insert(notebook["cells"].index(cell_of(notebook, "exponent")), wrong)
    notebook["cells"].append(code_cell("answer = rss = errors = None"))
    run(notebook)
    assert "RuntimeWarning" in str(cell_of(notebook, "rss")["outputs"])
    assert room.hand_in("ann.ipynb", notebook).stat().st_size > 50_000_000
    assert outcome(room.grade()["ann"]) == ("graded", "6")

    notebook["cells"].reverse()  # it is the time that counts, not the place
    room.hand_in("ann.ipynb", notebook)
    assert outcome(room.grade()["ann"]) == ("graded", "6")


def test_one_spoilt_answer_costs_only_itself(room):
    notebook = solution(room)
    put(notebook, "sign", "answer = = 'B'")
    put(notebook, "constant", "answer = -errors.size / 2 * np.log(2 * np.pi * variance)")
    put(notebook, "code", "import gausslik as gl\nanswer = lambda y, mean: gl.rss(y, mean)")
    notebook["cells"].remove(cell_of(notebook, "exponent"))
    room.hand_in("ann.ipynb", run(notebook))
    row, feedback = room.grade()["ann"], room.feedback("ann")
    assert [row[key] for key in ("rss", "exponent", "constant", "sign")] == ["1", "0", "0", "0"]
    assert "SyntaxError" in feedback
    assert "is a number, but the question asks for a formula in n, phi" in feedback
    assert (row["status"], row["code"]) == ("review", "")
    assert "only calls gausslik's own rss" in row["note"]


def test_an_untouched_notebook_earns_nothing_and_lists_what_is_left(room):
    notebook = run(with_id(room.folder / "student.ipynb", "ann"))
    assert "0 of 6 answers" in notebook["cells"][-1]["outputs"][0]["text"]
    room.hand_in("ann.ipynb", notebook)
    room.hand_in("bob.ipynb", (room.folder / "student.ipynb").read_bytes())
    rows = room.grade()
    assert outcome(rows["ann"]) == ("graded", "0")
    assert outcome(rows["bob"]) == ("review", "")


def clear(notebook):
    for cell in notebook["cells"]:
        cell.get("outputs", []).clear()


def stop_at_an_error(notebook):
    error = {"output_type": "error", "ename": "NameError", "evalue": "", "traceback": []}
    cell_of(notebook, "code")["outputs"] = [error]
    cell_of(notebook, "sign")["outputs"] = []


def edit(notebook):
    put(notebook, "sign", 'answer = "A"')


def make_it_text(notebook):
    cell_of(notebook, "sign").update(cell_type="markdown", outputs=[])


def change_id(notebook):
    next(c for c in notebook["cells"] if c["cell_type"] == "code")["source"] = 'STUDENT_ID = "ann"'


@pytest.mark.parametrize(
    ("student", "spoil", "reason"),
    [
        ("ann", clear, "outputs were cleared"),
        ("ann", stop_at_an_error, "sign: not run"),
        ("ann", edit, "sign: edited after its last run"),
        ("ann", make_it_text, "sign: not run"),
        ("bob", change_id, "id was changed"),
    ],
)
def test_answers_that_may_not_be_the_last_go_to_review(room, student, spoil, reason):
    notebook = room.answered(student)
    spoil(notebook)
    room.hand_in("hw.ipynb", notebook)
    row = room.grade()["ann"]
    assert (row["status"], row["sign"], row["total"]) == ("review", "", "")
    assert reason in row["note"]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('"data": "', '"data": "0', "other data"),
        ('"course": "', '"course": "x', "another course"),
        ('"format": 1', '"format": 2', "later release"),
        ('"values": [', '"values": [[], ', "damaged"),
    ],
)
def test_records_from_elsewhere_go_to_review(room, old, new, reason):
    notebook = room.answered("ann")
    for output in (out for cell in notebook["cells"] for out in cell.get("outputs", [])):
        output["data"][records.MIME] = output["data"][records.MIME].replace(old, new)
    room.hand_in("ann.ipynb", notebook)
    row = room.grade()["ann"]
    assert outcome(row) == ("review", "")
    assert reason in row["note"]


@pytest.mark.parametrize("roster", [ROSTER, None])
@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("bob.ipynb", b'{"cells": [{"cell_ty', "cut short"),
        ("bob.pdf", b"%PDF-1.7\xff", "not a notebook"),
        ("bob/hw.py", b"answer = 1", "not a notebook"),
        ("hw.py", b'STUDENT_ID = "bob"', "not a notebook"),
        ("bob.ipynb", b"", "empty"),
        ("bob.ipynb", b"[" * 100_000, "not a notebook"),
        ("bob.ipynb", b'{"cells": 3}', "damaged"),
        ("bob.ipynb", b'{"cells": []}', "none of this assignment's"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_an_unreadable_file_is_in_its_students_row(room, roster, name, content, reason):
    room.solved_by("ann")
    room.hand_in(name, content)
    rows = room.grade(roster=roster)
    assert outcome(rows["ann"]) == ("graded", "6")
    assert outcome(rows["bob"]) == ("review", "")
    assert reason in rows["bob"]["note"]


@pytest.mark.parametrize("roster", [ROSTER, None])
def test_renamed_files_are_matched_by_id_and_the_last_attempt_counts(room, roster):
    later = json.dumps(room.answered(" ANN ")).replace('\\"time\\": ', '\\"time\\": 10')
    room.hand_in("hw (1).ipynb", later.encode())
    room.hand_in("hw.ipynb", room.answered("ann", sign=0))
    room.hand_in("ann.pdf", b"%PDF")
    room.hand_in("Untitled.ipynb", room.answered("bob"))
    rows = {key.lower(): row for key, row in room.grade(roster=roster).items()}
    assert outcome(rows["ann"]) == outcome(rows["bob"]) == ("graded", "6")
    assert "2 attempts: hw (1).ipynb counts" in rows["ann"]["note"]
    assert "ann.pdf" in rows["ann"]["note"]


@pytest.mark.parametrize(("typed", "reason"), [("", "no id"), ("bobb", "not on the roster")])
def test_the_instructor_can_say_whose_a_file_is(room, typed, reason):
    room.hand_in("hw 2.ipynb", room.answered(typed))
    rows = room.grade(roster=ROSTER)
    assert outcome(rows["bob"]) == ("missing", "")
    assert outcome(rows[typed or "hw 2.ipynb"]) == ("review", "")
    assert reason in rows[typed or "hw 2.ipynb"]["note"]
    room.enter("hw 2.ipynb", {"belongs to": "Bob", "why mark": "3"})
    for _ in range(2):
        rows = room.grade(roster=ROSTER)
        assert list(rows) == ["ann", "bob", "cyd"]
        assert (rows["bob"]["status"], rows["bob"]["total"]) == ("graded", "9")


@pytest.mark.parametrize("roster", [ROSTER, None])
def test_a_classmates_id_does_not_take_their_mark(room, roster):
    room.hand_in("ann.ipynb", room.answered("ann", sign=0))
    room.hand_in("bob.ipynb", room.answered("ann"))
    rows = room.grade(roster=roster)
    assert outcome(rows["ann"]) == ("graded", "5")
    assert outcome(rows["bob"]) == ("review", "")
    room.enter("bob.ipynb", {"belongs to": "bob"})
    assert outcome(room.grade(roster=roster)["bob"]) == ("graded", "6")


def as_colab(notebook):
    notebook["nbformat_minor"] = 0
    for cell in notebook["cells"]:
        del cell["id"]
        cell.update(metadata={"id": "x"}, source="".join(cell["source"]))
        cell.update({"execution_count": None} if "outputs" in cell else {})


def as_vs_code_on_windows(notebook):
    notebook["nbformat_minor"] = 2
    for cell in notebook["cells"]:
        cell["source"] = ("".join(cell["source"]) + " \n").replace("\n", "\r\n").splitlines(True)
        for output in cell.get("outputs", []):
            output["data"] = {mime: [text] for mime, text in output["data"].items()}


@pytest.mark.parametrize("save", [as_colab, as_vs_code_on_windows])
def test_other_editors_layouts_give_the_same_marks(room, save):
    notebook = room.answered("ann", rss=0)
    room.hand_in("ann.ipynb", notebook)
    before = room.grade()
    save(notebook)
    room.hand_in("ann.ipynb", b"\xef\xbb\xbf" + json.dumps(notebook).encode())
    assert room.grade() == before


def test_a_written_answer_is_blank_until_it_is_marked(room):
    notebook = room.answered("ann")
    note = {"cell_type": "markdown", "metadata": {}, "source": "And a second thought."}
    notebook["cells"].insert(notebook["cells"].index(cell_of(notebook, "why")) + 1, note)
    room.hand_in("ann.ipynb", notebook)
    row = room.grade()["ann"]
    assert (row["status"], row["why"], row["total"]) == ("graded", "", "")
    assert "And a second thought." in room.sheet.read_text(encoding="utf-8")


@pytest.mark.parametrize("roster", [ROSTER + "101,Dee D\n", None])
@pytest.mark.parametrize(
    "pattern", ["{}_2027_01_15.ipynb", "hw_2027_01_{}.ipynb", "stat-101 {}.ipynb"]
)
def test_numbers_in_file_names_are_not_taken_for_students(room, roster, pattern):
    for letter, student in zip("wxyz", ["ann", "bob", "cyd", "101"], strict=True):
        room.hand_in(pattern.format(letter), room.answered(student))
    assert [outcome(row) for row in room.grade(roster=roster).values()] == [("graded", "6")] * 4


def test_nobody_is_missing_without_a_roster(room):
    room.solved_by("ann")
    room.hand_in("ann (1).ipynb", room.answered("anne"))
    assert [row["status"] for row in room.grade().values()] == ["review"]
