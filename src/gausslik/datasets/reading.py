"""Read a table from a CSV file, as people and spreadsheets really save them."""

import csv
import io
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

MAX_BYTES = 200_000_000
_SEPARATORS = ("\t", ";", ",", "|")
Records = list[tuple[int, list[str]]]  # each row, with the line on which it starts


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
    path: str | PathLike[str], *, separator: str | None = None, encoding: str = "utf-8-sig"
) -> Rows:
    """Return the header and rows of a CSV file as text, so that an ID such as 007 stays as it is.

    It finds the separator (comma, semicolon, tab or bar), and passes over empty rows and columns
    and a title above the header.

    Parameters
    ----------
    path : str or path
        The file.
    separator : str, optional
        The character between cells, if it is unusual or the file leaves it in doubt.
    encoding : str
        UTF-8 by default, with or without Excel's byte-order mark.

    Examples
    --------
    >>> table = read_rows(Path(__file__).with_name("cars.csv"))
    >>> table.header, table.rows[0], table.lines[0]
    (['speed', 'dist'], ['4', '2'], 2)
    """
    path = Path(path)
    records, separator = read_records(path, separator=separator, encoding=encoding)
    (header_line, header), *body = from_header(records, _is_as_full_as(records[:200])) or records
    width, needed = len(header), _filled_width(header)
    for line, cells in body:
        if len(cells) == width:
            continue
        if len(cells) < needed or any(cells[width:]):
            raise ValueError(
                f"{path.name}, line {line}: {len(cells)} cells, but the header on line "
                f"{header_line} has {width}. Complete or remove that line, and put quotes round "
                f"any cell that contains {separator!r}."
            )
        cells[width:] = [""] * (width - len(cells))
    used = [j for j in range(width) if header[j] or any(cells[j] for _, cells in body)]
    names = [header[j] or f"column_{j + 1}" for j in used]
    repeated = [name for name, count in Counter(names).items() if count > 1]
    if repeated:
        raise ValueError(
            f"{path.name}, line {header_line}: two columns are called {repeated[0]!r}. "
            "The table must start with a row of different names."
        )
    rows = [cells for _, cells in body if cells != header]  # a header may repeat on each page
    if len(used) < width:
        rows = [[cells[j] for j in used] for cells in rows]
    if not rows:
        raise ValueError(f"{path.name} has no rows under its header, on line {header_line}.")
    return Rows(names, rows, [line for line, cells in body if cells != header], separator)


def read_records(
    path: str | PathLike[str], *, separator: str | None = None, encoding: str = "utf-8-sig"
) -> tuple[Records, str]:
    """Return (line, cells) for every row that is not empty, title and all, and the separator.

    This is :func:`read_rows` for a caller that finds the header itself.

    Examples
    --------
    >>> records, separator = read_records(Path(__file__).with_name("cars.csv"))
    >>> records[:2], separator
    ([(1, ['speed', 'dist']), (2, ['4', '2'])], ',')
    """
    path = Path(path).expanduser()
    text = _text(path, encoding)
    if text[:4].lower() == "sep=" and text[5:6] in "\r\n":  # Excel's own hint
        separator, text = separator or text[4], text[5:]
    separator = separator or _separator(text)
    if len(separator) != 1:
        raise ValueError(f"separator must be one character, not {separator!r}.")
    records = _records(text, separator, path.name)
    if not records:
        raise ValueError(f"{path.name} is empty.")
    return records, separator


def _text(path: Path, encoding: str) -> str:
    if not path.is_file():
        raise ValueError(f"There is no file {str(path)!r}. The current folder is {Path.cwd()}.")
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path.name} is over {MAX_BYTES // 10**6} MB. Use pandas.read_csv.")
    try:
        text = path.read_text(encoding=encoding)
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise ValueError(
            f"{path.name} is not text in the encoding {encoding}. Save it from your spreadsheet "
            "as 'CSV UTF-8'."
        )
    return text


def _records(text: str, separator: str, name: str) -> Records:
    """Return each row that is not empty, with the line on which it starts."""
    # A quote that is left open would swallow the rest of the file, and this last line with it.
    reader = csv.reader(io.StringIO(text + "\n\0"), delimiter=separator, skipinitialspace=True)
    records, line = [], 1
    try:
        for cells in reader:
            cells[:] = map(str.strip, cells)
            if any(cells):
                records.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"{name}, line {line}: {error}. Is a quote left open?") from None
    line, last = records.pop()
    if last != ["\0"]:
        raise ValueError(f"{name}, line {line}: a quote is opened but never closed.")
    return records


def _separator(text: str) -> str:
    """Choose the separator that cuts the most lines into one same number of cells."""

    def agreement(separator: str) -> int:
        rows = csv.reader(text[:50_000].splitlines()[:200], delimiter=separator)
        # Some rows may end with a spare separator, or with an empty cell.
        widths = Counter(w for row in rows if any(row) for w in {len(row), _filled_width(row)})
        return max((count for width, count in widths.items() if width > 1), default=0)

    # A tie goes to the earlier one: in "1,5;2,5" the commas are decimal.
    best = max(_SEPARATORS, key=agreement)
    return best if agreement(best) else ","


def _filled_width(cells: list[str]) -> int:
    return max(j for j, cell in enumerate(cells) if cell) + 1


def from_header(records: Records, is_header: Callable[[list[str]], bool]) -> Records:
    """Pass over any title: return the rows from the first header on, or none if there is none."""
    starts = (i for i, (_, cells) in enumerate(records[:200]) if is_header(cells))
    return records[next(starts, len(records)) :]


def _is_as_full_as(records: Records) -> Callable[[list[str]], bool]:
    """A header fills about as many cells as the table does, as a title will not."""
    usual = sorted(sum(map(bool, cells)) for _, cells in records)[len(records) // 2]
    return lambda cells: sum(map(bool, cells)) + (not cells[0]) >= usual
