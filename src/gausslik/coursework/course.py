"""A course folder: the seed, the questions' forms, and its own copy of the assignment."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gausslik.coursework.assignment import Assignment, Paper
from gausslik.coursework.student import records
from gausslik.coursework.student.written import Written

SETTINGS, SOURCE = "course.json", "assignment.md"


@dataclass(frozen=True)
class Item:
    """What is the same about a question for every student."""

    label: str
    title: str
    type: str
    points: float
    starter: str
    rubric: tuple[str, ...]

    @property
    def by_hand(self) -> bool:
        return self.type == "text"


class Course:
    """A folder that `assign` made."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        settings = read_json(self.folder / SETTINGS, "Make the course with `gausslik assign`")
        self.name, self.title = settings["name"], settings["title"]
        self.book_url, self.handout = settings["book"], settings["handout"]
        self.seed = self.handout["seed"]
        self.assignment = Assignment(self.folder / SOURCE)
        questions = self.paper("").questions
        forms = {label: records.dump_form(question.form) for label, question in questions.items()}
        handed_out = self.handout["forms"]
        if changed := [key for key in forms | handed_out if forms.get(key) != handed_out.get(key)]:
            raise ValueError(
                f"In {self.assignment.path}, {', '.join(changed)} no longer asks what the "
                "handout asks. Undo that edit: only answers, mistakes and points may change."
            )
        self.items = [
            Item(
                label,
                self.handout["titles"][label],
                question.form.type,
                question.points,
                question.form.starter,
                tuple(question.rubric) if isinstance(question, Written) else (),
            )
            for label, question in questions.items()
        ]
        self.points = sum(item.points for item in self.items)
        self.auto_points = sum(item.points for item in self.items if not item.by_hand)

    def paper(self, student: str) -> Paper:
        return self.assignment.paper(self.seed, student)


def read_json(path: Path, advice: str) -> dict[str, Any]:
    """Read one of the course folder's own files."""
    try:
        content = json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise ValueError(f"{path} is missing or damaged. {advice}.") from error
    records.require_format(content["format"], str(path))
    return content
