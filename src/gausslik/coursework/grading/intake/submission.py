"""Read the answers out of a saved notebook. Nothing in it is run or trusted."""

import base64
import json
import re
from dataclasses import dataclass, field, replace
from typing import Any

from gausslik.coursework.student import records
from gausslik.coursework.student.plot import LARGEST
from gausslik.coursework.student.records import Record
from gausslik.coursework.student.written import LONGEST

ANSWER_TAG, GIVEN_TAG = "answer:", "given"

# The backslashes let it find the id in the raw text of a damaged notebook too.
_TYPED_ID = re.compile(r"""STUDENT_ID {0,9}= {0,9}(?:\\?["']([^"'\\\n]{0,200})\\?["']|(\d+))""")


@dataclass
class AnswerCell:
    """What a notebook holds for one question."""

    source: str = ""
    record: Record | None = None
    edited: bool = False  # since the run that made the record
    error: str = ""  # the name of the exception, if the cell raised one and left no record
    undefined: str = ""  # the name that it missed, if that was a NameError
    notes: str = ""  # text cells that the student added just above or below it
    picture: str = ""  # the last one that the cell shows, in base64
    place: int = -1  # of its cell, in the submission's code

    @property
    def rank(self) -> tuple[bool, float, bool]:
        """Of the copies of a cell that hold an answer, the one run last counts."""
        if not self.record:
            return False, -1, not self.error
        blank = self.record.problem == records.UNANSWERED and not self.edited
        return not blank, self.record.time, not self.edited


@dataclass
class Submission:
    """The answers in one file, or the reason why it has none that we can read."""

    typed: str = ""  # the id in the first code cell
    answers: dict[str, AnswerCell] = field(default_factory=dict)
    problem: str = ""
    checksum: str = ""  # of the whole file
    code: list[str] = field(default_factory=list)  # the cells that the student may have written

    @property
    def latest(self) -> Record | None:
        found = (answer.record for answer in self.answers.values() if answer.record)
        return max(found, key=lambda record: record.time, default=None)

    @property
    def student(self) -> str:
        """The id that the notebook claims."""
        return self.typed or (clean(self.latest.student, 200) if self.latest else "")


def clean(text: str, longest: int = LONGEST) -> str:
    """Return a stranger's text, cut to length, with only characters that a file can hold."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\ud800-\udfff]", "", text[:longest]).strip()


def as_png(text: str) -> str:
    """Return a stranger's base64 in its plain form if it holds a PNG, and otherwise nothing."""
    try:
        content = base64.b64decode(text if len(text) <= LARGEST else "")
    except ValueError:
        return ""
    return base64.b64encode(content).decode() if content.startswith(b"\x89PNG\r\n\x1a\n") else ""


def read_submission(content: bytes) -> Submission:
    """Read a file that was handed in, whatever it is."""
    try:
        notebook = json.loads(content)
    except (ValueError, RecursionError):
        start = content[:100_000].decode("utf-8", "replace")
        if start.lstrip().startswith("{"):
            return Submission(_typed_id(start), problem="The notebook is cut short or damaged.")
        what = "is not a notebook (.ipynb)" if content else "is empty"
        return Submission(_typed_id(start), problem=f"The file {what}.")
    try:
        return read_notebook(notebook)
    except (AttributeError, LookupError, TypeError, json.JSONDecodeError):
        return Submission(problem="The file is not a notebook of format 4, or it is damaged.")
    except ValueError as error:
        return Submission(problem=str(error))


def read_notebook(notebook: Any) -> Submission:
    submission = Submission()
    above: list[AnswerCell] = []
    loose = ""  # the student's own text since the last cell that we gave them
    for cell in notebook["cells"]:
        source, tags = "".join(cell["source"]), cell.get("metadata", {}).get("tags", [])
        # One key press turns an answer cell into a text cell, so look in those too.
        found = _answers(source, tags, cell.get("outputs", []))
        for label, answer in found.items():
            answer.notes, answer.place = loose, len(submission.code)
            if answer.rank >= submission.answers.get(label, answer).rank:
                submission.answers[label] = answer
        if cell["cell_type"] == "code":
            submission.typed = submission.typed or _typed_id(source)
        if cell["cell_type"] == "code" or found:
            ours = len(source) > 2 * LONGEST or "work.seal(" in source  # the package, or the data
            submission.code.append("" if ours else source)
            above, loose = list(found.values()), ""
        elif GIVEN_TAG in tags:
            above, loose = [], ""
        elif above:
            above[0].notes = f"{above[0].notes}\n{source}"[:LONGEST]
        else:
            loose = f"{loose}\n{source}"[:LONGEST]
    return submission


def _answers(source: str, tags: list[str], outputs: list[Any]) -> dict[str, AnswerCell]:
    labels = [tag.removeprefix(ANSWER_TAG) for tag in tags if tag.startswith(ANSWER_TAG)]
    failure: dict[str, Any] = next((out for out in outputs if out["output_type"] == "error"), {})
    error = clean(str(failure.get("ename", "")), 60)
    name = re.match(r"name '(\w{1,100})' is not defined", str(failure.get("evalue")))
    if "work.record" in source:  # far quicker than the pattern, in the cell with the package
        labels += records.CALL.findall(source)
    shown = [output.get("data", {}) for output in outputs]
    pictures = ["".join(data["image/png"]) for data in shown if labels and "image/png" in data]
    blank = AnswerCell(source[: 2 * LONGEST], picture=as_png(pictures[-1]) if pictures else "")
    failed = replace(blank, error=error, undefined=name[1] if name else "")
    found = {label: replace(failed) for label in labels}
    for record in filter(None, map(Record.in_output, shown)):
        edited = record.source != records.source_digest(source)
        found[record.question] = replace(blank, record=record, edited=edited)
    return found


def _typed_id(source: str) -> str:
    for match in _TYPED_ID.finditer(source):
        before = source[max(0, match.start() - 200) : match.start()].rpartition("\n")[2]
        if "#" not in before:
            return clean(match[1] or match[2] or "")
    return ""
