"""Canvas: the names of its downloads, and its gradebook."""

import re

from gausslik.coursework.platforms.platform import Platform, Sender
from gausslik.coursework.tables import Spreadsheet, plain, read_number

_FILE = re.compile(r"(\w*?)(?:_LATE|_late)?_(\d+)_(?:\d+_|text\.|link\.)(.*)")


class Canvas(Platform):
    name = "canvas"

    def sender(self, file: str) -> Sender | None:
        found = _FILE.fullmatch(file.rpartition("/")[2])  # doejo_LATE_1234_99_hw.ipynb
        return Sender(f"canvas {found[2]}", found[1], found[3]) if found else None

    def own_column(self, table: Spreadsheet) -> int | None:
        ours = plain(table.header[0]) in ("student", "lastname") and table.column("section")
        return table.column("id") if ours else None

    def mark_column(self, table: Spreadsheet, wanted: str, name: str) -> tuple[int, str]:
        titles = {j: t for j, t in enumerate(table.header) if re.search(r"\(\d+\)$", t)}
        possible = next((c for _, c in table.rows if "pointspossible" in plain(c[0])), None)
        words = _words(wanted or name)
        exact = [j for j, t in titles.items() if words in (_words(t), _words(t.rpartition("(")[0]))]
        found = [j for j, title in titles.items() if words in _words(title)]
        if not wanted:  # a guess, such as "Practice exam" for practice, must not replace any mark
            guesses = found if len(titles) > 1 else list(titles)
            marks = (cells[j] for j in guesses for _, cells in table.rows if cells is not possible)
            found = guesses if all(read_number(cell) is None for cell in marks) else []
        if len(found := exact or found) != 1:
            raise ValueError(
                f"Say which assignment of {table.path} to fill in, with --column. "
                f"It has: {'; '.join(titles.values()) or 'none. Create it in Canvas first'}."
            )
        return found[0], possible[found[0]] if possible else ""


def _words(title: str) -> str:
    """Return a title spaced so that "Homework 1" is part of "HOMEWORK1: RSS", not "Homework 10"."""
    return " ".join(["", *re.findall(r"\d+|[^\W\d_]+", title.casefold()), ""])
