"""A course's hand marks: its log, with whatever a sheet has changed. No entry is ever dropped."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from gausslik.coursework.course import Course
from gausslik.coursework.grading.marks import journal
from gausslik.coursework.grading.marks.journal import Entry
from gausslik.coursework.grading.marks.rows import LATE, OWNER, SheetRow, identity, same, standing
from gausslik.coursework.grading.marks.sheet_file import SheetFile

NAME = "marking.csv"


class Sheet:
    """The entries as they stand. Nothing is written until one is made, or the rows are saved."""

    def __init__(self, course: Course, last: dict[str, Any], marker: str = "") -> None:
        """`last` is what the last grading recorded."""
        self.course, self.path, self.marker = course, course.folder / NAME, marker
        self.file, self.content = SheetFile(course, last), self.on_disk()
        self.log = journal.read(course.folder)
        self.logged = set(self.log)
        self.rows: list[SheetRow] = []
        if self.content:
            self.rows, entries = self.read(self.path, marker or journal.SPREADSHEET)
            self.log = {entry.uid: entry for entry in entries} | self.log
        if last["shown"] and self.path.exists() and not self.rows:  # as a failed save leaves it
            raise ValueError(
                f"{self.path} has lost its rows. Save it again, or delete it to have it written "
                "afresh. Until then, grades.csv holds the marks that you entered."
            )
        read = {row: self.file.entries_in(row.cells) for row in self.rows}
        self.add([])
        # Whose rows lacked an entry, or had one that has since been replaced.
        self.stale = [row.cells["id"] for row, cells in read.items() if row.changes(cells)]

    def on_disk(self) -> bytes:
        return self.path.read_bytes() if self.path.exists() else b""

    def read(self, path: Path, marker: str) -> tuple[list[SheetRow], list[Entry]]:
        """Read a sheet as the entries that it was written from, and the changes made to them."""
        found = dict(self.file.read(path))
        for row in found:
            cells = self.file.entries_in(row.cells)
            # To delete one of our columns erases nothing, but a marker may delete their own.
            own = {x.column for x in row.entries if x.column in self.file.own}
            own |= {x.column for x in row.entries if x.column not in self.file.columns}
            changes = row.changes(dict.fromkeys(own, "") | cells).items()
            row.entries += [row.entry(name, new, marker, is_read=True) for name, new in changes]
        entries = [entry for row in found for entry in row.entries]
        if seen := {row.identity: number for row, number in found.items() if number is not None}:
            entries += _waiting(path.parent, seen, entries)
        return list(found), entries

    def add(self, entries: Iterable[Entry]) -> None:
        """Take in some entries, and fill the rows from all that now stand."""
        self.log |= {entry.uid: entry for entry in entries if entry.uid not in self.log}
        self.standing = defaultdict[str, list[Entry]](list)
        rows = {row.identity: row for row in reversed(self.rows)}
        for entry in standing(self.log.values()):
            self.standing[about := identity(entry.key)].append(entry)
            if entry.new:
                self.file.take_on(entry.column)
            if entry.new and about not in rows:
                rows[about] = SheetRow({"key": entry.key, "id": entry.id})
                self.rows.append(rows[about])
        blank = dict.fromkeys(self.file.columns, "")
        for row in self.rows:
            row.entries = self.standing[row.identity]
            late = "" if self.file.entries_in(row.cells).get(LATE) else row.cells.get(LATE, "")
            cleared = dict.fromkeys(self.file.entries, "") | {LATE: late}
            row.cells = blank | row.cells | cleared | row.entered

    @property
    def owners(self) -> dict[str, str]:
        """Whose a marker says that each file is, by its key."""
        return {row.file: row.cells[OWNER] for row in self.rows if row.cells[OWNER]}

    def enter(self, row: SheetRow, cells: dict[str, str]) -> None:
        """Make entries on a row. They are safe once this returns, though not yet in the sheet."""
        if problem := self.file.problem(row.cells | cells):
            raise ValueError(problem[0].upper() + problem[1:])
        # To enter a value that is in dispute is to choose it.
        changes = row.changes(cells) | {x: cells[x] for x in row.disputes if x in cells}
        made = [row.entry(name, new, self.marker or journal.PAGE) for name, new in changes.items()]
        made = [replace(entry, time=made[0].time) for entry in made]  # one step, to undo as one
        journal.append(self.course.folder, made)
        self.logged |= {entry.uid for entry in made}
        self.add(made)

    def follow(self, rows: list[SheetRow]) -> None:
        """Go over to the rows of a new grading, in which entries may have moved to another file."""
        left = [SheetRow({x: row.cells[x] for x in ("key", "id")}) for row in self.rows]
        made = []
        for row in {row.identity: row for row in (*left, *rows)}.values():
            markers = {entry.column: entry.marker for entry in row.entries}
            cells = dict.fromkeys(self.file.entries, "") | self.file.entries_in(row.cells)
            row.entries = self.standing[row.identity]
            for name, new in row.changes(cells).items():
                made.append(row.entry(name, new, markers.get(name, "grading"), is_read=True))
        self.rows = rows
        self.add(made)

    def keep(self) -> None:
        """Log what was read from sheets. Until then, an open spreadsheet may take its own back."""
        journal.append(
            self.course.folder, (x for x in self.log.values() if x.uid not in self.logged)
        )
        self.logged = set(self.log)

    def save(self) -> bool:
        """Write the rows back, and say whether the file could take them."""
        fresh = self.path.with_name(f".{NAME}.{os.getpid()}")
        try:
            fresh.write_bytes(self.file.as_csv(self.rows))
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


def _waiting(folder: Path, seen: dict[str, int], entries: list[Entry]) -> list[Entry]:
    """Return the entries of 0.2.0's page that its sheet does not show yet."""
    made: list[Entry] = []
    for line in journal.waiting(folder, min(seen.values())):
        about, column = identity(line["key"]), line["column"]
        if line["number"] > seen.get(about, max(seen.values())):
            cell = [x for x in (*entries, *made) if (identity(x.key), x.column) == (about, column)]
            row = SheetRow(line, [x for x in standing(cell) if same(column, x.new, line["old"])])
            made.append(row.entry(column, line["new"], journal.PAGE, is_read=True))
    return made
