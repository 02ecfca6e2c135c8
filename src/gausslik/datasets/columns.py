"""Decide which columns of text are numbers, how those are written, and what is missing."""

import re
from itertools import filterfalse, islice
from typing import Any

import numpy as np
import pandas as pd

from gausslik import arrays
from gausslik.datasets import cells, summaries
from gausslik.datasets.layout import Layout
from gausslik.datasets.parsing import ColumnReader, Texts


def to_frame(layout: Layout, decimal: str | None, missing: Any) -> pd.DataFrame:
    """Return the table, with each column as numbers, or as text if it is not numbers."""
    if decimal is not None:
        arrays.one_of(decimal, "decimal", (".", ","))
    if missing is not None:
        several = np.iterable(missing) and not isinstance(missing, str)
        missing = [str(mark) for mark in (missing if several else [missing])]
    line, first = layout.sample[0]
    if len(layout.sample) > 1 < len(first) and not "".join(first).strip("-–—=_"):
        layout.skip.add(line)  # a rule under the names
    reader = ColumnReader(layout, decimal, missing)
    table = dict(zip(layout.names, reader.columns(), strict=True))
    texts = [
        _Column(name, values, layout, missing)
        for name, values in table.items()
        if isinstance(values, Texts)
    ]
    shown = reader.shown | {it.name: min(it.marks) for it in texts if len(it.marks) == 1}
    numeric = [column for column in texts if column.present and column.is_numeric()]
    marks_among_numbers = {mark for column in numeric for mark in column.absent}
    for column in texts:
        if column in numeric:
            table[column.name] = column.numbers(column.decimal_mark(decimal, [*shown.values()]))
        elif not layout.header[layout.names.index(column.name)] and not any(column.texts.cells):
            del table[column.name]  # it has no name and no values
        else:
            table[column.name] = column.labels(marks_among_numbers)
    labels = {column.name: column.texts for column in texts if column not in numeric}
    _require_names(layout, {name: table[name] for name in table if name not in labels})
    if layout.check_summaries:
        summaries.refuse_summaries(layout, table, labels)
    return pd.DataFrame(table, copy=False)


def _require_names(layout: Layout, numbers: dict[str, Any]) -> None:
    """A file with no header would lose its first row."""

    def is_year(name: str) -> bool:  # it is a name, unless it could be one of the values under it
        return bool(re.fullmatch(r"(19|20)\d\d", name) and (abs(numbers[name] - 2000) > 500).any())

    names = [name for name in numbers if name in layout.header and name not in cells.MARKS]
    odd = [name for name in names if cells.is_number(name) and not is_year(name)]
    if odd and all(map(cells.is_number, names)) and not layout.is_named:
        raise layout.no_names(odd[0])


def _plain_value(text: str) -> float | None:
    """Return the value of a number that is taken to have no marks between its thousands."""
    is_plain = re.fullmatch(r"-?\d+([.,]\d+)?([eE][-+]?\d+)?", text)
    return float(text.replace(",", ".")) if is_plain else None


class _Column:
    def __init__(self, name: str, texts: Texts, layout: Layout, missing: list[str] | None) -> None:
        self.name, self.texts, self.layout, self.missing = name, texts, layout, missing
        self.absent = cells.MARKS.intersection(texts.cells).union(missing or ())
        self.missing_numbers = {it for it in map(_plain_value, missing or ()) if it is not None}
        if self.missing_numbers:  # -999.0 says nothing of how the true values are written
            self.absent |= {
                cell
                for cell in texts.cells
                if _plain_value(cell) in self.missing_numbers
                and len(cells.possible_marks([cell])) == 1
            }
        self.present = list(filterfalse(self.absent.__contains__, texts.cells))
        self.marks = cells.possible_marks(self.present)

    def is_numeric(self) -> bool:
        """Are most of the distinct values numbers? One slip must not turn them into text."""
        some = self.present[:: len(self.present) // 200 + 1]
        if self.marks or not any(map(cells.is_number, some)):
            return bool(self.marks)
        # An accountant writes a negative number as (5) or 5-.
        return 2 * sum(cells.is_number(cell.strip("()-")) for cell in some) > len(some)

    def decimal_mark(self, given: str | None, shown: list[str]) -> str:
        """Return the decimal mark, which is never a guess. `shown` has those of other columns."""
        if not self.marks or (given and given not in self.marks):
            misfits = [
                list(islice(filterfalse(cells.NUMBER[mark].fullmatch, self.present), 1000))
                for mark in given or ".,"
            ]
            raise self._misfit(min(map(set, misfits), key=len))
        marked = next((cell for cell in self.present if "." in cell or "," in cell), None)
        if given or len(self.marks) == 1 or marked is None:
            return given or max(self.marks)
        # Each value has three digits after its mark. That is decimal only if all else agrees.
        mark, separator = "." if "." in marked else ",", self.layout.file.separator
        customary = {",": ".", ";": ","}.get(separator, mark)
        support = len(shown) + (mark == customary) + (mark + separator == ".,")
        if support >= 2 and set(shown) <= {mark}:
            return mark
        raise self._error(
            {marked},
            "could have a decimal mark or a mark between thousands. Say which is the decimal "
            "mark, with decimal='.' or decimal=','",
        )

    def _misfit(self, misfits: set[str]) -> ValueError:
        line, row = self.layout.row(int(self.texts.where(misfits).argmax()))
        if any(map(summaries.is_label, row)):
            return summaries.error(self.layout, line)
        advice = (
            "Correct it or, if the value is missing, empty the cell or list the mark in missing="
        )
        if not any(map(cells.is_number, row)):
            advice += (
                f". If the line holds units or a note, pass skip=[{line}]. If it holds the column "
                f"names, pass header={line}"
            )
        return self._error(misfits, f"is not a number like the rest of its column. {advice}")

    def numbers(self, mark: str) -> Any:
        """Return integers if that is what every row holds, and otherwise floats."""
        text = "\n".join(["nan" if cell in self.absent else cell for cell in self.texts.cells])
        text = text.translate(cells.TO_PYTHON[mark])
        values = np.fromstring(text, sep="\n") if text.isascii() else np.array(text.split(), float)
        # Only now is it known that -999.000 is -999, and 9,999 is 9999.
        if (is_code := np.isin(values, list(self.missing_numbers))).any():
            text = "\n".join(np.where(is_code, "nan", text.split()))
            values[is_code] = np.nan
        if not any(sign in text for sign in ".eE"):
            if (np.abs(values) >= 2**53).any():  # keep every digit of a long ID
                values = np.array([np.nan if t == "nan" else int(t) for t in text.split()], object)
            elif "nan" not in text:
                values = values.astype(np.int64)
        return values[self.texts.codes]

    def labels(self, marks_among_numbers: set[str]) -> Any:
        """Return text, in which only the plainest marks are missing values."""
        absent = {"", *(cells.PLAIN_MARKS if self.missing is None else self.missing)}
        if not self.present and len(self.absent - absent) < 2:
            return np.full(len(self.texts.codes), np.nan)
        if self.missing is None:
            doubtful = (self.absent - absent) & marks_among_numbers
            doubtful -= {"-", "–"} if "+" in self.present else set()
            if "NA" in self.absent and all(re.fullmatch("[A-Z]{2}", it) for it in self.present):
                doubtful.add("NA")  # North America, or Namibia
            if doubtful:
                raise self._error(
                    doubtful,
                    "could be a category or a missing value. If it is missing, pass "
                    f"missing={sorted(self.absent - {''})}. If not, pass missing=[]",
                )
        distinct = self.texts.cells
        if self.absent & absent:
            distinct = [np.nan if cell in absent else cell for cell in distinct]  # type: ignore[misc]
        return pd.Series(distinct).array.take(self.texts.codes)

    def _error(self, texts: set[str], problem: str) -> ValueError:
        """Name the first row that holds one of these texts."""
        position = int(self.texts.where(texts).argmax())
        line, text = self.layout.row(position)[0], self.texts.cells[self.texts.codes[position]]
        where = f"{self.layout.file.name}, line {line}, column {self.name!r}"
        return ValueError(f"{where}: {text!r} {problem}.")
