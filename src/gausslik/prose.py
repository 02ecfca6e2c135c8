"""Put computed results into the book's sentences, formulas and tables."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any


def num(value: Any, decimals: int = 2) -> str:
    """Round a number for a sentence, with a true minus sign.

    >>> num(-2.08787, 4), num(11353.5, 0), num(-0.001)
    ('−2.0879', '11,354', '0.00')
    """
    grouping = "," if abs(value) >= 10_000 else ""
    return f"{float(value):z{grouping}.{decimals}f}".replace("-", "−")


@dataclass(frozen=True, repr=False)
class Formula:
    """LaTeX that a page sets as mathematics."""

    latex: str

    def __repr__(self) -> str:
        return self.latex

    def _repr_latex_(self) -> str:
        return f"${self.latex}$"


def tex(latex: str) -> Formula:
    r"""Set a whole formula, as ``{eval}`` cannot stand between dollar signs.

    >>> tex(rf"\ell = {-2.08787:.4f}")
    \ell = -2.0879
    """
    return Formula(latex)


@dataclass(frozen=True, repr=False)
class Table:
    """A Markdown table."""

    markdown: str

    def __repr__(self) -> str:
        return self.markdown

    def _repr_markdown_(self) -> str:
        return self.markdown


def table(columns: Mapping[str, Iterable[Any]], decimals: int | Mapping[str, int] = 4) -> Table:
    """Tabulate columns of numbers or Markdown. ``decimals`` may differ by column.

    >>> table({"line": ["A", "B"], "RSS": [0.25, 0.8125]}, decimals=2)
    | line | RSS |
    | :-- | --: |
    | A | 0.25 |
    | B | 0.81 |
    """

    def entry(name: str, value: Any) -> str:
        if isinstance(value, str | Integral):
            return str(value).replace("|", r"\|")
        return num(value, decimals if isinstance(decimals, int) else decimals.get(name, 4))

    values = {name: list(column) for name, column in columns.items()}
    rule = [":--" if isinstance(column[0], str) else "--:" for column in values.values()]
    entries = [[entry(name, value) for value in column] for name, column in values.items()]
    rows = [list(values), rule, *zip(*entries, strict=True)]
    return Table("\n".join(f"| {' | '.join(row)} |" for row in rows))
