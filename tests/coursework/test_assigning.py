import json

import pytest
from coursework.classroom import FORMAT_1, cell_of, rerecord

from gausslik import book, cli
from gausslik.coursework.assignment import Assignment, visible
from gausslik.coursework.course import Course
from gausslik.coursework.setting.assigning import assign
from gausslik.coursework.setting.dependencies import undeclared

TINY = (FORMAT_1 / "course" / "assignment.md").read_text(encoding="utf-8")


def own(tmp_path, old="", new=""):
    assert old in TINY
    path = tmp_path / "own.md"
    path.write_text(TINY.replace(old, new, 1), encoding="utf-8")
    return path


def test_the_whole_cycle_from_the_command_line(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    own(tmp_path)
    for command in [
        "assign own.md --out hw --book https://example.org/wls",
        "sample hw --out trial --size 12",
        "grade hw trial/submissions.zip --roster trial/gradebook.csv",
        "export hw trial/gradebook.csv",
        "gradescope hw",
    ]:
        assert cli.main(command.split()) == 0
    out, err = capsys.readouterr()
    assert "8 graded, 3 to review, 1 missing." in out
    assert "Read 11 of 11 files" in err
    student = (tmp_path / "hw/student.ipynb").read_text(encoding="utf-8")
    assert "The secret" not in student
    report = (tmp_path / "hw/report.html").read_text(encoding="utf-8")
    assert 'href="https://example.org/wls/book/03-loglik-rss.html#ch-loglik-rss"' in report


def test_a_course_is_never_replaced(room):
    before = room.snapshot()
    with pytest.raises(ValueError, match="already exists"):
        assign("likelihood", room.folder)
    assert room.snapshot() == before


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("[solution]", "[solutions]", "tagged solution must come"),
        ("## Why", "```{code-cell}\nanswer = 42\n```\n", "students would see this cell"),
        ("## Why", "```{solution} x\n42\n```\n", "directive"),
        ("## Why", "~~~{solution} x\n42\n~~~\n", "directive"),
        ("## Why", "> ```{code-cell}\n> :tags: [solution]\n> 42\n> ```\n", "directive"),
        ("## Why", '+++ {"tags": ["solution"]}\nIt is 42.', "Only a code cell can have a tag"),
        ("## Why", "<!-- It is 42,\n+++\nwe think. -->", "students would see this comment"),
        ("[data]", "[]", "tagged data"),
        ('"sign"', '"rss"', "used once"),
        ('"sign"', '"total"', "column of grades.csv"),
        ("[0, 4]", "errors[:2]", "depend on the student's data"),
        ("import numpy as np", "import numpy as np\nn = 5", "would overwrite"),
        ("errors @ errors / 5", "errors @ errors", "cannot be told from"),
        ('answer=-earlier("rss")', 'answer=-earlier("sign")', "names no automatic question"),
        ('answer = "B"', 'answer = "A"', "solution to sign does not earn"),
        ("rng.normal", "np.random.normal", "only from rng"),
    ],
)
def test_a_faulty_assignment_is_refused(tmp_path, old, new, told):
    with pytest.raises(ValueError, match=told):
        assign(own(tmp_path, old, new), tmp_path / "course")
    assert not (tmp_path / "course").exists()


@pytest.mark.parametrize("name", ["answers.json", "marking.log", "Grades.csv"])
def test_a_file_that_grading_would_overwrite_is_refused(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(ValueError, match="a name that the course needs"):
        assign(own(tmp_path, "## Why", f"## Why\n\nRead `{name}`."), tmp_path / "course")


def test_an_indented_comment_is_not_handed_out():
    assert visible("1. Halve it.\n   % It is 42.\n2. Add 5%.") == "1. Halve it.\n2. Add 5%."


def test_an_unknown_name_lists_the_known_ones(tmp_path):
    with pytest.raises(ValueError, match="likelihood, inference"):
        assign("liklihood", tmp_path / "course")


def test_credit_may_be_changed_in_the_course_but_not_the_question(room):
    source = room.folder / "assignment.md"
    room.hand_in("ann.ipynb", room.answered("ann", rss=0))
    source.write_text(TINY.replace("credit=0.5", "credit=0.25"), encoding="utf-8")
    assert room.grade()["ann"]["rss"] == "0.25"
    source.write_text(TINY.replace("[0, 4]", "[0, 5]"), encoding="utf-8")
    with pytest.raises(ValueError, match="code no longer asks"):
        room.grade()


@pytest.mark.parametrize(
    ("old", "new", "marks"),
    [
        ("errors, decimals=3", "errors, decimals=1", ("1", "0")),
        ("errors, decimals=3", "errors, digits=2", ("1", "0")),
        ('"A density."', '"So it may be.", credit=1', ("0.75", "1")),
        (
            '"Either sign"], answer="B", mistakes=[Mistake("A", "A density.")]',
            '"Any"], answer="A"',
            ("0.75", "1"),
        ),
        ("errors, decimals=3", "errors, decimals=4", None),
        ("errors, decimals=3", "errors", None),
        ('"Either sign"', '"Either sign", "Zero"', None),
    ],
)
def test_a_key_may_be_corrected_but_not_made_to_ask_more(room, old, new, marks):
    notebook = room.answered("ann", sign=0)
    rerecord(cell_of(notebook, "rss"), values=[room.course.paper("ann").answer("rss") + 0.01])
    room.hand_in("ann.ipynb", notebook)
    assert old in TINY
    (room.folder / "assignment.md").write_text(TINY.replace(old, new), encoding="utf-8")
    if marks:
        row = room.grade()["ann"]
        assert (row["rss"], row["sign"]) == marks
    else:
        with pytest.raises(ValueError, match="no longer asks"):
            room.grade()


@pytest.mark.parametrize(
    ("key", "solution", "found"),
    [
        ('earlier("rss")', "rss", False),
        ("(errors @ errors)", "rss", True),
        ("(errors @ errors)", "sum(e * e for e in errors)", True),
        ("(errors @ errors)", "sum((errors / 2) ** 2) * 4", True),
        ("(errors.sum())", "errors.sum() + 0 * rss", False),
    ],
)
def test_a_question_that_would_charge_a_slip_again_is_found(tmp_path, key, solution, found):
    path = own(tmp_path, "answer = -rss", f"answer = -({solution})")
    path.write_text(path.read_text("utf-8").replace('earlier("rss")', key), "utf-8")
    assert undeclared(Assignment(path), "seed", "ann") == (
        {("exponent", "rss")} if found else set()
    )


def test_assign_refuses_such_a_question_and_says_what_to_write(tmp_path):
    path = own(tmp_path)
    path.write_text(TINY.replace('earlier("rss")', "(errors @ errors)"), encoding="utf-8")
    with pytest.raises(ValueError, match=r'cost twice.*exponent, write earlier\("rss"\)'):
        assign(path, tmp_path / "course")


def test_a_later_format_is_refused(room):
    path = room.folder / "course.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 2}))
    with pytest.raises(ValueError, match="later release"):
        Course(room.folder)


def test_the_example_in_the_instructors_guide_can_be_assigned(tmp_path):
    guide = (book.root() / "book" / "instructors.md").read_text(encoding="utf-8")
    path = tmp_path / "coin.md"
    path.write_text(guide.split("````markdown\n")[1].split("````")[0], encoding="utf-8")
    assert Course(assign(path, tmp_path / "course")).points == 2
