"""Split a table with pandas' parser, and keep its numbers only where they cannot be mistaken."""

import contextlib
import csv
import io
import re
import unicodedata
import warnings
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from gausslik.datasets.cells import MARKS, PLAIN_MARKS, is_number, possible_marks
from gausslik.datasets.layout import Layout

# Before version 3.1, pandas gets the last digits of a number right only on request.
_VERSION = tuple(map(int, pd.__version__.split(".")[:2]))
_EXACT: dict[str, Any] = {"float_precision": "round_trip"} if _VERSION < (3, 1) else {}


@dataclass
class Texts:
    """A column as its distinct cells, and for each row the position of its own among them."""

    cells: list[str]
    codes: Any

    def where(self, wanted: Any) -> Any:
        """Return, for each row, whether its cell is one of these."""
        return np.array([cell in wanted for cell in self.cells])[self.codes]


class ColumnReader:
    """Gives each column as an array of numbers or, if it needs a closer look, as Texts."""

    def __init__(self, layout: Layout, decimal: str | None, missing: list[str] | None) -> None:
        self.layout, self.separator, width = layout, layout.file.separator, len(layout.header)
        rows = [cells for _, cells in layout.sample[:50] if len(cells) >= width]
        samples = [{row[j] for row in rows} - MARKS for j in range(width)]
        marks = [possible_marks(sample) for sample in samples]
        # For each column whose first rows prove it, the decimal mark.
        proofs = zip(layout.names, marks, strict=True)
        self.shown = {name: min(found) for name, found in proofs if len(found) == 1}
        self.decimal = decimal or ("," if set(self.shown.values()) == {","} else ".")
        if self.decimal == self.separator:  # then any such number is in quotes, and needs care
            self.decimal, marks = ".,".replace(self.decimal, ""), [set()] * len(marks)
        # Where floats are what they seem: 1.250 might be 1250, but not in a plain file of commas.
        plain = decimal or (self.separator == "," and "," not in self.shown.values())
        self.sure = {j for j, found in enumerate(marks) if found and (plain or len(found) == 1)}
        # pandas is quickest if it knows which columns are text, and which of those repeat a lot.
        self.dtypes = {
            j: "category" if 4 * len(sample) < len(rows) else object
            for j, sample in enumerate(samples)
            if missing or not all(map(is_number, sample))
        }

    def columns(self) -> list[Any]:
        """Parse the file as it stands or, if its rows are uneven, a tidied copy of them."""
        file, first = self.layout.file, self.layout.sample[0][0]
        if self.separator.isascii() and self.separator != " " and not self.layout.skip:
            start = sum(len(line.encode()) for line in islice(file.lines(), first - 1))
            data = file.data
            blank = b"\n" + self.separator.encode() * max(len(self.layout.header) - 1, 1)
            if b'"' not in data and data.rfind(blank, start) > 0:  # a spreadsheet's empty rows
                data, start = re.sub(re.escape(blank) + rb"\r?(?=\n|\Z)", b"", data[start:]), 0
            # If pandas objects, tidying will find the line at fault.
            with contextlib.suppress(pd.errors.ParserError, pd.errors.ParserWarning):
                if self._are_even(columns := self._parse(data, start), data, start):
                    return columns
            columns, data = [], b""  # a large file needs the memory back
        self.separator, tidy = "\t", io.BytesIO()
        text = io.TextIOWrapper(tidy, encoding="utf-8", newline="")
        csv.writer(text, delimiter="\t").writerows(cells for _, cells in self.layout.rows())
        text.flush()
        return self._parse(tidy.getvalue(), 0)

    def _parse(self, data: bytes, start: int) -> list[Any]:
        def read(dtypes: dict[int, Any], only: list[int] | None) -> pd.DataFrame:
            source, everything = io.BytesIO(data), range(len(self.layout.header))
            source.seek(start)
            with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
                warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # they are read again
                return pd.read_csv(
                    source,
                    sep=self.separator,
                    decimal=self.decimal,
                    names=everything,
                    usecols=only,
                    index_col=False,
                    skipinitialspace=data.find(b" ", start) >= 0,  # it is slower
                    dtype=dtypes,
                    keep_default_na=False,
                    na_values={j: ["", *PLAIN_MARKS] for j in everything if j not in dtypes},
                    **_EXACT,
                )

        columns = [self._take(j, values) for j, values in read(self.dtypes, None).items()]
        if again := [j for j, column in enumerate(columns) if column is None]:
            for j, values in read(dict.fromkeys(again, object), again).items():
                columns[j] = _texts(values)
        return columns

    def _take(self, j: Any, values: pd.Series) -> Any:
        """Return a column, or None if it must be read again as text."""
        if j in self.dtypes:  # pandas may have turned the categories into numbers
            is_text = self.dtypes[j] is object or values.cat.categories.inferred_type == "string"
            return _texts(values) if is_text else None
        if values.dtype == np.int64:
            return values.to_numpy()
        if values.dtype != float or j not in self.sure:
            return None
        numbers = values.to_numpy()
        # This also leaves long IDs, infinity and a column with no numbers for a closer look.
        size = max(np.fmax.reduce(numbers), -np.fmin.reduce(numbers))
        return numbers if size < 2**53 else None

    def _are_even(self, columns: list[Any], data: bytes, start: int) -> bool:
        """pandas pads a short row in silence, and keeps an empty one or a repeated header."""
        empty = np.True_
        for column, name in zip(columns, self.layout.header, strict=True):
            if isinstance(column, Texts):
                if name and name in column.cells:
                    return False
                empty = empty & (column.where({""}) if "" in column.cells else np.False_)
            else:
                empty = empty & np.isnan(column)
        text = np.frombuffer(data, np.uint8, offset=start)
        n = len(getattr(columns[0], "codes", columns[0]))
        spare = np.count_nonzero(text == ord(self.separator)) - n * (len(columns) - 1)
        for column in columns:
            if isinstance(column, Texts) and self.separator in "".join(column.cells):
                quoted = np.array([cell.count(self.separator) for cell in column.cells])
                spare -= quoted[column.codes].sum()
        return not (spare or empty.any())


def _texts(values: pd.Series) -> Texts:
    if isinstance(values.dtype, pd.CategoricalDtype):
        codes, distinct = values.cat.codes.to_numpy(), values.cat.categories.to_numpy()
    else:
        codes, distinct = pd.factorize(values.to_numpy())
    cells = list(map(str.strip, distinct.tolist()))
    joined = "".join(cells)
    if "\r" in joined or not unicodedata.is_normalized("NFC", joined):  # é has two spellings
        cells = [unicodedata.normalize("NFC", cell.replace("\r\n", "\n")) for cell in cells]
    return Texts(cells + [""] if codes.min() < 0 else cells, codes)
