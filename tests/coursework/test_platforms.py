"""Rosters, and Canvas's, Moodle's and Gradescope's files."""

import json
import os
import subprocess
import sys
import zipfile

import pytest
from coursework.classroom import read_csv

from gausslik.coursework.grading.autograder import make_autograder, results_for
from gausslik.coursework.grading.gradebook import export
from gausslik.coursework.grading.roster import read_roster

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Tiny homework (8),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,20.00,(read only)
"A, Ann",11,007,ann,Main,4.00,,80
"B, Bob",12,008,bob,Main,3.00,,60
"C, Cyd",13,009,cyd,Main,,EX,
"D, Dee",14,010,dee,Main,,,
"""
MOODLE = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Can be changed,Last modified (grade)
Participant 11,Ann A,ann@example.org,Submitted,,10.00,Yes,-
Participant 12,Bob B,bob@example.org,Submitted,,10.00,Yes,-
Participant 14,Dee D,dee@example.org,No submission,,10.00,Yes,-
"""
GERMAN = """\
ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Änderbar,Zuletzt geändert
Teilnehmer/in11,Ann A,ann@example.org,Abgegeben,,"10,00",Ja,-
Teilnehmer/in12,Bob B,bob@example.org,Abgegeben,,"10,00",Ja,-
Teilnehmer/in14,Dee D,dee@example.org,Keine Abgabe,,"10,00",Ja,-
"""


@pytest.mark.parametrize(
    "text",
    [
        "id,name\n007,Zoë Z\nab1,Al B\n",
        "id,name\n---,---\n007,Zoë\u00a0Z\nid,name\nab1,Al B\n",
        "\ufeffName;Student ID\r\nZoë Z; 007 \r\n;\r\nAl B;ab1\r\n",
        "Week 3\n\nfirst_name\tLAST NAME\tID\t\t\nZoë\tZ\t007\t\t\nAl\tB\tab1\n",
    ],
)
def test_rosters_as_they_are_saved(room, text):
    students = read_roster(room.write("roster.csv", text)).students
    assert [(s.id, s.name) for s in students] == [("007", "Zoë Z"), ("ab1", "Al B")]


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("id\nann\n\nbob\n ANN\n", "line 5: the id ANN is already on line 2"),
        ("name\nAnn\n", "no id column"),
        ("id,name\n,Ann\n", "line 2: this row has no id"),
        ("id\n1.23457E+11\n", "line 2: a spreadsheet has rounded"),
        ("name,id\nA, Ann,1\nBob,2\n", "line 2: there are more cells"),
    ],
)
def test_a_faulty_roster_is_refused(room, text, told):
    with pytest.raises(ValueError, match=told):
        read_roster(room.write("roster.csv", text))


def canvas_zip(room, ann, bob, cyd):
    names = ["aann_11_501_hw.ipynb", "bbob_LATE_12_502_hw-1.ipynb", "ccyd_13_503_hw.ipynb"]
    return room.zip({n: room.answered(x) for n, x in zip(names, [ann, bob, cyd], strict=True)})


@pytest.mark.parametrize("roster", [CANVAS, None], ids=["roster", "none"])
@pytest.mark.parametrize("ids", [("007", "008", "009"), ("ann", "bob", "cyd"), ("x1", "x2", "x3")])
def test_canvas_from_zip_to_gradebook(room, roster, ids):
    archive = canvas_zip(room, *ids)
    assert [room.grade(archive, roster)[x]["status"] for x in ids] == ["graded"] * 3
    room.enter(ids[0], {"why mark": "3"})
    room.enter(ids[2], {"why mark": "3"})
    gradebook = room.write("gradebook.csv", CANVAS)
    with pytest.raises(ValueError, match="not up to date"):
        export(room.folder, gradebook)
    room.grade(archive, roster)
    assert "scaled" in " ".join(export(room.folder, gradebook))
    expected = read_csv(gradebook)
    expected[1]["Student"], expected[2]["Tiny homework (8)"] = "Points Possible", "18"
    assert read_csv(room.folder / "canvas-upload.csv") == expected
    assert gradebook.read_text() == CANVAS


def test_canvas_names_the_sender_whatever_the_file_holds(room):
    archive = room.zip(
        {
            "aann_11_1_hw.ipynb": room.answered("ann"),
            "bbob_12_2_hw.ipynb": room.answered("ann"),
            "ccyd_13_3_hw.pdf": b"%PDF",
        }
    )
    rows = room.grade(archive, CANVAS)
    assert [row["status"] for row in rows.values()] == ["graded", "review", "review", "missing"]
    room.grade(archive)
    assert [row["status"] for row in read_csv(room.folder / "grades.csv")] == ["review"] * 3
    room.enter("bbob_12_2_hw.ipynb", {"belongs to": "bob"})
    rows = room.grade(archive)
    assert (rows["ann"]["status"], rows["bob"]["status"]) == ("graded", "graded")


def test_the_gradebook_never_gets_a_mark_in_the_wrong_place(room):
    archive = room.zip({"bbob_12_2_hw.ipynb": room.answered("ann")})
    room.grade(archive)
    room.enter("ann", {"why mark": "4"})
    room.grade(archive)
    gradebook = room.write("gradebook.csv", CANVAS.replace("Tiny homework", "Week 1"))
    with pytest.raises(ValueError, match=r"--column.*Quiz \(7\); Week 1 \(8\)"):
        export(room.folder, gradebook)
    told = " ".join(export(room.folder, gradebook, column="week 1"))
    assert "0 of 4 marks" in told and "ann is another student's id" in told
    with pytest.raises(ValueError, match="already exists"):
        export(room.folder, gradebook, column="week 1", out=gradebook)


@pytest.mark.parametrize(
    ("worksheet", "column", "mark"), [(MOODLE, "Grade", "8.5"), (GERMAN, "Bewertung", "8,5")]
)
@pytest.mark.parametrize("student", ["ann", "s123"])
def test_moodle_from_zip_to_worksheet(room, worksheet, column, mark, student):
    archive = room.zip(
        {
            "Ann A_11_assignsubmission_file_/hw.ipynb": room.answered(student),
            "Bob B_12_assignsubmission_file/hw.pdf": b"%PDF",
        }
    )
    rows = room.grade(archive, worksheet).values()
    found = {row["name"]: row["status"] for row in rows}
    assert found == {"Ann A": "graded", "Bob B": "review", "Dee D": "missing"}
    room.enter("Ann A_11_assignsubmission_file_/hw.ipynb", {"why mark": "2.5"})
    room.grade(archive, worksheet)
    path = room.write("worksheet.csv", worksheet)
    export(room.folder, path)
    expected = read_csv(path)
    expected[0][column] = mark
    assert read_csv(room.folder / "moodle-upload.csv") == expected


def test_the_autograder_runs_from_its_zip(room, tmp_path):
    root = tmp_path / "autograder"
    with zipfile.ZipFile(make_autograder(room.folder)) as archive:
        assert all(
            archive.getinfo(x).external_attr >> 16 & 0o100 for x in ("setup.sh", "run_autograder")
        )
        archive.extractall(root / "source")
    room.hand_in("hw.ipynb", room.answered("ann", exponent=0))
    room.inbox.rename(root / "submission")
    command = [sys.executable, "-m", "gausslik.coursework.grading.autograder"]
    subprocess.run(command, cwd=root, env=os.environ | {"PYTHONPATH": "source"}, check=True)
    results = json.loads((root / "results/results.json").read_text())
    assert results["score"] == sum(test.get("score", 0) for test in results["tests"]) == 5
    assert "φ, not 2φ. See chapter 3" in results["tests"][2]["output"]
    assert [t["name"] for t in results["tests"] if t["visibility"] == "visible"] == [
        "Your notebook"
    ]


@pytest.mark.parametrize(
    ("name", "told"), [("hw.ipynb", "not on the roster"), ("hw.pdf", "not a notebook")]
)
def test_gradescope_tells_a_student_at_once_what_needs_review(room, name, told):
    room.hand_in(name, b"%PDF" if name == "hw.pdf" else room.answered("ann"))
    tests = results_for(room.course, room.inbox, [{"sid": "bob", "email": "b@example.org"}])[
        "tests"
    ]
    assert told in tests[0]["output"]
    assert not any("score" in test for test in tests)


def test_a_roster_that_has_lost_its_leading_zeros(room):
    room.solved_by("007", "120")
    rows = room.grade(roster="id,name\n7,Ann\n120,Bob\n")
    assert [(x, row["name"], row["status"]) for x, row in rows.items()] == [
        ("007", "Ann", "graded"),
        ("120", "Bob", "graded"),
    ]
    assert room.grade(roster="id\n7\n07\n120\n")["007"]["status"] == "review"


@pytest.mark.parametrize(
    ("title", "column"),
    [("Homework 10 (7)", "Homework 1"), ("Homework (17)", "Homework 1"), ("Tiny exam (7)", "")],
)
def test_a_similar_title_does_not_lose_its_marks(room, title, column):
    room.grade(canvas_zip(room, "007", "008", "009"))
    text = CANVAS.replace("Quiz (7)", title).replace("Tiny homework", "Sheet")
    with pytest.raises(ValueError, match="with --column"):
        export(room.folder, room.write("gradebook.csv", text), column=column)


def test_marks_from_before_an_edit_to_the_assignment_are_not_exported(room):
    room.grade(canvas_zip(room, "007", "008", "009"))
    source = room.folder / "assignment.md"
    source.write_bytes(source.read_bytes().replace(b"points=4", b"points=8"))
    with pytest.raises(ValueError, match="not up to date"):
        export(room.folder, room.write("gradebook.csv", CANVAS))
