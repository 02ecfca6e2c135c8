"""An assignment's MyST file: its cells, and the questions that it sets each student."""

import contextlib
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from gausslik import book
from gausslik.coursework import attachments
from gausslik.coursework.student import records
from gausslik.coursework.student.written import Written
from gausslik.questions import Question
from gausslik.questions.exercises import run_cell
from gausslik.questions.question import Indistinct

SHIPPED = Path(__file__).parent / "assignments"
NAMES = ("likelihood", "inference", "assumptions", "practice", "laboratory")
ROLES = ("data", "question", "solution")
HIDDEN = "hidden"  # a second tag for the data cell, whose code students then do not see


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
    folder: Path | None = None  # where its cells run, if they name files

    @cached_property
    def fingerprint(self) -> str:
        return records.fingerprint(*self.data.values())

    def question_given(self, label: str, own: dict[str, Any]) -> Question | None:
        """Return a question as it would be if `own` held the right answers to earlier ones."""
        _, source, namespace = self.builds_on[label]
        kept = dict(self.namespace)
        # Helpers from earlier cells look their names up in the one namespace.
        self.namespace.update(
            namespace, earlier=lambda key, /, **at: substitute(own.get(key, self.answer(key)), at)
        )
        try:
            with np.errstate(all="ignore"):
                return self.run(source)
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

    def earlier(self, label: str) -> list[str]:
        """Return the questions on which this one builds directly."""
        return self.builds_on[label][0] if label in self.builds_on else []

    def run(self, source: str) -> Any:
        with contextlib.chdir(self.folder) if self.folder else contextlib.nullcontext():
            return run_cell(source, self.namespace)


def substitute(answer: Any, values: dict[str, Any]) -> Any:
    """Return a formula with these values for its symbols: numbers, arrays or other formulas."""
    if not values:
        return answer
    import sympy as sp

    def at(*point: Any) -> Any:
        named = dict(zip(values, map(sp.S, point), strict=True))
        result = answer.xreplace({s: named.get(str(s), s) for s in answer.free_symbols})
        return result if result.free_symbols else float(result)

    # As floats, for a power of whole numbers can take for ever.
    points = np.broadcast(
        *(x if isinstance(x, sp.Basic) else np.multiply(x, 1.0) for x in values.values())
    )
    return np.reshape([at(*point) for point in points], points.shape)[()]


def visible(markdown: str) -> str:
    """Drop the author's comments, which a student could read in the cell's source."""
    return re.sub(r"(?s:<!--.*?-->)|(?m:^ {0,3}%.*\n?)", "", markdown)


class Assignment:
    """The cells of an assignment, which the instructor wrote or chose, and which we may run."""

    def __init__(self, path: Path) -> None:
        self.path, self.cells = path, book.cells(path)
        self.code = {name: [c.source for c in self.cells if role(c) == name] for name in ROLES}
        if len(self.code["data"]) != 1 or not self.code["question"]:
            raise ValueError(
                f"{path} needs one code cell tagged data, and at least one tagged question."
            )
        self.files = attachments.named_in(self.cells, path)

    def copy_files(self, folder: Path) -> None:
        """Put the data files and pictures that the assignment names into another folder."""
        for file in self.files:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_bytes((self.path.parent / file).read_bytes())

    def passages(self) -> list[tuple[str, str]]:
        """Return each question's wording, from its heading on, and the source of its solution."""
        found, wording = [], ""
        for cell, after in zip(self.cells, [*self.cells[1:], self.cells[0]], strict=True):
            if cell.cell_type == "markdown":
                wording = re.split(r"(?m)^(?=##+ )", f"{wording}\n\n{visible(cell.source)}")[-1]
            elif role(cell) == "question":
                found.append((wording.strip(), after.source if role(after) == "solution" else ""))
                wording = ""
        return found

    def paper(self, seed: str, student: str) -> Paper:
        """Make a student's data, and from them each question."""
        namespace: dict[str, Any] = {"rng": records.generator(seed, student)}
        paper = Paper(namespace, {}, folder=self.path.absolute().parent if self.files else None)
        self._run(self.code["data"][0], paper)
        paper.data = {name: x for name, x in namespace.items() if name[0] != "_" and _is_data(x)}
        asked: list[str] = []

        def earlier(label: str, /, **values: Any) -> Any:
            asked.append(label)
            return substitute(paper.answer(label), values)

        namespace["earlier"] = earlier
        for source in self.code["question"]:
            before = dict(namespace)
            asked.clear()
            question = self._run(source, paper)
            self._add(paper, question, source)
            if asked:
                paper.builds_on[question.label] = list(dict.fromkeys(asked)), source, before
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

    def _run(self, source: str, paper: Paper) -> Any:
        try:
            return paper.run(source)
        except Indistinct as clash:
            paper.clashes.append(str(clash))
            return clash.question
        except Exception as error:
            raise ValueError(f"In {self.path}, this cell raised {error!r}:\n{source}") from error


def _is_data(value: Any) -> bool:
    plain = isinstance(value, int | float | str | list | tuple)
    return plain or (hasattr(value, "__array__") and not isinstance(value, type))
