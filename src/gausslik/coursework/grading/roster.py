"""Who is in the class, from any CSV file with an id column or a platform's own export."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from gausslik.coursework.platforms import Platform, Sender, platform_of
from gausslik.coursework.student.records import normal
from gausslik.coursework.tables import Spreadsheet, is_rounded, plain, read_table, whole

# The columns that may hold what students type, likeliest first.
_IDS = [
    *("student id", "sis user id", "id number", "sid", "student number", "student no"),
    *("matriculation number", "sis login id", "id", "user id", "username", "login", "login id"),
    *("netid", "identifier", "email", "email address"),
]
_PLAIN_IDS = {plain(name) for name in _IDS}
# Any other short header that says so, such as "Student ID Number" or "Matrikelnummer".
_SAYS_ID = re.compile(r"\bid\b|matri[ck]|(student|candidate|registration) ?(n[or]\b|num|#)", re.I)


@dataclass(eq=False)
class Student:
    id: str = ""
    name: str = ""
    platform: str = ""  # "canvas 1234" or "moodle 56"
    aliases: list[str] = field(default_factory=list)  # every id that the roster gives them
    late: str = ""  # by how much, where the roster says


class Roster:
    """Students, found by any of their ids or by the name of a file."""

    def __init__(self, students: Iterable[Student] = (), *, holds_ids: bool = False) -> None:
        self.holds_ids = holds_ids  # whether the ids that students type are in it
        self.students: list[Student] = []
        self._by: dict[tuple[str, str], list[Student]] = defaultdict(list)
        for student in students:
            self.add(student)

    def add(self, student: Student) -> Student:
        self.students.append(student)
        last, comma, first = student.name.partition(",")
        words = [first, last] if comma else student.name.rsplit(maxsplit=1)
        keys = {("name", plain("".join(order))) for order in (words, words[::-1])}
        keys |= {("alias", normal(alias)) for alias in student.aliases}
        for key in keys | {("platform", student.platform), ("id", normal(student.id))}:
            self._by[key].append(student)
        return student

    def also(self, student: Student, ids: Iterable[str]) -> None:
        """Find a student by these ids too."""
        for text in ids:
            if student not in self._by["alias", normal(text)]:
                self._by["alias", normal(text)].append(student)

    def holding(self, text: str) -> list[Student]:
        """Return the students who have this id."""
        key = normal(text)
        return (self._by.get(("id", key)) or self._by.get(("alias", key), [])) if key else []

    def find(self, text: str) -> Student | None:
        return _only(self.holding(text))

    def on_platform(self, platform: str) -> Student | None:
        return _only(self._by.get(("platform", platform), [])) if platform else None

    def named_by(self, source: Sender, typed: str = "") -> Student | None:
        """Return the one student whom a file's name identifies."""
        if student := self.on_platform(source.platform):
            return student
        words = re.split(r"([\W_]+)", re.sub(r"\(\d+\)", "", source.rest))[:200]
        runs = {
            "".join(words[i:j]) for i in range(0, len(words), 2) for j in range(i + 1, i + 12, 2)
        }
        # A short id, as in hw_1.ipynb, counts only as the whole of a name.
        stems = {part.removesuffix(Path(part).suffix) for part in source.rest.split("/")}
        found = {self.find(run) for run in runs if len(run) > 2 or run in stems} - {None}
        if source.name and (student := _only(self._by.get(("name", plain(source.name)), []))):
            return student if not student.platform else None
        claimed = self.find(typed)
        return claimed if claimed in found else _only(list(found))


def _only(students: list) -> Student | None:
    return students[0] if len(students) == 1 else None


def read_class_list(path: Path) -> Spreadsheet:
    """Read a roster or a gradebook from its header down."""

    def is_header(cells: list[str]) -> bool:
        return any(map(_heads_ids, cells)) or sum(map(bool, cells)) >= 7

    return read_table(path, is_header, "no id column. Head the students' ids with the word id.")


def _heads_ids(cell: str) -> bool:
    words = cell.replace("_", " ")
    short = len(words.split()) <= 4 and not re.search(r"[\d,;|\t]", words)
    return plain(cell) in _PLAIN_IDS or (short and bool(_SAYS_ID.search(words)))


def students_of(table: Spreadsheet, typed: Collection[str] = ()) -> tuple[dict[int, Student], bool]:
    """Return the student on each line, and whether the table holds the ids that they typed."""
    platform = platform_of(table)
    own = platform.own_column(table)
    rows = [(line, [*cells]) for line, cells in table.rows if own is None or cells[own]]
    named = [j for j in map(table.column, _IDS) if j is not None]
    if own is None:
        named += [j for j, cell in enumerate(table.header) if _heads_ids(cell) and j not in named]
    columns = platform.id_columns(table, named)
    if not columns or not rows:
        raise ValueError(f"{table.path} needs a column headed id, with a student on each row.")
    wanted = {normal(text) for text in typed} - {""}
    padded = with_zeros(wanted)
    for j in columns:
        if all(whole(cells[j]) != cells[j] for _, cells in rows if cells[j]):
            for _, cells in rows:
                cells[j] = cells[j] if cells[j] in wanted else whole(cells[j])
        # A spreadsheet takes the zeros from all of a column's ids, or from none.
        if j != own and not any(cells[j].startswith("0") for _, cells in rows):
            for _, cells in rows:
                cells[j] = padded.get(cells[j], cells[j])

    def hits(j: int) -> tuple[int, int]:
        cells = [normal(cells[j]) for _, cells in rows]
        return len(wanted & {*cells, *(x.partition("@")[0] for x in cells)}), sum(map(bool, cells))

    main = max(columns, key=hits)
    _check_ids(table, rows, main)
    if own is not None:
        _check_ids(table, rows, own)
    students, late, names = {}, platform.lateness(table), _name_columns(table, platform)
    for line, cells in rows:
        ids = [cells[j] for j in [main, *columns] if cells[j]]
        if not ids:
            raise table.error(line, "this row has no id. Give it one, or delete the row.")
        aliases = ids + [text.partition("@")[0] for text in ids if "@" in text]
        number = "" if own is None else f"{platform.name} {re.sub(r'^[^0-9]+', '', cells[own])}"
        name = " ".join(word for j in names for word in cells[j].split())
        students[line] = Student(ids[0], name, number, aliases, late.get(line, ""))
    return students, own is None or 2 * hits(main)[0] >= len(wanted)


def with_zeros(ids: Iterable[str]) -> dict[str, str]:
    """Return each id by what a spreadsheet leaves of it, where only one id leaves that.

    >>> with_zeros(["007", "08", "8", "ann"])
    {'7': '007'}
    """
    found = defaultdict(set)
    for text in filter(str.isdigit, ids):
        found[text.lstrip("0") or "0"].add(text)
    return {short: min(full) for short, full in found.items() if len(full) == 1}


def read_roster(path: Path, typed: Collection[str] = ()) -> Roster:
    students, holds_ids = students_of(read_class_list(path), typed)
    return Roster(students.values(), holds_ids=holds_ids)


def _check_ids(table: Spreadsheet, rows: list[tuple[int, list[str]]], column: int) -> None:
    seen: dict[str, int] = {}
    for line, cells in rows:
        text = cells[column]
        if is_rounded(text):
            raise table.error(
                line, f"a spreadsheet has rounded an id to {text}. Export the file afresh."
            )
        if text and seen.setdefault(normal(text), line) != line:
            raise table.error(
                line, f"the id {text} is already on line {seen[normal(text)]}. Remove one of them."
            )


def _name_columns(table: Spreadsheet, platform: Platform) -> list[int]:
    first = table.column("first name", "given name", "forename", "first")
    last = table.column("last name", "surname", "family name", "last")
    parts, full = [j for j in (first, last) if j is not None], platform.name_column(table)
    return parts if len(parts) == 2 or full is None else [full]
