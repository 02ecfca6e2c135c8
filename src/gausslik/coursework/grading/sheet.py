"""The marking sheet, where the instructor enters marks and overrides. No entry is ever dropped."""

import re
from dataclasses import dataclass, replace

from gausslik.coursework.course import Course
from gausslik.coursework.grading.marking import Mark
from gausslik.coursework.grading.results import Result
from gausslik.coursework.student.records import digest, normal
from gausslik.coursework.tables import as_csv, is_rounded, plain, read_number, read_table, show
from gausslik.questions import Verdict

NAME = "marking.csv"
ACCEPT, OWNER, CHECK, TOTAL, COMMENT = "accept", "belongs to", "check", "total override", "comment"

# A spreadsheet turns the id 007 into 7, so rows are known by a key that it leaves alone: the
# digests of the file, of the student, of the written answers and of all the answers.
_KEY = re.compile(r"k([0-9a-f]{10})-([0-9a-f]{10})-([0-9a-f]{4})-([0-9a-f]{4})")
_YES, _NO = {"yes", "y", "x", "true", "1", "ok"}, {"", "no", "n", "false", "0"}
_CHANGED = "The answers changed after you marked them. Check your entries, then empty this cell."


@dataclass(eq=False)
class SheetRow:
    file: str
    student: str
    written: str
    answers: str
    cells: dict[str, str]


class Sheet:
    """The instructor's entries, as they stand in the course folder."""

    def __init__(self, course: Course, shown: dict[str, list[str]]) -> None:
        """`shown` holds the id and auto that the last grading wrote beside each key."""
        self.course, self.path, self.shown = course, course.folder / NAME, shown
        self.unused: list[str] = []  # whose entries apply to nothing in this grading
        self.written = [item.label for item in course.items if item.by_hand]
        self.marks = {f"{i.label} {'mark' if i.by_hand else 'override'}": i for i in course.items}
        self.most = {name: item.points for name, item in self.marks.items()} | {
            TOTAL: course.points
        }
        self.columns = ["key", "id", "name", "status"]
        for label in self.written:
            self.columns += [f"{label} answer", f"{label} facts", f"{label} mark"]
        self.columns += [COMMENT, "why", "auto", ACCEPT, OWNER, CHECK, TOTAL]
        self.columns += [name for name in self.marks if name not in self.columns] + ["file"]
        self.entries = [*self.most, COMMENT, ACCEPT, OWNER, CHECK]
        self.rows: list[SheetRow] = []
        self.separator = ","
        self.content = self.on_disk()
        if self.content:
            self._read()
        if shown and self.path.exists() and not self.rows:  # as a failed save leaves it
            raise ValueError(
                f"{self.path} has lost its rows. Save it again, or delete it to start a new "
                "sheet. Until then, grades.csv holds the marks that you entered."
            )

    def on_disk(self) -> bytes:
        return self.path.read_bytes() if self.path.exists() else b""

    def _read(self) -> None:
        table = read_table(
            self.path,
            lambda cells: "key" in map(plain, cells),
            "lost its key column. Undo that, or rename the file to start a new sheet.",
        )
        self.separator = table.separator
        known = {plain(name): name for name in self.columns}
        names = [
            known.get(re.sub(r"of\d+$", "", plain(cell)), cell or f"column {j + 1}")
            for j, cell in enumerate(table.header)
        ]
        if len(set(names)) < len(names):
            raise ValueError(f"{self.path} has two columns of one name. Rename or delete one.")
        for j, name in enumerate(names):  # the instructor's own columns are entries too
            if name not in self.columns and (table.header[j] or any(c[j] for _, c in table.rows)):
                self.columns.append(name)
                self.entries.append(name)
        lines: dict[str, int] = {}
        for line, values in table.rows:
            cells = dict.fromkeys(self.columns, "") | dict(zip(names, values, strict=True))
            key = _KEY.fullmatch(cells["key"].lower())
            if not key and not self._entered(cells):
                continue
            if not key:
                raise table.error(
                    line, "this row has entries but no key. Move them to the student's row."
                )
            if (first := lines.setdefault(key[1] + key[2], line)) != line:
                raise table.error(line, f"{cells['id']} is already on line {first}. Keep one row.")
            cells[OWNER] = re.sub(r"(?i)^id\s+", "", cells[OWNER])
            if problem := self._problem(cells) or self._misplaced(cells):
                raise table.error(line, problem)
            self.rows.append(SheetRow(key[1], key[2], key[3], key[4], cells))

    def _problem(self, cells: dict[str, str]) -> str:
        for name, most in self.most.items():
            points = read_number(cells[name])
            if cells[name] and (points is None or not 0 <= points <= most):
                return f"“{name}” takes a number from 0 to {most:g}, not {cells[name]!r}."
        if cells[ACCEPT].lower() not in _YES | _NO:
            return f"“{ACCEPT}” takes yes or nothing, not {cells[ACCEPT]!r}."
        if is_rounded(cells[OWNER]):
            return (
                f"a spreadsheet has rounded “{OWNER}” to {cells[OWNER]}. "
                "Type it again with the word id in front, as in “id 123”."
            )
        return ""

    def _misplaced(self, cells: dict[str, str]) -> str:
        """Notice a correction that was typed over one of our cells, where it would be lost."""
        if cells["key"] not in self.shown:
            return ""
        student, auto = self.shown[cells["key"]]
        points = read_number(cells["auto"])
        # A spreadsheet changes ids too: it drops zeros, and makes dates and rounded numbers.
        typed = normal(cells["id"])
        intact = not read_number(student) or (student.isdigit() and len(student) < 12)
        retyped = typed.isalnum() and typed.lstrip("0") != normal(student).lstrip("0")
        if intact and retyped and not cells[OWNER]:
            return (
                f"the id beside this key was “{student}”. If you sorted only some columns, undo "
                f"that. If the file is {cells['id']}'s, put that id under “{OWNER}”."
            )
        if points is not None and points != read_number(auto) and points <= self.course.points:
            return (
                f"“auto” is worked out afresh each time. Empty that cell, and put your {points:g} "
                f"under “{TOTAL}” or one question's override."
            )
        return ""

    def _entered(self, cells: dict[str, str]) -> bool:
        return any(cells[name] for name in self.entries)

    @property
    def owners(self) -> dict[str, str]:
        """Whose the instructor says that each file is, by its key."""
        return {row.file: row.cells[OWNER] for row in self.rows if row.cells[OWNER]}

    def apply(self, results: list[Result]) -> bytes:
        """Apply the entries to the results, and return the sheet that shows both."""
        by_file = {
            (row.file, row.student * (row.file == _ABSENT)): row for row in reversed(self.rows)
        }
        by_student = {r.student: r for r in reversed(self.rows) if r.file != _ABSENT}
        lines, used = [], set()
        for result in results:
            row = self._row(result)
            old = by_file.get((row.file, row.student * (not result.file)))
            if old is None and result.file and result.counts:  # a new file from the same student
                old = by_student.get(row.student)
            if old:
                used.add(old)
                row.cells |= {name: old.cells[name] for name in self.entries}
                row.cells[OWNER] *= old.file == row.file
                if self._outdated(old, row):
                    row.cells[CHECK] = _CHANGED
            self._enter(result, row.cells)
            row.cells |= {"status": result.status, "why": " ".join(result.reasons + result.notes)}
            lines.append(row.cells)
        gone = [row.cells for row in self.rows if row not in used and self._entered(row.cells)]
        self.shown = {c["key"]: [c["id"], c["auto"]] for c in lines}
        self.unused = [cells["id"] or cells["file"] for cells in gone]
        lines += [cells | {"status": "not in this grading", "why": ""} for cells in gone]
        for cells in lines:
            if cells[OWNER][:1].isdigit():  # or the spreadsheet would read it as a number
                cells[OWNER] = f"id {cells[OWNER]}"
        header = [f"{n} (of {self.most[n]:g})" if n in self.most else n for n in self.columns]
        rows = [header, *([cells[name] for name in self.columns] for cells in lines)]
        return as_csv(rows, self.separator, for_excel=True)

    def _row(self, result: Result) -> SheetRow:
        student, marks = result.student, result.marks
        cells = dict.fromkeys(self.columns, "")
        cells |= {"id": student.id, "name": student.name, "file": result.file}
        for label in self.written if marks else ():
            cells |= {f"{label} answer": marks[label].answer, f"{label} facts": marks[label].facts}
        if result.submission.latest:
            cells["auto"] = show(sum(mark.points or 0 for mark in marks.values()))
        answers = result.submission.answers
        records = {label: answers[label].record for label in marks if label in answers}
        values = [(label, record and record.values) for label, record in records.items()]
        who = student.platform or normal(student.id) or result.file
        row = SheetRow(
            result.key,
            digest(who if result.counts else [result.file])[:10],
            digest([cells[f"{label} answer"] for label in self.written])[:4],
            digest(values if result.submission.latest else result.submission.checksum)[:4],
            cells,
        )
        cells["key"] = f"k{row.file}-{row.student}-{row.written}-{row.answers}"
        return row

    def _outdated(self, old: SheetRow, new: SheetRow) -> bool:
        """Say whether an entry was made about answers that have since changed."""
        written = [f"{label} mark" for label in self.written]
        others = [name for name in [*self.most, ACCEPT] if name not in written]
        return (old.written != new.written and any(old.cells[name] for name in written)) or (
            old.answers != new.answers and any(old.cells[name] for name in others)
        )

    def _enter(self, result: Result, cells: dict[str, str]) -> None:
        result.comment, result.override = cells[COMMENT], read_number(cells[TOTAL])
        entered = {
            item: read_number(cells[name]) for name, item in self.marks.items() if cells[name]
        }
        accepted = cells[ACCEPT].lower() in _YES and bool(result.file)
        if accepted or result.override is not None or len(entered) == len(self.marks):
            result.doubts.clear()
        if result.override is not None and not result.submission.latest:
            for mark in result.marks.values():  # a total for a PDF decides no single question
                mark.doubt = "not recorded"
        for item, points in entered.items():
            mark = result.marks.get(item.label, Mark(None))
            verdict = Verdict(points == item.points, "Marked by your instructor.")
            result.marks[item.label] = replace(mark, points=points, verdict=verdict, doubt="")
        for item in self.course.items if entered else ():  # a missing student has no marks yet
            result.marks.setdefault(item.label, Mark(None))
        for mark in result.marks.values() if accepted else ():
            mark.doubt = ""
        if cells[CHECK]:
            result.doubts.append("The answers changed after they were marked by hand.")


_ABSENT = Result().key  # the file key of every missing student
