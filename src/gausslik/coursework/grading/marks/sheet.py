"""The marking sheet as a file: its columns, and the entries in it. No entry is ever dropped."""

import os
import re
from dataclasses import dataclass
from typing import Any

from gausslik.coursework.course import Course, Item
from gausslik.coursework.csv_tables import (
    Spreadsheet,
    as_csv,
    is_rounded,
    plain,
    read_number,
    read_table,
    strip_decimals,
)
from gausslik.coursework.grading.adjustments import Adjustment
from gausslik.coursework.grading.marks import journal, rubric
from gausslik.coursework.grading.results import Result
from gausslik.coursework.student.records import normal_id

NAME = "marking.csv"
ACCEPT, OWNER, CHECK, TOTAL, COMMENT = "accept", "belongs to", "check", "total override", "comment"
LATE, ADJUSTMENT = "late", "adjustment"
YES, NO = {"yes", "y", "x", "true", "1", "ok"}, {"", "no", "n", "false", "0"}

# A spreadsheet turns the id 007 into 7, so rows are known by a key that it leaves alone: the
# digests of the file, of the student, of the written answers and of all the answers. Then comes
# the number of the last entry in the journal that the row has seen.
_KEY = re.compile(r"(k[0-9a-f]{10}-[0-9a-f]{10}-[0-9a-f]{4}-[0-9a-f]{4})(?:-(\d+))?")
_ABSENT = Result().key  # the file digest of every missing student
_MAXIMUM = re.compile(r"(outof|of|max|maximum)?\d+(points?|pts|marks?)?$")  # as in "(of 2)" or "/2"


@dataclass(eq=False)
class SheetRow:
    cells: dict[str, str]
    seen: int = 0

    def __post_init__(self) -> None:
        self.file, self.student, self.written, self.answers = self.cells["key"][1:].split("-")
        self.absent = self.file == _ABSENT
        self.identity = self.student if self.absent else self.file


def mark_column(item: Item) -> str:
    return f"{item.label} {'mark' if item.by_hand else 'override'}"


class Sheet:
    """The instructor's entries, as they stand in the course folder."""

    def __init__(self, course: Course, last: dict[str, Any]) -> None:
        """`last` is what the last grading recorded."""
        self.course, self.path = course, course.folder / NAME
        # Beside each key: its id, then each "auto" and "late" that we have written there.
        self.shown: dict[str, list[str]] = last["shown"]
        self.most = {mark_column(item): item.points for item in course.items}
        self.most[TOTAL] = course.points
        self.by_hand = [item for item in course.items if item.by_hand]
        notes = [f"{item.label} {part}" for item in self.by_hand for part in ("rubric", COMMENT)]
        self.columns = ["key", "id", "name", "status"]
        for item in self.by_hand:
            parts = ("answer", "facts", "mark", "rubric", COMMENT)
            self.columns += [f"{item.label} {part}" for part in parts]
        self.columns += [COMMENT, "why", "auto", LATE, ADJUSTMENT, ACCEPT, OWNER, CHECK, TOTAL]
        self.columns += [name for name in self.most if name not in self.columns] + ["file"]
        self.entries = [*self.most, *notes, COMMENT, LATE, ADJUSTMENT, ACCEPT, OWNER, CHECK]
        self.own: list[str] = []  # the instructor's own columns, whose cells are entries too
        self.rows: list[SheetRow] = []
        self.separator = ","
        self.content = self.on_disk()
        if self.content:
            # 0.1.0 had none of these, so a column of that name is the instructor's.
            self._read([*notes, LATE, ADJUSTMENT] if self.shown and "sources" not in last else [])
        if self.shown and self.path.exists() and not self.rows:  # as a failed save leaves it
            raise ValueError(
                f"{self.path} has lost its rows. Save it again, or delete it to start a new "
                "sheet. Until then, grades.csv holds the marks that you entered."
            )
        self.journal = journal.read(course.folder)
        seen = max((row.seen for row in self.rows), default=0)
        self.number = max([seen, *(entry.number for entry in self.journal)])
        self._catch_up(self.journal if self.rows else [], seen)

    def on_disk(self) -> bytes:
        return self.path.read_bytes() if self.path.exists() else b""

    def entries_of(self, row: SheetRow) -> dict[str, str]:
        """Return what the instructor entered on a row."""
        entries = {name: row.cells[name] for name in self.entries}
        # We write only words under "late", so a 3 there is theirs even if "auto" was 3 too.
        shown = self.shown.get(row.cells["key"], [])[1:]
        ours = entries[LATE] in shown and read_number(entries[LATE]) is None
        return entries | {LATE: ""} if ours else entries

    @property
    def owners(self) -> dict[str, str]:
        """Whose the instructor says that each file is, by its key."""
        return {row.file: row.cells[OWNER] for row in self.rows if row.cells[OWNER]}

    def enter(self, row: SheetRow, changes: dict[str, str]) -> None:
        """Make entries on a row. They are safe once this returns, though not yet in the file."""
        if problem := self._problem(row.cells | changes):
            raise ValueError(problem[0].upper() + problem[1:])
        made = [
            journal.Entry(self.number + 1, row.cells["key"], row.cells["id"], name, old, new)
            for name, new in changes.items()
            if (old := row.cells[name]) != new
        ]
        journal.append(self.course.folder, made)
        self.journal = journal.read(self.course.folder)
        fresh = [entry for entry in self.journal if entry.number > self.number]
        self._catch_up(fresh, self.number)
        self.number = fresh[-1].number if fresh else self.number

    def save(self) -> bool:
        """Write the rows back, and say whether the file could take them."""
        fresh = self.path.with_name(f".{NAME}.{os.getpid()}")
        try:
            fresh.write_bytes(self.as_csv(self.rows))
            self.path.open("ab").close()  # Excel locks what it has open
            if self.on_disk() != self.content:
                return False
            os.replace(fresh, self.path)
        except PermissionError:
            return False
        finally:
            fresh.unlink(missing_ok=True)
        self.content = self.on_disk()
        return True

    def as_csv(self, rows: list[SheetRow]) -> bytes:
        lines = [[f"{n} (of {self.most[n]:g})" if n in self.most else n for n in self.columns]]
        for row in rows:
            cells = dict(row.cells)
            cells["key"] += f"-{self.number}" if self.number else ""
            # Or a spreadsheet would read these as plain numbers.
            cells[OWNER] = re.sub(r"^(?=\d)", "id ", cells[OWNER])
            cells[ADJUSTMENT] = re.sub(r"^\+\s*", "plus ", cells[ADJUSTMENT])
            lines.append([cells[name] for name in self.columns])
        return as_csv(lines, self.separator, for_excel=True)

    def _read(self, not_ours: list[str]) -> None:
        table = read_table(
            self.path,
            lambda cells: "key" in map(plain, cells),
            "lost its key column. Undo that, or rename the file to start a new sheet.",
        )
        self.separator = table.separator
        names = self._names(table, not_ours)
        lines: dict[tuple[str, str], int] = {}
        for line, values in table.rows:
            cells = dict.fromkeys(self.columns, "") | dict(zip(names, values, strict=True))
            if not (key := _KEY.fullmatch(cells["key"].lower())):
                if any(cells[name] for name in self.entries):
                    raise table.error(
                        line, "this row has entries but no key. Move them to the student's row."
                    )
                continue
            owner = re.sub(r"(?i)^id\s+", "", cells[OWNER])
            row = SheetRow(cells | {"key": key[1], OWNER: owner}, int(key[2] or 0))
            if (first := lines.setdefault((row.file, row.student), line)) != line:
                raise table.error(line, f"{cells['id']} is already on line {first}. Keep one row.")
            if problem := self._problem(row.cells) or self._misplaced(row.cells):
                raise table.error(line, problem)
            self.rows.append(row)

    def _names(self, table: Spreadsheet, not_ours: list[str]) -> list[str]:
        """Return each column's name, and take on those that the instructor has added."""
        known = {plain(name): name for name in self.columns}
        exact = [known.get(re.sub(r"of\d+$", "", plain(cell))) for cell in table.header]
        names = []
        for j, (cell, name) in enumerate(zip(table.header, exact, strict=True)):
            retyped = known.get(_MAXIMUM.sub("", plain(cell)))
            name = name or (retyped if retyped in self.most and retyped not in exact else None)
            names.append(f"my {cell}" if name in not_ours else name or cell or f"column {j + 1}")
            if names[-1] not in self.columns and (cell or any(table.cells(j))):
                for group in (self.columns, self.entries, self.own):
                    group.append(names[-1])
        if len(set(names)) < len(names):
            raise ValueError(f"{self.path} has two columns of one name. Rename or delete one.")
        return names

    def _catch_up(self, entries: list[journal.Entry], seen: int) -> None:
        """Make the entries that the rows have not seen. A row that is gone had seen `seen`."""
        rows = {row.identity: row for row in reversed(self.rows)}
        earliest = min((row.seen for row in self.rows), default=0)
        for entry in entries:
            if entry.number <= earliest or entry.column not in self.entries:
                continue
            blank = dict.fromkeys(self.columns, "") | {"key": entry.key, "id": entry.id}
            row = rows.get(SheetRow(blank).identity)
            if entry.number <= (row.seen if row else seen):
                continue
            if row is None:
                row = SheetRow(blank, seen)
                rows[row.identity] = row
                self.rows.append(row)
            cell = row.cells[entry.column]
            if same(cell, entry.old) or same(cell, entry.new):
                row.cells[entry.column] = entry.new
            elif entry.column != CHECK:
                row.cells[CHECK] = (
                    f"“{entry.column}” was changed to “{entry.new}” on the marking page, and to "
                    f"“{cell}” in a spreadsheet. See that it is right, then empty “{CHECK}”."
                )

    def _problem(self, cells: dict[str, str]) -> str:
        for name, most in self.most.items():
            points = read_number(cells[name])
            if cells[name] and (points is None or not 0 <= points <= most):
                penalty = f" A penalty goes under “{ADJUSTMENT}”." if cells[name][0] == "-" else ""
                return f"“{name}” takes a number from 0 to {most:g}, not {cells[name]!r}.{penalty}"
        try:
            Adjustment.read(cells[ADJUSTMENT], self.course.points)
            for item in self.by_hand:
                rubric.read_ticks(item, cells[f"{item.label} rubric"])
        except ValueError as error:
            return str(error)
        if cells[ACCEPT].lower() not in YES | NO:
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
        student, *ours = self.shown[cells["key"]]
        # A spreadsheet changes ids too: it drops zeros, and makes dates and rounded numbers.
        typed = normal_id(strip_decimals(cells["id"]))
        intact = not read_number(student) or (student.isdigit() and len(student) < 12)
        retyped = typed.isalnum() and typed.lstrip("0") != normal_id(student).lstrip("0")
        if intact and retyped and not cells[OWNER]:
            return (
                f"the id beside this key was “{student}”. If you sorted only some columns, undo "
                f"that. If the file is {cells['id']}'s, put that id under “{OWNER}”."
            )
        for name in ("auto", "status", "why"):
            points = read_number(cells[name])
            if (
                points not in (None, *map(read_number, ours))
                and (points or 0) <= self.course.points
            ):
                return (
                    f"“{name}” is worked out afresh each time. Empty that cell, and put your "
                    f"{points:g} under “{TOTAL}” or one question's override."
                )
        return ""


def same(one: str, other: str) -> bool:
    """Say whether two cells differ at most in how a number is written."""

    def meaning(cell: str) -> Any:
        number = read_number(cell.replace("plus ", "+").removesuffix("%"))
        return cell.split() if number is None else (number, cell.endswith("%"))

    return meaning(one) == meaning(other)
