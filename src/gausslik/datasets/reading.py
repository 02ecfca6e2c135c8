"""Read the lines of a CSV file as text, each with its number."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, islice
from os import PathLike
from pathlib import Path

from gausslik.datasets.cells import is_number

MAX_BYTES = 200_000_000
HEAD = 200  # the header must be among so many lines, unless the user names its line
_SEPARATORS = "\t;,| "  # a tie goes to the earlier one: in "1,5;2,5" the commas are decimal
Record = tuple[int, list[str]]  # a row, with the line on which it starts
Records = list[Record]


def _text(path: str | PathLike[str], encoding: str) -> str:
    """Return a file's text, with its line ends as they are."""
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
            "as 'CSV UTF-8'."
        )
    return text


class CsvFile:
    """A file's text, and the character between its cells."""

    def __init__(
        self, path: str | PathLike[str], separator: str | None, encoding: str, start: int = 1
    ) -> None:
        text, self.name = _text(path, encoding), Path(path).name
        if text[:4].lower() == "sep=" and text[5:6] in "\r\n":  # Excel's own hint
            separator, text = separator or text[4:5], text[5:]
        self.data = (text if "\n" in text else text.replace("\r", "\n")).encode()
        if separator is None:
            separator = self._find_separator([*islice(self.lines(), start - 1, start + HEAD)])
        if not isinstance(separator, str) or len(separator) != 1 or separator in '"\r\n':
            raise ValueError(f"separator must be one character, not {separator!r}.")
        self.separator = separator

    def lines(self) -> Iterator[str]:
        """Yield the lines one at a time, so that a large file is not copied."""
        return io.TextIOWrapper(io.BytesIO(self.data), encoding="utf-8", newline="")

    def records(self) -> Iterator[Record]:
        """Yield the stripped cells of each row that is not empty."""
        lines, line = self.lines(), 1
        if self.separator == " ":  # any run of spaces
            lines = (text.strip() + "\n" for text in lines)
        # A quote that is left open would swallow the rest of the file, and this last line with it.
        reader = csv.reader(chain(lines, ["\0"]), delimiter=self.separator, skipinitialspace=True)
        try:
            for cells in reader:
                if cells and cells[-1].endswith("\0"):
                    if cells != ["\0"]:
                        raise self.error(line, "a quote is opened but never closed.")
                elif any(cells := list(map(str.strip, cells))):
                    if reader.line_num > line:
                        cells = [cell.replace("\r\n", "\n") for cell in cells]
                    yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise self.error(line, f"{error}. Is a quote left open?") from None

    def error(self, line: int, problem: str) -> ValueError:
        """Return an error that says where the problem is."""
        return ValueError(f"{self.name}, line {line}: {problem}")

    def _find_separator(self, lines: list[str]) -> str:
        """Choose the one that cuts the most lines, and above all lines of numbers, alike."""
        lines = [line.strip(" \r\n")[:20_000] for line in lines if line.strip()]
        lines = lines[:20] + lines[20:][-20:]
        present = [mark for mark in _SEPARATORS if any(mark in line for line in lines)]
        scores = {mark: _agreement(lines, mark) for mark in present}
        if not scores.get(" ", (1,))[0]:  # among words alone, a space separates nothing
            del scores[" "]
        best = max(scores, key=scores.__getitem__, default=",")
        alone = sum(is_number(line) and best not in line for line in lines)
        if not scores or alone > scores[best][0]:  # one column, perhaps under a title
            return next((mark for mark in ",;\t" if mark not in present), "\t")
        spaced = [line for line in lines if " " in line and any(map(is_number, line.split()))]
        if best == " " and 2 * sum(map(is_number, spaced)) > len(spaced):
            raise ValueError(
                f"{self.name}: {next(filter(is_number, spaced))!r} could be one number or several. "
                "Pass separator=' ' if spaces part the columns, or separator=';' for one column."
            )
        return best


def _agreement(lines: list[str], separator: str) -> tuple[int, int]:
    """Count the lines of numbers, and all the lines, that have the commonest number of cells."""
    stronger = _SEPARATORS[: _SEPARATORS.index(separator)]
    numeric: Counter[int] = Counter()
    every: Counter[int] = Counter()
    for line in lines:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        if any(cells := [cell.strip() for cell in cells]):
            # Some rows may end with a spare separator, or with an empty cell.
            widths = {len(cells), filled_width(cells)} - {1}
            every.update(widths)
            bare = re.sub('"[^"]*"', "", line)
            enough = all if any(mark in bare for mark in stronger) else any
            numeric.update(widths if enough(map(is_number, cells)) else ())
    return max(numeric.values(), default=0), max(every.values(), default=0)


def filled_width(cells: list[str]) -> int:
    """Return the number of cells up to the last that is not empty."""
    return max(j for j, cell in enumerate(cells) if cell) + 1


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
