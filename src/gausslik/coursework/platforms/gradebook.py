"""Fill in the gradebook that Canvas exported, or Moodle's offline grading worksheet."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from gausslik.coursework.course import SETTINGS, read_json
from gausslik.coursework.grading import store
from gausslik.coursework.grading.roster import (
    Roster,
    Student,
    maximum_column,
    platform_column,
    read_class_list,
    students_of,
)
from gausslik.coursework.tables import Spreadsheet, as_csv, plain, read_number, show


def export(
    folder: str | Path, gradebook: str | Path, *, column: str = "", out: str | Path | None = None
) -> list[str]:
    """Write a copy of a gradebook with every decided total in it, and return what to tell."""
    folder, gradebook = Path(folder), Path(gradebook)
    read_json(folder / SETTINGS, "Give the folder that `gausslik assign` made")
    if not store.up_to_date(folder):
        raise ValueError(f"The marks in {folder} are not up to date. Run `gausslik grade` first.")
    results, table = store.last_results(folder), read_class_list(gradebook)
    platform, _ = platform_column(table)
    if not platform:
        raise ValueError(
            f"{gradebook} is neither a Canvas gradebook nor a Moodle grading worksheet. "
            f"Give the file just as it was exported, or use {folder / 'grades.csv'} elsewhere."
        )
    target, most = _target(table, platform, column, results["name"])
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
    path = write_new(Path(out) if out else folder / f"{platform}-upload.csv", content, bool(out))

    lines = [f"{filled} of {len(students)} marks are filled in under “{table.header[target]}”."]
    if filled < len(students):
        lines.append("The rest are as they were: missing, in review, not yet marked, or excused.")
    if scale != 1:
        lines.append(f"Marks out of {results['points']:g} are scaled to the gradebook's {most}.")
    if changed:
        lines.append(f"{changed} of them replace a different mark in the gradebook.")
    return [*lines, *told, f"Upload {path}"]


def write_new(path: Path, content: bytes, exact: bool) -> Path:
    """Write a file without replacing another. Unless the name must be `exact`, number it."""
    stem, number = path.stem, 1
    while path.exists() and path.read_bytes() != content:
        if exact:
            raise ValueError(f"{path} already exists. Choose another name, or delete it.")
        number += 1
        path = path.with_stem(f"{stem}-{number}")
    path.write_bytes(content)
    return path


def _target(table: Spreadsheet, platform: str, wanted: str, name: str) -> tuple[int, str]:
    """Return the column for the marks, and its greatest mark as the file writes it."""
    if platform == "moodle":
        maximum = maximum_column(table)
        if maximum is None:
            raise ValueError(
                f"{table.path} needs the same maximum grade on every row. "
                "Set the assignment to use points, and download the worksheet again."
            )
        return maximum - 1, table.rows[0][1][maximum]
    titles = {j: t for j, t in enumerate(table.header) if re.search(r"\(\d+\)$", t)}
    possible = next((cells for _, cells in table.rows if "pointspossible" in plain(cells[0])), None)
    words = _words(wanted or name)
    exact = [j for j, t in titles.items() if words in (_words(t), _words(t.rpartition("(")[0]))]
    found = [j for j, title in titles.items() if words in _words(title)]
    if not wanted:  # a guess, such as "Practice exam" for practice, must not replace any mark
        guesses = found if len(titles) > 1 else list(titles)
        marks = (cells[j] for j in guesses for _, cells in table.rows if cells is not possible)
        found = guesses if all(read_number(cell) is None for cell in marks) else []
    if len(found := exact or found) != 1:
        raise ValueError(
            f"Say which assignment of {table.path} to fill in, with --column. "
            f"It has: {'; '.join(titles.values()) or 'none. Create it in Canvas first'}."
        )
    return found[0], possible[found[0]] if possible else ""


def _words(title: str) -> str:
    """Return a title spaced so that "Homework 1" is part of "HOMEWORK1: RSS", not "Homework 10"."""
    return " ".join(["", *re.findall(r"\d+|[^\W\d_]+", title.casefold()), ""])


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
