"""The rule of regrading: a mark once given stands until its answer or its key changes.

So a stricter release neither lowers a mark nor sends it to review. A kinder one does raise it.
"""

from dataclasses import replace
from typing import Any

from gausslik.coursework.csv_tables import show
from gausslik.coursework.grading.intake.sandbox import FINDINGS
from gausslik.coursework.grading.marks.entries import MarkedClass
from gausslik.coursework.grading.marks.rows import ACCEPT, ADJUSTMENT, CHECK, TOTAL, YES
from gausslik.coursework.grading.marks.sheet import Sheet
from gausslik.coursework.grading.results import Mark, Result


def uphold(
    sheet: Sheet, earlier: list[Result], files: list[Result], reruns: dict[str, Any]
) -> None:
    """Put back each earlier mark that stands, and note on each file which marks have moved."""
    accepted = {row.file for row in sheet.rows if row.cells[ACCEPT].lower() in YES}
    given = {old.key: _given(old, old.key in accepted) for old in earlier}
    by_answer = {m.basis[0]: m for own in reversed(given.values()) for m in own.values() if m.basis}
    by_file = {old.key: old for old in earlier}
    for file in files:
        old = by_file.get(file.key, Result())
        if old.assignment == file.assignment:  # the same file, and the same keys
            standing = given[old.key]
            if standing and file.doubts and not old.doubts and not _rerun_failed(file, reruns):
                file.notes.append(f"It keeps its marks, but deserves a look. {file.doubts[0]}")
                file.attempt, file.marks, file.doubts = old.attempt, file.marks | old.marks, []
        else:  # find each by the digest of its answer and key, and of any error carried into it
            answers = {mark.basis[0]: label for label, mark in file.marks.items() if mark.basis}
            found = {label: by_answer[x] for x, label in answers.items() if x in by_answer}
            standing = {label: m for label, m in found.items() if answers.keys() >= {*m.basis}}
        for label in filter(standing.get, file.marks):
            file.marks[label] = _better(file, label, standing[label])
        _note_moves(old, file)


def _given(old: Result, accepted: bool) -> dict[str, Mark]:
    """Return a file's marks, less those that still wait for review."""
    decided = (label for label in old.marks if accepted or old.points(label) is not None)
    return {label: old.marks[label] for label in decided if old.marks[label].points is not None}


def _rerun_failed(file: Result, reruns: dict[str, Any]) -> bool:
    return "problem" in reruns.get(file.attempt.checksum, {})


def _better(file: Result, label: str, standing: Mark) -> Mark:
    """Return today's mark, unless it is lower than the one that stands or newly needs review."""
    mark = file.marks[label]
    new_doubt = mark.doubt not in ("", standing.doubt)
    if new_doubt and mark.doubt in FINDINGS:  # --rerun has found that the answer is not as saved
        return mark
    if mark.points is None or not (new_doubt or mark.points < (standing.points or 0)):
        return mark
    file.kept[label] = mark.points
    if new_doubt:
        file.notes.append(f"{label} keeps its mark, but deserves a look: {mark.doubt}.")
    return replace(standing, basis=standing.basis or mark.basis)


def _note_moves(old: Result, file: Result) -> None:
    file.was = dict(old.was)
    for label in filter(old.marks.get, file.marks):
        before, now = old.marks[label].points, file.marks[label].points
        if before is not None and now is not None and round(now - before, 4):
            file.was[label], file.moved[label] = before, round(now - before, 4)


def keep_penalties(sheet: Sheet, marked: MarkedClass) -> list[str]:
    """Turn each total that was typed as a penalty into one, once the marks under it move.

    Left as a total, it would become a bonus when they fell. Return whose were turned.
    """
    turned = []
    for result, row in marked.rows.items():
        moved = sum(x for k, x in result.moved.items() if k not in result.entered)
        if moved and result.override and result.earned is not None:
            penalty = round(result.override - (result.earned - moved), 4)
            if penalty < 0:
                penalty += result.adjustment.points if result.adjustment else 0
                penalty = max(penalty, -sheet.course.points)
                adjustment = f"+{show(penalty)}" if penalty > 0 else show(penalty)
                sheet.enter(row, {TOTAL: "", ADJUSTMENT: adjustment})
                turned.append(f"{result.student.id} ({adjustment})")
    return turned


def question_totals(sheet: Sheet, marked: MarkedClass, most: float) -> list[str]:
    """Send each typed total to review, if the points available are no longer `most`.

    15 of 29 would otherwise become 15 of 27. Return whose were sent.
    """
    now, sent = sheet.course.points, []
    note = f"The total was given out of {show(most)}, and there are now {show(now)} points."
    for result, row in marked.rows.items():
        if result.override and most != now:
            sheet.enter(row, {CHECK: f"{row.cells[CHECK].replace(note, '')} {note}".strip()})
            sent.append(result.student.id)
    return sent
