"""Decide which columns of text are numbers, and how those numbers are written."""

import re
from dataclasses import replace
from itertools import filterfalse, product
from typing import Any

import numpy as np
import pandas as pd

from gausslik import arrays
from gausslik.datasets.reading import Rows

_MARKS = ("", "na", "n/a", "#n/a", "nan", "null", ".", "-", "–", "—", "?")
MISSING = {  # in any letter case
    "".join(cased) for mark in _MARKS for cased in product(*zip(mark, mark.upper(), strict=True))
}
_SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)
_SPACES = " '’\u00a0\u202f"  # these too may stand between thousands


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:\d++|[1-9]\d{{0,2}}(?:[{thousands}{_SPACES}]\d{{3}})+)"
    return re.compile(rf"[-+−]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?")


_NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_TO_PYTHON = {
    ".": str.maketrans("−", "-", "," + _SPACES),
    ",": str.maketrans("−,", "-.", "." + _SPACES),
}


def to_frame(table: Rows, decimal: str | None, file: str) -> pd.DataFrame:
    """Convert each column to numbers, or to text if it is not numbers."""
    if decimal is not None:
        arrays.one_of(decimal, "decimal", (".", ","))
    if len(table.rows) > 1 < len(table.header) and all(cell in "-–—" for cell in table.rows[0]):
        table = replace(table, rows=table.rows[1:], lines=table.lines[1:])  # a rule under the names
    if _SUMMARY.fullmatch(next(cell for cell in table.rows[-1] if cell)):
        raise ValueError(
            f"{file}, line {table.lines[-1]}: this looks like a summary of the rows above, which "
            "would be fitted as one more observation. Remove it."
        )
    columns = [
        _Column(name, [row[j] for row in table.rows], table.lines, file)
        for j, name in enumerate(table.header)
    ]
    names = [column.name for column in columns if column.marks and column.present]
    if names and all(_is_number(name) and not re.fullmatch(r"(19|20)\d\d", name) for name in names):
        raise ValueError(
            f"{file} has numbers, such as {names[0]}, where the column names should be. Start with "
            "a row that names every column. For one column with decimal commas, pass separator=';'."
        )
    # A column that shows which mark it uses speaks for those, such as 1,234, that do not.
    shown = {next(iter(column.marks)) for column in columns if len(column.marks) == 1}
    likely = shown if len(shown) == 1 else {"."} if table.separator == "," and not shown else set()
    return pd.DataFrame({c.name: c.values(decimal, likely, table.separator) for c in columns})


def _is_number(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in _NUMBER.values())


class _Column:
    def __init__(self, name: str, cells: list[str], lines: list[int], file: str) -> None:
        self.name, self.cells, self.lines, self.file = name, cells, lines, file
        self.present = [text for text in cells if text not in MISSING]
        # The decimal marks with which every value reads as a number.
        distinct = set(self.present)
        self.marks = {mark for mark, it in _NUMBER.items() if all(map(it.fullmatch, distinct))}

    def _misfits(self, mark: str) -> list[str]:
        return list(filterfalse(_NUMBER[mark].fullmatch, dict.fromkeys(self.present)))

    def values(self, decimal: str | None, likely: set[str], separator: str) -> Any:
        """Return an array of numbers, or a list of texts."""
        if not self.marks or (decimal and decimal not in self.marks):
            misfits = min(map(self._misfits, decimal or ".,"), key=len)
            if len(misfits) * 2 < len(set(self.present)) or all(map(_is_number, misfits)):
                raise self._error(
                    misfits[0],
                    "is not a number like the rest of its column. Correct it, or leave the cell "
                    "empty if the value is missing",
                )
            return [None if text in MISSING else text for text in self.cells]
        marked = next((text for text in self.present if "." in text or "," in text), None)
        marks = {decimal} if decimal else self.marks
        if len(marks) > 1 and marked is not None:
            marks = likely
            if len(marks) != 1 or (separator == "," and "," in marked and marks != {","}):
                raise self._error(
                    marked,
                    "could have a decimal mark or a mark between thousands. Say which is the "
                    "decimal mark, with decimal='.' or decimal=','",
                )
        return self._numbers(max(marks))

    def _numbers(self, mark: str) -> Any:
        text = "\n".join(["nan" if cell in MISSING else cell for cell in self.cells])
        text = text.translate(_TO_PYTHON[mark])
        numbers = np.array(text.split(), dtype=float)
        if any(sign in text for sign in ".eE"):
            return numbers
        if (np.abs(numbers) >= 2**53).any():  # keep every digit of a long ID
            return np.array([np.nan if t == "nan" else int(t) for t in text.split()], dtype=object)
        return numbers if "nan" in text else numbers.astype(np.int64)

    def _error(self, text: str, problem: str) -> ValueError:
        line = self.lines[self.cells.index(text)]
        return ValueError(f"{self.file}, line {line}, column {self.name!r}: {text!r} {problem}.")
