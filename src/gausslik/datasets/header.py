"""Find where a table starts, and which line names its columns."""

import re
from collections import Counter
from itertools import zip_longest
from statistics import mode

from gausslik.datasets.cells import YEAR, are_units, are_years, is_number, is_rule, kind
from gausslik.datasets.doubts import Doubts
from gausslik.datasets.reading import MARKER, CsvFile, Records, split, trimmed

_UNSURE = "this seems to hold the names. If not, give their line as header=, or give names=."
_SPACED_NAME = re.compile(r'"[^"]*"|\S+(?:\s+[(\[].*?[)\]])?')  # "t (s) y (m)" has two
_PROSE = re.compile(r"the|of|in|for|from|with|by|and|on|is|#?\d+|.*=.*|>>.*|.*:")  # and so no name


class Shape:
    """What the typical row is like: the kind of cell that it has in each column."""

    def __init__(self, head: Records) -> None:
        counts = Counter(tuple(map(kind, trimmed(cells))) for _, cells in reversed(head))
        fullest_first = sorted(counts, key=lambda row: row.count("missing") - len(row))
        self.kinds = max(fullest_first, key=lambda row: counts[row] ** 2 * row.count("number"))
        self.numeric = [j for j, found in enumerate(self.kinds) if found == "number"]
        data = [cells for _, cells in head if self.is_data(cells)]
        self.width = max(mode(map(len, data)), *(len(trimmed(cells)) for cells in data))
        filled = Counter(j for cells in data for j, cell in enumerate(cells) if cell)
        # The other columns are margins: empty, or with a few stray cells.
        half = max(filled.values()) / 2
        self.used = sorted(j for j in filled if j in self.numeric or filled[j] > half)
        self.has_labels = self.kinds[self.used[0]] in ("word", "missing")
        hashes = sum(cells[0].startswith("#") for cells in data)  # labels such as #1
        self.has_hashes = self.has_labels and 2 * hashes > len(data)

    def under_numbers(self, cells: list[str]) -> set[str]:
        """Return the kinds of cell that a row has where the typical row has numbers."""
        return {kind(cells[j]) for j in self.numeric if j < len(cells)}

    def is_data(self, cells: list[str]) -> bool:
        """Is this row long enough, with numbers and no words in the columns of numbers?"""
        if not self.numeric:
            return len(trimmed(cells)) >= min(2, len(self.kinds))
        found = self.under_numbers(cells)
        return len(cells) > self.numeric[-1] and "number" in found and "word" not in found

    def is_typical(self, cells: list[str]) -> bool:
        """Is this data, with no cell of another kind than the typical row has?"""
        pairs = zip_longest(map(kind, trimmed(cells)), self.kinds)
        return self.is_data(cells) and all(own in (usual, "missing") for own, usual in pairs)

    def may_be_data(self, cells: list[str]) -> bool:
        """Is this data, or could it be a row with a gap or a slip in it?"""
        j = self.used[0]
        if not self.has_labels and j < len(cells) and kind(cells[j]) == self.kinds[j]:
            return True
        return self.is_data(cells) or (any(cells) and self.under_numbers(cells) == {"missing"})

    def place(self, names: list[str]) -> list[str]:
        """Return a name for each column, "" where it has none, or [] if these do not fit."""
        if len(names) == len(self.used):
            by_column = dict(zip(self.used, names, strict=True))
            return [by_column.get(j, "") for j in range(self.used[-1] + 1)]
        return names if self.used[-1] < len(names) and len(trimmed(names)) <= self.width else []


def names_on(file: CsvFile, line: int, shape: Shape) -> list[str]:
    """Return the names that a line gives the columns, or [] if it has too many or too few."""
    text, separator = file.lines[line - 1], file.separator
    if marker := MARKER.match(text):
        text = text[marker.end() :].lstrip()
    elif separator not in " \t":
        return shape.place([name if name != "#" else "" for name in next(file.records(line))[1]])
    # np.savetxt writes its header as it was given, whatever stands between the numbers.
    readings = [split(text, mark) for mark in separator.strip() + "\t;," if mark in text]
    text = re.sub(r"(?i)^\s*(data|columns?|fields):", "", text).strip()
    readings.append(re.split(r"\s\s+|\t", text))
    if separator == " " or "\t" not in text:
        readings.append([name.strip('"') for name in _SPACED_NAME.findall(text)])
    return next(filter(None, map(shape.place, readings)), [])


def suggest_names(above: list[list[str]], shape: Shape) -> list[str]:
    """Return the first names of a line that has too many, or else names such as column_1."""
    for cells in above[-2:]:
        names = [cells[j] for j in shape.used if j < len(cells) and kind(cells[j]) == "word"]
        if len(set(names)) == len(shape.used) > 1 and not MARKER.match(cells[0]):
            return names
    return [f"column_{j + 1}" for j in shape.used]


def first_row(head: Records, shape: Shape) -> int:
    """Return the position in `head` at which the data start."""
    start = next(i for i, (_, cells) in enumerate(head) if shape.is_typical(cells))
    for i in reversed(range(start)):
        cells = head[i][1]
        is_comment = MARKER.match(cells[0]) and not (shape.has_hashes and shape.may_be_data(cells))
        if not (is_rule(cells) or is_comment):
            if not shape.may_be_data(cells) or are_years(head[start][1]):
                break
            start = i
    return start


def find_header(file: CsvFile, head: Records, shape: Shape, doubts: Doubts) -> int | None:
    """Return the line that names the columns, or None if no line does."""
    start = first_row(head, shape)
    if not shape.numeric:
        return next(line for line, cells in head if len(trimmed(cells)) >= len(shape.used))
    if are_years(head[start][1]) and not any(map(YEAR.fullmatch, head[-1][1])):
        return head[start][0]
    found = _candidates(file, head[:start], shape)
    top = [cells for _, cells in head[:start]]
    # Above a table of labels, settings such as "Gain,10" look just like data.
    for line, cells in head[start : (start + len(head)) // 2 + 1] if shape.has_labels else []:
        is_new = cells not in top and len(set(cells) - {""}) >= len(shape.used)
        is_names = is_new and shape.under_numbers(cells) == {"word"} and not MARKER.match(cells[0])
        if is_names and (file.follows_gap(line) or not found):
            doubts.add(line, _UNSURE, header=line)
            return line
    if not found:
        return None
    words = {n: [name for name in names if kind(name) == "word"] for n, names in found.items()}
    scores = {n: len(names) + len(set(names)) for n, names in words.items()}  # many, and different
    best = [n for n in found if scores[n] == max(scores.values())]
    # The names come before their units, but after comments and after settings in pairs.
    line = best[-1] if len(shape.used) <= 2 or MARKER.match(file.lines[best[0] - 1]) else best[0]
    if best[1:] or (any(map(is_number, found[line])) and not are_years(found[line])):
        doubts.add(line, _UNSURE, header=line)
    return line


def _candidates(file: CsvFile, above: Records, shape: Shape) -> dict[int, list[str]]:
    """Return the lines just above the data that could name its columns, from the top down."""
    found: dict[int, list[str]] = {}
    above = [(line, cells) for line, cells in above if not is_rule(cells)]
    plain = [(line, cells) for line, cells in above if not MARKER.match(cells[0])]
    for records in (plain, above):  # names behind a # count only if there are no others
        for line, cells in reversed(records):
            names = names_on(file, line, shape)
            is_title = len(trimmed(names)) < min(2, len(shape.used))
            is_cut = names != cells or file.separator == " "  # at spaces, as a sentence would be
            if not is_title and not (is_cut and any(map(_PROSE.fullmatch, names))):
                found = {line: names} | found
            elif not (shape.may_be_data(cells) or (cells[1:] and are_units(cells))):
                break
            if found and file.follows_gap(line) and not are_units(cells):
                break
        if found:
            break
    return {n: names for n, names in found.items() if n == min(found) or not are_units(names)}
