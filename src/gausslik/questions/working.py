"""The form of an answer that is several lines of working. It holds no solution."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from gausslik.algebra import Notation, NotationError
from gausslik.algebra.budget import Budget
from gausslik.algebra.chains import Chain
from gausslik.algebra.language.definitions import opened
from gausslik.algebra.language.errors import Undeclared
from gausslik.algebra.language.functions import unescaped
from gausslik.algebra.language.lines import Line, count_steps, split_lines
from gausslik.algebra.language.parsing import parse
from gausslik.algebra.language.to_latex import typeset
from gausslik.algebra.language.to_text import tidy
from gausslik.algebra.working.document import Document, Statement
from gausslik.algebra.working.knowledge import Knowledge, Trust
from gausslik.algebra.working.reading import read
from gausslik.questions.forms import AnswerForm, BadAnswer, NoAnswer, Reading, TooLarge

Numbered = list[tuple[int, Line]]  # the start and each step, with the number of its line as typed

MAX_STEPS = 40
MAX_CHARACTERS = 10_000


@lru_cache(maxsize=128)
def _loaded(history: str) -> Notation:
    return Notation.load(json.loads(history))


@dataclass(frozen=True)
class DerivationForm(AnswerForm):
    """Lines in a notation, from a start. The goal and the milestones are here only in words."""

    type = "derivation"
    notation: Sequence[dict[str, Any]]
    start: str
    given: Sequence[str] = ()
    goal: str = ""
    milestones: Sequence[str] = ()
    steps: int = 1  # the fewest that count as working

    @cached_property
    def names(self) -> Notation:
        return _loaded(json.dumps(self.notation))

    @property
    def wanted(self) -> str:
        words = "your working, one line at a time"
        words += f", in at least {self.steps} steps" if self.steps > 1 else ""
        words += f", ending like this: {self.goal}" if self.goal else ""
        if self.milestones:
            words += f". On the way, show a line like this: {'; and one: '.join(self.milestones)}"
        return words

    @property
    def prompt(self) -> str:
        """The first line and the assumptions, in Markdown."""
        given = " and ".join(f"${self.names.latex(line)}$" for line in self.given)
        return f"Start from ${self.names.latex(self.start)}$" + (
            f", given {given}." if given else "."
        )

    @property
    def starter(self) -> str:
        return f'# Start from {self.start}\nanswer = r"""\n...\n"""'

    def preview(self, text: str) -> str:
        """Return the LaTeX of one line as it would be read, or raise `BadAnswer`."""
        try:
            return self.names.preview(text)
        except NotationError as error:
            lines, problem = self.lines([text])
            if problem or not lines[1:]:  # else it starts with a name of the reader's own
                raise BadAnswer(self._explained(error)) from None
            return f"= {typeset(lines[-1][1].tree, self.names.vocabulary)}"

    @cached_property
    def chain(self) -> Chain:
        return Chain(self.names.vocabulary, self.given)

    def lines(self, texts: Sequence[str]) -> tuple[Numbered, str]:
        """Return the start and each step, with the numbers of their lines, and why they stop."""
        return self.parts(texts, None)[::2]

    def parts(
        self, texts: Sequence[str], budget: Budget | None
    ) -> tuple[Numbered, list[Statement], str]:
        """Return the chain from the start, what stands beside it, and why the lines stop.

        With no budget to check them, the lines are all read as that chain, wherever they can be.
        """
        vocabulary, problem = self.names.vocabulary, ""
        start = Line("==", parse(self.start, vocabulary), tidy(self.start))
        kind = Knowledge if budget else Trust
        document = Document(
            kind(self.chain, budget or Budget(), self.chain.vocabulary, is_exact=True)
        )
        document.begin([start.tree], "start")
        try:
            read(document, texts)
        except ValueError as error:
            problem = f"Line {document.clause.number}: {self._explained(error)}"
        first, *others = (
            s
            for s in document.statements
            if not problem or s.number < document.clause.number or not s.number
        )
        found = [(0, start)]
        for step in (s for s in others if s.thread is first.thread):
            line = replace(step.line, tree=opened(step.line.tree, document.vocabulary, vocabulary))
            if len(found) > MAX_STEPS:
                return found, [], f"Line {step.number}: working may have {MAX_STEPS} steps."
            if unknown := line.tree.names & {*document.vocabulary.names} - {*vocabulary.names}:
                return (
                    found,
                    [],
                    f"Line {step.number}: {self._explained(Undeclared(min(unknown), '', ''))}",
                )
            if (line.relation, line.tree) != ("==", found[-1][1].tree):
                found.append((step.number, line))
        return found, [s for s in others if s.thread is not first.thread], problem

    def _explained(self, error: ValueError) -> str:
        if not isinstance(error, Undeclared):
            return str(error)
        names = ", ".join(map(unescaped, self.names.vocabulary.names))
        prose = error.name.isalpha() and error.name[3:] and "#" not in error.hint
        hint = f"{error.hint} {'Put # before any words.' if prose else ''}"
        return tidy(f"{error.name} is not one of this question's names: {names}. {hint}")

    def _read(self, answer: Any) -> Reading:
        parts = list(answer) if isinstance(answer, list | tuple) else [answer]
        parts = [_line(part) for part in parts if part is not ...]
        if sum(map(len, parts)) > MAX_CHARACTERS:
            raise TooLarge(f"Working may have {MAX_CHARACTERS:,} characters.")
        if not (texts := split_lines(parts)):
            raise NoAnswer
        lines, note = self.lines(texts)
        if (
            not note
            and count_steps([line for _, line in lines], self.names.vocabulary) < self.steps
        ):
            note = f"The question asks for at least {self.steps} steps." if self.steps > 1 else ""
        return Reading(list(texts), note=note)


def _line(part: Any) -> str:
    """Return a line as text. It may also come as `Notation.derive` takes it, with its reason."""
    if isinstance(part, str):
        return part
    if isinstance(part, tuple) and len(part) in (2, 3) and all(isinstance(x, str) for x in part):
        cut = 2 if len(part[0].strip(" <>=!≤≥≠")) == 0 else 1
        return " # ".join([" ".join(part[:cut]), *part[cut:]])
    if hasattr(part, "free_symbols") or type(part) in (int, float):
        return str(part)
    raise BadAnswer("Write your working as text between quotes, one line at a time.")
