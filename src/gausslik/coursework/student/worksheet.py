"""The student's side: it makes their data and records their answers, and knows no right one."""

import json
import textwrap
import time
from dataclasses import replace
from typing import Any

import numpy as np

from gausslik.coursework.student import records
from gausslik.coursework.student.records import UNANSWERED
from gausslik.questions.forms import BadAnswer, NoAnswer

NO_ID = (
    "STUDENT_ID is empty, so these are not your data. "
    "Type your id in the first code cell, then run every cell again."
)
_OLD_ID = "You have changed STUDENT_ID since your data were made. Run every cell again."


def start(student: Any, handout: str) -> "Worksheet":
    """Begin an assignment, from a student's id and the description that the notebook carries."""
    from IPython import get_ipython

    work = Worksheet(str(student).strip(), json.loads(handout))
    if shell := get_ipython():
        work.namespace = shell.user_ns
        shell.events.register("pre_run_cell", lambda info: work.begin(info.raw_cell))
    print(f"Ready, {work.student}." if work.student else NO_ID)
    return work


class Worksheet:
    """One student's assignment, known in their notebook as `work`."""

    def __init__(self, student: str, handout: dict[str, Any]) -> None:
        records.require_format(handout["format"], "This notebook")
        self.student, self.seed, self.titles = student, handout["seed"], handout["titles"]
        self.forms = {label: records.load_form(form) for label, form in handout["forms"].items()}
        self.data = ""
        self.cell = ""  # the source of the cell that is running
        self.namespace: dict[str, Any] = {}
        self.latest: dict[str, records.Record] = {}

    def begin(self, cell: str) -> None:
        """Note which cell is about to run. Its old output, with any record in it, is now gone."""
        self.cell = cell
        for label in records.CALL.findall(cell):
            self.latest.pop(label, None)

    def generator(self) -> np.random.RandomState:
        """Return the student's own random stream, from its start."""
        return records.generator(self.seed, self.student)

    def seal(self, *data: Any) -> None:
        """Note which data the answers will be about."""
        self.data = records.fingerprint(*data)

    def record(self, label: str, answer: Any) -> None:
        """Put an answer in the cell's output, where saving the notebook keeps it."""
        from IPython.display import display

        display(self.output(label, answer), raw=True)

    def output(self, label: str, answer: Any) -> dict[str, str]:
        """Return the output that records an answer and says whether its form is right."""
        if label not in self.forms:
            raise ValueError(f"There is no question {label!r}. They are: {', '.join(self.forms)}.")
        if not self.data:
            raise ValueError("Run the cell that makes your data first, then this one again.")
        cell = records.source_digest(self.cell)
        record = records.Record(self.seed, self.student, self.data, label, cell, time.time())
        try:
            reading = self.forms[label].read(answer)
            record = replace(record, values=reading.values, used=list(reading.used))
            message = f"Recorded: {describe(self.forms[label].type, reading.values)}"
        except NoAnswer:
            record, message = replace(record, problem=UNANSWERED), UNANSWERED
        except BadAnswer as error:
            record, message = replace(record, problem=str(error)), f"Not recorded. {error}"
        self.latest[label] = record
        return {"text/plain": f"{message}\n{self._warning()}".strip(), records.MIME: record.dumps()}

    def summary(self) -> None:
        """List the questions that have no recorded answer, and say how to hand in."""
        done = {label for label, record in self.latest.items() if record.values is not None}
        lines = [f"{len(done)} of {len(self.forms)} answers are recorded."]
        lines += [
            f"  Still to do: {self.titles[label]}" for label in self.forms if label not in done
        ]
        lines += [
            self._warning(),
            "Now SAVE the notebook, with its outputs, and hand in that file.",
        ]
        print("\n".join(filter(None, lines)))

    def _warning(self) -> str:
        typed = str(self.namespace.get("STUDENT_ID", self.student))
        if records.normal(typed) != records.normal(self.student):
            return _OLD_ID
        return "" if self.student else NO_ID


def describe(kind: str, values: list[Any]) -> str:
    """Return a recorded answer in a few words."""
    if kind == "text":
        return textwrap.shorten(values[0], 70, placeholder=" …")
    if kind in ("function", "expression"):
        return "your function" if kind == "function" else "your formula"
    shown = [value if isinstance(value, str) else f"{value:.10g}" for value in values[:12]]
    return ", ".join(shown) + ", …" * (len(values) > 12)
