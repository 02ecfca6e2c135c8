"""Late copies, names in any script, zipped notebooks, and work from several students."""

import io
import json
import re
import unicodedata
import zipfile

import pytest
from coursework.classroom import cell_of, rerecord

from gausslik.coursework.grading.exports.gradebook import export
from gausslik.coursework.grading.intake import inbox
from gausslik.coursework.grading.page.cards import MarkingPage

MOODLE = """\
Identifier,Full name,ID number,Status,Grade,Maximum Grade,Can be changed
Participant 11,Ann Archer,ann,Submitted,,10.00,Yes
Participant 12,Bob Baker,bob,Submitted,,10.00,Yes
"""


def run_again(notebook):
    rerecord(cell_of(notebook, "why"), time=99.0)
    return notebook


def zipped(entries):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, notebook in entries.items():
            archive.writestr(name, json.dumps(notebook))
    return content.getvalue()


@pytest.mark.parametrize(
    ("first", "second", "roster"),
    [
        ("ann.ipynb", "late/ann.ipynb", None),
        ("a_1_1_hw.ipynb", "a_LATE_1_2_hw.ipynb", None),
        (
            "Ann Archer_11_assignsubmission_file_hw.ipynb",
            "late/Ann Archer_11_assignsubmission_file_hw.ipynb",
            MOODLE.replace("ann,Submitted", "ann,Submitted - 2 days late"),
        ),
    ],
)
def test_the_same_answers_again_cost_nothing(room, first, second, roster):
    options = {"roster": roster, "late": [room.inbox / "late"], "penalty": "10%"}
    (room.inbox / "late").mkdir()
    room.hand_in(first, room.answered("ann"))
    room.grade(**options)
    room.enter("ann", {"why mark": "4"})
    room.hand_in(second, run_again(room.answered("ann")))
    row = room.grade(**options)["ann"]
    assert (row["status"], row["handed in"], row["total"]) == ("graded", "", "10")


@pytest.mark.parametrize(
    ("file", "entries", "outcome"),
    [
        ("a_1_1_hw.ipynb", {}, ("0.5", "")),
        ("a_LATE_1_2_hw.ipynb", {"belongs to": "ann"}, ("1", "late")),
    ],
)
def test_a_person_chooses_between_answers_on_time_and_late(room, file, entries, outcome):
    room.hand_in("a_1_1_hw.ipynb", room.answered("ann", rss=0))
    room.hand_in("a_LATE_1_2_hw.ipynb", run_again(room.answered("ann")))
    row = room.grade(penalty="10%")["ann"]
    assert row["status"] == "review" and "came late, with other answers" in row["note"]
    room.enter(file, entries | {"accept": "yes"})
    row = room.grade()["ann"]
    assert (row["rss"], row["handed in"]) == outcome


def test_the_marking_page_shows_both_files_between_which_to_choose(room):
    room.hand_in("a_1_1_hw.ipynb", room.answered("ann", rss=0))
    room.hand_in("a_LATE_1_2_hw.ipynb", run_again(room.answered("ann")))
    room.grade()
    page = MarkingPage(room.folder)
    first = re.search('data-row="(.*?)"', page.card("*review"))[1]
    card = page.card("*review", first, "next")
    assert "2 of 2" in card and ">a_LATE_1_2_hw.ipynb<" in card and "All their answers" in card
    late = re.search('data-row="(.*?)"', card)[1]
    page.enter(first, {"accept": ["", "yes"]})
    card = page.card("*review", first, "next")  # the choice can still be changed
    changes = re.search("data-changes='([^']*)'> <span>Count this file instead", card)[1]
    page.enter(late, json.loads(changes))
    assert room.grade()["ann"]["handed in"] == "late"


def test_a_late_notebook_after_a_pdf_on_time_goes_to_review(room):
    room.hand_in("a_1_1_hw.pdf", b"%PDF")
    room.hand_in("a_LATE_1_2_hw.ipynb", room.answered("ann"))
    row = room.grade(penalty="10%")["ann"]
    assert row["status"] == "review" and "came on time" in row["note"]


@pytest.mark.parametrize("name", ["शर्माराहुल", "ศรีสุขน้ำฝน", "முருகன்", "İpek".lower(), "zoe\u0308"])
def test_a_canvas_name_in_any_script_keeps_its_lateness_and_gets_its_feedback(room, name):
    gradebook = f"Student,ID,SIS Login ID,Section,tiny (8)\n{name},5001,ann,M,\n"
    archive = room.zip({f"{name}_LATE_5001_9001_hw.ipynb": room.answered("ann")})
    assert room.grade(archive, gradebook)["ann"]["handed in"] == "late"
    room.enter("ann", {"why mark": "4"})
    export(room.folder, room.write("gradebook.csv", gradebook))
    with zipfile.ZipFile(room.folder / "canvas-feedback.zip") as feedback:
        assert feedback.namelist() == [f"{name}_LATE_5001_9001_feedback.ipynb"]


@pytest.mark.parametrize(
    ("file", "owner"),
    [
        ("राम शर्मा_1_assignsubmission_file_hw.pdf", "ram"),
        ("शर्मारमा_1_2_hw.pdf", "rama"),  # only the vowel's place tells her from him
        (unicodedata.normalize("NFD", "müllerzoë_1_2_hw.pdf"), "zoe"),
        ("İnceİpek_1_2_hw.pdf".lower(), "ipek"),
        ("hw-सीता.pdf", "सीता"),
    ],
)
def test_a_name_in_any_script_is_matched(room, file, owner):
    roster = "id,name\nram,राम शर्मा\nrama,रमा शर्मा\nzoe,Zoë Müller\nipek,İpek İnce\nसीता,S\n"
    room.hand_in(file, b"%PDF")
    rows = room.grade(roster=roster)
    assert [key for key, row in rows.items() if row["status"] != "missing"] == [owner]
    assert (room.folder / "feedback" / f"{owner}.html").exists()


def test_moodle_gets_a_name_back_whole(room):
    worksheet = MOODLE.replace("Ann Archer", "राहुल शर्मा")
    room.hand_in("राहुल शर्मा_11_assignsubmission_file_hw.ipynb", room.answered("ann"))
    room.grade(roster=worksheet)
    room.enter("ann", {"why mark": "4"})
    export(room.folder, room.write("worksheet.csv", worksheet))
    with zipfile.ZipFile(room.folder / "moodle-feedback.zip") as feedback:
        assert feedback.namelist() == ["राहुल शर्मा_11_assignsubmission_file_feedback.html"]


def test_a_zip_need_not_say_that_its_names_are_utf_8(room):
    archive = room.zip({"zoXX_1_2_hw.pdf": b"%PDF"})
    archive.write_bytes(archive.read_bytes().replace(b"zoXX", "zoë".encode()))
    assert room.grade(archive, "id,name\nz1,Zoë\n")["z1"]["status"] == "review"


def test_a_zip_that_holds_one_notebook_is_graded(room):
    ann, bob = room.answered("ann"), room.answered("bob")
    clutter = {"__MACOSX/._hw.ipynb": "", ".ipynb_checkpoints/hw.ipynb": ann, "data.csv": ""}
    archive = room.zip(
        {
            "ann.zip": zipped({"work/hw.ipynb": ann} | clutter),
            "bob.zip": zipped({"a.ipynb": bob, "b.ipynb": bob}),
            "cyd.zip": zipped({"hw.py": ""}),
            "dee.zip": b"PK\x03\x04",
        }
    )
    rows = room.grade(archive)
    assert [row["auto"] for row in rows.values()] == ["6", "", "", ""]
    assert "holds 2 notebooks" in rows["bob"]["note"] and "no notebook" in rows["cyd"]["note"]
    assert rows["dee"]["status"] == "review"


def test_a_zipped_notebook_has_the_limit_of_any_file(room, monkeypatch):
    room.hand_in("ann.zip", zipped({"hw.ipynb": " " * 2 * 10**6}))
    monkeypatch.setattr(inbox, "LARGEST_FILE", 10**6)
    assert "the limit is 1" in room.grade()["ann"]["note"]


@pytest.mark.parametrize("owners", ["ann, bob", "ann bob", "ann and cyd", "cyd; dee", "ann/bob"])
@pytest.mark.parametrize("roster", [None, "id\nann\nbob\n"])
def test_a_file_cannot_belong_to_two(room, owners, roster):
    room.solved_by("ann", "bob")
    room.grade(roster=roster)
    room.enter("ann.ipynb", {"belongs to": owners})
    rows = room.grade(roster=roster)
    assert list(rows) == ["ann", "bob"] and "names several students" in rows["ann"]["note"]


@pytest.mark.parametrize(
    ("group", "roster"),
    [("Group A_12", None), ("Default group", None), ("Owls_12", MOODLE), ("Owls_3", MOODLE)],
)
def test_a_moodle_group_is_not_taken_for_a_participant(room, group, roster):
    room.hand_in(f"{group}_assignsubmission_file/hw.ipynb", room.answered("ann"))
    rows = room.grade(roster=roster)
    assert rows["ann"]["status"] == "review" and "group submission" in rows["ann"]["note"]
    assert not roster or rows["bob"]["status"] == "missing"
