"""What a regrading changes: whose marks moved, which may not fall, and penalties that must last."""

from collections import Counter
from dataclasses import replace
from typing import Any

from gausslik.coursework.course import SOURCE
from gausslik.coursework.grading.marks import store
from gausslik.coursework.grading.marks.entries import MarkedClass
from gausslik.coursework.grading.marks.sheet import ADJUSTMENT, TOTAL, Sheet, mark_column
from gausslik.coursework.grading.results import Result
from gausslik.coursework.grading.scoring.answers import Mark
from gausslik.coursework.student.records import digest
from gausslik.coursework.tables import read_number, read_table, show
from gausslik.edits import is_edited
from gausslik.questions import Verdict

Moves = dict[str, dict[str, float]]  # by file and question, the points gained since last time


def compare(sheet: Sheet, last: dict[str, Any], files: list[Result]) -> Moves:
    """Note on each file which marks have changed, and keep those that an upgrade would lower."""
    folder, upgraded = sheet.course.folder, "sources" not in last
    if upgraded:
        earlier = _first_release(sheet, last, files)
    else:
        earlier = {file.key: file for file in store.load(folder, required=False)[0]}
    protected = upgraded and not is_edited(folder / SOURCE, last["files"].get(SOURCE))
    moves: Moves = {}
    for file in files:
        old = earlier.get(file.key, Result())
        file.was = dict(old.was)
        for item in sheet.course.items:
            label, mark = item.label, file.marks[item.label]
            before = old.marks[label].points if label in old.marks else None
            if before is None or mark.points is None:
                continue
            # A rerun's doubts are news about the file, and no change in the rules.
            doubted = mark.doubt and file.attempt.checksum not in last["reruns"]
            upgrade = protected or old.kept.get(label) == mark.points
            if upgrade and before <= item.points and (doubted or mark.points < before):
                file.kept[label] = mark.points
                if doubted:
                    file.notes.append(f"{label} keeps its mark, but deserves a look: {mark.doubt}.")
                message = f"{mark.verdict.message} You keep the points that you were first given."
                verdict = Verdict(mark.verdict.correct, message, mark.verdict.see)
                doubt = "" if doubted else mark.doubt
                mark = file.marks[label] = replace(
                    mark, points=before, verdict=verdict, doubt=doubt
                )
            if moved := round((mark.points or 0) - before, 4):
                file.was[label] = before
                moves.setdefault(file.key, {})[label] = moved
    return moves


def _first_release(sheet: Sheet, last: dict[str, Any], files: list[Result]) -> dict[str, Result]:
    """Return each file's automatic marks from the first release, which kept them in grades.csv."""
    path = sheet.course.folder / "grades.csv"
    if not last["shown"] or not path.exists():
        return {}
    if is_edited(path, last["files"].get(path.name)):  # then only the sums are certain
        sums = {key[1:11]: read_number(auto) or 0 for key, (_, auto) in last["shown"].items()}
        for file in files:
            if sum(mark.points or 0 for mark in file.marks.values()) < sums.get(file.key, 0) - 1e-3:
                file.doubts.append(f"It earned {sums[file.key]:g} before, and less now.")
        return {}
    table = read_table(path, lambda cells: cells[:2] == ["id", "name"], "no id column.")
    once = Counter(table.cells(0))
    grades = {
        c[0]: dict(zip(table.header, c, strict=True)) for _, c in table.rows if once[c[0]] == 1
    }
    names, rows = {file.key: file.file for file in files}, {row.file: row for row in sheet.rows}
    earlier = {}
    for key, (student, _) in last["shown"].items():
        file, who = key[1:].split("-")[:2]
        if student in grades and file in names and who != digest([names[file]])[:10]:  # it counted
            marks = {
                item.label: Mark(read_number(grades[student].get(item.label, "")))
                for item in sheet.course.items
                if not item.by_hand and not (file in rows and rows[file].cells[mark_column(item)])
            }
            earlier[file] = Result(marks=marks)
    return earlier


def keep_penalties(sheet: Sheet, marked: MarkedClass, moves: Moves) -> list[str]:
    """Turn each total that was typed as a penalty into one, once the marks under it move.

    Left as a total, it would become a bonus when they fell. Return whose were turned.
    """
    turned = []
    for result, row in marked.rows.items():
        moved = sum(x for k, x in moves.get(result.key, {}).items() if k not in result.entered)
        if moved and result.override and result.earned is not None:
            penalty = round(result.override - (result.earned - moved), 4)
            if penalty < 0:
                penalty += result.adjustment.points if result.adjustment else 0
                penalty = max(penalty, -sheet.course.points)
                adjustment = f"+{show(penalty)}" if penalty > 0 else show(penalty)
                sheet.enter(row, {TOTAL: "", ADJUSTMENT: adjustment})
                turned.append(f"{result.student.id} ({adjustment})")
    return turned
