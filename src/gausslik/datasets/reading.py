"""Cut a file into lines, and each line into cells."""

import csv
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, filterfalse, islice
from os import PathLike
from pathlib import Path

from gausslik.datasets.cells import is_number

MAX_BYTES = 200_000_000
HEAD = 1000  # the table must start among so many rows, unless the user gives its header
SEPARATORS = "\t;,| "  # strongest first: in "1,5;2,5" the commas are decimal
MARKER = re.compile(r"\s*(?!#N/A|#[A-Z/0]+[!?])(#+|%+(?=\s)|!|//)")  # but #DIV/0! is a cell
COMMENT = re.compile(MARKER.pattern + r"\s")  # without the space, it may be a label such as #1
Record = tuple[int, list[str]]  # a row, with the line on which it starts
Records = list[Record]


def _read_text(path: str | PathLike[str], encoding: str) -> str:
    if not isinstance(path, str | PathLike):
        raise ValueError(f"Give the name of a file, not a {type(path).__name__}.")
    path = Path(path).expanduser()
    if not path.is_file():
        raise ValueError(f"There is no file {str(path)!r}. The current folder is {Path.cwd()}.")
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path.name} is over {MAX_BYTES // 10**6} MB. Use pandas.read_csv.")
    try:
        text = path.read_bytes().decode(encoding)
    except UnicodeError:
        text = "\0"
    except LookupError:
        raise ValueError(f"There is no encoding called {encoding!r}.") from None
    if "\0" in text:
        raise ValueError(
            f"{path.name} is not text in the encoding {encoding}. Save it from your spreadsheet "
            "as 'CSV UTF-8'. Or, in Python, for an older Windows file, pass encoding='cp1252'\n"
            "For what Windows calls Unicode text, the encoding is 'utf-16'."
        )
    return text


class CsvFile:
    """A file's lines, and the character between their cells."""

    def __init__(self, path: str | PathLike[str], separator: str | None, encoding: str) -> None:
        text, self.name = _read_text(path, encoding), Path(path).name
        self.lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        if hint := re.fullmatch("(?i)sep=(.)", self.lines[0]):  # as Excel writes it
            separator, self.lines[0] = separator or hint[1], ""
        if separator is None:
            separator = self._find_separator()
        if not isinstance(separator, str) or len(separator) != 1 or separator in '"\r\n':
            raise ValueError(f"separator must be one character, not {separator!r}.")
        self.separator = separator

    def records(self, start: int = 1) -> Iterator[Record]:
        """Yield the cells of each row that is not empty."""
        numbered = islice(enumerate(self.lines, 1), start - 1, None)
        following = (text for _, text in numbered)
        for line, text in numbered:
            if '"' in text and COMMENT.match(text):  # a comment's quote need not close
                text = text.replace('"', "")
            cells = split(text, self.separator, following)
            if cells and cells[-1].endswith("\0"):
                raise ValueError(f"{self.name}, line {line}: a quote is opened but never closed.")
            if any(cells):
                yield line, cells

    def follows_gap(self, line: int) -> bool:
        """Is the line above this one empty?"""
        return line > 1 and not self.lines[line - 2].strip(self.separator + ' \t"#%')

    def _find_separator(self) -> str:
        """Choose the one that cuts the most lines into numbers or, if none does, cuts alike."""
        lines = list(filterfalse(COMMENT.match, filter(str.strip, self.lines)))
        lines = [text.strip(" ") for text in lines[:: len(lines) // 100 + 1]]
        scores = {mark: _agreement(lines, mark) for mark in SEPARATORS if mark in "".join(lines)}
        most, numbers = max(scores.values(), default=(0, 0))[0], list(filter(is_number, lines))
        close = [mark for mark in scores if scores[mark][0] >= 0.8 * most and (most or mark != " ")]
        best = close[0] if most else max(close, key=scores.__getitem__, default="")
        if not best or sum(best not in text for text in numbers) > 2 * most:  # one column
            return next((mark for mark in ",;\t" if mark not in scores), "\t")
        has_one_name = best == "," and "," not in lines[0] and numbers == lines[1:]
        if (best == " " or has_one_name) and 2 * len(numbers) > len(lines):
            raise ValueError(
                f"{self.name}: {numbers[0]!r} could be one number (separator=';') or several "
                f"(separator={best!r}). For the likelier, pass separator={best.replace(',', ';')!r}"
            )
        return best


def split(text: str, separator: str, following: Iterable[str] = ()) -> list[str]:
    """Return a line's cells. A quoted one may run on; if it never ends, it ends in a null."""
    if separator == " ":  # any run of spaces or tabs
        return [cell.strip('"') for cell in re.findall(r'"[^"]*"|[^ \t]+', text)]
    if '"' not in text:
        return list(map(str.strip, text.split(separator)))
    lines = (line + "\n" for line in chain([text], following, ["\0"]))
    try:
        cells = next(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:  # a cell of over 128 kB
        return ["\0"]
    return [cell.strip() for cell in cells]


def _agreement(lines: list[str], separator: str) -> tuple[float, int]:
    """Among lines with the same number of cells, total the share of numbers, and count them."""
    stronger = set(SEPARATORS[: SEPARATORS.index(separator)])
    shares: dict[int, list[float]] = defaultdict(list)
    for text in lines:
        cells = split(text, separator)
        numbers = [is_number(cell) and not cell.endswith(",") for cell in cells if cell]
        is_miscut = stronger & set(re.sub('"[^"]*"', "", text)) and not all(numbers)
        for width in {len(cells), len(trimmed(cells))} - {0, 1}:  # the last cells may be empty
            shares[width].append(0 if is_miscut else sum(numbers) / max(len(numbers), 1))
    return max(((sum(alike), len(alike)) for alike in shares.values()), default=(0, 0))


def trimmed(cells: list[str]) -> list[str]:
    """Return the cells up to the last that is not empty."""
    return cells[: max((j + 1 for j, cell in enumerate(cells) if cell), default=0)]


def read_records(
    path: str | PathLike[str], *, separator: str | None = None, encoding: str = "utf-8-sig"
) -> tuple[Records, str]:
    """Return (line, cells) for every row that is not empty, title and all, and the separator.

    Examples
    --------
    >>> records, separator = read_records(Path(__file__).with_name("cars.csv"))
    >>> records[:2], separator
    ([(1, ['speed', 'dist']), (2, ['4', '2'])], ',')
    """
    file = CsvFile(path, separator, encoding)
    if not (records := list(file.records())):
        raise ValueError(f"{file.name} is empty.")
    return records, file.separator


def from_header(records: Records, is_header: Callable[[list[str]], bool]) -> Records:
    """Pass over any title: return the rows from the first header on, or none if there is none."""
    starts = (i for i, (_, cells) in enumerate(records[:HEAD]) if is_header(cells))
    return records[next(starts, len(records)) :]
