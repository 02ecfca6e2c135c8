"""A made-up class, on which to try the grading before a real one hands anything in."""

import json
import random
import zipfile
from functools import cache
from pathlib import Path
from typing import Any

from gausslik.coursework.course import Course
from gausslik.coursework.csv_tables import as_csv
from gausslik.coursework.grading.intake.submission import ANSWER_TAG
from gausslik.coursework.student import records
from gausslik.coursework.student.plot import Plot, PlotForm
from gausslik.coursework.student.written import Written
from gausslik.questions import Expression, Function

_WRITTEN = "A made-up student has no opinion, but a real one's answer would stand here."


def answered(course: Course, student: str, slips: dict[str, int] | None = None) -> dict[str, Any]:
    """Return a notebook as a student would have saved it, without the time of running it.

    `slips` says which known mistake the student makes, by its position, for a question's label.
    """
    notebook = json.loads((course.folder / "solution.ipynb").read_bytes())
    cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    cells[0]["source"] = [f"STUDENT_ID = {json.dumps(student, ensure_ascii=False)}"]
    paper = course.paper(student)
    for count, cell in enumerate(cells, start=1):
        cell["execution_count"] = count
        for tag in cell["metadata"].get("tags", [])[1:]:
            label = tag.removeprefix(ANSWER_TAG)
            question, slip = paper.questions[label], (slips or {}).get(label)
            text = ""
            if isinstance(question, Plot):
                values = [_picture()]
            elif isinstance(question, Written):
                values, cell["source"][:-1] = [_WRITTEN], [f"answer = {_WRITTEN!r}\n"]
            else:
                values = list(question.known[0 if slip is None else slip + 1].values)
                if isinstance(question, Expression):
                    text = _text(
                        question.answer if slip is None else question.mistakes[slip].answer
                    )
                if slip is not None and not isinstance(question, Function):
                    cell["source"].insert(-1, f"answer = {text or values!r}\n")
            source = records.source_digest("".join(cell["source"]))
            made = (course.seed, student, paper.fingerprint, label, source, float(count))
            data = records.Record(*made, values, text=text).output("Recorded.")
            cell["outputs"] = [{"output_type": "display_data", "data": data, "metadata": {}}]
    return notebook


_text = cache(str)  # the same formulas serve the whole class, and are slow to print


@cache
def _picture() -> str:
    from matplotlib.figure import Figure

    ax = Figure(figsize=(6, 3), layout="constrained").subplots()
    ax.plot([1, 2, 3, 4, 5], [0.4, -0.7, 0.1, 0.6, -0.4], "o")
    ax.set(xlabel="x", ylabel="residual", title="A real student's plot would stand here")
    return PlotForm().read(ax).values[0]


def sample_class(folder: str | Path, out: str | Path, size: int = 30) -> Path:
    """Write a class's submissions.zip and gradebook.csv into a new folder, as Canvas gives them."""
    course, out, chance = Course(folder), Path(out), random.Random(0)
    if size < 5 or out.exists():
        raise ValueError(f"A sample class needs 5 students or more, and a new folder: not {out}.")
    out.mkdir(parents=True)
    questions = course.paper("").questions.items()
    counts = {k: len(q.mistakes) for k, q in questions if not isinstance(q, Written | Function)}
    rows = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", f"{course.name} (101)"],
        ["    Points Possible", "", "", "", "", f"{course.points:.2f}"],
    ]
    # Not compressed: most of a notebook is the package's zip, which is so already.
    with zipfile.ZipFile(out / "submissions.zip", "w") as archive:
        for number in range(1, size + 1):
            student, care = f"s{number:04}", chance.uniform(0.4, 1)
            rows.append([f"Student, {number}", str(5000 + number), student, student, "A", ""])
            slips = {
                label: int(count * chance.random() ** 2)
                for label, count in counts.items()
                if count and chance.random() > care
            }
            # The last four have the accidents of a real class. The very last hands in nothing.
            accident = size - number
            notebook = answered(course, student[:-1] if accident == 1 else student, slips)
            for cell in notebook["cells"] if accident == 2 else ():
                cell.get("outputs", []).clear()
            late = "_LATE" if number % 25 == 0 else ""
            name, content = (
                f"student{number}{late}_{5000 + number}_{9000 + number}_hw",
                json.dumps(notebook),
            )
            if accident == 3:
                archive.writestr(f"{name}.pdf", b"%PDF-1.7")
            elif accident:
                archive.writestr(f"{name}.ipynb", content)
    (out / "gradebook.csv").write_bytes(as_csv(rows))
    return out
