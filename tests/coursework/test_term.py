import shutil

import pytest
from coursework.classroom import FORMAT_1, Classroom, read_csv

from gausslik import cli


@pytest.fixture
def course(tmp_path, monkeypatch):
    """Return a function that grades a course in which each student has a total out of 10."""
    monkeypatch.chdir(tmp_path)

    def make(name, totals, roster=None):
        room = Classroom(shutil.copytree(FORMAT_1 / "course", tmp_path / name / name))
        for student in totals:
            room.hand_in(f"{student}.ipynb", room.answered(student))
        room.grade(roster=roster)
        for student, total in totals.items():
            room.enter(f"{student}.ipynb", {"total override": total})
        return f"{name}/{name}"

    return make


def term(tmp_path, words):
    assert cli.main(["term", *words.split(), "--out", "out.csv"]) == 0
    rows = read_csv(tmp_path / "out.csv")
    (tmp_path / "out.csv").unlink()
    return {row["id"]: list(row.values())[2:] for row in rows}


def test_weights_and_work_that_is_missing_or_unmarked(course, tmp_path):
    one = course("one", {"ann": "10", "bob": "5", "cyd": "8"})
    two = course("two", {"ANN": "6", "cyd": ""})
    assert term(tmp_path, f"{one} {two} --weights 25% 75%") == {
        "ann": ["100", "60", "70", ""],
        "bob": ["50", "", "", "two: missing."],
        "cyd": ["80", "", "", "two: not yet marked."],
    }
    totals = [row[2] for row in term(tmp_path, f"{one} {two} --missing-as-zero").values()]
    assert totals == ["80", "25", ""]


def test_a_resit_is_capped_and_lowers_nothing(course, tmp_path):
    first = course("first", {"a": "2", "b": "2", "c": "3", "d": "7", "e": "1", "g": "1"})
    again = course("again", {"a": "9", "b": "3", "c": "1", "d": "10", "e": "", "f": "10"})
    rows = term(tmp_path, f"{first} --resit {first} {again} --cap 40")
    assert [row[1] for row in rows.values()] == ["40", "30", "30", "70", "", "40", "10"]
    assert rows["a"][2] == "first: resit 90%, capped at 40%."


def test_a_student_is_followed_by_any_id_but_not_by_moodles_number(course, tmp_path):
    head = "Identifier,Full name,ID number,Email address,Status,Grade,Maximum grade,x,y\n"
    ann, bob = (
        "Participant {},ann,a1,ann@x.org,S,,10,Yes,-\n",
        "Participant {},bob,b2,,S,,10,Yes,-\n",
    )
    one = course("one", {"a1": "10", "b2": "2"}, head + ann.format(1) + bob.format(2))
    two = course("two", {"ann": "8"}, head + ann.format(2) + bob.format(1))
    rows = term(tmp_path, f"{one} {two}")
    assert rows == {"a1": ["100", "80", "90", ""], "b2": ["20", "", "", "two: missing."]}


@pytest.mark.parametrize(
    ("words", "told"),
    [
        ("a b --weights 1", "Give 2 weights"),
        ("a b --weights 1 nan", "none negative"),
        ("a a", "each course once"),
        ("a --resit a b", "go together"),
        ("a --resit c b --cap 40", "c, which is not one"),
        ("a --resit a b --resit a c --cap 40", "only one resit"),
        ("a", "Give the folder that"),
    ],
)
def test_what_makes_no_term_is_refused(words, told, capsys):
    assert cli.main(["term", *words.split()]) == 1
    assert told in capsys.readouterr().err
