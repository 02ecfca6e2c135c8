"""What the marking page shows: queues of students, and a card for the one in hand."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from gausslik.coursework.course import SOURCE, Course, Item
from gausslik.coursework.grading.marks import journal, rubric, store
from gausslik.coursework.grading.marks.entries import MarkedClass, apply_sheet
from gausslik.coursework.grading.marks.rows import ACCEPT, COMMENT, OWNER, TOTAL, SheetRow, same
from gausslik.coursework.grading.marks.sheet import NAME, Sheet
from gausslik.coursework.grading.marks.sheet_file import mark_column
from gausslik.coursework.grading.reports import render
from gausslik.coursework.grading.results import Result
from gausslik.coursework.grading.run import last_grading

_KEYS = "123456789wertyuiop"  # for a rubric's lines, and then for comments to use again


class EditConflict(ValueError):
    """A cell has changed since the page showed it."""


@dataclass(frozen=True)
class Queue:
    name: str
    title: str
    item: Item | None  # None if its cards are about a whole submission
    done: dict[Result, bool]
    is_listed: bool = False  # whether it has a tab of its own


class MarkingPage:
    """One course, whose sheet is read afresh for every step, as a spreadsheet may have saved it."""

    def __init__(self, folder: str | Path, marker: str = "", share: str = "1/1") -> None:
        """`share` is a marker's part of the files, such as 2/3 for the second of three."""
        self.folder, self.stamp, self.marker = Path(folder), [0], " ".join(marker.split())
        parts = re.fullmatch(r" *([1-9]\d*) */ *(\d+) *", share)
        if not parts or int(parts[1]) > int(parts[2]):
            raise ValueError(f"--share takes 2/3 for the second of three parts, not {share!r}.")
        self.part, self.parts = int(parts[1]), int(parts[2])
        self.state: Sequence[object] = []  # the files from which `known` was made
        self._read()

    def _read(self) -> tuple[Sheet, MarkedClass]:
        paths = [self.folder / name for name in (store.RESULTS, SOURCE)]
        if (stamp := [path.stat().st_mtime_ns for path in paths if path.exists()]) != self.stamp:
            self.course, self.last = Course(self.folder), last_grading(self.folder)
            self.files, self.roster = store.load(self.folder)
            self.stamp = stamp
        paths = [self.folder / name for name in (NAME, journal.NAME)]
        if (
            state := [stamp, *(path.exists() and path.read_bytes() for path in paths)]
        ) != self.state:
            self.state, sheet = [], Sheet(self.course, self.last, self.marker)
            if not sheet.content:
                raise ValueError(f"{sheet.path} is gone. Grade again, to have it written afresh.")
            self.known = sheet, apply_sheet(sheet, self.files, self.roster, self.last["penalty"])
            self.state = state
        return self.known

    def enter(self, identity: str, changes: dict[str, list[str]]) -> str:
        """Change cells, each from the value that the page showed to a new one. Say how it went."""
        sheet, marked = self._read()
        row = next((row for row in marked.rows.values() if row.identity == identity), None)
        if row is None or not changes.keys() <= set(sheet.file.entries):
            raise EditConflict("The class has been graded again, and this entry was not saved.")
        for name, (old, new) in changes.items():
            if not same(name, row.cells[name], old) and not same(name, row.cells[name], new):
                raise EditConflict(
                    f"“{name}” was changed to “{row.cells[name]}” elsewhere, so “{new}” was not "
                    "saved. Enter it again if you want it."
                )
        sheet.enter(row, {name: new.strip() for name, (_, new) in changes.items()})
        return "Saved." if sheet.save() else f"Saved. {NAME} is open elsewhere, and gets it later."

    def card(self, name: str = "", identity: str = "", move: str = "") -> str:
        """Return a student's card in a queue, or that of the next, previous or next to do."""
        sheet, marked = self._read()
        queues = self._queues(marked)
        waiting = next((queue for queue in queues if not all(queue.done.values())), queues[-1])
        queue = next((queue for queue in queues if queue.name == name), waiting)
        result = next((r for r, row in marked.rows.items() if row.identity == identity), None)
        result = _move(queue, result, move if result else "to do")
        column = f"{queue.item.label} {COMMENT}" if queue.item else COMMENT
        row = marked.rows[result] if result else None
        card = render.templates().get_template("card.html")
        return card.render(
            course=self.course,
            queues=queues,
            queue=queue,
            result=result,
            row=row,
            alike=self._alike(queue, result),
            keys=_KEYS,
            comment=column,
            comments=_comments(sheet, column, row) if row else [],
            steps=_steps(row, queue.item) if row else [],
            choices=_choices(row, self.course.items) if row else {},
            marker=self.marker or journal.PAGE,
            share=f"Share {self.part} of {self.parts}" if self.parts > 1 else "",
            missing=[r.student for r in marked.results if not r.file],
            mark_column=mark_column,
            rubric=rubric,
        )

    def _likeness(self, item: Item) -> dict[str, tuple[object, ...]]:
        """For each file whose working was left to a person, say what kind of working it is."""
        marks = {file.key: file.marks.get(item.label) for file in self.files}
        return {
            key: (
                mark.doubt,
                mark.points,
                mark.verdict.mistake or "",
                "".join(mark.answer.split())[::-1],
            )
            for key, mark in marks.items()
            if mark and mark.doubt and mark.lines
        }

    def _alike(self, queue: Queue, result: Result | None) -> list[Result]:
        """Return the workings on either side of one, if they were left for the same reason."""
        likeness = self._likeness(queue.item) if queue.item else {}
        if not result or result.key not in likeness or result not in queue.done:
            return []
        kind = likeness[result.key][:2]
        group = [r for r in queue.done if likeness.get(r.key, ())[:2] == kind]
        at = group.index(result)
        return group[max(at - 2, 0) : at] + group[at + 1 : at + 3]

    def _queues(self, marked: MarkedClass) -> list[Queue]:
        # The files are dealt out like cards, so every copy of a grading has the same shares.
        dealt = set(sorted(file.key for file in self.files)[self.part - 1 :: self.parts])
        share = [r for r in marked.rows if (r.key in dealt if r.file else self.part == 1)]
        everyone = [result for result in share if result.counts]
        doubted = {file.key for file in self.files if file.reasons or file.kept}
        doubts = {r.student: " ".join(r.doubts) for r in marked.rows if r.counts}
        # Those who are settled stay in the queue, in their place, so that a decision can be undone.
        settled = {
            r.student
            for r, row in marked.rows.items()
            if r.file and any(row.cells[name] for name in (ACCEPT, OWNER, TOTAL))
        }
        review = [
            r
            for r in sorted(share, key=lambda r: r.file)
            if (r.counts and (r.reasons or (r.file and r.key in doubted)))
            or (r.file and r.file in doubts.get(r.student, ""))  # a rival of the file that counts
            or r.student in settled
        ]

        def of(item: Item) -> Queue:
            done = {
                r: r.override is not None or r.marks[item.label].decided is not None
                for r in everyone
                if r.file and (r.attempt.recorded or not (r.doubts or r.override is not None))
            }
            return Queue(item.label, item.title, item, done, item.by_hand)

        def of_working(item: Item) -> Queue:
            """Those that the machine was not sure of, with like workings next to each other."""
            likeness = self._likeness(item)
            done = of(item).done
            doubted = sorted((r for r in done if r.key in likeness), key=lambda r: likeness[r.key])
            return Queue(f"*{item.label}", item.title, item, {r: done[r] for r in doubted}, True)

        workings = [of_working(item) for item in self.course.items if item.type == "derivation"]
        return [
            *(queue for queue in workings if queue.done),
            Queue("*review", "Review", None, {r: not (r.counts and r.reasons) for r in review}),
            *(of(item) for item in self.course.items if item.by_hand),
            *(of(item) for item in self.course.items if not item.by_hand),
            Queue("*late", "Late", None, {r: True for r in everyone if r.late}),
            Queue("*all", "Everyone", None, dict.fromkeys(everyone, True)),
        ]


def _move(queue: Queue, result: Result | None, move: str) -> Result | None:
    order = list(queue.done)
    at = order.index(result) if result in order else -1
    if move == "to do":
        rest = order[at + 1 :] + order[: at + 1]
        if waiting := [r for r in rest if not queue.done[r]]:
            return waiting[0]
    if not move or not order:
        return result
    return order[min(max(at + (-1 if move == "previous" else 1), 0), len(order) - 1)]


def _steps(row: SheetRow, item: Item | None) -> list[list[journal.Entry]]:
    """Return the entries that stand on a card, latest first. Those of one step are together."""
    shown = [x for x in row.entries if not item or x.column.startswith(f"{item.label} ")]
    steps = groupby(reversed(shown), key=lambda entry: (entry.time, entry.marker))
    return [list(entries) for _, entries in steps]


def _choices(row: SheetRow, items: Sequence[Item]) -> dict[str, dict[str, str]]:
    """Return the cells that would settle a row's disputes in each marker's favour."""
    choices = defaultdict[str, dict[str, str]](dict)
    for item in items:
        # A comment explains its marker's mark, so the two stand or fall together.
        markers = {entry.marker for entry in row.disputes.get(mark_column(item), [])}
        column = f"{item.label} {COMMENT}"
        said = {x.marker: x.new for x in row.entries if x.column == column and x.new}
        for marker in markers if said and said.keys() <= markers else ():
            choices[marker][column] = said.get(marker, "")
    for column, entries in row.disputes.items():
        for entry in entries:
            choices[entry.marker][column] = entry.new
    return dict(sorted(choices.items()))


def _comments(sheet: Sheet, column: str, row: SheetRow) -> list[tuple[str, int]]:
    """Return each line that has been written in a column and its count, oldest first."""
    counts = Counter(line for other in sheet.rows for line in other.cells[column].splitlines())
    written = [
        line
        for entry in sheet.log.values()
        for line in entry.new.splitlines()
        if entry.column == column and (counts[line] or entry.key == row.cells["key"])
    ]
    return [(line, counts[line]) for line in dict.fromkeys([*written, *counts]) if line.strip()]
