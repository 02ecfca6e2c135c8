"""What is known about one file that was handed in, or about a student who handed in none."""

import re
from dataclasses import dataclass, field

from gausslik.coursework.course import Course
from gausslik.coursework.grading.marking import Mark
from gausslik.coursework.grading.roster import Student
from gausslik.coursework.grading.submission import Submission
from gausslik.coursework.student import records
from gausslik.coursework.tables import show

COLUMNS = ("id", "name", "status", "auto", "auto_max", "total", "note")


@dataclass(eq=False)
class Result:
    file: str = ""  # empty for a missing student
    submission: Submission = field(default_factory=Submission)
    student: Student = field(default_factory=Student)
    counts: bool = True  # false for an earlier attempt or a stray file
    marks: dict[str, Mark] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)  # about the file as a whole
    notes: list[str] = field(default_factory=list)  # worth knowing, but no bar to a mark
    override: float | None = None  # the instructor's own total
    comment: str = ""

    @property
    def key(self) -> str:
        """What tells this file from the others, in this grading and the next."""
        name = re.sub(r"^\(\d+\)/", "", self.file)  # its number depends on the order of the sources
        return records.digest(name, self.submission.checksum)[:10]

    @property
    def reasons(self) -> list[str]:
        """Why a person must look."""
        if self.override is not None or self.doubts:
            return self.doubts
        grouped: dict[str, list[str]] = {}
        for label, mark in self.marks.items():
            if mark.doubt:
                grouped.setdefault(mark.doubt, []).append(label)
        return [f"{', '.join(labels)}: {doubt}." for doubt, labels in grouped.items()]

    @property
    def status(self) -> str:
        if not self.counts:
            return "not counted"
        return "review" if self.reasons else "graded" if self.file else "missing"

    def points(self, label: str) -> float | None:
        """Return a question's mark, or None if nobody has decided it."""
        return self.marks[label].decided if label in self.marks and not self.doubts else None

    def auto(self, course: Course) -> float | None:
        """Return the automatic points so far. Undecided ones never show as a zero."""
        marks = [self.points(item.label) for item in course.items if not item.by_hand]
        earned = sum(mark or 0 for mark in marks)
        return earned if earned or None not in marks else None

    @property
    def total(self) -> float | None:
        if self.doubts or self.override is not None:
            return None if self.doubts else self.override
        marks = [mark.decided for mark in self.marks.values()]
        return sum(mark or 0 for mark in marks) if marks and None not in marks else None


def grade_rows(course: Course, results: list[Result]) -> list[list[str]]:
    """Return the rows of grades.csv."""
    labels = [item.label for item in course.items]
    rows = [[*COLUMNS[:-1], *labels, COLUMNS[-1]]]
    for result in results:
        marks = [result.auto(course), course.auto_points, result.total, *map(result.points, labels)]
        name = result.student.name or ("" if result.student.id else result.file)
        note = " ".join(result.reasons + result.notes)
        rows.append([result.student.id, name, result.status, *map(show, marks), note])
    return rows
