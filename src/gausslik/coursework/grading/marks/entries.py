"""Apply the marking sheet's entries to the results, and lay out the rows that show both."""

from dataclasses import dataclass, replace
from functools import lru_cache

from gausslik.coursework.course import Course, Item
from gausslik.coursework.csv_tables import read_number, show
from gausslik.coursework.grading.adjustments import Adjustment
from gausslik.coursework.grading.intake.matching import match
from gausslik.coursework.grading.intake.roster import Roster
from gausslik.coursework.grading.marks import rubric
from gausslik.coursework.grading.marks.rows import (
    ACCEPT,
    ADJUSTMENT,
    CHECK,
    COMMENT,
    LATE,
    NO,
    OWNER,
    TOTAL,
    YES,
    SheetRow,
    same,
)
from gausslik.coursework.grading.marks.sheet import Sheet
from gausslik.coursework.grading.marks.sheet_file import SheetFile, mark_column
from gausslik.coursework.grading.results import Mark, Result
from gausslik.coursework.student.records import digest, normal_id
from gausslik.questions import Verdict

_CHANGED = "The answers changed after you marked them. Check your entries, then empty this cell."
_digest = lru_cache(maxsize=4096)(digest)  # the marking page meets each picture at every step


@dataclass(frozen=True)
class MarkedClass:
    """The class, with the instructor's entries applied."""

    rows: dict[Result, SheetRow]  # for every file and every missing student
    gone: list[SheetRow]  # entries about what is not in this grading
    idle: list[str]  # whose entries change no mark
    shown: dict[str, list[str]]

    @property
    def results(self) -> list[Result]:
        return [result for result in self.rows if result.counts]


def apply_sheet(sheet: Sheet, files: list[Result], roster: Roster, penalty: str) -> MarkedClass:
    """Match the files to students and apply the entries. `penalty` is for late work with none."""
    layout, present = sheet.file, {file.key for file in files}
    by_identity = {row.identity: row for row in reversed(sheet.rows)}
    by_student = {row.student: row for row in reversed(sheet.rows) if not row.absent}
    withdrawn = [row for row in sheet.rows if not row.absent and row.file not in present]
    # By id, as a missing student's key changes when a plain roster gives way to Canvas's.
    absent = {layout.shown.get(r.cells["key"], [""])[0]: r for r in sheet.rows if r.absent}
    rows, used, shown = {}, set(), {}
    for result in match([file.copy() for file in files], roster, sheet.owners):
        row = rows[result] = _row(layout, result)
        cells, own = row.cells, by_identity.get(row.identity)
        if own is None and result.file and result.counts:  # a new file from the same student
            own = by_student.get(row.student)
        elif own is None and not result.file and result.student.id:
            own = absent.get(result.student.id)
        # A marker's copy may still have had the student's earlier file.
        earlier_files = [x for x in withdrawn if x.student == row.student and result.file]
        for old in filter(None, dict.fromkeys([own, *earlier_files])):
            used.add(old)
            _carry(layout, old, row)
        result.by_marker = _by_marker(sheet.course, row)
        late = "" if cells[LATE] else result.late
        _enter(sheet.course, result, cells, penalty)
        auto = show(result.auto(sheet.course))
        cells |= {"status": result.status, "why": result.note, "auto": auto}
        cells[LATE] = cells[LATE] or late
        # A spreadsheet that was left open will save the earlier ones again.
        earlier = layout.shown.get(cells["key"], [])[1:]
        shown[cells["key"]] = [cells["id"], *sorted({*earlier, auto, late} - {""})]

    left = {row: layout.entries_in(row.cells) for row in sheet.rows if row not in used}
    gone = [
        SheetRow(row.cells | entries | {"status": "not in this grading", "why": ""})
        for row, entries in left.items()
        if any(entries.values())
    ]
    counted = {result.student: row.cells for result, row in rows.items() if result.counts}
    idle = gone + [
        row
        for result, row in rows.items()
        if any(row.cells[n] and not counted[result.student][n] for n in [*layout.most, ADJUSTMENT])
    ]
    return MarkedClass(rows, gone, [row.cells["id"] or row.cells["file"] for row in idle], shown)


def _row(layout: SheetFile, result: Result) -> SheetRow:
    student, written = result.student, []
    cells = dict.fromkeys(layout.columns, "")
    cells |= {"id": student.id, "name": student.name, "file": result.file}
    for item in layout.by_hand:
        mark = result.marks.get(item.label, Mark(None))
        answer = "(a plot, which gausslik mark shows)" if mark.picture else mark.answer
        cells |= {f"{item.label} answer": answer, f"{item.label} facts": mark.facts}
        written.append(mark.picture or mark.answer)
    who = student.platform or normal_id(student.id) or result.file
    parts = [digest(who if result.counts else [result.file])[:10], _digest(tuple(written))[:4]]
    cells["key"] = "-".join([f"k{result.key}", *parts, (result.attempt.values or digest(""))[:4]])
    return SheetRow(cells)


def _carry(layout: SheetFile, old: SheetRow, new: SheetRow) -> None:
    """Copy the entries of a row as it was, and question any that may no longer hold."""
    entries, notes = layout.entries_in(old.cells), [new.cells[CHECK], old.cells[CHECK]]
    entries[OWNER] = entries[OWNER] if old.file == new.file else ""
    for name, entry in ((name, x) for name, x in entries.items() if x and name != CHECK):
        if new.cells[name] and not same(name, new.cells[name], entry):
            notes.append(f"“{name}” was “{entry}” for the student's earlier file.")
        new.cells[name] = new.cells[name] or entry
    if _outdated(layout, old, new) and _CHANGED not in "".join(notes):
        notes.append(_CHANGED)
    new.cells[CHECK] = " ".join(filter(None, notes))
    new.entries += old.entries


def _outdated(layout: SheetFile, old: SheetRow, new: SheetRow) -> bool:
    """Say whether an entry was made about answers that have since changed."""
    written = [f"{item.label} {part}" for item in layout.by_hand for part in ("mark", "rubric")]
    others = [name for name in [*layout.most, ACCEPT] if name not in written]
    return (old.written != new.written and any(old.cells[name] for name in written)) or (
        old.answers != new.answers and any(old.cells[name] for name in others)
    )


def _enter(course: Course, result: Result, cells: dict[str, str], penalty: str) -> None:
    result.comment, result.override = cells[COMMENT], read_number(cells[TOTAL])
    if late := cells[LATE]:
        result.late = "" if late.lower() in NO else "late" if late.lower() in YES else late
    adjustment = cells[ADJUSTMENT] or (penalty if result.late else "")
    result.adjustment = Adjustment.read(adjustment, course.points)
    entered = _points(course, result, cells)
    result.entered = set(entered)

    accepted = cells[ACCEPT].lower() in YES and bool(result.file)
    if accepted or result.override is not None or len(entered) == len(course.items):
        result.doubts.clear()
    if result.override is not None and not result.attempt.recorded:
        for mark in result.marks.values():  # a total for a PDF decides no single question
            mark.doubt = "not recorded"
    for item in course.items if entered else ():
        mark = result.marks.setdefault(item.label, Mark(None))  # a missing student has none yet
        if (points := entered.get(item.label)) is not None:
            verdict = Verdict(points == item.points, "Marked by your instructor.")
            if not (verdict.correct or mark.verdict.correct or item.by_hand):  # it still tells why
                verdict = replace(mark.verdict, message=f"{verdict.message} {mark.verdict.message}")
            result.marks[item.label] = replace(mark, points=points, verdict=verdict, doubt="")
    for mark in result.marks.values() if accepted else ():
        mark.doubt = ""
    if check := cells[CHECK]:
        changed = "The answers changed after they were marked by hand."
        result.doubts.append(check.replace(_CHANGED, changed))


def _points(course: Course, result: Result, cells: dict[str, str]) -> dict[str, float]:
    """Return the points that a row gives to single questions, and note its ticks and comments."""
    result.comments, result.ticks, entered = {}, {}, {}
    for item in course.items:
        points = _given(item, cells)
        result.comments[item.label] = cells[f"{item.label} {COMMENT}"]
        if item.by_hand:
            ticks = rubric.read_ticks(item, cells[f"{item.label} rubric"])
            if points == rubric.points(item, ticks):  # or the mark was typed, and overrules them
                result.ticks[item.label] = ticks
        if points is not None:
            entered[item.label] = points
    return entered


def _given(item: Item, cells: dict[str, str]) -> float | None:
    points = read_number(cells.get(mark_column(item), ""))
    ticks = rubric.read_ticks(item, cells.get(f"{item.label} rubric", "")) if item.by_hand else []
    return rubric.points(item, ticks) if ticks and points is None else points


def _by_marker(course: Course, row: SheetRow) -> dict[str, dict[str, float]]:
    """Return the points that each marker gave, by question, whether or not they are disputed."""
    found = {}
    for marker in sorted({entry.marker for entry in row.entries}):
        cells = {entry.column: entry.new for entry in row.entries if entry.marker == marker}
        given = {item.label: _given(item, cells) for item in course.items}
        found[marker] = {label: points for label, points in given.items() if points is not None}
    return found
