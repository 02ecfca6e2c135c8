"""Turn an assignment into the students' notebook and the solution notebook."""

import json
import re
from typing import Any

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from gausslik.coursework.assignment import Assignment, Paper, role
from gausslik.coursework.grading.submission import ANSWER_TAG, GIVEN_TAG
from gausslik.coursework.student import records
from gausslik.coursework.student.written import Written
from gausslik.questions.forms import ChoiceForm

_HOW = """\
## Before you start

1. This notebook needs the `gausslik` package. {install}
2. Type your student id between the quotes in the next cell. **Your data follow from it**, so your \
numbers will differ from everyone else's.
3. Work in each answer cell, and run it. Its last line records your answer in the cell's output. \
It tells you whether the answer has the right form, not whether it is right. Add cells as you like.
4. Let Python keep every digit: there is no need to round, in a function or in an answer. \
A number rounded part-way through can spoil the decimals that the question asks for.
5. When you have finished, choose *Run All*, **save**, and hand in this `.ipynb` file. \
Don't clear the outputs: they are what is marked."""


def titles(assignment: Assignment, paper: Paper) -> dict[str, str]:
    """Return the title of each question, which is the heading between it and the one before."""
    labels, found, heading = iter(paper.questions), {}, ""
    for cell in assignment.cells:
        if cell.cell_type == "markdown":
            heading = [heading, *re.findall(r"^##+ (.+)$", _visible(cell.source), re.M)][-1]
        elif role(cell) == "question":
            label = next(labels)
            found[label], heading = heading.strip() or label, ""
    return found


def describe(assignment: Assignment, paper: Paper, seed: str) -> dict[str, Any]:
    """Return all that a student's notebook needs to know about the questions."""
    forms = {label: records.dump_form(question.form) for label, question in paper.questions.items()}
    headings = titles(assignment, paper)
    return {"format": records.FORMAT, "seed": seed, "titles": headings, "forms": forms}


def notebook(
    assignment: Assignment, paper: Paper, handout: dict[str, Any], install: str, *, solved: bool
) -> Any:
    """Return the notebook, with each answer cell empty or solved."""
    cells, questions = [], iter(paper.questions.values())
    for index, cell in enumerate(assignment.cells):
        if cell.cell_type == "markdown":
            cells.append(_text(_visible(cell.source)))
        elif role(cell) == "data":
            seal = f"work.seal({', '.join(paper.data)})"
            cells.append(new_code_cell(f"rng = work.generator()\n\n{cell.source}\n\n{seal}"))
        elif role(cell) == "question":
            question = next(questions)
            source = assignment.cells[index + 1].source if solved else question.form.starter
            cells += [_text(_terms(question, solved)), _answer(question.label, source)]
        elif cell.cell_type == "code" and not role(cell):
            cells.append(new_code_cell(cell.source))

    # What students must do first stands under the title and its introduction.
    title, heading, rest = cells[0].source.partition("\n## ")
    carried = json.dumps(handout, ensure_ascii=False, separators=(",", ":"))
    setup = (
        "# Run this cell as it is. It describes the questions.\n"
        "from gausslik.coursework import start\n\n"
        f"work = start(STUDENT_ID, {carried!r})"
    )
    cells[:1] = [
        _text(title),
        _text(_HOW.format(install=install)),
        new_code_cell('STUDENT_ID = ""'),
        new_code_cell(setup, metadata={"jupyter": {"source_hidden": True}}),
        *([_text(heading + rest)] if rest else []),
    ]
    cells += [_text("## Handing in"), new_code_cell("work.summary()")]
    for index, cell in enumerate(cells):
        cell.id = f"cell-{index}"
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})


def _visible(markdown: str) -> str:
    """Drop the author's comments, which a student could read in the cell's source."""
    return re.sub(r"(?s:<!--.*?-->)|(?m:^%.*\n?)", "", markdown)


def _text(markdown: str) -> Any:
    return new_markdown_cell(markdown.strip(), metadata={"tags": [GIVEN_TAG]})


def _answer(label: str, source: str) -> Any:
    # Without raises-exception, Run All would stop at an error and wipe every later record.
    tags = ["raises-exception", ANSWER_TAG + label]
    return new_code_cell(f'{source}\n\nwork.record("{label}", answer)', metadata={"tags": tags})


def _terms(question: Any, solved: bool) -> str:
    form, lines = question.form, []
    if isinstance(form, ChoiceForm):
        lines += [f"- **{a}.** {text}" for a, text in zip(form.letters, form.options, strict=True)]
    worth = f"{question.points:g} point{'s' * (question.points != 1)}"
    lines += ["", f"*{worth}. Give {form.wanted}.*"]
    if solved and isinstance(question, Written):
        lines += ["", "**Rubric**", "", *(f"- {line}" for line in question.rubric)]
    return "\n".join(lines)
