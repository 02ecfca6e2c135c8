"""Recognise a total, a mean or a note among the data, which a fit would take for an observation."""

import re
from collections import Counter
from typing import Any

import numpy as np

FOOT = 12  # so many of the last rows are looked at closely
_TOTALS = "(sub|grand |overall )?-?total[es]?|totaal|sum|summe|somme|suma|gesamt"
_MEANS = "means?|averages?|avg|mittelwert|durchschnitt|moyenne|promedio|média"
_SPREADS = r"st(d|andard)?\.? ?(dev|err)\w*|uncertainty|σ\w?|∑|x̄|±"
_SURE = re.compile(rf"({_TOTALS}|{_MEANS}|{_SPREADS})( ?[(:/±].*)?\.?", re.IGNORECASE)
# These may be a state, a name or a category as well, so the numbers must bear them out.
_OTHERS = r"s\.?[de]\.?m?|std|var(iance)?|median|m(in|ax)(imum)?|all|count|n|media|overall|[µμs]"
_LIKELY = re.compile(rf"({_TOTALS}|{_MEANS}|{_SPREADS}|{_OTHERS})(?!\w)", re.IGNORECASE)
_NOTE = re.compile(r"(?i)(sources?|notes?|generated|exported|page|end of)\b|#(?!\d+$)|\*|.*: ")


def is_label(text: str) -> bool:
    """Might this cell announce a summary?"""
    return _LIKELY.match(text) is not None


@np.errstate(all="ignore")
def find_summaries(table: Any, numbers: list[Any], labels: list[tuple[str, ...]]) -> set[int]:
    """Return the lines whose label, numbers or place suggest that they sum up other rows."""
    if not (numbers := [values for values in numbers if values.dtype.kind in "if"]):
        return set()
    lines, n = table.lines, len(table.lines)
    found = _unlabelled(numbers, labels).union(*(_labelled(numbers, it) for it in labels[:3]))
    jumps = np.flatnonzero(np.diff(lines) > 1) + 1
    gaps = [i for i in jumps.tolist() if table.file.follows_gap(lines[i])]
    gap = min((i for i in gaps if n - i <= min(i, FOOT) and i > 2), default=n)  # above a short foot
    if any(_share(numbers, slice(gap), i, _sum_mean_sd) > 0.5 for i in range(gap, n)):
        found.update(range(gap, n))
    elif not found and gaps[:1] == [gap] and n - gap < min(gap, 6):
        for line in set(lines[gap:]) - table.keep:
            problem = "an empty line sets this apart. It seems to be data; if not, skip it."
            table.doubts.add(line, problem, keep={line})
    found = {i for i in found if lines[i] not in table.keep}
    last = min((i for i in found if n - i <= min(i, 6)), default=n)  # no data follow a last summary
    return {lines[i] for i in found.union(range(last, n))} - table.keep


def _labelled(numbers: list[Any], labels: tuple[str, ...]) -> set[int]:
    counts, n, found = Counter(labels), len(labels), set()
    for i in [i for i in range(max(n - FOOT, 1), n) if counts[labels[i]] == 1]:
        is_note = _NOTE.match(labels[i]) and all(np.isnan(values[i]) for values in numbers)
        is_borne_out = is_label(labels[i]) and _share(numbers, slice(i), i, _statistics) >= 0.5
        if _SURE.fullmatch(labels[i]) or is_note or is_borne_out:
            found.add(i)
    # A total or a mean may also follow each group.
    for label in [*filter(is_label, counts)][:5]:
        rows = [i for i, text in enumerate(labels) if text == label]
        groups = zip([0, *(i + 1 for i in rows)], rows[:3], strict=False)
        if all(_share(numbers, slice(top, row), row, _sum_mean_sd) >= 0.5 for top, row in groups):
            found.update(rows)
    return found


def _unlabelled(numbers: list[Any], labels: list[tuple[str, ...]]) -> set[int]:
    """With no word that we know, every number in one of the last rows must be a statistic."""
    n = len(numbers[0])
    for i in range(max(n - 3, 5), n):
        filled = [values for values in numbers if not np.isnan(values[i])]
        has_gap = len(filled) < len(numbers) or not all(texts[i] for texts in labels)
        digits = sum(len(f"{abs(values[i]):g}".replace(".", "").strip("0")) for values in filled)
        # An ordinary row is far more likely to be near the mean than near the sum.
        statistics = _sum_mean_sd if has_gap or digits >= 6 else lambda values: [values.sum()]
        is_precise = digits >= (3 if has_gap else 4)
        if is_precise and _share(numbers, slice(i), i, statistics) == 1:
            return {i}
    return set()


def _sum_mean_sd(values: Any) -> list[float]:
    return [values.sum(), values.mean(), values.std(ddof=1), values.std()]


def _statistics(values: Any) -> list[float]:
    sd, n = values.std(ddof=1), len(values)
    return [*_sum_mean_sd(values), sd * sd, sd / n**0.5, *np.percentile(values, [0, 50, 100]), n]


def _share(numbers: list[Any], above: slice, row: int, statistics: Any) -> float:
    """Return the share of a row's numbers that are a statistic of the rows above."""
    filled = [values for values in numbers if not np.isnan(values[row])]
    return sum(_is_among(it[row], it[above], statistics) for it in filled) / max(len(filled), 1)


def _is_among(value: float, above: Any, statistics: Any) -> bool:
    above = above[~np.isnan(above)].astype(float)
    if len(above) < 2 or not np.ptp(above):
        return False
    places = len(np.format_float_positional(float(value)).partition(".")[2])
    allowed = 0.51 * 10.0**-places + 1e-12 * abs(value)
    allowed = min(allowed, 0.05 * above.std())  # a rating of 3 would match a mean by chance
    return any(abs(value - statistic) <= allowed for statistic in statistics(above))
