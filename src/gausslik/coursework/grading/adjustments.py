"""A penalty or a bonus, which is a change to the total and so outlives a regrading."""

import re
from dataclasses import dataclass

from gausslik.coursework.csv_tables import show

# A spreadsheet drops the sign from +2, so a bonus may be spelt out.
_FORM = re.compile(r"(?i)([-−–]|minus|\+|plus|bonus)?\s*(\d+(?:[.,]\d*)?|[.,]\d+)\s*(%?)")


@dataclass(frozen=True)
class Adjustment:
    amount: float
    percent: bool  # of the points available, not of those earned
    most: float  # the points available

    @classmethod
    def read(cls, text: str, most: float) -> "Adjustment | None":
        """Read an entry such as -2, -10% or plus 1. Nothing, or 0, is no adjustment.

        >>> Adjustment.read("−10 %", 24).apply(22), Adjustment.read("-2", 24).apply(1)
        (19.6, 0)
        """
        found = _FORM.fullmatch(text)
        amount = float(found[2].replace(",", ".")) if found else 0
        # With no sign, a penalty could be taken for a bonus.
        if text and (
            not found or (amount and not found[1]) or amount > (100 if found[3] else most)
        ):
            raise ValueError(
                f"an adjustment is a penalty such as -2 or -10%, or a bonus such as plus 1, of at "
                f"most {most:g} points, not {text!r}."
            )
        if not found or not amount:
            return None
        bonus = found[1].lower() in ("+", "plus", "bonus")
        return cls(amount if bonus else -amount, bool(found[3]), most)

    @property
    def points(self) -> float:
        return self.amount * self.most / 100 if self.percent else self.amount

    def apply(self, total: float) -> float:
        return round(max(0, min(total + self.points, self.most)), 6)

    def __str__(self) -> str:
        return f"{'+' if self.amount > 0 else ''}{show(self.amount)}{'%' if self.percent else ''}"
