"""A question that a person marks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from gausslik.questions.forms import AnswerForm, BadAnswer, NoAnswer, Reading

LONGEST = 10_000  # characters; a spreadsheet's cell holds 32,767


@dataclass(frozen=True)
class TextForm(AnswerForm):
    """A few sentences."""

    type = "text"
    wanted = "a few sentences, between the quotes"
    starter = 'answer = r"""\n...\n"""'

    def _read(self, answer: Any) -> Reading:
        if not isinstance(answer, str) or len(answer) > LONGEST:
            raise BadAnswer(f"The question asks for {self.wanted}: {LONGEST:,} characters at most.")
        if not answer.strip(". \n"):
            raise NoAnswer
        return Reading([answer.strip()])


@dataclass(frozen=True)
class Written:
    """A written answer, with its rubric and the student's own results for the marker to see."""

    label: str
    rubric: Sequence[str]
    points: float = 1
    facts: str = ""
    form: AnswerForm = TextForm()
