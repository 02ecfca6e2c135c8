"""Recognise a total, a mean or a note among the data, which a fit would take for an observation."""

import re
from typing import Any

import numpy as np

from gausslik.datasets.layout import Layout
from gausslik.datasets.parsing import Texts

FOOT = 12  # so many of the last rows are looked at closely
_TOTALS = "(sub|grand |overall )?-?total[es]?|totaal|sum|summe|somme|suma|gesamt"
_MEANS = "means?|averages?|avg|mittelwert|durchschnitt|moyenne|promedio|média"
_SURE = re.compile(rf"({_TOTALS}|{_MEANS})( ?[(:/±].*)?\.?", re.IGNORECASE)
# These may be a state, a name or a category as well, so the numbers must bear them out.
_OTHERS = r"s\.?[de]\.?m?|st(d|andard)?\.? ?(dev|err)\w*|std|var(iance)?|median|m(in|ax)(imum)?|all"
_LIKELY = re.compile(rf"({_TOTALS}|{_MEANS}|{_OTHERS}|count|n|media|overall)\b", re.IGNORECASE)
_EXTREME = re.compile(r"m(in|ax)(imum)?[.:]?", re.IGNORECASE)
_NOTE = re.compile(r"(sources?|notes?|generated|exported|page|end of)\b|[#*]|.*: ", re.IGNORECASE)


def is_label(text: str) -> bool:
    """Might this cell announce a summary?"""
    return _LIKELY.match(text) is not None


def error(layout: Layout, line: int) -> ValueError:
    """Return the refusal of a line."""
    return layout.file.error(
        line,
        "this looks like a summary or a note, which would be fitted as one more observation. "
        f"Remove it and any others, or list their lines, as in skip=[{line}]. If it is data, pass "
        "skip=[].",
    )


def refuse_summaries(layout: Layout, table: dict[str, Any], labels: dict[str, Texts]) -> None:
    """Refuse the first row whose label or whose numbers show that it sums up other rows."""
    numbers = [v for name, v in table.items() if name not in labels and v.dtype.kind in "if"]
    if not numbers:
        return
    n, found = len(numbers[0]), []
    foot = range(max(n - FOOT, 1), n)
    for texts in list(labels.values())[:3]:
        codes = texts.codes
        for i in foot:
            cell, is_blank = texts.cells[codes[i]], all(np.isnan(v[i]) for v in numbers)
            if _SURE.fullmatch(cell) or (is_blank and _NOTE.match(cell)):
                found += [i] if np.count_nonzero(codes == codes[i]) == 1 else []
            elif is_label(cell) and np.count_nonzero(codes == codes[i]) == 1:
                found += [i] if 2 * _matches(numbers, 0, i, _statistics) >= len(numbers) else []
        # Min and Max are each a value of some other row too, but together they are no accident.
        ends = [i for i in foot if _EXTREME.fullmatch(texts.cells[codes[i]])]
        if len(ends) == len(set(codes[ends])) == 2 == np.isin(codes, codes[ends]).sum():
            found += ends
        # A total or a mean may also follow each group.
        for code in _codes_of_labels(texts):
            rows = np.flatnonzero(codes == code)[:3].tolist()
            groups = zip([0, *(i + 1 for i in rows)], rows, strict=False)
            if all(2 * _matches(numbers, *ends, _sum_and_mean) >= len(numbers) for ends in groups):
                found.append(rows[0])
    # With no word that we know, the last row must be a sum or a mean in every one of its numbers.
    last = [values for values in numbers if not np.isnan(values[-1])]
    if n > 5 and last and not found:
        blank = len(last) < len(numbers) or any(not t.cells[t.codes[-1]] for t in labels.values())
        digits = sum(len(f"{abs(values[-1]):g}".replace(".", "").strip("0")) for values in last)
        # An ordinary row is far more likely to be near the mean than near the sum.
        statistics = _sum_and_mean if blank or digits >= 6 else lambda values: [values.sum()]
        if digits >= (3 if blank else 4) and _matches(last, 0, n - 1, statistics) == len(last):
            found.append(n - 1)
    if found:
        raise error(layout, layout.row(min(found))[0])


def _codes_of_labels(texts: Texts) -> list[int]:
    if len(texts.cells) > 5000:  # IDs, not groups
        return []
    return [code for code, cell in enumerate(texts.cells) if is_label(cell)][:5]


def _sum_and_mean(values: Any) -> list[float]:
    return [values.sum(), values.mean()]


def _statistics(values: Any) -> list[float]:
    sd, n = values.std(ddof=1), len(values)
    spreads = [sd, values.std(), sd * sd, sd / n**0.5]
    return [*_sum_and_mean(values), *spreads, np.median(values), n]


def _matches(numbers: list[Any], start: int, row: int, statistics: Any) -> int:
    """Count the columns in which a row holds a statistic of those above, to its last digit."""
    return sum(_is_among(values[row], values[start:row], statistics) for values in numbers)


def _is_among(value: float, above: Any, statistics: Any) -> bool:
    above = above[~np.isnan(above)].astype(float)
    if len(above) < 2 or np.isnan(value) or not np.ptp(above):
        return False
    places = len(np.format_float_positional(float(value)).partition(".")[2])
    allowed = 0.51 * 10.0**-places + 1e-12 * abs(value)
    with np.errstate(all="ignore"):
        # A coarse value, such as a rating of 3, would match a mean by chance.
        allowed = min(allowed, 0.05 * above.std())
        return any(abs(value - statistic) <= allowed for statistic in statistics(above))
