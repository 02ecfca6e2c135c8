"""Read and write the CSV files that instructors open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from gausslik.datasets.reading import from_header, read_records

_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?")


@dataclass
class Spreadsheet:
    """A header and the rows under it, each with its line in the file."""

    path: Path
    header: list[str]
    rows: list[tuple[int, list[str]]]
    separator: str

    def column(self, *names: str) -> int | None:
        """Return the position of the first of these names that the header has."""
        header = [plain(cell) for cell in self.header]
        return next((header.index(plain(name)) for name in names if plain(name) in header), None)

    def error(self, line: int, problem: str) -> ValueError:
        return ValueError(f"{self.path}, line {line}: {problem}")


def read_table(path: Path, is_header: Callable[[list[str]], bool], advice: str) -> Spreadsheet:
    """Read a file from its header down, past any title above it."""
    records, separator = read_records(path)
    if not (records := from_header(records, is_header)):
        raise ValueError(f"{path} has {advice}")
    header = records[0][1]
    table = Spreadsheet(path, header, [], separator)
    for line, cells in records[1:]:
        if any(cells[len(header) :]):
            raise table.error(
                line,
                "there are more cells than the header has names. Name every column, and put "
                f"quotes round any cell that holds {separator!r}.",
            )
        if cells != header and plain("".join(cells)):  # not a repeated header, or a ruled line
            cells = [cell[1:] if _guard(cell[1:]) == cell else cell for cell in cells]
            table.rows.append((line, (cells + [""] * len(header))[: len(header)]))
    return table


def plain(name: str) -> str:
    """Return a name without its case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


def as_csv(
    rows: Iterable[Sequence[str]], separator: str = ",", *, for_excel: bool = False
) -> bytes:
    """Return rows as a file in which no cell can run as a formula."""
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(map(_guard, row) for row in rows)
    # Excel reads UTF-8, and saves it again, only after a byte-order mark.
    marked = for_excel or not text.getvalue().isascii()
    return text.getvalue().encode("utf-8-sig" if marked else "utf-8")


def _guard(cell: str) -> str:
    formula = cell.lstrip().startswith(("=", "+", "-", "@")) and len(cell) > 1
    return f"'{cell}" if formula and not _NUMBER.fullmatch(cell) else cell


def read_number(cell: str) -> float | None:
    """Return a mark written with a decimal point or comma, or None if it is no number."""
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def is_rounded(cell: str) -> bool:
    """Say whether a cell is what a spreadsheet leaves of a long id, such as 1.23457E+16."""
    return bool(re.fullmatch(r"\d([.,]\d+)?E\+\d+", cell, re.IGNORECASE))


def show(points: float | None) -> str:
    """Return a mark as text. One that nobody has decided is blank."""
    return "" if points is None else f"{round(points, 4) + 0:g}"
