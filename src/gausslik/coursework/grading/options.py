"""The files and options of a grading, which a course remembers until they are given again."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gausslik.coursework.course import Course
from gausslik.coursework.grading.adjustments import Adjustment

Named = Sequence[str | Path] | None  # None for those of the last grading


def remembered(
    course: Course, last: dict[str, Any], penalty: str | None, withhold: Sequence[str] | bool | None
) -> dict[str, Any]:
    """Return the penalty for lateness, and the questions whose answers are withheld."""
    labels = [item.label for item in course.items]
    if isinstance(withhold, bool):
        withhold = labels if withhold else []
    if unknown := set(withhold or ()) - set(labels):
        raise ValueError(f"There is no question {min(unknown)}. They are: {', '.join(labels)}.")
    penalty = last["penalty"] if penalty is None else f"-{penalty.strip().lstrip('-−')}"
    Adjustment.read(penalty, course.points)
    return {"penalty": penalty, "withheld": last["withheld"] if withhold is None else [*withhold]}


def sources(
    folder: Path, last: dict[str, Any], submissions: Named, late: Named, roster: str | Path | None
) -> dict[str, list[Path]]:
    """Return the paths of the submissions, the late work and the roster."""
    rosters = None if roster is None else [roster] if roster else []
    given = {"submissions": submissions or None, "late": late, "roster": rosters}
    paths = {name: _paths(folder, last, name, named) for name, named in given.items()}
    if not paths["submissions"]:
        raise ValueError(f"Name the submissions once: gausslik grade {folder} FOLDER_OR_ZIP")
    return paths


def portable(folder: Path, paths: dict[str, list[Path]]) -> dict[str, list[str]]:
    """Return paths that still hold when the folder round the course is moved."""
    home = folder.resolve().parent

    def stored(path: Path) -> str:
        path = Path(os.path.realpath(path))
        return (path.relative_to(home) if path.is_relative_to(home) else path).as_posix()

    return {name: [*map(stored, group)] for name, group in paths.items()}


def _paths(folder: Path, last: dict[str, Any], name: str, named: Named) -> list[Path]:
    """Return the files that were named, or else those of the last grading."""
    if named is not None:
        return [Path(path) for path in named]
    paths = [folder.resolve().parent / path for path in last.get("sources", {}).get(name, [])]
    for path in paths:
        if not path.exists():
            how = "after the course" if name == "submissions" else f"with --{name}"
            raise ValueError(f"The last grading read {path}, which is gone. Name it again, {how}.")
    return paths
