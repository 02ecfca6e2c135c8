"""Sort a file's lines into names, rows and notes."""

from dataclasses import dataclass
from itertools import compress, islice, zip_longest
from typing import Any
from unicodedata import normalize

from gausslik.datasets.cells import are_units, is_number, is_rule, kind
from gausslik.datasets.doubts import Doubts
from gausslik.datasets.header import Shape, find_header, first_row, names_on, suggest_names
from gausslik.datasets.reading import COMMENT, HEAD, MARKER, CsvFile, split, trimmed
from gausslik.datasets.summaries import is_label

NOT_DATA = "this looks like units, a note or a summary. If it is data, list it in keep=, not skip=."
COMMENT_OR_ROW = "this is marked as a comment, but looks like a row. If it is one, use keep=."


def _line_numbers(given: Any) -> set[int]:
    lines = [] if given is None else list(given) if hasattr(given, "__iter__") else [given]
    for n in lines:
        if isinstance(n, bool) or not hasattr(n, "__index__") or n < 1:
            raise ValueError(f"header, skip and keep take line numbers, from 1 up, not {n!r}.")
    return set(map(int, lines))


class Table:
    """A file's table as columns of text, and the doubts that were met in finding it."""

    def __init__(
        self, file: CsvFile, header: Any = None, names: Any = None, skip: Any = None, keep: Any = ()
    ) -> None:
        _line_numbers(None if header is None else [header])
        self.file, self.doubts = file, Doubts(file.name)
        self.skip, self.keep = _line_numbers(skip), _line_numbers(keep)
        head = list(islice((r for r in file.records(header or 1) if r[0] not in self.skip), HEAD))
        if header and (not head or head[0][0] != header):
            raise ValueError(f"{file.name}, line {header} is empty or skipped, so it is no header.")
        body = [r for r in head[bool(header) :] if not COMMENT.match(file.lines[r[0] - 1])]
        if not body:
            raise ValueError(f"{file.name} {'has no rows of data' if head else 'is empty'}.")
        self.shape = Shape(body)
        if header is None and names is None:
            header = find_header(file, head, self.shape, self.doubts)
        start = header + 1 if header else head[first_row(head, self.shape)][0]
        above = [cells for line, cells in head if line < start]
        self.header = self._names(names, header, start, above)
        self.lines: list[int] = []
        rows = self._rows(start, headings=above[-3:])
        if not rows:
            raise ValueError(f"{file.name} has no rows under its header, on line {header}.")
        columns = enumerate(zip_longest(self.header, *rows, fillvalue=""), 1)
        self.columns = {cells[0] or f"column_{j}": cells[1:] for j, cells in columns if any(cells)}

    def leave_out(self, lines: set[int]) -> None:
        """Advise skipping these lines, and go on without them."""
        for line in lines:
            self.doubts.add(line, NOT_DATA, skip={line})
        stay = [line not in lines for line in self.lines]
        self.lines = list(compress(self.lines, stay))
        self.columns = {name: tuple(compress(cells, stay)) for name, cells in self.columns.items()}

    def _names(self, given: Any, header: Any, start: int, above: list[list[str]]) -> list[str]:
        """Return each column's name, which is "" for a margin that the file does not name."""
        names = names_on(self.file, header, self.shape) if header else []
        if given is not None:
            given = list(given) if hasattr(given, "__iter__") and type(given) is not str else given
            if not isinstance(given, list) or not all(isinstance(name, str) for name in given):
                raise ValueError(f"names takes a list of names in quotes, not {given!r}.")
            names = self.shape.place(given)
        names = [normalize("NFC", name) for name in names]
        if repeated := [name for name in names if name and names.count(name) > 1]:
            names = [f"{it}_{j}" if it in repeated else it for j, it in enumerate(names, 1)]
            problem = f"two columns are called {repeated[0]!r}, and each needs its own name."
            self.doubts.add(header or start, problem, names=trimmed(names))
        if not names:
            names = suggest_names(above if self.file.separator != " " else [], self.shape)
            problem = f"the data start here, without one name for each of {len(names)} columns."
            problem += f" Choose names or, if this line holds them, give header={start}."
            self.doubts.add(start, problem, names=names)
        return self.shape.place(names)

    def _rows(self, start: int, headings: list[list[str]]) -> list[tuple[str, ...]]:
        """Return the rows of data, and note their lines. `headings` may repeat on each page."""
        file, shape, rows = self.file, self.shape, list[tuple[str, ...]]()
        # Between spaces, nothing shows which of a short row's cells is absent.
        needed = len(self.header) if file.separator == " " else shape.used[-1] + 1
        end = len(file.lines)
        while end > start and not shape.may_be_data(split(file.lines[end - 1], file.separator)):
            end -= 1
        for line, cells in file.records(start):
            if line in self.skip or cells in headings or self._is_comment(line, cells):
                continue
            if is_rule(cells) or (not rows and are_units(cells) and not shape.may_be_data(cells)):
                continue
            is_count = line == start and not headings and len(cells) < needed  # of rows, say
            if line not in self.keep and (is_count or self._is_note(cells, is_foot=line > end)):
                self.doubts.add(line, NOT_DATA, skip={line})
                continue
            self.lines.append(line)
            rows.append(tuple(cells))
            if line not in self.keep and (len(cells) < needed or any(cells[len(self.header) :])):
                self._doubt_length(line, cells)
        return rows

    def _is_comment(self, line: int, cells: list[str]) -> bool:
        """Is this line a comment? A label may start like one too, as #1, !Kung and % fat do."""
        text, shape = self.file.lines[line - 1], self.shape
        if not MARKER.match(text):
            return False
        if not shape.has_labels or len(cells) <= shape.used[-1]:
            return True
        if (shape.has_hashes or cells[0][1:].isdigit()) and not COMMENT.match(text):
            return False
        if not shape.is_typical(cells):
            return True
        if line in self.keep:
            return False
        self.doubts.add(line, COMMENT_OR_ROW, skip={line})
        return True

    def _is_note(self, cells: list[str], is_foot: bool) -> bool:
        """Is this line no observation, not even one with a gap or a slip in it?"""
        shape = self.shape
        if not shape.numeric or shape.may_be_data(cells):
            return False
        label = next(filter(None, cells))
        if "number" in shape.under_numbers(cells):
            return not shape.has_labels and kind(label) == "word" and (is_foot or is_label(label))
        # A sample that failed has a label, and the same word in place of each of its numbers.
        words = {cells[j] for j in shape.numeric if j < len(cells)}
        return not (shape.has_labels and len(words) == 1 and kind(cells[0]) != "missing")

    def _doubt_length(self, line: int, cells: list[str]) -> None:
        """A remark after the last column is harmless, but a number there may be half of 2,5."""
        extra = cells[len(self.header) :]
        problem = f"{len(cells)} {'cells' if cells[1:] else 'cell'}, for {len(self.header)} names."
        if not extra:
            problem += " It seems to lack its last cells. If it lacks others, write NA in the gaps."
            self.doubts.add(line, problem, keep={line})
        elif is_number(extra[0]) or not self.shape.numeric:
            problem += " The last seem to be strays. If a cell was cut in two, put quotes round it."
            self.doubts.add(line, problem, keep={line})


@dataclass
class Rows:
    """A table as text, with the line on which each row starts and the character between cells."""

    header: list[str]
    rows: list[list[str]]
    lines: list[int]
    separator: str


def read_rows(
    path: Any, *, separator: str | None = None, encoding: str = "utf-8-sig", **options: Any
) -> Rows:
    """Return the header and rows of a CSV file as text, so that an ID such as 007 stays as it is.

    The other options are header, names, skip and keep, as in :func:`read_csv`.

    Examples
    --------
    >>> from pathlib import Path
    >>> table = read_rows(Path(__file__).with_name("cars.csv"))
    >>> table.header, table.rows[0], table.lines[0]
    (['speed', 'dist'], ['4', '2'], 2)
    """
    table = Table(CsvFile(path, separator, encoding), **options)
    table.doubts.raise_if_any(skip=table.skip, keep=table.keep)
    rows = [list(row) for row in zip(*table.columns.values(), strict=True)]
    return Rows(list(table.columns), rows, table.lines, table.file.separator)
