"""A course, the files that its students hand in, and the instructor's spreadsheet."""

import csv
import json
import zipfile
from pathlib import Path

from gausslik.coursework import kernel
from gausslik.coursework.course import Course
from gausslik.coursework.grading.run import grade
from gausslik.coursework.setting.sample import answered
from gausslik.coursework.student import records

# Made by the first release, and never to be made again: later releases must still grade it.
FORMAT_1 = Path(__file__).with_name("format-1")


def read_csv(path, separator=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=separator))


def code_cell(source):
    return {"cell_type": "code", "source": source, "metadata": {}, "outputs": []}


def cell_of(notebook, label):
    return next(c for c in notebook["cells"] if f"answer:{label}" in c["metadata"].get("tags", []))


def put(notebook, label, source):
    cell_of(notebook, label)["source"] = f'{source}\nwork.record("{label}", answer)'


def rerecord(cell, **fields):
    data = cell["outputs"][0]["data"]
    data[records.MIME] = json.dumps(json.loads(data[records.MIME]) | fields)


def with_id(path, student):
    text = path.read_text(encoding="utf-8")
    return json.loads(text.replace('STUDENT_ID = \\"\\"', f'STUDENT_ID = \\"{student}\\"'))


def run(notebook, seconds=None):
    """Run a notebook in a real kernel, and keep its outputs as saving it would."""
    cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    for cell, fresh in zip(cells, kernel.execute(notebook, seconds)["cells"], strict=True):
        cell["outputs"] = fresh["outputs"]
    return notebook


class Classroom:
    def __init__(self, folder):
        self.folder, self.inbox = folder, folder.parent / "inbox"
        self.course, self.sheet = Course(folder), folder / "marking.csv"
        self.inbox.mkdir(exist_ok=True)

    def answered(self, student, **slips):
        return answered(self.course, student, slips)

    def hand_in(self, name, content):
        path = self.inbox / name
        path.parent.mkdir(exist_ok=True, parents=True)
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return path

    def solved_by(self, *students):
        for student in students:
            self.hand_in(f"{student}.ipynb", self.answered(student))

    def zip(self, entries):
        path = self.folder.parent / "submissions.zip"
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in entries.items():
                archive.writestr(
                    name, content if isinstance(content, bytes) else json.dumps(content)
                )
        return path

    def write(self, name, text):
        path = self.folder.parent / name
        path.write_bytes(text.encode())
        return path

    def grade(self, source=None, roster=None, **options):
        """Return the rows of grades.csv, by id, or by name where there is no id."""
        roster = self.write("roster.csv", roster) if roster else ""
        self.summary = str(grade(self.folder, source or self.inbox, roster=roster, **options))
        return {row["id"] or row["name"]: row for row in read_csv(self.folder / "grades.csv")}

    def enter(self, who, entries):
        """Fill in cells on the first row with this id or file."""
        rows = read_csv(self.sheet)
        row = next(row for row in rows if who in (row["id"], row["file"]))
        for name, value in entries.items():
            row[next((key for key in row if key.startswith(name)), name)] = value
        self.save(rows, list(row))

    def save(self, rows, names, separator=","):
        with self.sheet.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, names, delimiter=separator)
            writer.writeheader()
            writer.writerows(rows)

    def feedback(self, student):
        return (self.folder / "feedback" / f"{student}.html").read_text(encoding="utf-8")

    def snapshot(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}
