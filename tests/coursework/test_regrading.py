"""Late work, penalties, corrections to a key, and results that the first release left."""

import re
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from coursework.classroom import cell_of, read_csv

from gausslik.coursework.grading.exports.gradebook import export
from gausslik.coursework.grading.run import grade
from gausslik.coursework.grading.scoring import files

# A class for `likelihood`, graded and marked with the first release. Never make it again.
FIRST_RELEASE = Path(__file__).with_name("graded-by-first-release.zip")


def grades(folder, column="total"):
    return {row["id"]: row[column] for row in read_csv(folder / "grades.csv")}


def report(folder):
    page = (folder / "report.html").read_text(encoding="utf-8")
    return " ".join(re.sub(r"<[^>]*>", " ", page).split())


def set_credit(room, credit):
    """Change what a mean in place of a sum earns, of the 1 point of the first question."""
    source = room.folder / "assignment.md"
    text = source.read_text(encoding="utf-8")
    source.write_text(
        re.sub(r'(mean\.", credit=)[\d.]+', rf"\g<1>{credit}", text), encoding="utf-8"
    )


@pytest.fixture
def ann(room):
    """She has 9.5 of 10."""
    room.hand_in("ann.ipynb", room.answered("ann", rss=0))
    room.grade()
    room.enter("ann", {"why mark": "4"})
    return room


@pytest.mark.parametrize(
    ("entry", "before", "after"),
    [
        ({"adjustment": "-2"}, "7.5", "7"),
        ({"adjustment": "−10,00 %"}, "8.5", "8"),
        ({"adjustment": "+1"}, "10", "10"),
        ({"adjustment": "-100%"}, "0", "0"),
        ({"total override": "9.25"}, "9.25", "8.75"),
        ({"total override": "9", "adjustment": "-10%"}, "8", "7.5"),
        ({"total override": "0"}, "0", "0"),
        ({"total override": "10"}, "10", "10"),
    ],
)
def test_a_penalty_survives_a_regrading(ann, entry, before, after):
    ann.enter("ann", entry)
    assert ann.grade()["ann"]["total"] == before
    left_open = ann.sheet.read_bytes()
    set_credit(ann, 0)
    for _ in range(2):
        assert ann.grade()["ann"]["total"] == after
        assert re.search("ann Squares fell from 0.5 to 0 .{0,30}A mean", report(ann.folder))
        ann.sheet.write_bytes(left_open)


def test_a_bonus_is_written_so_that_a_spreadsheet_keeps_its_sign(ann):
    ann.enter("ann", {"adjustment": "+0.25"})
    assert ann.grade()["ann"]["total"] == "9.75"
    assert read_csv(ann.sheet)[0]["adjustment"] == "plus 0.25"


def test_lateness_is_shown_and_costs_the_penalty_unless_it_is_waived(room):
    names = {"a_LATE_1_1_hw.ipynb": "ann", "b_2_2_hw.ipynb": "bob", "c_LATE_3_3_hw.ipynb": "cyd"}
    for name, student in names.items():
        room.hand_in(name, room.answered(student))
    room.hand_in("late/b_2_2_hw.ipynb", room.answered("bob"))  # the same again, so not late
    late = room.hand_in("late/dee.ipynb", room.answered("dee")).parent
    assert "3 came late" in str(grade(room.folder, room.inbox, late=[late], penalty="10%"))
    assert grades(room.folder, "handed in") == {
        "ann": "late",
        "bob": "",
        "cyd": "late",
        "dee": "late",
    }
    for student in ("ann", "bob", "cyd", "dee"):
        room.enter(student, {"why mark": "4"})
    grade(room.folder)
    assert list(grades(room.folder).values()) == ["9", "10", "9", "9"]
    assert "adjusted by -10% of the 10 points" in room.feedback("ann")
    room.enter("ann", {"late": "no"})
    room.enter("bob", {"late": "yes"})
    room.enter("cyd", {"adjustment": "0"})
    for _ in range(2):
        grade(room.folder)
        assert list(grades(room.folder).values()) == ["10", "9", "10", "9"]
    grade(room.folder, room.inbox, late=[])
    assert grades(room.folder)["dee"] == "10"


def test_a_late_copy_under_another_name_costs_nothing(ann):
    late = ann.hand_in("late/ann (1).ipynb", (ann.inbox / "ann.ipynb").read_bytes()).parent
    row = ann.grade(late=[late], penalty="2")["ann"]
    assert (row["handed in"], row["total"]) == ("", "9.5")


def test_a_dropped_question_waits_for_nobody(room):
    notebook = room.answered("ann")
    cell_of(notebook, "exponent")["outputs"] = []
    room.hand_in("ann.ipynb", notebook)
    assert room.grade()["ann"]["status"] == "review"
    source = room.folder / "assignment.md"
    source.write_text(re.sub(r"points=\d", "points=0", source.read_text("utf-8")), "utf-8")
    row = room.grade()["ann"]
    assert (row["status"], row["total"]) == ("graded", "4")


def test_the_course_remembers_its_files_wherever_they_move_together(ann, tmp_path, monkeypatch):
    ann.write("roster.csv", "id\nann\nbob\n")
    monkeypatch.chdir(tmp_path)
    grade("course", "inbox", roster="roster.csv")
    (tmp_path / "moved").mkdir()
    for name in ("course", "inbox", "roster.csv"):
        (tmp_path / name).rename(tmp_path / "moved" / name)
    assert [result.total for result in grade("moved/course").results] == [9.5, None]
    (tmp_path / "moved/roster.csv").unlink()
    with pytest.raises(ValueError, match="roster.csv, which is gone.*--roster"):
        grade("moved/course")


def test_the_first_grading_needs_its_files(room):
    with pytest.raises(ValueError, match="Name the submissions once"):
        grade(room.folder)


def test_feedback_gives_the_right_answer_and_the_way_unless_they_are_withheld(ann):
    right = f"{ann.course.paper('ann').questions['rss'].answer:.3f}".rstrip("0")
    for withhold, ways in [(None, 5), (["rss"], 4), (True, 0), (None, 0), (False, 5)]:
        grade(ann.folder, withhold=withhold)
        page = ann.feedback("ann")
        assert page.count("One way there") == ways and "A mean." in page
        assert (f"The right answer</h4><pre>{right}" in page) == (ways == 5)
        assert ("makes sense" in page) == (ways > 0)
    with pytest.raises(ValueError, match="no question rs. They are: rss"):
        grade(ann.folder, withhold=["rs"])


def test_the_report_lists_every_student(ann):
    ann.grade(roster="id,name\nann,Ann A\nbob,Bob B\n")
    assert report(ann.folder).endswith("ann Ann A graded 5.5 9.5 bob Bob B missing")


@pytest.fixture
def old(tmp_path, monkeypatch):
    with zipfile.ZipFile(FIRST_RELEASE) as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    return Path("hw1")


def test_the_first_releases_marks_export_as_they_are(old):
    assert "grade once more" in " ".join(export(old, "gradebook.csv"))
    marks = [row["likelihood (8)"] for row in read_csv(old / "canvas-upload.csv")[1:]]
    assert marks == list(grades(old).values()) == ["24", "17", "15", "21.5", "12", "21", "0"]


def test_the_first_releases_sheet_keeps_every_entry_and_a_rise_is_explained(old):
    before, sheet = grades(old), read_csv(old / "marking.csv")
    told = str(grade(old, "in", roster="gradebook.csv"))
    # 009 was charged twice for one slip, and had a total that was 5.5 below what she earned.
    assert "Marks changed for 1" in told and "“adjustment”: 009 (-5.5)" in told
    for _ in range(2):
        assert grades(old) == before | {"009": "16"}
        assert "009 C, Cyd 9. How much likelier? rose from 1 to 2 Correct," in report(old)
        grade(old)
    own = {"late": "my late", "adjustment": "my adjustment"}  # the instructor's own columns
    for then, now in zip(sheet, read_csv(old / "marking.csv"), strict=True):
        changed = {name for name, cell in then.items() if now[own.get(name, name)] != cell}
        changed -= {"key", "auto", "why", "letter facts"}
        assert changed == ({"total override (of 24)"} if then["id"] == "009" else set())


@pytest.mark.parametrize(
    ("change", "told"), [({"points": 0}, "give 0"), ({"doubt": "odd"}, "send it to review")]
)
def test_an_upgrade_lowers_no_mark(old, monkeypatch, change, told):
    mark = files.score_answers

    def harsher(course, submission):
        marks = mark(course, submission)
        marks["price"] = replace(marks["price"], **change)
        return marks

    monkeypatch.setattr(files, "score_answers", harsher)
    before = grades(old, "price")
    for _ in range(2):
        grade(old, "in", roster="gradebook.csv")
        assert grades(old, "price") == before and before["007"] == "2"
        assert f"stays at 2 This release would {told}" in report(old)


def test_a_mark_that_an_upgrade_kept_goes_when_its_question_is_dropped(old, monkeypatch):
    mark = files.score_answers

    def harsher(course, submission):
        marks = mark(course, submission)
        return marks | {"price": replace(marks["price"], points=0)}

    monkeypatch.setattr(files, "score_answers", harsher)
    grade(old, "in", roster="gradebook.csv")
    assert grades(old, "price")["007"] == "2"
    source = old / "assignment.md"
    text = re.sub(r'(?s)("price",.*?points=)2', r"\g<1>0", source.read_text("utf-8"), count=1)
    source.write_text(text, "utf-8")
    grade(old)
    assert grades(old, "price")["007"] == "0"


def test_days_late_count_even_if_they_equal_the_automatic_mark(ann):
    days = ann.grade(penalty="2")["ann"]["auto"]
    ann.enter("ann", {"late": days})
    row = ann.grade()["ann"]
    assert (row["handed in"], row["total"]) == (days, "7.5")
