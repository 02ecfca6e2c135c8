"""Moodle: the names of its downloads, and its offline grading worksheet, in any language."""

import re

from gausslik.coursework.platforms.platform import Platform, Sender
from gausslik.coursework.tables import Spreadsheet, plain, read_number

_FILE = re.compile(r"([^/]*)_(\d+)_assignsubmission_[a-z]+_?/?(.*)")
_PARTICIPANT = re.compile(r"\D{4,}(\d+)")  # "Participant 12"


class Moodle(Platform):
    name = "moodle"

    def sender(self, file: str) -> Sender | None:
        found = "_assignsubmission_" in file and _FILE.search(file)
        return Sender(f"moodle {found[2]}", found[1], found[3]) if found else None

    def own_column(self, table: Spreadsheet) -> int | None:
        listed = table.rows and all(_PARTICIPANT.fullmatch(cells[0]) for _, cells in table.rows)
        return 0 if listed and (table.column("identifier") == 0 or _maximum(table)) else None

    def id_columns(self, table: Spreadsheet, named: list[int]) -> list[int]:
        emails = {j for j, cell in enumerate(table.rows[0][1]) if "@" in cell}
        return sorted({*named, *emails, 0}, key=lambda j: (j == 0, j in emails))

    def name_column(self, table: Spreadsheet) -> int | None:
        return super().name_column(table) or 1

    def mark_column(self, table: Spreadsheet, wanted: str, name: str) -> tuple[int, str]:
        if (maximum := _maximum(table)) is None:
            raise ValueError(
                f"{table.path} needs the same maximum grade on every row. "
                "Set the assignment to use points, and download the worksheet again."
            )
        return maximum - 1, table.rows[0][1][maximum]


def _maximum(table: Spreadsheet) -> int | None:
    """Find "Maximum grade": one number, repeated with two decimals."""
    for j in reversed(range(3, len(table.header))):
        cell, *others = {cells[j] for _, cells in table.rows}
        named = plain(table.header[j]) == "maximumgrade"
        if not others and read_number(cell) and (named or cell[-3:-2] in (".", ",")):
            return j
    return None
