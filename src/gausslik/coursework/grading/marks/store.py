"""A course's results on disk: replaced all at once, and never over the instructor's edits."""

import json
import os
import shutil
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gausslik.coursework.course import SOURCE, read_json
from gausslik.coursework.grading.intake.roster import Roster
from gausslik.coursework.grading.marks import journal
from gausslik.coursework.grading.marks.sheet import NAME, Sheet
from gausslik.coursework.grading.results import Mark, Result, SavedAttempt, Student
from gausslik.coursework.student import records
from gausslik.edits import checksum, is_edited
from gausslik.questions import Verdict

RESULTS, ANSWERS = "results.json", "answers.json"
# In the order that they move: first what is likeliest to be locked, and last the entries.
_PARTS = ("feedback", "grades.csv", "report.html", ANSWERS, RESULTS, NAME)
_STAGING, _EDITED = ".staging", "edited"
WRITTEN = (*_PARTS, journal.NAME, _STAGING, _EDITED)  # all that grading puts in a course folder
_SCORED = ("file", "attempt", "marks", "doubts", "notes", "late", "assignment", "was", "kept")


def read_state(folder: Path) -> dict[str, Any]:
    """Return what the last grading recorded for the next one and for the exports."""
    empty = {"files": {}, "students": [], "reruns": {}, "shown": {}, "penalty": "", "withheld": []}
    if not (folder / RESULTS).exists():
        return empty
    return empty | read_json(folder / RESULTS, "Delete it, and grade again")


def dump(files: list[Result], roster: Roster, earlier: list[Result]) -> bytes:
    """Return answers.json, to which entries can be applied without regrading.

    It keeps the `earlier` files that this grading lacks, so that their marks stand if they return.
    """
    present = {file.key for file in files}
    parts = {"files": files, "absent": [file for file in earlier if file.key not in present]}
    content = {
        part: [{name: getattr(file, name) for name in _SCORED} for file in group]
        for part, group in parts.items()
    }
    students = {"students": roster.students, "holds ids": roster.holds_ids}
    return json.dumps({"format": records.FORMAT, **content, **students}, default=vars).encode()


def load(folder: Path, *, absent: bool = False) -> tuple[list[Result], Roster]:
    """Return the files and the roster of the last grading, and if asked, the absent files too."""
    content = read_json(folder / ANSWERS, "Delete it if it is there, and grade again")
    files = content["files"] + (content.get("absent", []) if absent else [])
    for file in files:
        file["attempt"] = SavedAttempt(**file["attempt"])
        for label, mark in file["marks"].items():
            mark.pop("way", None)  # 0.2.0 kept a copy of the solution here
            file["marks"][label] = Mark(**mark | {"verdict": Verdict(**mark["verdict"])})
    students = [Student(**student) for student in content["students"]]
    return [Result(**file) for file in files], Roster(students, holds_ids=content["holds ids"])


def is_current(folder: Path, last: dict[str, Any], name: str) -> bool:
    """Say whether the last grading saw the assignment, or the marking sheet, as it now is."""
    path = folder / name
    unseen = name == NAME and (
        len(journal.read(folder)) != last.get("logged", 0)
        or ("logged" not in last and bool(journal.waiting(folder, last.get("entries", 0))))
    )
    return path.exists() and not unseen and not is_edited(path, last["files"].get(name))


def save(sheet: Sheet, files: Iterable[tuple[str, bytes]], results: dict[str, Any]) -> Path | None:
    """Write the files aside, then move them in. Return where edited ones were kept, if any were."""
    folder, staging = sheet.course.folder, sheet.course.folder / _STAGING
    sums = {SOURCE: results["files"][SOURCE]}
    new, old = staging / "new", staging / "old"
    killed = _unfinished(new)
    shutil.rmtree(staging, ignore_errors=True)
    (new / "feedback").mkdir(parents=True, exist_ok=True)
    old.mkdir(exist_ok=True)
    try:
        for name, content in files:
            (new / name).write_bytes(content)
            sums[name] = checksum(content)
        results = results | {"format": records.FORMAT, "files": sums, "logged": len(sheet.log)}
        (new / RESULTS).write_text(json.dumps(results), encoding="ascii")
        kept = _keep_edited(folder, killed)
        if sheet.on_disk() != sheet.content:
            raise ValueError(f"{sheet.path} was saved during the grading. Try again.")
        _move_in(new, old, folder)
        sheet.keep()
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    return kept


def _move_in(new: Path, old: Path, folder: Path) -> None:
    """Replace every part or none."""
    parts = [name for name in _PARTS if (new / name).exists()]
    try:
        for name in parts:
            if (folder / name).is_dir():
                os.replace(folder / name, old / name)
            elif (folder / name).exists():  # copied, so that it is never absent
                (folder / name).open("ab").close()  # Excel locks what it has open
                shutil.copy2(folder / name, old / name)
            os.replace(new / name, folder / name)
    except BaseException as error:
        for part in parts:
            moved = not (new / part).exists()
            if moved and ((old / part).is_dir() or not (old / part).exists()):
                os.replace(folder / part, new / part)
            if (old / part).is_dir() or (moved and (old / part).exists()):
                os.replace(old / part, folder / part)
        if isinstance(error, PermissionError):
            raise ValueError(
                f"{folder / name} is in use or read-only, so nothing was changed. "
                "Close it, and try again."
            ) from None
        raise


def _unfinished(new: Path) -> dict[str, str]:
    """Return the checksums of the files that a grading was moving in when it was killed."""
    try:
        return dict(read_state(new)["files"])
    except ValueError:  # it was killed before it moved any
        return {}


def _keep_edited(folder: Path, killed: dict[str, str]) -> Path | None:
    sums, kept = read_state(folder)["files"], folder / _EDITED / time.strftime("%Y-%m-%d-%H%M%S")
    while kept.exists():
        kept = kept.with_name(f"{kept.name}+")
    paths = [folder / "grades.csv", folder / "report.html", *(folder / "feedback").rglob("*")]
    for path in filter(Path.is_file, paths):
        name = path.relative_to(folder).as_posix()
        if is_edited(path, sums.get(name), killed.get(name)) and path.name != ".DS_Store":
            (kept / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, kept / name)
    return kept if kept.exists() else None
