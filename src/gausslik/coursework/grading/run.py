"""Grade a class: read its files, mark them, apply the marking sheet and write the results."""

import os
import textwrap
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from gausslik.coursework.course import Course
from gausslik.coursework.grading import inbox, reports, sandbox, sheet, store
from gausslik.coursework.grading.marking import mark
from gausslik.coursework.grading.matching import match
from gausslik.coursework.grading.results import Result, grade_rows
from gausslik.coursework.grading.roster import Roster, read_roster
from gausslik.coursework.grading.submission import Submission, read_submission
from gausslik.coursework.student.records import normal
from gausslik.coursework.tables import as_csv
from gausslik.edits import checksum


@dataclass(frozen=True)
class Grading:
    """The outcome for each student, which prints as a summary."""

    course: Course
    results: list[Result]
    notices: list[str]

    def __str__(self) -> str:
        count, folder = Counter(result.status for result in self.results), self.course.folder
        lines = [
            f"{count['graded']} graded, {count['review']} to review, {count['missing']} missing."
        ]
        if waiting := sum(r.status == "graded" and r.total is None for r in self.results):
            lines.append(
                f"{waiting} graded submissions have no total until their written part is marked."
            )
        lines += [
            *self.notices,
            f"Marks: {folder / 'grades.csv'}   Report: {folder / 'report.html'}",
        ]
        if waiting or count["review"]:
            lines.append(f"Enter marks and decisions in {folder / sheet.NAME}, then grade again.")
        return "\n".join(lines)


def grade(
    folder: str | Path,
    *submissions: str | Path,
    roster: str | Path | None = None,
    rerun: bool = False,
    progress: Callable[[int, int], None] = lambda done, count: None,
) -> Grading:
    """Grade folders or zips of submissions, and write the results into the course folder."""
    course, sources = Course(folder), [Path(source) for source in submissions]
    last = store.last_results(course.folder)
    entries = sheet.Sheet(course, last.get("shown", {}))
    if roster:
        read_roster(Path(roster))  # a fault in it should not wait for a long rerun
    box = sandbox.Sandbox([course.folder, *sources]) if rerun else None
    files = assess_all(course, sources, box, last["reruns"], progress)

    typed = [file.submission.student for file in files]
    students = read_roster(Path(roster), typed) if roster else Roster()
    everything = match(files, students, entries.owners)
    new_sheet = entries.apply(everything)
    results = [result for result in everything if result.counts]
    tables = [(sheet.NAME, new_sheet), ("grades.csv", as_csv(grade_rows(course, results)))]
    totals = [{**asdict(r.student), "total": r.total, "handed in": bool(r.file)} for r in results]
    kept = store.save(
        entries,
        chain(tables, reports.pages(course, results)),
        {
            "points": course.points,
            "name": course.name,
            "students": totals,
            "reruns": last["reruns"],
            "shown": entries.shown,
        },
    )

    notices = [f"Files that you had edited or added are kept in {kept}."] if kept else []
    before, now = (sum(s["handed in"] for s in group) for group in (last["students"], totals))
    if now < before:
        notices.append(
            f"The last grading had {before} submissions and this has {now}. To add late work, "
            "give its folder after the first one. Your entries are all kept."
        )
    elif entries.unused:
        notices.append(
            f"Your entries for {textwrap.shorten(', '.join(entries.unused), 100)} apply to nothing "
            f"in this grading. They are kept in the last rows of {sheet.NAME}."
        )
    return Grading(course, results, notices)


def assess_all(
    course: Course,
    sources: Sequence[Path],
    box: sandbox.Sandbox | None,
    reruns: dict[str, Any],
    progress: Callable[[int, int], None],
) -> list[Result]:
    def load(file: inbox.File) -> Submission:
        try:
            content = file.read()
        except ValueError as error:
            return Submission(problem=str(error))
        submission = read_submission(content)
        submission.checksum = checksum(content)
        if box and submission.answers:  # its findings stand for as long as the file is unchanged
            reruns[submission.checksum] = box.run(content)
        return submission

    results = []
    seen: dict[str, list[str]] = defaultdict(list)  # the checksums of the files of each name
    with ExitStack() as stack:
        files = inbox.list_files(sources, course.folder, stack)
        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 4))
        stack.callback(pool.shutdown, cancel_futures=True)
        loaded = zip(files, (pool.map if box else map)(load, files), strict=True)
        for done, (file, submission) in enumerate(loaded, start=1):
            versions = seen[file.name]
            if submission.checksum not in versions:  # a later download repeats the earlier one
                versions.append(submission.checksum)
                name = file.name if len(versions) == 1 else f"({len(versions)})/{file.name}"
                results.append(assess(course, name, submission, reruns.get(submission.checksum)))
            progress(done, len(files))
    return results


def assess(
    course: Course, file: str, submission: Submission, run: dict[str, Any] | None = None
) -> Result:
    """Mark one file, and note whatever should keep its marks from counting."""
    result, differences = Result(file, submission), {}
    if run and "problem" in run:
        result.doubts.append(run["problem"])
    elif run:
        differences = sandbox.compare(submission, run)
    latest = submission.latest
    if latest and latest.course != course.seed:
        submission.problem = "The notebook is from another course or assignment."
    elif not submission.problem and not any(i.label in submission.answers for i in course.items):
        submission.problem = "The notebook holds none of this assignment's answer cells."
    if submission.problem:
        submission.answers = {}
        result.doubts.append(submission.problem)
    elif not latest:
        result.doubts.append(
            "No answer is recorded: the notebook was not run, or its outputs were cleared."
        )
    elif normal(latest.student) != normal(submission.student):
        result.doubts.append("The id was changed after the answers were run.")
    try:
        result.marks = mark(course, submission)
    except ValueError as error:  # the assignment's own code may fail on one student's data
        result.marks = mark(course, Submission())
        result.doubts.append("The assignment's code fails for this id.")
        result.notes.append(str(error).partition("\n")[0])
    for item in course.items:
        if not item.by_hand:
            result.marks[item.label].doubt = differences.get(
                item.label, result.marks[item.label].doubt
            )
    absent = [item.label for item in course.items if item.label not in submission.answers]
    if absent and not submission.problem:
        result.notes.append(f"No answer cell for {', '.join(absent)}.")
    return result
