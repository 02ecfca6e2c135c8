"""Rosters, and Canvas's, Moodle's and Gradescope's files."""

import csv
import io
import json
import os
import subprocess
import sys
import zipfile

import nbformat
import pytest
from coursework.classroom import read_csv
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gausslik.coursework.csv_tables import read_table
from gausslik.coursework.grading.exports import autograder
from gausslik.coursework.grading.exports.autograder import make_autograder, results_for
from gausslik.coursework.grading.exports.gradebook import export
from gausslik.coursework.grading.intake.roster_csv import read_roster
from gausslik.coursework.grading.run import grade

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
        "Student ID Number,Full name\n007,Zoë Z\nab1,Al B\n",
        "Name;Matrikelnummer;Notes\nZoë Z;007;a,b,c,d,e,f,g,h\nAl B;ab1;a,b,c,d,e,f,g,h\n",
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
    archive.unlink()  # the entries count with no second grading
    assert "scaled" in " ".join(export(room.folder, gradebook))
    expected = CANVAS.replace("4.00,,80", "4.00,18,80")
    assert (room.folder / "canvas-upload.csv").read_bytes() == expected.encode()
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
    grade(room.folder, roster="")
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
        export(room.folder, gradebook, column="week 1", out=room.sheet)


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
    for library in ("jinja2", "nbformat", "tornado"):  # which setup.sh does not install
        (root / "source" / f"{library}.py").write_text("raise ImportError")
    module = (root / "source/run_autograder").read_text().split()[-1]
    command = [sys.executable, "-m", module]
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


def marked(room, archive, roster, *students):
    rows = room.grade(archive, roster)
    for student in students:
        room.enter(student, {"why mark": "2.5"})
    return rows


def exported(room, text, **options):
    """Return the uploaded marks as text, the feedback by name, and what the command says."""
    out = room.folder.parent / "out.csv"
    told = " ".join(export(room.folder, room.write("book.csv", text), out=out, **options))
    with zipfile.ZipFile(out.with_name("out-feedback.zip")) as archive:
        pages = {name: archive.read(name).decode() for name in archive.namelist()}
    return out.read_bytes().decode(), pages, told


@pytest.mark.parametrize(
    ("who", "most", "mark"),
    [
        ("参加者", "10", "8.5"),
        ("Teilnehmer/in", '"10,0"', '"8,5"'),
        ("Участник ", '"10,000"', '"8,5"'),
        ("참가자", "20.0", "17"),
    ],
)
def test_moodle_in_any_language(room, who, most, mark):
    text = (
        "\ufeffID,Name x,ID-Nummer,Stand,Note,Beste,Offen,Zuletzt,Kommentar\r\n"
        f'{who}11,"Ann A",a1,"Da - 2 Tage zu spät - ",?,{most},Ja,-,"- good plot"\r\n'
        f'{who}12,"Bob B",b2,"Da - Frist bis 3. Mai 2027",,{most},Ja,-," =1\n""x"", y "\r\n'
        f'{who}14,"Dee D",d4,Nichts,,{most},Ja,-,\r\n'
    )
    names = ["Ann A_11_assignsubmission_file/hw.ipynb", "Bob B_12_assignsubmission_file/hw.ipynb"]
    archive = room.zip(dict.fromkeys(names, room.answered("a1")))
    rows = marked(room, archive, text.replace("?", ""), "a1")
    assert [(x, row["name"], row["status"], row["handed in"]) for x, row in rows.items()] == [
        ("a1", "Ann A", "graded", "2 Tage zu spät"),
        ("b2", "Bob B", "review", ""),  # with a classmate's id
        ("d4", "Dee D", "missing", ""),
    ]
    upload, pages, _ = exported(room, text.replace("?", ""))
    assert upload == text.replace("?", mark)
    assert list(pages) == ["Ann A_11_assignsubmission_file_feedback.html"]
    assert "8.5 of 10 points" in pages["Ann A_11_assignsubmission_file_feedback.html"]


@pytest.mark.parametrize("header", ["Identifier,Status,Grade,Maximum grade", "ID,Stand,Note,Beste"])
def test_moodle_with_anonymous_marking(room, header):
    text = (
        f"{header},x,y\n"
        "Participant 11,Submitted for grading - 1 hour late,?,10.00,Yes,-\n"
        "Participant 12,No submission,,10.00,Yes,-\n"
    )
    archive = room.zip({"Participant_11_assignsubmission_file/hw.ipynb": room.answered("ann")})
    rows = marked(room, archive, text.replace("?", ""), "ann")
    assert [(row["name"], row["status"]) for row in rows.values()] == [
        ("", "graded"),
        ("", "missing"),
    ]
    assert rows["ann"]["handed in"] == "1 hour late"
    upload, pages, _ = exported(room, text.replace("?", ""))
    assert upload == text.replace("?", "8.5")
    assert list(pages) == ["Participant_11_assignsubmission_file_feedback.html"]


def test_canvas_with_anonymous_marking(room):
    senders = {"LATE_anon_x7Kq2_51": "007", "anon_12345_52": "008", "anon_aaaaa_53": "008"}
    archive = room.zip({f"{name}_hw.ipynb": room.answered(x) for name, x in senders.items()})
    rows = marked(room, archive, CANVAS, "007")
    assert (rows["007"]["status"], rows["007"]["handed in"]) == ("graded", "late")
    assert rows["008"]["status"] == "review" and "Someone else sent" in rows["008"]["note"]
    hidden = "Student,ID,SIS Login ID,Section,tiny (8)\nA,11,007,M,N/A\nB,12,008,M,N/A\n"
    with pytest.raises(ValueError, match="graded anonymously"):
        exported(room, hidden)
    upload, pages, _ = exported(room, hidden.replace("N/A", "", 1))
    assert upload == hidden.replace("N/A", "8.5", 1)
    assert list(pages) == ["LATE_anon_x7Kq2_51_feedback.ipynb"]


@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_canvas_gets_back_the_bytes_that_it_gave(room, start):
    text = (
        f"{start}LastName;FirstName;ID;SIS Login ID;Section;tiny (8)\r\n"
        "    Points Possible;;;;;10,00\r\n"
        'Ä;"=""Zoë""";11;007;Main;?\r\nB;Bob;12;008;Main;N/A\r\nC;Cyd;13;009;-Main;\r\n'
    )
    marked(room, canvas_zip(room, "007", "008", "009"), None, "007", "008")
    assert exported(room, text.replace("?", ""))[0] == text.replace("?", "8,5")


def test_canvas_feedback_is_a_notebook_and_goes_only_to_its_own_student(room):
    files = {"aann_11_501_hw.ipynb": room.answered("007"), "bbob_12_502_hw.pdf": b"%PDF"}
    files["ccyd_13_503_hw.ipynb"] = room.answered("010")
    marked(room, room.zip(files), CANVAS, "007")
    room.enter("007", {"comment": "Costs $1\n\n# or $2 <b>"})
    room.enter("008", {"total override": "5"})
    room.enter("ccyd_13_503_hw.ipynb", {"belongs to": "010", "why mark": "1"})
    _, pages, told = exported(room, CANVAS)
    assert list(pages) == ["aann_11_501_feedback.ipynb"] and "Send 008, 010 their page" in told
    notebook = nbformat.reads(pages["aann_11_501_feedback.ipynb"], as_version=4)
    nbformat.validate(notebook)
    source = notebook.cells[0].source
    assert "8.5 of 10 points" in source and not any(x in source for x in ("$", "\n", "<b>"))


@pytest.mark.parametrize("change", ["decimals", "reversed"])
def test_a_canvas_roster_that_has_been_through_another_program(room, change):
    archive = canvas_zip(room, "ann", "bob", "cyd")
    clean, rows = room.grade(archive, CANVAS), list(csv.reader(io.StringIO(CANVAS)))
    for row in rows:
        row[1] += ".0" if change == "decimals" and row[1].isdigit() else ""
    text = io.StringIO()
    csv.writer(text).writerows(row[::-1] if change == "reversed" else row for row in rows)
    assert room.grade(archive, text.getvalue()) == clean


cells = st.lists(st.text('a1 ,;"\n\r=-é', max_size=5), min_size=0, max_size=3)


@settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(st.lists(cells, min_size=1, max_size=4), st.sampled_from(",;"), st.integers(1, 3), st.data())
def test_filling_a_column_changes_no_other_cell(tmp_path, rows, separator, column, data):
    rows = [["id", "a", "b", "c"], *([f"s{k}", *row] for k, row in enumerate(rows))]
    quoting = data.draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    with (tmp_path / "t.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator, quoting=quoting).writerows(rows)
    table = read_table(tmp_path / "t.csv", lambda cells: "id" in cells, "")
    chosen = data.draw(st.sets(st.integers(1, len(rows) - 1)))
    text = table.filled(column, {table.rows[k - 1][0]: "1,5" for k in chosen}).decode()
    for k in chosen:
        rows[k] += [""] * (column + 1 - len(rows[k]))
        rows[k][column] = "1,5"
    assert list(csv.reader(io.StringIO(text, newline=""), delimiter=separator)) == rows


def test_the_autograder_installs_what_the_assignment_imports(room):
    source = room.folder / "assignment.md"
    imports = b"import numpy as np, matplotlib.colors\nfrom PIL import Image\n"
    source.write_bytes(source.read_bytes().replace(b"import numpy as np", imports))
    with zipfile.ZipFile(make_autograder(room.folder)) as archive:
        needs = archive.read("requirements.txt").decode().lower()
    assert "matplotlib==" in needs and "pillow==" in needs


def test_an_autograder_that_fails_still_leaves_results(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    autograder.main()
    results = json.loads((tmp_path / "results/results.json").read_text())
    assert "not your fault" in results["tests"][0]["output"]
    assert "course.json" in capsys.readouterr().err


def test_an_export_before_any_marking_says_what_to_do(room):
    room.solved_by("007")
    room.grade()
    told = export(room.folder, room.write("gradebook.csv", CANVAS), column="Tiny homework")
    assert "nothing to upload. Next: gausslik mark" in told[-1]
