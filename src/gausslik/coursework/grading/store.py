"""Replace a course's results all at once, keeping any that the instructor has edited."""

import json
import os
import shutil
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gausslik.coursework.course import SOURCE, read_json
from gausslik.coursework.grading.sheet import NAME, Sheet
from gausslik.coursework.student import records
from gausslik.edits import checksum, is_edited

RESULTS = "results.json"
_PARTS = (NAME, "grades.csv", "report.html", "feedback", RESULTS)  # in the order that they move


def last_results(folder: Path) -> dict[str, Any]:
    """Return what the last grading recorded for the next one and for the exports."""
    if not (folder / RESULTS).exists():
        return {"files": {}, "students": [], "reruns": {}}
    return read_json(folder / RESULTS, "Delete it, and grade again")


def up_to_date(folder: Path) -> bool:
    """Say whether the last grading saw the marking sheet and the assignment as they now are."""
    sums, paths = last_results(folder)["files"], [folder / NAME, folder / SOURCE]
    return all(path.exists() and not is_edited(path, sums.get(path.name)) for path in paths)


def save(sheet: Sheet, files: Iterable[tuple[str, bytes]], results: dict[str, Any]) -> Path | None:
    """Write the files aside, then move them in. Return where edited ones were kept, if any were."""
    folder = sheet.course.folder
    sums = {SOURCE: checksum((folder / SOURCE).read_bytes())}
    staging = folder / ".staging"
    shutil.rmtree(staging, ignore_errors=True)
    (staging / "feedback").mkdir(parents=True)
    try:
        for name, content in files:
            (staging / name).write_bytes(content)
            sums[name] = checksum(content)
        content = json.dumps({"format": records.FORMAT, "files": sums, **results}).encode()
        (staging / RESULTS).write_bytes(content)
        for path in filter(Path.is_file, (folder / name for name in _PARTS)):
            try:
                path.open("ab").close()
            except PermissionError:  # Excel locks what it has open
                raise ValueError(
                    f"{path} is in use or read-only. Close it, and grade again."
                ) from None
        kept = _keep_edited(folder)
        if sheet.on_disk() != sheet.content:
            raise ValueError(f"{sheet.path} was saved during the grading. Grade again.")
        try:
            _move_in(staging, folder)
        except KeyboardInterrupt:  # half-way is the one place not to stop
            _move_in(staging, folder)
            raise
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    return kept


def _move_in(staging: Path, folder: Path) -> None:
    for name in _PARTS:
        if (staging / name).exists():
            if (folder / name).is_dir():
                os.replace(folder / name, staging / f"old-{name}")
            os.replace(staging / name, folder / name)


def _keep_edited(folder: Path) -> Path | None:
    sums, kept = last_results(folder)["files"], folder / "edited" / time.strftime("%Y-%m-%d-%H%M%S")
    while kept.exists():
        kept = kept.with_name(f"{kept.name}+")
    paths = [folder / "grades.csv", folder / "report.html", *(folder / "feedback").rglob("*")]
    for path in filter(Path.is_file, paths):
        name = path.relative_to(folder).as_posix()
        if is_edited(path, sums.get(name)) and path.name != ".DS_Store":
            (kept / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, kept / name)
    return kept if kept.exists() else None
