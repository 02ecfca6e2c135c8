"""Join a term's assignments into one gradebook, with weights and capped resits."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from gausslik.coursework.csv_tables import as_csv, show
from gausslik.coursework.grading.intake.roster import Roster
from gausslik.coursework.grading.results import Student
from gausslik.coursework.grading.run import totals
from gausslik.coursework.platforms import platform_with
from gausslik.edits import write_new

# A student's percentage for each course in which they have handed in or been given a total.
# It is None while the work waits for a person.
Scores = dict[Path, float | None]


def term(
    courses: Sequence[str | Path],
    *,
    weights: Sequence[float] | None = None,
    resits: Mapping[str | Path, str | Path] | None = None,
    cap: float | None = None,
    missing_as_zero: bool = False,
    out: str | Path | None = None,
) -> list[str]:
    """Write each student's percentages and their weighted mean, and return what to tell.

    `resits` gives the course that is each one's resit. It counts for at most `cap` per cent, and
    only if that beats the first mark.
    """
    folders = [Path(course).resolve() for course in courses]
    second = {
        Path(first).resolve(): Path(resit).resolve() for first, resit in (resits or {}).items()
    }
    weights = [1.0] * len(folders) if weights is None else weights
    _check(folders, weights, second, cap)
    everything = list(dict.fromkeys([*folders, *second.values()]))
    students, told = _join({folder: totals(folder) for folder in everything})

    names = [folder.name for folder in everything]
    if len(set(names)) < len(names):
        names = [f"{folder.parent.name}/{folder.name}" for folder in everything]
    title = dict(zip(everything, names, strict=True))
    rows, done = [["id", "name", *(f"{title[f]} (%)" for f in folders), "total (%)", "note"]], 0
    for student, scores in students.items():
        found = [_counted(scores, f, second.get(f), cap or 0, missing_as_zero) for f in folders]
        counted = [(weight, score) for weight, (score, _) in zip(weights, found, strict=True)]
        total = None
        if all(score is not None for weight, score in counted if weight):
            total, done = sum(w * (score or 0) for w, score in counted) / sum(weights), done + 1
        notes = [
            f"{title[f]}: {note}." for f, (_, note) in zip(folders, found, strict=True) if note
        ]
        marks = [None if x is None else round(x, 2) for x in [*(x for x, _ in found), total]]
        rows.append([student.id, student.name, *map(show, marks), " ".join(notes)])
    rows[1:] = sorted(rows[1:], key=lambda row: row[0].casefold())
    path = write_new(Path(out or "term.csv"), as_csv(rows), exact=bool(out))

    shares = (
        f"{title[f]} {100 * w / sum(weights):.3g}%" for f, w in zip(folders, weights, strict=True)
    )
    lines = [f"{done} of {len(students)} students have a total. Weights: {', '.join(shares)}."]
    if done < len(students):
        advice = "" if missing_as_zero else " --missing-as-zero counts missing work as 0."
        lines.append(f"The note beside each of the rest says why not.{advice}")
    return [*lines, *told, f"Wrote {path}"]


def _check(
    folders: list[Path], weights: Sequence[float], resits: dict[Path, Path], cap: float | None
) -> None:
    if len(set(folders)) < len(folders) or set(resits.values()) & set(folders):
        raise ValueError("Name each course once, and a resit only after --resit.")
    if (
        len(weights) != len(folders)
        or not any(weights)
        or not all(0 <= w < math.inf for w in weights)
    ):
        raise ValueError(
            f"Give {len(folders)} weights, one a course: none negative, and not all 0."
        )
    if stray := resits.keys() - set(folders):
        raise ValueError(f"--resit names {min(stray).name}, which is not one of the courses.")
    if bool(resits) != (cap is not None) or not 0 <= (cap or 0) <= 100:
        raise ValueError("--resit and --cap go together. A cap is a percentage: 100 for none.")


def _join(states: dict[Path, dict[str, Any]]) -> tuple[dict[Student, Scores], list[str]]:
    """Return each student's scores. They may have typed one of their ids here and another there."""
    roster, told = Roster(), []
    students: dict[Student, Scores] = {}
    for folder, state in states.items():
        present, nameless = set(), 0
        for result in state["students"]:
            own = [result["id"], *result["aliases"]] if result["id"] else []
            ids = platform_with(result["platform"]).lasting(result["platform"], own)
            if not ids:
                nameless += 1
                continue
            account = ids[0] if ids[0] == result["platform"] else ""
            known = [s for s in map(roster.find, ids) if s and s not in present]
            # Two accounts on one platform are two people, whatever they typed.
            student = next(
                (s for s in known if not (account and s.platform not in ("", account))), None
            )
            if student is None:
                shown = next((text for text in ids if text != account), "")
                student = roster.add(Student(shown, result["name"], account))
            roster.also(student, ids)
            student.name = student.name or result["name"]
            present.add(student)
            scores, total = students.setdefault(student, {}), result["total"]
            if result["handed in"] or total is not None:
                scores[folder] = None if total is None else 100 * total / state["points"]
        if nameless:
            told.append(f"Left out: {nameless} of the rows of {folder.name}, for want of an id.")
    return students, told


def _counted(
    scores: Scores, course: Path, resit: Path | None, cap: float, missing_as_zero: bool
) -> tuple[float | None, str]:
    """Return the percentage that counts for a course, and anything to say about it."""
    first = scores.get(course, 0)
    if first is None:
        return None, "not yet marked"
    if resit in scores and (first < cap or course not in scores):
        if (second := scores[resit]) is None:
            return None, "resit not yet marked"
        if second > first or course not in scores:
            capped = f", capped at {cap:g}%" if second > cap else ""
            return min(second, cap), f"resit {second:.4g}%{capped}"
    if course not in scores:
        return 0 if missing_as_zero else None, "missing"
    return first, "the resit did not raise it" if resit in scores else ""
