"""Return marks and feedback: fill in the platform's own gradebook, and zip the pages for it."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from gausslik.coursework.csv_tables import read_number, show
from gausslik.coursework.grading.intake.roster import Roster
from gausslik.coursework.grading.intake.roster_csv import read_class_list, students_of
from gausslik.coursework.grading.results import Student
from gausslik.coursework.grading.run import totals
from gausslik.coursework.platforms import Platform, platform_of
from gausslik.edits import write_new
from gausslik.packing import pack


def export(
    folder: str | Path, gradebook: str | Path, *, column: str = "", out: str | Path | None = None
) -> list[str]:
    """Write the gradebook with each decided total in it, and the feedback. Return what to tell."""
    folder = Path(folder)
    results, table = totals(folder), read_class_list(Path(gradebook))
    platform = platform_of(table)
    target, most = platform.mark_column(table, column, results["name"])
    scale = (read_number(most) or results["points"]) / results["points"]
    students, _ = students_of(table, [result["id"] for result in results["students"]])
    decided, told = _decided(Roster(students.values()), results["students"])

    marks, changed, filled = {}, 0, {}
    for line, cells in table.rows:
        if students.get(line) in decided and cells[target].upper() not in platform.untouchable:
            filled[students[line]] = result = decided[students[line]]
            mark, old = round(result["total"] * scale, 2), read_number(cells[target])
            changed += old not in (None, mark)
            if old != mark:
                marks[line] = show(mark).replace(".", "," if "," in most else ".")
    path = Path(out or folder / f"{platform.name}-upload.csv")
    path = write_new(path, table.filled(target, marks), exact=bool(out))

    lines = [
        f"{len(filled)} of {len(students)} marks are filled in under “{table.header[target]}”."
    ]
    if len(filled) < len(students):
        lines.append("The rest are as they were: missing, in review, not yet marked, or excused.")
    if scale != 1:
        lines.append(f"Marks out of {results['points']:g} are scaled to the gradebook's {most}.")
    if changed:
        lines.append(f"{changed} of them replace a different mark in the gradebook.")
    if not filled and not told:
        return [*lines, f"So {path} has nothing to upload. Next: gausslik mark {folder}"]
    lines += [*told, f"Upload the marks: {path}"]
    if "sources" not in results:
        return [*lines, "For a zip of the feedback, grade once more and export again."]
    name = f"{path.stem if out else platform.name}-feedback.zip"
    return lines + _feedback(folder, platform, filled, path.with_name(name))


def _feedback(
    folder: Path, platform: Platform, filled: dict[Student, dict[str, Any]], path: Path
) -> list[str]:
    entries, left = {}, []
    for student, result in filled.items():
        if result["page"]:
            page = (folder / result["page"]).read_text(encoding="utf-8")
            if entry := platform.feedback(student.platform, student.name, result["file"], page):
                entries[entry[0]] = entry[1].encode()
            else:
                left.append(result["id"])
    lines = []
    if entries:
        path = write_new(path, pack(entries), exact=False)
        lines.append(f"Upload the feedback for {len(entries)}: {path}")
    if left:
        more = f" and {len(left) - 5} more" if len(left) > 5 else ""
        lines.append(
            f"{platform.name.title()} returns feedback only on a notebook from its own download.\n"
            f"Send {', '.join(left[:5])}{more} their page from {folder / 'feedback'}."
        )
    return lines


def _decided(
    roster: Roster, results: list[dict[str, Any]]
) -> tuple[dict[Student, dict[str, Any]], list[str]]:
    """Return the gradebook's students who have a total, and a line for each with no sure place."""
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
                f"Left out: {student.name or student.id} has two results. "
                "Grade with this file as --roster."
            )
    single = {student: own[0] for student, own in found.items() if len(own) == 1}
    return {student: own for student, own in single.items() if own["total"] is not None}, told
