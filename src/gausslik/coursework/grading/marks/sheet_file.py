"""The marking sheet as a file: its columns, what each may hold, and the rows read from a copy."""

import re
from collections.abc import Iterator
from pathlib import Path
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
from gausslik.coursework.grading.marks.rows import (
    ACCEPT,
    ADJUSTMENT,
    CHECK,
    COMMENT,
    HISTORY,
    LATE,
    NO,
    OWNER,
    TOTAL,
    YES,
    SheetRow,
    identity,
)
from gausslik.coursework.student.records import normal_id

# In 0.2.0 a key ended in the number of the last line of the log that its row had seen.
_KEY = re.compile(r"(k[0-9a-f]{10}-[0-9a-f]{10}-[0-9a-f]{4}-[0-9a-f]{4})(?:-(\d+))?")
_MAXIMUM = re.compile(r"(outof|of|max|maximum)?\d+(points?|pts|marks?)?$")  # as in "(of 2)" or "/2"


def mark_column(item: Item) -> str:
    return f"{item.label} {'mark' if item.by_hand else 'override'}"


class SheetFile:
    """The layout of one course's sheet, which takes on the columns that markers have added."""

    def __init__(self, course: Course, last: dict[str, Any]) -> None:
        """`last` is what the last grading recorded."""
        self.course, self.separator = course, ","
        # Beside each key: its id, then each "auto" and "late" that we have written there.
        self.shown: dict[str, list[str]] = dict(last["shown"])
        self.most = {mark_column(item): item.points for item in course.items}
        self.most[TOTAL] = course.points
        self.by_hand = [item for item in course.items if item.by_hand]
        notes = [f"{item.label} {part}" for item in self.by_hand for part in ("rubric", COMMENT)]
        self.columns = ["key", "id", "name", "status"]
        for item in self.by_hand:
            parts = ("answer", "facts", "mark", "rubric", COMMENT)
            self.columns += [f"{item.label} {part}" for part in parts]
        self.columns += [COMMENT, "why", "auto", LATE, ADJUSTMENT, ACCEPT, OWNER, CHECK, TOTAL]
        # A comment on an automatic question is rare, so its column is written only once used.
        self.rare = [f"{item.label} {COMMENT}" for item in course.items if not item.by_hand]
        self.columns += [x for x in self.most if x not in self.columns] + [*self.rare, "file"]
        notes += self.rare
        self.entries = [*self.most, *notes, COMMENT, LATE, ADJUSTMENT, ACCEPT, OWNER, CHECK]
        self.own: list[str] = []  # the markers' own columns, whose cells are entries too
        # A release that had no such column leaves one of that name as the instructor's.
        is_first = self.shown and "sources" not in last
        self.not_ours = [*notes, LATE, ADJUSTMENT] if is_first else self.rare

    def take_on(self, column: str) -> None:
        if column not in self.columns:
            for group in (self.columns, self.entries, self.own):
                group.append(column)

    def entries_in(self, cells: dict[str, str]) -> dict[str, str]:
        """Return those of a row's cells that a marker fills in."""
        entries = {name: cells[name] for name in self.entries if name in cells}
        # We write only words under "late", so a 3 there is theirs even if "auto" was 3 too.
        late, shown = entries.get(LATE, ""), self.shown.get(cells["key"], [])[1:]
        return entries | {LATE: ""} if late in shown and read_number(late) is None else entries

    def as_csv(self, rows: list[SheetRow]) -> bytes:
        columns = [n for n in self.columns if n not in self.rare or any(r.cells[n] for r in rows)]
        header = [f"{n} (of {self.most[n]:g})" if n in self.most else n for n in columns]
        lines = [[*header, f"{HISTORY} (leave as it is)"]]
        for row in rows:
            cells = dict(row.cells)
            # Or a spreadsheet would read these as plain numbers.
            cells[OWNER] = re.sub(r"^(?=\d)", "id ", cells[OWNER])
            cells[ADJUSTMENT] = re.sub(r"^\+\s*", "plus ", cells[ADJUSTMENT])
            history = journal.pack(row.entries, self.shown.get(cells["key"], []))
            lines.append([*(cells[name] for name in columns), history])
        return as_csv(lines, self.separator, for_excel=True)

    def read(self, path: Path) -> Iterator[tuple[SheetRow, int | None]]:
        """Yield each row, with the entries that it was written from, or else what it had seen."""
        table = read_table(
            path,
            lambda cells: "key" in map(plain, cells),
            "lost its key column. Undo that, or rename the file to have it written afresh.",
        )
        self.separator = table.separator
        history = table.column(f"{HISTORY} (leave as it is)")
        names, lines = self._names(table, history), dict[tuple[str, str], int]()
        for line, values in table.rows:
            cells = {"id": ""} | {name: values[j] for j, name in names.items()}
            if not (key := _KEY.fullmatch(cells["key"].lower())):
                if any(cells.get(name) for name in self.entries):
                    raise table.error(
                        line, "this row has entries but no key. Move them to the student's row."
                    )
                continue
            cells["key"] = key[1]
            if OWNER in cells:
                cells[OWNER] = re.sub(r"(?i)^id\s+", "", cells[OWNER])
            entries, shown = journal.unpack("" if history is None else values[history])
            row = SheetRow(cells, [x for x in entries if identity(x.key) == identity(key[1])])
            if ours := self.shown.get(key[1], shown):  # another copy may have shown other sums
                self.shown[key[1]] = [ours[0], *sorted({*ours[1:], *shown[1:]})]
            if (first := lines.setdefault((row.file, row.student), line)) != line:
                raise table.error(line, f"{cells['id']} is already on line {first}. Keep one row.")
            whole = dict.fromkeys(self.columns, "") | cells
            if problem := self.problem(whole) or self._misplaced(whole):
                raise table.error(line, f"{problem} The row is {cells['id'] or 'nobody'}'s.")
            yield row, int(key[2] or 0) if history is None else None

    def _names(self, table: Spreadsheet, history: int | None) -> dict[int, str]:
        """Return each column's name by its place."""
        known = {plain(name): name for name in self.columns}
        exact = [known.get(re.sub(r"of\d+$", "", plain(cell))) for cell in table.header]
        names = {}
        for j, (cell, name) in enumerate(zip(table.header, exact, strict=True)):
            retyped = known.get(_MAXIMUM.sub("", plain(cell)))
            name = name or (retyped if retyped in self.most and retyped not in exact else None)
            if j != history and (cell or any(table.cells(j))):
                is_theirs = history is None and name in self.not_ours
                names[j] = f"my {cell}" if is_theirs else name or cell or f"column {j + 1}"
                self.take_on(names[j])
        if len(set(names.values())) < len(names):
            raise ValueError(f"{table.path} has two columns of one name. Rename or delete one.")
        return names

    def problem(self, cells: dict[str, str]) -> str:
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
