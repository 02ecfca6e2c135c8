"""How people write a number, and how they write that one is missing."""

import re
from collections.abc import Collection
from itertools import product

# Among numbers, each of these is a missing value, in any letter case.
_DASHES = ["-", "--", "–", "—"]
_MARKS = ["", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", ".", "..", "?", *_DASHES]
MARKS = {
    "".join(cased) for mark in _MARKS for cased in product(*zip(mark, mark.upper(), strict=True))
}
# Among words only these are, since - may be a test's result, Na an element and null an allele.
PLAIN_MARKS = ("NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan")
_SPACES = " '’\u00a0\u202f"  # these too may stand between thousands


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:\d++|[1-9]\d{{0,2}}(?:[{thousands}{_SPACES}]\d{{3}})+)"
    return re.compile(rf"[-+−]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?")


NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}  # for each decimal mark
TO_PYTHON = {
    ".": str.maketrans("−", "-", "," + _SPACES),
    ",": str.maketrans("−,", "-.", "." + _SPACES),
}
_EITHER = re.compile("|".join(pattern.pattern for pattern in NUMBER.values()))


def is_number(text: str) -> bool:
    """Is this a number, with either decimal mark?"""
    return _EITHER.fullmatch(text) is not None


def is_word(text: str) -> bool:
    """Is this neither a number nor a missing one?"""
    return not (text in MARKS or is_number(text))


def possible_marks(texts: Collection[str]) -> set[str]:
    """Return the decimal marks with which all these read as numbers. For 1,234 that is both."""
    return {mark for mark, pattern in NUMBER.items() if all(map(pattern.fullmatch, texts))}
