"""An assignment's MyST file: its cells, and the questions that it sets each student."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from gausslik import book
from gausslik.coursework.student import records
from gausslik.coursework.student.written import Written
from gausslik.questions import Question
from gausslik.questions.exercises import run_cell
from gausslik.questions.question import Indistinct

SHIPPED = Path(__file__).parent / "assignments"
NAMES = ("likelihood", "inference", "assumptions", "practice")
ROLES = ("data", "question", "solution")


def locate(name: str | Path) -> Path:
    """Return the file of one of the book's assignments, or of the instructor's own."""
    path = SHIPPED / f"{name}.md" if name in NAMES else Path(name)
    if not path.is_file():
        raise ValueError(
            f"There is no assignment {name}. Give one of {', '.join(NAMES)}, "
            "or the path of your own MyST file."
        )
    return path


def role(cell: Any) -> str:
    """Return "data", "question" or "solution", or "" for a cell that students get as it is."""
    return next((tag for tag in cell.metadata.get("tags", ()) if tag in ROLES), "")


@dataclass
class Paper:
    """The questions as one student's data make them."""

    namespace: dict[str, Any]
    data: dict[str, Any]
    questions: dict[str, Question | Written] = field(default_factory=dict)
    clashes: list[str] = field(default_factory=list)  # where these data hide a known mistake
    # For a question that builds on others: their labels, its source and the names that it saw.
    builds_on: dict[str, tuple[list[str], str, dict[str, Any]]] = field(default_factory=dict)

    def following(self, label: str, own: dict[str, Any]) -> Question | None:
        """Return a question as it follows from the student's own earlier answers, if it does."""
        earlier, source, namespace = self.builds_on.get(label, ([], "", {}))
        if not own.keys() & earlier:
            return None
        kept = dict(self.namespace)
        # Helpers from earlier cells look their names up in the one namespace.
        self.namespace.update(namespace, earlier=lambda key: own.get(key, self.answer(key)))
        try:
            with np.errstate(all="ignore"):
                return run_cell(source, self.namespace)
        except Indistinct as clash:
            return clash.question
        except Exception:  # nothing follows from, say, a negative variance
            return None
        finally:
            self.namespace.update(kept)

    def answer(self, label: str) -> Any:
        question = self.questions.get(label)
        if not isinstance(question, Question):
            raise ValueError(f"earlier({label!r}) names no automatic question above it.")
        return question.answer


class Assignment:
    """The cells of an assignment, which the instructor wrote or chose, and which we may run."""

    def __init__(self, path: Path) -> None:
        self.path, self.cells = path, book.cells(path)
        self.code = {name: [c.source for c in self.cells if role(c) == name] for name in ROLES}
        if len(self.code["data"]) != 1 or not self.code["question"]:
            raise ValueError(
                f"{path} needs one code cell tagged data, and at least one tagged question."
            )

    def paper(self, seed: str, student: str) -> Paper:
        """Make a student's data, and from them each question."""
        namespace: dict[str, Any] = {"rng": records.generator(seed, student)}
        self._run(self.code["data"][0], namespace)
        data = {name: x for name, x in namespace.items() if name[0] != "_" and _is_data(x)}
        paper = Paper(namespace, data)
        asked: list[str] = []

        def earlier(label: str) -> Any:
            asked.append(label)
            return paper.answer(label)

        namespace["earlier"] = earlier
        for source in self.code["question"]:
            before = dict(namespace)
            asked.clear()
            try:
                question = self._run(source, namespace)
            except Indistinct as clash:
                question = clash.question
                paper.clashes.append(str(clash))
            self._add(paper, question, source)
            if asked:
                paper.builds_on[question.label] = list(asked), source, before
        return paper

    def _add(self, paper: Paper, question: Any, source: str) -> None:
        if not isinstance(question, Question | Written):
            raise ValueError(f"In {self.path}, this cell must end with a question:\n{source}")
        if question.label in paper.questions or not re.fullmatch(
            r"[a-z][a-z0-9_-]*", question.label
        ):
            raise ValueError(
                f"In {self.path}, the label {question.label!r} must be used once, start with a "
                "letter, and hold only small letters, digits, - and _."
            )
        paper.questions[question.label] = question

    def _run(self, source: str, namespace: dict[str, Any]) -> Any:
        try:
            return run_cell(source, namespace)
        except Indistinct:
            raise
        except Exception as error:
            raise ValueError(f"In {self.path}, this cell raised {error!r}:\n{source}") from error


def _is_data(value: Any) -> bool:
    plain = isinstance(value, int | float | str | list | tuple)
    return plain or (hasattr(value, "__array__") and not isinstance(value, type))
