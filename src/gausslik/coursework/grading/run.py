"""Grade a class: read its files, score them, apply the marking sheet and write the results."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from gausslik.coursework.course import SETTINGS, SOURCE, Course, read_json
from gausslik.coursework.csv_tables import as_csv
from gausslik.coursework.grading import options
from gausslik.coursework.grading.intake import sandbox
from gausslik.coursework.grading.intake.roster import Roster
from gausslik.coursework.grading.intake.roster_csv import read_roster
from gausslik.coursework.grading.marks import merging, migration, regrading, store
from gausslik.coursework.grading.marks.entries import MarkedClass, apply_sheet
from gausslik.coursework.grading.marks.rows import ADJUSTMENT, CHECK
from gausslik.coursework.grading.marks.sheet import NAME, Sheet
from gausslik.coursework.grading.reports import render
from gausslik.coursework.grading.results import Result
from gausslik.coursework.grading.scoring.files import score_files
from gausslik.edits import checksum


@dataclass(frozen=True)
class Grading:
    """The outcome for each student, which prints as a summary."""

    course: Course
    results: list[Result]
    notices: list[str]

    def __str__(self) -> str:
        lines, folder = render.headline(self.results), self.course.folder
        if late := [result for result in self.results if result.late]:
            penalised = sum(result.adjustment is not None for result in late)
            lines.append(f"{len(late)} came late, {penalised} with an adjustment.")
        lines += [
            *self.notices,
            f"Marks: {folder / 'grades.csv'}   Report: {folder / 'report.html'}",
        ]
        if any(r.status != "missing" and r.total is None for r in self.results):
            lines.append(f"Next: gausslik mark {folder}, or fill in {folder / NAME}.")
        return "\n".join(lines)


def grade(
    folder: str | Path,
    *submissions: str | Path,
    roster: str | Path | None = None,
    late: Sequence[str | Path] | None = None,
    penalty: str | None = None,
    withhold: Sequence[str] | bool | None = None,
    rerun: bool = False,
    progress: Callable[[int, int], None] = lambda done, count: None,
) -> Grading:
    """Grade folders or zips of submissions, and write the results into the course folder.

    All but `rerun` are remembered for next time. An empty `roster` or `late` forgets the last one.
    `late` names folders of late work, and `penalty`, such as "10%", is what lateness costs.
    `withhold` names the questions whose right answers stay out of the feedback, or is True for all.
    """
    course = Course(folder)
    last = store.read_state(course.folder)
    state = last | options.remembered(course, last, penalty, withhold)
    state["files"] = {SOURCE: checksum((course.folder / SOURCE).read_bytes())}
    paths = options.sources(course.folder, last, submissions, late, roster)
    state["sources"] = options.portable(course.folder, paths)

    Sheet(course, last)  # a fault in this, or in the roster, should not wait for a long rerun
    for path in paths["roster"]:
        read_roster(path)
    box = sandbox.Sandbox([course.folder, *paths["submissions"], *paths["late"]]) if rerun else None
    files = score_files(course, paths["submissions"], paths["late"], box, state["reruns"], progress)
    typed = [file.attempt.student for file in files]
    students = read_roster(paths["roster"][0], typed) if paths["roster"] else Roster()

    sheet = Sheet(course, last)
    earlier = migration.earlier_results(sheet, last, files)
    regrading.uphold(sheet, earlier, files, state["reruns"])
    marked = apply_sheet(sheet, files, students, state["penalty"])
    if turned := regrading.keep_penalties(sheet, marked):
        marked = apply_sheet(sheet, files, students, state["penalty"])
    if questioned := regrading.question_totals(sheet, marked, last.get("points", course.points)):
        marked = apply_sheet(sheet, files, students, state["penalty"])
    answers = store.dump(files, students, earlier)
    grading = _write(sheet, marked, state, [(store.ANSWERS, answers)])

    if changed := sum(bool(r.moved) for r in marked.results):
        grading.notices.append(f"Marks changed for {changed}. The report says whose, and why.")
    if kept := [r.student.id for r in marked.results if r.kept.keys() - r.entered]:
        grading.notices.append(
            f"These keep marks that this release would lower or review: {_some(kept)}."
        )
    if turned:
        grading.notices.append(
            f"A total below what was earned is a penalty, and is now under “{ADJUSTMENT}”: "
            f"{_some(turned)}."
        )
    if questioned:
        grading.notices.append(
            f"The points available have changed, so check the totals that you gave: "
            f"{_some(questioned)}. Then empty their “{CHECK}”."
        )
    before = sum(student["handed in"] for student in last["students"])
    if (now := sum(bool(result.file) for result in marked.results)) < before:
        grading.notices.append(
            f"The last grading had {before} submissions and this has {now}. Your entries are all "
            "kept. To add late work, name the first files again, and the new ones after --late."
        )
    return grading


def apply_entries(
    folder: str | Path, copies: Sequence[str | Path] = (), marker: str = ""
) -> Grading:
    """Bring the results up to date with the marking sheet, and score no file again.

    `copies` are other markers' course folders or sheets, whose entries are taken in first.
    `marker` is whoever has edited this folder's own sheet.
    """
    course = Course(folder)
    last = last_grading(course.folder)
    sheet = Sheet(course, last, marker)
    counts = {copy: merging.take_in(sheet, Path(copy)) for copy in dict.fromkeys(copies)}
    marked = apply_sheet(sheet, *store.load(course.folder), last["penalty"])
    grading = _write(sheet, marked, last, [])
    grading.notices[:0] = [f"New entries from {copy}: {count}." for copy, count in counts.items()]
    return grading


def last_grading(folder: Path) -> dict[str, Any]:
    """Return the state of the last grading, provided that entries can be applied to it."""
    last = store.read_state(folder)
    if "sources" not in last or not store.is_current(folder, last, SOURCE):
        raise ValueError(f"The marks in {folder} are not up to date. Run `gausslik grade` first.")
    if not (folder / NAME).exists():
        raise ValueError(f"{folder / NAME} is gone. Grade again, to have it written afresh.")
    return last


def totals(folder: Path) -> dict[str, Any]:
    """Return the state of the last grading, with every entry made since then counted."""
    read_json(folder / SETTINGS, "Give the folder that `gausslik assign` made")
    last = store.read_state(folder)
    if not all(store.is_current(folder, last, name) for name in (SOURCE, NAME)):
        apply_entries(folder)
    return store.read_state(folder)


def _write(
    sheet: Sheet, marked: MarkedClass, state: dict[str, Any], more: list[tuple[str, bytes]]
) -> Grading:
    course, results = sheet.course, marked.results
    rows = [*marked.rows.values(), *marked.gone]
    sheet.file.shown |= marked.shown
    sheet.follow(rows)
    tables = [
        (NAME, sheet.file.as_csv(rows)),
        ("grades.csv", as_csv(render.grade_rows(course, results))),
    ]
    links = render.links(results)
    students = [
        asdict(result.student)
        | {"total": result.total, "handed in": bool(result.file), "file": result.file}
        | {"page": links.get(result, "")}
        for result in results
    ]
    kept = store.save(
        sheet,
        chain(tables, more, render.pages(course, results, links, state["withheld"])),
        state
        | {"points": course.points, "name": course.name}
        | {"students": students, "shown": marked.shown},
    )
    notices = [f"Files that you had edited or added are kept in {kept}."] if kept else []
    if sheet.stale:
        notices.append(
            f"{NAME} was behind the log, and the later entries stand for {_some(sheet.stale)}. "
            "To change one, open the sheet again first."
        )
    if disputed := [row.cells["id"] or row.cells["file"] for row in rows if row.disputes]:
        notices.append(f"Markers disagree about these, which wait for review: {_some(disputed)}.")
    if marked.idle:
        notices.append(
            f"Your entries for {_some(marked.idle)} apply to nothing in this grading. "
            f"They are kept in {NAME}."
        )
    if own := [name for name in sheet.file.own if any(row.cells[name] for row in rows)]:
        notices.append(f"These columns of {NAME} are your own, and change no mark: {_some(own)}.")
    return Grading(course, results, notices)


def _some(names: list[str]) -> str:
    return textwrap.shorten(", ".join(names), 150)
