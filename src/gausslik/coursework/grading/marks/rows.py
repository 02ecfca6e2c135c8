"""One row of the marking sheet: the entries that stand in it, and what a change replaces.

An entry replaces only those that its marker had seen. So logs can be joined in any order, and
two that neither marker knew of both stand, until a person chooses between them.
"""

import secrets
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from gausslik.coursework.csv_tables import read_number
from gausslik.coursework.grading.marks.journal import Entry
from gausslik.coursework.grading.results import Result
from gausslik.coursework.student.records import digest

ACCEPT, OWNER, CHECK, TOTAL, COMMENT = "accept", "belongs to", "check", "total override", "comment"
LATE, ADJUSTMENT, HISTORY = "late", "adjustment", "history"
YES, NO = {"yes", "y", "x", "true", "1", "ok"}, {"", "no", "n", "false", "0"}

_ABSENT = Result().key  # the file digest of every missing student


def identity(key: str) -> str:
    """Return what a row is about: a file, or else a student who handed in none."""
    file, student, *_ = key[1:].split("-")
    return student if file == _ABSENT else file


def standing(entries: Iterable[Entry]) -> list[Entry]:
    """Return the entries that no other replaces, oldest first."""
    known = {entry.uid: entry for entry in entries}
    replaced = {uid for entry in known.values() for uid in entry.replaces}
    return sorted((known[uid] for uid in known.keys() - replaced), key=lambda x: (x.time, x.uid))


@dataclass(eq=False)
class SheetRow:
    cells: dict[str, str]
    entries: list[Entry] = field(default_factory=list)  # those that stand

    def __post_init__(self) -> None:
        # A spreadsheet turns the id 007 into 7, so rows are known by a key that it leaves alone:
        # the digests of the file, of the student, of the written answers and of all the answers.
        self.file, self.student, self.written, self.answers = self.cells["key"][1:].split("-")
        self.absent = self.file == _ABSENT
        self.identity = identity(self.cells["key"])

    @property
    def disputes(self) -> dict[str, list[Entry]]:
        """The cells in which different values stand. An empty one disputes nothing."""
        cells = defaultdict(list)
        for entry in (x for x in self.entries if x.new and x.column != CHECK):
            cells[entry.column].append(entry)
        return {
            column: [first, *others]
            for column, (first, *others) in cells.items()
            if not all(same(column, first.new, other.new) for other in others)
        }

    @property
    def entered(self) -> dict[str, str]:
        """The cells as the entries fill them. One in dispute shows the latest."""
        cells = {entry.column: entry.new for entry in self.entries if entry.new}
        notes = [cells.get(CHECK, "")]
        for column, entries in self.disputes.items():
            values = " and ".join(f"“{entry.new}” from {entry.marker}" for entry in entries)
            notes.append(f"“{column}” has {values}.")
        if notes[1:]:
            notes.append(f"Choose on the page, or put the sheet right and empty its “{CHECK}”.")
        return cells | {CHECK: " ".join(notes).strip()}

    def changes(self, cells: dict[str, str]) -> dict[str, str]:
        """Return the cells that differ from the entries. To empty `check` settles each dispute."""
        entered = self.entered
        settled = self.disputes if cells.get(CHECK) == "" else {}
        changed = {name: x for name, x in cells.items() if not same(name, x, entered.get(name, ""))}
        return {name: entered[name] for name in settled} | changed

    def entry(self, column: str, new: str, marker: str, *, is_read: bool = False) -> Entry:
        """Make an entry. One that is read from a sheet gets the same uid each time it is read."""
        earlier = [entry for entry in self.entries if entry.column == column]
        seen = sorted({uid for entry in earlier for uid in (entry.uid, *entry.replaces)})
        uid = digest(self.identity, column, new, seen)[:12] if is_read else secrets.token_hex(6)
        time = datetime.now(UTC).isoformat(timespec="microseconds")
        old, key = self.entered.get(column, ""), self.cells["key"]
        return Entry(uid, marker, time, key, self.cells["id"], column, old, new, seen)


def same(column: str, one: str, other: str) -> bool:
    """Say whether two cells differ at most in how a number is written. An id is no number."""

    def meaning(cell: str) -> Any:
        number = read_number(cell.replace("plus ", "+").removesuffix("%"))
        return cell.split() if number is None or column == OWNER else (number, cell.endswith("%"))

    return one == other or meaning(one) == meaning(other)
