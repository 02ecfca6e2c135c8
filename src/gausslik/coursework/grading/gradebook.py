"""Fill in the gradebook that Canvas exported, or Moodle's offline grading worksheet."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from gausslik.coursework.course import SETTINGS, read_json
from gausslik.coursework.grading import store
from gausslik.coursework.grading.roster import Roster, Student, read_class_list, students_of
from gausslik.coursework.platforms import platform_of
from gausslik.coursework.tables import as_csv, read_number, show
from gausslik.edits import write_new


def export(
    folder: str | Path, gradebook: str | Path, *, column: str = "", out: str | Path | None = None
) -> list[str]:
    """Write a copy of a gradebook with every decided total in it, and return what to tell."""
    folder, gradebook = Path(folder), Path(gradebook)
    read_json(folder / SETTINGS, "Give the folder that `gausslik assign` made")
    if not store.up_to_date(folder):
        raise ValueError(f"The marks in {folder} are not up to date. Run `gausslik grade` first.")
    results, table = store.last_results(folder), read_class_list(gradebook)
    platform = platform_of(table)
    target, most = platform.mark_column(table, column, results["name"])
    scale = (read_number(most) or results["points"]) / results["points"]
    students, _ = students_of(table, [result["id"] for result in results["students"]])
    totals, told = _totals(Roster(students.values()), results["students"])

    filled = changed = 0
    for line, cells in table.rows:
        total = totals.get(students[line]) if line in students else None
        if total is not None and cells[target].upper() != "EX":  # Canvas's mark for "excused"
            mark = round(total * scale, 2)
            filled, changed = filled + 1, changed + (read_number(cells[target]) not in (None, mark))
            cells[target] = show(mark).replace(".", "," if "," in most else ".")
    content = as_csv([table.header, *(cells for _, cells in table.rows)], table.separator)
    path = write_new(Path(out or folder / f"{platform.name}-upload.csv"), content, bool(out))

    lines = [f"{filled} of {len(students)} marks are filled in under “{table.header[target]}”."]
    if filled < len(students):
        lines.append("The rest are as they were: missing, in review, not yet marked, or excused.")
    if scale != 1:
        lines.append(f"Marks out of {results['points']:g} are scaled to the gradebook's {most}.")
    if changed:
        lines.append(f"{changed} of them replace a different mark in the gradebook.")
    return [*lines, *told, f"Upload {path}"]


def _totals(
    roster: Roster, results: list[dict[str, Any]]
) -> tuple[dict[Student, float | None], list[str]]:
    """Return each gradebook student's total, and a line for each total that has no sure place."""
    found, told = defaultdict(list), []
    for result in results:
        sent, typed = roster.on_platform(result["platform"]), roster.find(result["id"])
        student = sent or typed or next(filter(None, map(roster.find, result["aliases"])), None)
        if student and not (sent and typed and sent is not typed):
            found[student].append(result)
        elif result["total"] is not None:
            why = "is another student's id" if student else "is not in the gradebook"
            told.append(f"Left out: {result['id']} {why}. Grade with this file as --roster.")
    for student, own in found.items():
        if len(own) > 1:
            told.append(
                f"Left out: {student.name} has two results. Grade with this file as --roster."
            )
    return {student: own[0]["total"] for student, own in found.items() if len(own) == 1}, told
