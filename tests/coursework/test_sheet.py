import os

import pytest
from coursework.classroom import cell_of, put, read_csv, rerecord

from gausslik.coursework.grading.marks import store
from gausslik.coursework.grading.reports import render
from gausslik.coursework.grading.run import grade


@pytest.fixture
def marked(room):
    room.solved_by("007", "ann")
    room.grade()
    room.enter("007", {"why mark": "3", "comment": "- good; but\nshort", "marker": "second"})
    return room


def test_entries_count_and_survive_every_regrading(marked):
    marked.enter("ann", {"why mark": "0", "sign override": "0.5"})
    for _ in range(3):
        rows = marked.grade()
        assert (rows["007"]["total"], rows["ann"]["total"]) == ("9", "5.5")
    row = read_csv(marked.sheet)[0]
    assert (row["comment"], row["marker"]) == ("'- good; but\nshort", "second")
    assert ">- good; but\nshort<" in marked.feedback("007")


def test_entries_wait_for_a_file_that_is_absent(marked):
    content = (marked.inbox / "007.ipynb").read_bytes()
    (marked.inbox / "007.ipynb").unlink()
    assert marked.grade(roster="id\n007\nann\n")["007"]["status"] == "missing"
    assert "had 2 submissions and this has 1" in marked.summary
    assert not (marked.folder / "feedback" / "007.html").exists()
    marked.hand_in("renamed.ipynb", content)
    assert marked.grade()["007"]["total"] == "9"


def test_a_mark_for_an_answer_that_has_changed_is_kept_but_questioned(marked):
    notebook = marked.answered("007")
    put(notebook, "why", "answer = 'Something else.'")
    marked.hand_in("007.ipynb", notebook)
    for _ in range(2):
        row = marked.grade()["007"]
        assert (row["status"], row["total"]) == ("review", "")
    marked.enter("007", {"check": ""})
    assert marked.grade()["007"]["total"] == "9"


def test_a_sheet_as_a_spreadsheet_saves_it(marked):
    rows = read_csv(marked.sheet)[::-1]
    for row in rows:
        row.update({"id": row["id"].lstrip("0"), "why mark (of 4)": " 2,5 "})
    rows = [{name.upper().replace("(", "（"): cell for name, cell in row.items()} for row in rows]
    marked.save([rows[0], {}, rows[1]], list(rows[0])[::-1], ";")
    marked.sheet.write_bytes(b"Marks, week 3;;\r\n" + marked.sheet.read_bytes())
    assert {row["total"] for row in marked.grade().values()} == {"8.5"}
    assert read_csv(marked.sheet, ";")[0]["id"] == "007"


def test_an_id_typed_into_a_spreadsheet_gets_its_zeros_back(room):
    room.hand_in("hw.ipynb", room.answered(""))
    room.grade(roster="id\n007\n")
    room.enter("hw.ipynb", {"belongs to": "7"})
    assert room.grade(roster="id\n007\n")["007"]["auto"] == "6"


def test_each_way_of_settling_a_review(room):
    for student in ("ann", "bob"):
        notebook = room.answered(student)
        cell_of(notebook, "sign")["source"].append("  # tidied")
        room.hand_in(f"{student}.ipynb", notebook)
    room.hand_in("cyd.pdf", b"%PDF")
    roster = "id\nann\nbob\ncyd\ndee\n"
    room.grade(roster=roster)
    room.enter("ann", {"accept": "Yes", "why mark": "4"})
    room.enter("bob", {"sign override": "0", "why mark": "4"})
    room.enter("cyd", {"total override": "7"})
    room.enter("dee", {"total override": "0"})
    found = [(row["status"], row["total"]) for row in room.grade(roster=roster).values()]
    assert found == [("graded", "10"), ("graded", "9"), ("graded", "7"), ("missing", "0")]
    room.solved_by("dee")  # late work must not inherit the zero
    assert room.grade(roster=roster)["dee"]["total"] == ""


@pytest.mark.parametrize(
    ("entries", "told"),
    [
        ({"why mark": "5"}, "line 4: “why mark” takes a number from 0 to 4"),
        ({"why mark": "02-Jan"}, "not '02-Jan'"),
        ({"rss override": "nan"}, "not 'nan'"),
        ({"accept": "maybe"}, "yes or nothing"),
        ({"total override": "-2"}, "A penalty goes under “adjustment”"),
        ({"adjustment": "2"}, "such as -2 or -10%.*not '2'"),
        ({"adjustment": "-11"}, "at most 10 points"),
        ({"why rubric": "a b"}, "lines are a, not 'a b'"),
        ({"status": "3"}, "“status” is worked out afresh"),
        ({"key": "", "why mark": "1"}, "no key"),
    ],
)
def test_a_bad_entry_is_refused_and_nothing_changes(marked, entries, told):
    marked.enter("ann", entries)
    before = marked.snapshot()
    with pytest.raises(ValueError, match=told):
        marked.grade()
    assert marked.snapshot() == before


def test_a_repeated_row_is_refused_with_its_line(marked):
    rows = read_csv(marked.sheet)
    marked.save([rows[1], rows[1]], list(rows[0]))
    with pytest.raises(ValueError, match="line 3: ann is already on line 2"):
        marked.grade()


def test_an_interrupted_run_leaves_the_last_results_whole(marked, monkeypatch):
    def interrupted(*_):
        yield "feedback/ann.html", b"half"
        raise KeyboardInterrupt

    before = marked.snapshot()
    monkeypatch.setattr(render, "pages", interrupted)
    with pytest.raises(KeyboardInterrupt):
        marked.grade()
    assert marked.snapshot() == before


@pytest.mark.parametrize("step", range(7))
def test_an_interruption_while_files_move_leaves_the_old_results_whole(marked, monkeypatch, step):
    steps, replace = iter(range(99)), os.replace

    def interrupted(source, target):
        if next(steps) == step:
            raise KeyboardInterrupt
        replace(source, target)

    before = marked.snapshot()
    monkeypatch.setattr(os, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        marked.grade()
    assert marked.snapshot() == before


@pytest.mark.parametrize("name", ["feedback", "report.html", "marking.csv"])
def test_a_locked_result_leaves_the_old_results_whole(marked, monkeypatch, name):
    replace, before = os.replace, marked.snapshot()

    def locked(source, target):
        if marked.folder / name in (source, target):
            raise PermissionError
        replace(source, target)

    with monkeypatch.context() as windows:
        windows.setattr(os, "replace", locked)
        with pytest.raises(ValueError, match=f"{name} is in use"):
            marked.grade()
    assert marked.snapshot() == before
    assert marked.grade()["007"]["total"] == "9"


def test_a_sheet_saved_during_the_grading_is_not_overwritten(marked, monkeypatch):
    rows = marked.grade(progress=lambda *_: marked.enter("ann", {"why mark": "2"}))
    assert rows["ann"]["total"] == "8"
    with monkeypatch.context() as later:
        later.setattr(store, "_keep_edited", lambda *_: marked.enter("ann", {"why mark": "1"}))
        with pytest.raises(ValueError, match="saved during"):
            marked.grade()
    assert marked.grade()["ann"]["total"] == "7"


def test_edited_results_are_kept(marked):
    marked.grade()
    assert not (marked.folder / "edited").exists()
    (marked.folder / "grades.csv").write_text("my own marks")
    marked.grade()
    assert [path.read_text() for path in marked.folder.glob("edited/*/*")] == ["my own marks"]


@pytest.mark.parametrize(
    ("start", "points"),
    [
        *[(half, "0.5") for half in ("0.5 points", "0,5 points", "1/2 point", "½ mark")],
        *[(more, "1.5") for more in ("1½ points", "1 1/2 points", "1.5 Points", "1.5 pts")],
        ("12 pt type", "0"),
    ],
)
def test_a_rubrics_line_is_worth_the_points_that_it_starts_with(room, start, points):
    source, lines = room.folder / "assignment.md", f'"{start}: is clear.", "2 points: is right."'
    source.write_bytes(source.read_bytes().replace(b'"4 points: makes sense."', lines.encode()))
    room.solved_by("ann")
    room.grade()
    room.enter("ann", {"why rubric": "a"})
    assert room.grade()["ann"]["why"] == points


def test_a_long_id_outlives_the_spreadsheet(room):
    room.hand_in("my work.ipynb", room.answered(""))
    room.grade()
    room.enter("my work.ipynb", {"belongs to": "1.23457E+16"})
    with pytest.raises(ValueError, match="word id in front"):
        room.grade()
    room.enter("my work.ipynb", {"belongs to": "ID 12345678901234567"})
    for _ in range(2):
        assert room.grade()["12345678901234567"]["auto"] == "6"
    assert read_csv(room.sheet)[0]["belongs to"] == "id 12345678901234567"


@pytest.mark.parametrize(
    ("mistyped", "meant"), [("007", "0007"), ("12345678901234568", "12345678901234567")]
)
def test_an_owner_is_corrected_though_the_two_ids_are_one_number(room, mistyped, meant):
    room.hand_in("my work.ipynb", room.answered(""))
    roster = f"id\n{meant}\n"
    room.grade(roster=roster)
    for student in (mistyped, meant):
        room.enter("my work.ipynb", {"belongs to": f"id {student}"})
        rows = room.grade(roster=roster)
    assert (rows[meant]["status"], rows[meant]["auto"]) == ("graded", "6")


@pytest.mark.parametrize(
    ("entries", "told"), [({"auto": "5"}, "total override"), ({"id": "1243"}, "belongs to")]
)
def test_a_correction_in_the_wrong_column_is_not_dropped(room, entries, told):
    room.solved_by("1234")
    room.grade(roster="id\n1243\n")
    room.enter("1234", entries)
    with pytest.raises(ValueError, match=f"line 2: .*{told}"):
        room.grade(roster="id\n1243\n")


@pytest.mark.parametrize(
    ("typed", "saved"),
    [
        ("007", "7"),
        ("1e5", "1.00E+05"),
        ("1e5", "100000"),
        ("12345678901234567", "1.23457E+16"),
        ("12345678901234567", "12345678901234500"),
        ("mar1", "01-Mar"),
        ("12-3", "03-Dec"),
    ],
)
def test_what_a_spreadsheet_makes_of_an_id_is_no_correction(room, typed, saved):
    room.hand_in("my work.ipynb", room.answered(typed))
    room.grade(roster="id\nann\n")
    room.enter(typed, {"id": saved, "accept": "yes", "why mark": "1"})
    assert room.grade(roster="id\nann\n")[typed]["total"] == "7"


def test_entries_that_no_longer_apply_are_announced(room):
    room.solved_by("ann")
    room.grade(roster="id\nann\nbob\n")
    room.enter("bob", {"total override": "8"})
    assert "Your entries for bob apply to nothing" in str(grade(room.folder, roster=""))


def test_a_sort_that_left_the_keys_behind_is_refused(marked):
    rows = read_csv(marked.sheet)
    rows[0]["key"], rows[1]["key"] = rows[1]["key"], rows[0]["key"]
    marked.save(rows, list(rows[0]))
    with pytest.raises(ValueError, match="sorted only some columns"):
        marked.grade()


def test_entries_follow_the_attempt_whichever_download_holds_it(room):
    late = room.answered("ann")
    rerecord(cell_of(late, "why"), time=99.0)
    first = room.hand_in("first/hw.ipynb", room.answered("ann", rss=0)).parent
    second = room.hand_in("second/hw.ipynb", late).parent
    grade(room.folder, first, second)
    room.enter("ann", {"why mark": "2"})
    for sources in [(second, first), (first, second)] * 2 + [(second,), (second, second)]:
        results = grade(room.folder, *sources).results
        assert [result.total for result in results] == [8]
    assert not results[0].notes


def test_a_total_for_a_pdf_is_for_that_pdf_and_decides_no_question(room):
    room.hand_in("ann.pdf", b"%PDF one")
    room.grade()
    room.enter("ann", {"total override": "3"})
    row = room.grade()["ann"]
    assert (row["status"], row["total"], row["auto"], row["rss"]) == ("graded", "3", "", "")
    room.hand_in("ann.pdf", b"%PDF two")
    assert room.grade()["ann"]["status"] == "review"


def test_a_file_that_was_given_an_owner_does_not_hide_a_later_one(room):
    room.hand_in("my work.ipynb", room.answered(""))
    room.grade()
    room.enter("my work.ipynb", {"belongs to": "ann"})
    again = room.answered("ann")
    rerecord(cell_of(again, "why"), time=99.0)
    room.hand_in("ann.ipynb", again)
    row = room.grade()["ann"]
    assert row["status"] == "review" and "run later" in row["note"]


@pytest.mark.parametrize("left", [b"", b"key,id\r\n"])
def test_a_sheet_that_a_failed_save_emptied_does_not_wipe_the_marks(marked, left):
    marked.grade()
    marked.sheet.write_bytes(left)
    before = marked.snapshot()
    with pytest.raises(ValueError, match="lost its rows"):
        marked.grade()
    assert marked.snapshot() == before


@pytest.mark.parametrize("separator", ",;\t")
def test_our_own_sheet_is_read_whatever_its_cells_hold(room, separator):
    room.solved_by(*(f"s{number}" for number in range(30)))
    room.grade()
    rows = read_csv(room.sheet)
    for row in rows:
        row.update({"why mark (of 4)": "3", "comment": "a; b; c, d\te | f;\n" * 40})
    room.save(rows, list(rows[0]), separator)
    for _ in range(2):
        assert {row["total"] for row in room.grade().values()} == {"9"}


def retitle(room, old, new):
    room.sheet.write_bytes(room.sheet.read_bytes().replace(old.encode(), new.encode()))


@pytest.mark.parametrize("tail", [" /2", " (out of 2)", " [2 points]", " (max 2.0)", ""])
def test_a_retyped_header_still_counts(marked, tail):
    marked.enter("007", {"exponent override": "1"})
    retitle(marked, "exponent override (of 2)", f"Exponent override{tail}")
    assert marked.grade()["007"]["total"] == "8"


def test_a_column_that_changes_no_mark_is_announced(marked):
    marked.enter("007", {"exponent override": "1"})
    retitle(marked, "exponent override (of 2)", "exponnent override")
    assert marked.grade()["007"]["total"] == "9"
    assert "change no mark: exponnent override, marker." in marked.summary


def test_marks_on_an_attempt_that_does_not_count_are_announced(room):
    room.solved_by("ann")
    room.hand_in("ann.pdf", b"%PDF")
    room.grade()
    room.enter("ann.pdf", {"why mark": "4"})
    room.grade()
    assert "Your entries for ann apply to nothing" in room.summary


def test_the_figures_agree_after_overrides(marked):
    marked.enter("007", {"exponent override": "0.5"})
    marked.enter("ann", {"total override": "5"})
    left_open = marked.sheet.read_bytes()
    for _ in range(2):
        grades = marked.grade()
        assert [row["auto"] for row in read_csv(marked.sheet)] == ["4.5", "6"]
        assert [row["auto"] for row in grades.values()] == ["4.5", "6"]
        report = (marked.folder / "report.html").read_text(encoding="utf-8")
        assert "lowest first: 0, 0, 0, 0, 0, 0, 0, 1, 0, 1" in report
        marked.sheet.write_bytes(left_open)  # with the old auto in it, which is no correction


def test_a_missing_students_total_outlives_a_change_of_roster(room):
    room.solved_by("ann")
    room.grade(roster="id\nann\nbob\n")
    room.enter("bob", {"total override": "0"})
    canvas = "Student,ID,SIS Login ID,Section\nA,11,ann,M\nB,12,bob,M\n"
    assert room.grade(roster=canvas)["bob"]["total"] == "0"
