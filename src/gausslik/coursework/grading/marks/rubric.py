"""A rubric's lines as things to tick. The marking sheet names them by letter."""

import re
import unicodedata
from fractions import Fraction
from string import ascii_lowercase

from gausslik.coursework.course import Item

# A decimal, a fraction or both, as in "0,5 points", "1/2 mark" or "1½ pts:".
_WORTH = re.compile(r"(?i)\s*(?=[\d.¼-¾])(\d*[.,]?\d+)? ?(\d/[1-9]|[¼-¾])? ?(?:point|mark|pts?:)")


def worth(item: Item) -> list[float]:
    """Return the points of each line: those that it starts with, or else an equal share."""
    stated = [_WORTH.match(line) for line in item.rubric]
    if not any(stated):
        return [item.points / len(stated) for _ in stated]
    return [sum(map(_number, found.groups("0"))) if found else 0 for found in stated]


def _number(text: str) -> float:
    return unicodedata.numeric(text) if len(text) == 1 else float(Fraction(text.replace(",", ".")))


def points(item: Item, ticks: list[int]) -> float:
    return min(round(sum(worth(item)[line] for line in ticks), 4), item.points)


def read_ticks(item: Item, cell: str) -> list[int]:
    """Return the lines that a cell such as "a c" names."""
    letters, given = ascii_lowercase[: len(item.rubric)], re.sub(r"[\s,;+]", "", cell.lower())
    if set(given) - set(letters):
        raise ValueError(f"the rubric's lines are {' '.join(letters) or 'none'}, not {cell!r}.")
    return sorted(map(letters.index, set(given)))


def show_ticks(ticks: list[int]) -> str:
    return " ".join(ascii_lowercase[line] for line in sorted(ticks))
