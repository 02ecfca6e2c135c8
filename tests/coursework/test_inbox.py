"""Folders, zips, limits, and strangers' text."""

import json
import shutil

import pytest
from coursework.classroom import put, read_csv
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gausslik.coursework.grading.intake import inbox
from gausslik.coursework.grading.intake.submission import read_submission
from gausslik.coursework.grading.reports.render import file_name
from gausslik.coursework.grading.run import grade
from gausslik.coursework.grading.scoring.files import score_file

seeded = settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


def test_clutter_is_passed_over_and_a_zip_equals_its_folder(room):
    clutter = ["__MACOSX/hw/._ann.ipynb", "hw/.DS_Store", "hw/.ipynb_checkpoints/ann.ipynb"]
    archive = room.zip({"hw/ann.ipynb": room.answered("ann")} | dict.fromkeys(clutter, b"x"))
    rows = room.grade(archive)
    assert [(row["auto"], row["note"]) for row in rows.values()] == [("6", "")]
    shutil.unpack_archive(archive, room.inbox)
    assert room.grade() == rows


def test_late_work_can_stand_in_a_second_place(room):
    room.hand_in("hw.ipynb", room.answered("ann"))
    results = grade(room.folder, room.inbox, room.zip({"hw.ipynb": room.answered("bob")})).results
    assert [(r.student.id, r.status) for r in results] == [("ann", "graded"), ("bob", "graded")]


@pytest.mark.parametrize(
    "name", ["../bob.ipynb", "/tmp/bob.ipynb", "a\\..\\..\\bob.ipynb", "C:bob"]
)
def test_an_entry_that_points_outside_is_refused(room, name):
    archive = room.zip({"ann.ipynb": room.answered("ann"), name: room.answered("bob")})
    rows = room.grade(archive)
    assert rows.pop("ann")["status"] == "graded"
    assert ["points outside its folder" in row["note"] for row in rows.values()] == [True]
    assert not list(room.folder.parent.rglob("bob.ipynb"))


def test_an_oversized_file_is_refused_unread(room):
    room.solved_by("ann")
    with (room.inbox / "bob.ipynb").open("wb") as file:
        file.truncate(inbox.LARGEST_FILE + 10**6)
    rows = room.grade()
    assert rows["ann"]["status"] == "graded"
    assert "257 MB, and the limit is 256" in rows["bob"]["note"]


def test_a_zip_that_lies_about_a_size_costs_one_row(room):
    archive = room.zip({"ann.ipynb": room.answered("ann"), "bob.ipynb": b" " * 1_234_567})
    true, false = (size.to_bytes(4, "little") for size in (1_234_567, 10))
    archive.write_bytes(archive.read_bytes().replace(true, false))
    rows = room.grade(archive)
    assert (rows["ann"]["status"], rows["bob"]["status"]) == ("graded", "review")


def test_what_is_no_class_is_refused(room, monkeypatch):
    with pytest.raises(ValueError, match="no submissions"):
        room.grade()
    with pytest.raises(ValueError, match="not a whole zip"):
        room.grade(room.write("half.zip", "PK"))
    room.solved_by("ann", "bob")
    monkeypatch.setattr(inbox, "MOST_FILES", 1)
    with pytest.raises(ValueError, match="more than 1 files"):
        room.grade()


def test_names_ids_and_answers_stay_text(room):
    ids = ["=1+1", "../../x", "<script>a</script>", "CON", "007"]
    for number, student in enumerate(ids):
        notebook = room.answered(student)
        put(notebook, "why", "=HYPERLINK(1)<script>\ud800\x00")
        room.hand_in(f"hw {number}.ipynb", notebook)
    rows = room.grade(roster="id,name\n" + "".join(f"{x},@SUM(1)<script>\n" for x in ids))
    assert {row["auto"] for row in rows.values()} == {"6"}
    assert {"'=1+1", "007"} <= rows.keys()
    for name in ("grades.csv", "marking.csv"):
        cells = [cell for row in read_csv(room.folder / name) for cell in row.values()]
        assert not any(cell.startswith(("=", "@")) for cell in cells)
    pages = list(room.folder.parent.parent.glob(f"{room.folder.parent.name}/**/*.html"))
    assert len([page for page in pages if page.parent.name == "feedback"]) == len(pages) - 1 == 5
    assert not any("<script" in page.read_text(encoding="utf-8") for page in pages)


@seeded
@given(st.text(min_size=1))
def test_any_id_makes_a_plain_file_name(student):
    name = file_name(student)
    assert not set(name) & set('/\\:*?"<>|\0\n') and name[0] != "." and len(name.encode()) < 250


@seeded
@given(st.data())
def test_no_damage_to_a_notebook_stops_the_batch(room, data):
    notebook = room.answered("ann")
    holder = notebook["cells"]
    key = data.draw(st.sampled_from([i for i, c in enumerate(holder) if c.get("outputs")]))
    while holder[key] and isinstance(holder[key], list | dict) and data.draw(st.integers(0, 4)):
        holder = holder[key]
        key = data.draw(
            st.sampled_from(list(holder if isinstance(holder, dict) else range(len(holder))))
        )
    holder[key] = data.draw(st.sampled_from([None, 1, "", "[]", "{}", [], [1], [[]], {}, {"a": 1}]))
    result = score_file(room.course, "hw.ipynb", read_submission(json.dumps(notebook).encode()))
    assert result.status == "review" or result.auto(room.course) == 6


@pytest.mark.parametrize("name", [".hw.ipynb", ".ipynb", ". Ann_7_assignsubmission_file/hw.ipynb"])
def test_a_name_that_starts_with_a_dot_is_graded(room, name):
    room.hand_in(name, room.answered("ann"))
    assert room.grade()["ann"]["auto"] == "6"
    assert room.grade(room.zip({name: room.answered("bob")}))["bob"]["auto"] == "6"
