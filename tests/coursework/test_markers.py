"""Several markers: their shares, their copies of the course, and `gausslik merge`."""

import json
import os
import random
import re
import shutil

import pytest
from bs4 import BeautifulSoup
from coursework.classroom import Classroom, cell_of, read_csv

from gausslik.cli import main
from gausslik.coursework.grading.marks import journal, store
from gausslik.coursework.grading.marks.sheet import Sheet
from gausslik.coursework.grading.page.cards import MarkingPage
from gausslik.coursework.grading.run import apply_entries, grade

STUDENTS = ["ann", "bob", "cyd", "dee", "eve"]
HISTORY = "history (leave as it is)"


@pytest.fixture
def graded(room):
    room.solved_by(*STUDENTS)
    room.grade()
    return room


def copy_of(room, name):
    return Classroom(shutil.copytree(room.folder, room.folder.with_name(name)))


def row_of(room, student):
    sheet = Sheet(room.course, store.read_state(room.folder))
    return next(row for row in sheet.rows if row.cells["id"] == student)


def mark(room, student, points, marker="", column="why mark"):
    row = row_of(room, student)
    changes = {column: [row.cells[column], str(points)]}
    MarkingPage(room.folder, marker).enter(row.identity, changes)


def marks(room, *copies):
    results = apply_entries(room.folder, copies).results
    return [result.points("why") for result in results]


def test_one_markers_sheet_copied_over_anothers_erases_nothing(graded):
    first, second = copy_of(graded, "first"), copy_of(graded, "second")
    first.enter("ann", {"why mark": "1"})
    mark(second, "bob", 2, "Bo")
    mark(second, "bob", 1, "Bo", "rss override")
    apply_entries(second.folder)
    for other in (first, second):
        shutil.copy(other.sheet, graded.sheet)
        graded.grade()
    assert marks(graded)[:2] == [1, 2] and "later entries stand for ann" in graded.summary


@pytest.mark.parametrize("order", [1, -1])
def test_sheets_merge_in_any_order_and_any_number_of_times(graded, tmp_path, order):
    theirs, sheets = copy_of(graded, "theirs"), []
    for points in (1, 2, 3):
        mark(theirs, "ann", points, "Bo")
        sheets.append(shutil.copy(theirs.sheet, tmp_path / f"{points}.csv"))
    for sheet in sheets[::order]:
        marks(graded, sheet)
    log = (graded.folder / journal.NAME).read_bytes()
    assert marks(graded, *sheets)[0] == 3
    assert (graded.folder / journal.NAME).read_bytes() == log


def test_a_disagreement_waits_for_review_with_both_names(graded, capsys):
    first, second = copy_of(graded, "first"), copy_of(graded, "Kim")
    mark(first, "ann", 3, "<b>Bo")
    mark(first, "bob", 2, "<b>Bo")
    second.enter("ann", {"why mark": "1"})
    second.enter("bob", {"why mark": "2.0"})
    main(["merge", str(graded.folder), str(first.folder), str(second.folder)])
    assert "disagree about these, which wait for review: ann." in capsys.readouterr().out
    assert marks(graded)[:2] == [None, 2]
    assert "“3” from <b>Bo and “1” from Kim" in read_csv(graded.sheet)[0]["check"]
    report = (graded.folder / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;Bo" in report and "2.5 <span" in report and "1.5 <span" in report
    card = MarkingPage(graded.folder).card("*review")
    assert "Agree with &lt;b&gt;Bo" in card and "Agree with Kim" in card
    assert 'data-column="why mark"' in card  # the answer in dispute is shown, with its points
    mark(graded, "ann", 1)
    assert marks(graded, first.folder, second.folder)[0] == 1


def press(room, student, name, queue="*review", marker=""):
    """Press the button of a card that has these words, or this key."""
    page, identity = MarkingPage(room.folder, marker), row_of(room, student).identity
    card = BeautifulSoup(page.card(queue, identity), "html.parser")
    for button in card.select("button[data-changes]"):
        if button.get("data-key") == name or button.span.text.startswith(name):
            return page.enter(identity, json.loads(button["data-changes"]))


@pytest.mark.parametrize(("winner", "kept"), [("Bo", ["3", ""]), ("Kim", ["1", "No ratio."])])
def test_a_comment_stands_or_falls_with_its_markers_mark(graded, winner, kept):
    other = copy_of(graded, "Kim")
    mark(graded, "ann", 3, "Bo")
    other.enter("ann", {"why mark": "1", "why comment": "No ratio."})
    marks(graded, other.folder)
    press(graded, "ann", f"Agree with {winner}")
    row = row_of(graded, "ann")
    assert [row.cells["why mark"], row.cells["why comment"]] == kept and not row.disputes


def test_z_undoes_only_ones_own_entry_on_the_card_in_sight(graded):
    mark(graded, "ann", 3, "Bo")
    mark(graded, "ann", 0, "Kim", "rss override")
    press(graded, "ann", "z", "why", "Kim")
    press(graded, "ann", "z", "*all", "Bo")
    assert [row_of(graded, "ann").cells[x] for x in ("why mark", "rss override")] == ["3", "0"]
    press(graded, "ann", "z", "why", "Bo")
    assert [row_of(graded, "ann").cells[x] for x in ("why mark", "rss override")] == ["", "0"]


@pytest.mark.parametrize("student", ["fay", "gus"])  # one sent a PDF, and one nothing
def test_a_total_waits_for_review_when_the_points_available_change(graded, student):
    graded.hand_in("fay.pdf", b"%PDF")
    graded.grade(roster="\n".join(["id", *STUDENTS, "fay", "gus"]))
    graded.enter(student, {"total override": "3"})
    graded.enter("bob", {"total override": "0"})
    source = graded.folder / "assignment.md"
    source.write_text(re.sub(r"points=\d", "points=0", source.read_text("utf-8")), "utf-8")
    for _ in range(2):
        rows = {r.student.id: r for r in grade(graded.folder).results}
        assert (rows[student].total, rows["bob"].total) == (None, 0)
        assert rows[student].note == "The total was given out of 10, and there are now 4 points."
    press(graded, student, "Keep the total")
    assert {r.student.id: r.total for r in grade(graded.folder).results}[student] == 3


def test_a_sheet_without_its_history_adds_and_never_erases(graded, tmp_path):
    theirs = copy_of(graded, "theirs")
    mark(graded, "ann", 3)
    theirs.enter("bob", {"why mark": "2"})
    rows = [{k: v for k, v in row.items() if k != HISTORY} for row in read_csv(theirs.sheet)]
    theirs.save(rows[::-1], list(rows[0]), ";")
    assert marks(graded, theirs.sheet)[:2] == [3, 2] and b"key,id" in graded.sheet.read_bytes()


def test_a_mark_follows_a_student_whose_file_was_replaced_meanwhile(graded):
    theirs = copy_of(graded, "theirs")
    mark(theirs, "ann", 3, "Bo")
    (graded.inbox / "ann.ipynb").rename(graded.inbox / "again.ipynb")
    graded.grade()
    assert marks(graded, theirs.folder)[0] == 3
    assert [entry.marker for entry in row_of(graded, "ann").entries] == ["Bo"]


def test_an_own_column_is_merged_and_can_be_deleted(graded):
    theirs = copy_of(graded, "theirs")
    theirs.enter("ann", {"note": "ask"})
    marks(graded, theirs.folder)
    rows = read_csv(graded.sheet)
    assert rows[0].pop("note") == "ask"
    graded.save([{name: row[name] for name in rows[0]} for row in rows], list(rows[0]))
    marks(graded)
    assert "note" not in read_csv(graded.sheet)[0]


@pytest.mark.parametrize(
    ("copy", "told"),
    [("inbox", "no marking sheet"), ("other", "none of the files"), ("bad", "line 2: “why mark”")],
)
def test_a_copy_that_is_refused_changes_nothing(graded, tmp_path, copy, told):
    good, bad = copy_of(graded, "good"), copy_of(graded, "bad")
    good.enter("ann", {"why mark": "1"})
    bad.enter("ann", {"why mark": "9"})
    other = copy_of(graded, "other")
    other.grade(other.zip({"zed.ipynb": other.answered("zed")}))
    before = graded.snapshot()
    with pytest.raises(ValueError, match=told):
        marks(graded, good.folder, tmp_path / copy)
    assert graded.snapshot() == before


def test_the_shares_are_even_and_cover_the_class_once(graded):
    def share(text):
        page = MarkingPage(graded.folder, share=text)
        return [result.student.id for result in page._queues(page._read()[1])[-1].done]

    shares = [share(f"{k}/3") for k in (1, 2, 3)]
    assert sorted(sum(shares, [])) == STUDENTS and list(map(len, shares)) == [2, 2, 1]
    for text in ("4/3", "0/3", "2", "half"):
        with pytest.raises(ValueError, match="--share takes"):
            share(text)


def test_a_mistyped_owner_stays_in_sight_and_can_be_undone(graded):
    identity = row_of(graded, "ann").identity
    mark(graded, "ann", "bob", column="belongs to")
    page = MarkingPage(graded.folder)
    assert f'data-row="{identity}"' in page.card("*review")
    assert '{"belongs to": ["bob", ""]}' in page.card("*review", identity)


def test_a_comment_on_an_automatic_question_is_filed_under_it(graded):
    assert "rss comment" not in read_csv(graded.sheet)[0]
    assert 'data-column="rss comment"' in MarkingPage(graded.folder).card("rss")
    mark(graded, "ann", "Show the sum.", column="rss comment")
    marks(graded)
    assert read_csv(graded.sheet)[0]["rss comment"] == "Show the sum."
    page = graded.feedback("ann")
    assert page.count("Show the sum.") == 1
    assert graded.course.items[1].title in page.partition("Show the sum.")[2]


def test_a_review_shows_the_code_and_an_override_keeps_the_diagnosis(room):
    notebook = room.answered("ann", rss=0)
    cell_of(notebook, "rss")["source"] = 'answer = my_mean\nwork.record("rss", answer)'
    room.hand_in("ann.ipynb", notebook)
    room.grade()
    card = MarkingPage(room.folder).card("*review")
    assert "answer = my_mean" in card and 'data-key="f"' in card
    mark(room, "ann", 0, column="rss override")
    marks(room)
    assert "Marked by your instructor. Not right. A mean." in room.feedback("ann")


class Killed(BaseException):
    pass


@pytest.mark.parametrize("seed", range(12))
def test_no_entry_is_ever_lost_or_doubled(graded, tmp_path, monkeypatch, seed):
    """Each comment is unique. It must stand at the end, unless someone saw it and replaced it."""
    chance, rooms = random.Random(seed), [graded, copy_of(graded, "b"), copy_of(graded, "c")]
    made, replaced, sheets = set(), set(), [shutil.copy(graded.sheet, tmp_path / "0.csv")]

    def seen(room, student):
        return {x.new for x in row_of(room, student).entries if x.column == "why comment"}

    def kill(room, command):
        """Stop at some rename or flush, with no chance to tidy up, and then run it again."""
        left = [chance.randrange(6)]

        def dying(call):
            def counted(*arguments):
                left[0] -= 1
                if left[0] < 0:
                    raise Killed
                return call(*arguments)

            return counted

        with monkeypatch.context() as machine, pytest.raises(Killed):
            machine.setattr(os, "replace", dying(os.replace))
            machine.setattr(os, "fsync", dying(os.fsync))
            machine.setattr(shutil, "rmtree", lambda *_, **__: None)
            command()
            raise Killed
        assert "had edited" not in str(grade(room.folder, graded.inbox))

    for step in range(1, 25):
        room, student, text = chance.choice(rooms), chance.choice(STUDENTS[:2]), f"c{step}"
        action = chance.choice(
            ["page", "page", "sheet", "stale", "merge", "merge", "grade", "kill"]
        )
        if action in ("page", "sheet"):
            made.add(text)
            replaced |= seen(room, student)
        if action == "page":
            mark(room, student, text, room.folder.name, "why comment")
        elif action == "sheet":
            room.enter(student, {"why comment": text})
            apply_entries(room.folder)
        elif action == "stale":
            shutil.copy(chance.choice(sheets), room.sheet)
            apply_entries(room.folder)
        elif action == "merge":
            marks(room, chance.choice([*sheets, *(other.folder for other in rooms)]))
        elif action == "grade":
            grade(room.folder, graded.inbox)
        else:
            kill(room, lambda room=room: marks(room, chance.choice(sheets)))
        sheets.append(shutil.copy(room.sheet, tmp_path / f"{step}.csv"))

    for room in rooms:
        marks(room, *chance.sample([*sheets, *(other.folder for other in rooms)], len(sheets) + 3))
        standing = [entry.new for who in STUDENTS for entry in row_of(room, who).entries]
        assert sorted(standing) == sorted(made - replaced)
        assert sorted(x["new"] for x in journal.lines(room.folder)) == sorted(made)
