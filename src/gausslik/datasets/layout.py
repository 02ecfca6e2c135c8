"""Find the table in a file: its header and its rows."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from typing import Any

from gausslik.datasets.cells import is_number, is_word
from gausslik.datasets.reading import HEAD, CsvFile, Record, Records, filled_width


class Layout:
    """Where the table stands in a file."""

    def __init__(
        self,
        path: str | PathLike[str],
        separator: str | None,
        encoding: str,
        header: Any,
        skip: Any,
    ) -> None:
        lines = [] if skip is None else list(skip) if hasattr(skip, "__iter__") else [skip]
        for n in lines + ([] if header is None else [header]):
            if isinstance(n, bool) or not hasattr(n, "__index__") or n < 1:
                raise ValueError(f"header and skip take line numbers, counting from 1, not {n!r}.")
        self.file = file = CsvFile(path, separator, encoding, header or 1)
        self.skip, self.is_named = set(lines), header is not None
        self.check_summaries = skip is None or bool(lines)
        records = (r for r in file.records() if r[0] >= (header or 1) and r[0] not in self.skip)
        head = list(islice(records, HEAD))
        if header is not None and (not head or head[0][0] != header):
            raise file.error(
                header, "this line is empty, so it cannot be the header. Count from 1."
            )
        if not head:
            raise ValueError(f"{file.name} is empty.")
        at = 0 if header else self._find_header(head)
        self.line, self.header = head[at]
        self.sample = [record for record in head[at + 1 :] if record[1] != self.header]
        if not self.sample:
            raise ValueError(f"{file.name} has no rows under its header, on line {self.line}.")
        self.names = [
            unicodedata.normalize("NFC", name) or f"column_{j + 1}"
            for j, name in enumerate(self.header)
        ]
        if repeated := [name for name, count in Counter(self.names).items() if count > 1]:
            if is_number(repeated[0]):
                raise self.no_names(repeated[0])
            raise file.error(
                self.line,
                f"two columns are called {repeated[0]!r}. The table must start with a row of "
                "different names. If that is on another line, give its number as header=.",
            )

    def no_names(self, number: str) -> ValueError:
        """Return the refusal of a header that looks like data."""
        return self.file.error(
            self.line,
            f"there are numbers, such as {number}, where the column names should be. Start with a "
            f"row that names every column or, if these are the names, pass header={self.line}. "
            "For one column with decimal commas, pass separator=';'.",
        )

    def _find_header(self, head: Records) -> int:
        """Work up from the last rows, which show which columns hold numbers."""
        rows = [cells for _, cells in head]
        patterns = (tuple(j for j, c in enumerate(cells) if is_number(c)) for cells in rows[::-1])
        last = list(islice(filter(None, patterns), 7))
        numeric = max(last, key=lambda pattern: (len(pattern), last.count(pattern)), default=())
        sizes = sorted(sum(map(bool, cells)) for cells in rows[-20:])

        def under_numbers(i: int) -> list[str]:
            return [rows[i][j] if j < len(rows[i]) else "" for j in numeric]

        def is_data(i: int) -> bool:
            cells = under_numbers(i)
            if not any(map(is_number, cells)) or any(map(is_word, cells)):
                return False
            return len(rows[i]) > numeric[-1]

        def size(i: int) -> int:  # the first column often has no name
            return sum(map(bool, rows[i])) + (not rows[i][0])

        start = next(filter(is_data, range(len(rows))), len(rows))
        usual = min(sizes[len(sizes) // 2], size(start)) if numeric else sizes[len(sizes) // 2]
        full = [i for i in range(start) if size(i) >= max(usual, len(numeric))]
        if not numeric:
            return full[0]
        if not full:  # a column may lack a name, or the names may be years
            return start - 1 if start and sum(map(bool, rows[start - 1])) > 1 else start
        wordy = [i for i in full if any(map(is_word, under_numbers(i)))]
        wordy = [i for i in wordy if not any(map(is_number, rows[i]))] or full[:1]
        # An empty line parts the notes from the table.
        at = max((i for i in wordy if i and head[i - 1][0] < head[i][0] - 1), default=wordy[0])
        if rivals := [i for i in wordy if i > at and rows[i] != rows[at]]:
            first, second = head[at][0], head[rivals[-1]][0]
            raise self.file.error(
                second,
                f"this has no numbers, so either it or line {first} could be the header. If it "
                f"holds the column names, pass header={second}. If it holds units, pass "
                f"skip=[{second}]. If it is data, correct it.",
            )
        return at

    def rows(self) -> Iterator[Record]:
        """Yield the rows under the header, each with a cell for every column."""
        width, needed = len(self.header), filled_width(self.header)
        for line, cells in self.file.records():
            if line <= self.line or line in self.skip or cells == self.header:
                continue  # a header may repeat on each page
            if len(cells) < needed or any(cells[width:]):
                raise self.file.error(
                    line,
                    f"{len(cells)} {'cells' if cells[1:] else 'cell'}, but the header on line "
                    f"{self.line} has {width}. Give every column a name and every row a cell in "
                    f"each, with quotes round any that contains {self.file.separator!r}. If this "
                    f"line is a note, pass skip=[{line}]. If the names are on another line, give "
                    "it as header=.",
                )
            yield line, (cells + [""] * width)[:width]

    def row(self, position: int) -> Record:
        """Return one of `rows`. It reads the file again, so it is for messages."""
        return next(islice(self.rows(), position, None))


@dataclass
class Rows:
    """A table as text, with nothing converted.

    Attributes
    ----------
    header : list of str
        The column names, without the spaces round them.
    rows : list of list of str
        The cells, also stripped. Every row is as long as the header, and none is empty.
    lines : list of int
        The line of the file on which each row starts, counting from 1, for messages.
    separator : str
        The character between cells.
    """

    header: list[str]
    rows: list[list[str]]
    lines: list[int]
    separator: str


def read_rows(
    path: str | PathLike[str],
    *,
    separator: str | None = None,
    encoding: str = "utf-8-sig",
    header: int | None = None,
    skip: Any = None,
) -> Rows:
    """Return the header and rows of a CSV file as text, so that an ID such as 007 stays as it is.

    The options are those of :func:`read_csv`.

    Examples
    --------
    >>> from pathlib import Path
    >>> table = read_rows(Path(__file__).with_name("cars.csv"))
    >>> table.header, table.rows[0], table.lines[0]
    (['speed', 'dist'], ['4', '2'], 2)
    """
    layout = Layout(path, separator, encoding, header, skip)
    body = list(layout.rows())
    used = [j for j, name in enumerate(layout.header) if name or any(row[j] for _, row in body)]
    rows, lines = [[row[j] for j in used] for _, row in body], [line for line, _ in body]
    return Rows([layout.names[j] for j in used], rows, lines, layout.file.separator)
