"""Read who is in the class from any CSV file with an id column, or a platform's own export."""

import re
from collections.abc import Collection
from pathlib import Path

from gausslik.coursework.csv_tables import (
    Spreadsheet,
    is_rounded,
    plain,
    read_table,
    strip_decimals,
)
from gausslik.coursework.grading.intake.roster import Roster, with_zeros
from gausslik.coursework.grading.results import Student
from gausslik.coursework.platforms import Platform, platform_of
from gausslik.coursework.student.records import normal_id

# The columns that may hold what students type, likeliest first.
_IDS = [
    *("student id", "sis user id", "id number", "sid", "student number", "student no"),
    *("matriculation number", "sis login id", "id", "user id", "username", "login", "login id"),
    *("netid", "identifier", "email", "email address"),
]
_PLAIN_IDS = {plain(name) for name in _IDS}
# Any other short header that says so, such as "Student ID Number" or "Matrikelnummer".
_SAYS_ID = re.compile(r"\bid\b|matri[ck]|(student|candidate|registration) ?(n[or]\b|num|#)", re.I)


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
    wanted = {normal_id(text) for text in typed} - {""}
    padded = with_zeros(wanted)
    for j in columns:
        if all(strip_decimals(cells[j]) != cells[j] for _, cells in rows if cells[j]):
            for _, cells in rows:
                cells[j] = cells[j] if cells[j] in wanted else strip_decimals(cells[j])
        # A spreadsheet takes the zeros from all of a column's ids, or from none.
        if j != own and not any(cells[j].startswith("0") for _, cells in rows):
            for _, cells in rows:
                cells[j] = padded.get(cells[j], cells[j])

    def hits(j: int) -> tuple[int, int]:
        cells = [normal_id(cells[j]) for _, cells in rows]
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
        if text and seen.setdefault(normal_id(text), line) != line:
            raise table.error(
                line,
                f"the id {text} is already on line {seen[normal_id(text)]}. Remove one of them.",
            )


def _name_columns(table: Spreadsheet, platform: Platform) -> list[int]:
    first = table.column("first name", "given name", "forename", "first")
    last = table.column("last name", "surname", "family name", "last")
    parts, full = [j for j in (first, last) if j is not None], platform.name_column(table)
    return parts if len(parts) == 2 or full is None else [full]
