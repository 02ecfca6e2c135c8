"""Quantities that are worked out from the coefficients, with their standard errors and tests."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from gausslik import arrays
from gausslik.arrays import Array
from gausslik.fitting.curves.jacobian import differences
from gausslik.fitting.results import display
from gausslik.fitting.results.display import Displayed, Summary, number
from gausslik.fitting.results.measures import Measures
from gausslik.fitting.results.named import named, position
from gausslik.fitting.results.uncertainty import around, t_quantile
from gausslik.fitting.solver import row_norms


@dataclass(repr=False, eq=False)
class Quantity(Displayed):
    """What :meth:`Fit.derived` and :meth:`Fit.contrast` return. It displays as a table.

    Attributes
    ----------
    value, se : float or ndarray
        The estimate and its standard error: arrays, if there are several quantities.
    f : float or None
        For a contrast, the F statistic, which for a single one is t².
    df : tuple
        Its two degrees of freedom. The second is infinite if `sd` was given.
    p_value : float or None
        For a contrast, the p-value of the test that every row has its stated value.
    """

    value: Any
    se: Any
    df: tuple[int, float]
    _title: str
    _labels: list[str]
    f: float | None = None
    p_value: float | None = None

    def confint(self, level: float = 0.95) -> Array:
        """Return (lower, upper), or a row of them for each quantity."""
        return around(self.value, t_quantile(level, self.df[1]) * self.se)

    def summary(self) -> Summary:
        """Return the table that the quantity displays."""
        table = np.column_stack([self.value, self.se, self.confint().reshape(-1, 2)])
        rows = [[name, *map(number, row)] for name, row in zip(self._labels, table, strict=True)]
        lines = []
        if self.f is not None and self.p_value is not None:
            count, df = self.df
            test = f"F = {number(self.f)}, df = {count} and {df:.10g}"
            if df == math.inf:
                test = f"χ² = {number(self.f * count)}, df = {count}"
            lines = [f"{test}, p-value: {display.p_value(self.p_value)}"]
        header = ["quantity", "estimate", "std. error", "95% from", "95% to"]
        return Summary(self._title, header, rows, lines)


def derived(fit: Measures, function: Callable[[Array], Any]) -> Quantity:
    """See Fit.derived."""
    usage = "derived takes a function of one array, the coefficients: lambda b: b[0] / b[1]."

    def at(coef: Array) -> Array:
        try:
            with np.errstate(all="ignore"):
                return arrays.as_floats(function(named(coef, fit.names)), "The function's result")
        except (TypeError, IndexError) as error:
            raise ValueError(f"{usage} This one raised {error!r}.") from error

    coef = np.array(fit.coef)
    value = at(coef.copy())
    if value.ndim > 1 or not value.size or not np.isfinite(value).all():
        raise ValueError(
            f"The function must give a finite number, or a list of them, but gives {value}."
            + (f" These coefficients are redundant: {fit.redundant}." if fit.redundant else "")
        )
    kept = ~np.isnan(coef)

    def moved(free: Array) -> Array:
        point = coef.copy()
        point[kept] = free
        return at(point).ravel()

    se = row_norms(_times_root(fit, differences(moved, coef[kept]), kept))
    name = getattr(function, "__name__", "value").replace("<lambda>", "value")
    labels = [f"{name}[{i}]" for i in range(value.size)] if value.ndim else [name]
    title = "A function of the coefficients (to first order)"
    if not value.ndim:
        return Quantity(float(value), float(se[0]), (1, fit._df_t), title, labels)
    return Quantity(value, se, (len(se), fit._df_t), title, labels)


def _times_root(fit: Measures, rows: Array, kept: Any) -> Array:
    """Return rows @ R. A coefficient with no standard error spoils only the rows that use it."""
    root = fit._root[kept]
    product = rows @ np.nan_to_num(root)
    product[rows[:, np.isnan(root).any(axis=1)].any(axis=1)] = np.nan
    return product


def contrast(fit: Measures, multipliers: Any, equals: Any) -> Quantity:
    """See Fit.contrast."""
    from scipy.special import chdtrc, fdtrc

    if arrays.is_table(multipliers):
        multipliers = multipliers.to_dict("records")
    several = isinstance(multipliers, list | tuple | np.ndarray) and any(
        isinstance(row, str) or np.iterable(row) for row in multipliers
    )
    L = np.array([_row(row, fit.names) for row in (multipliers if several else [multipliers])])
    labels, kept = [_label(row, fit.names) for row in L], ~np.isnan(fit.coef)
    target = arrays.as_vector(arrays.in_order(equals, "equals", labels), "equals")
    if len(target) not in (1, len(L)):
        raise ValueError(f"equals has {len(target)} values, but there are {len(L)} contrasts.")
    if L[:, ~kept].any():
        raise ValueError(f"A contrast cannot use the redundant coefficients {fit.redundant}.")
    value, root = L[:, kept] @ fit.coef[kept], _times_root(fit, L[:, kept], kept)
    se, count, df = row_norms(root), len(L), fit._df_t
    f = p = math.nan
    if fit._has_tests and np.isfinite(se).all():
        U, sizes, _ = np.linalg.svd(root / se[:, None], full_matrices=False)
        if len(sizes) < count or sizes[-1] < 1e-12:
            raise ValueError(
                "These contrasts cannot be tested together: one follows from the others, or "
                "there are too few clusters for so many. Leave one out."
            )
        f = float((((value - target) / se @ U / sizes) ** 2).mean())
        p = float(chdtrc(count, f * count) if df == math.inf else fdtrc(count, df, f))
    title = f"Test of equality to {', '.join(f'{v:g}' for v in target)}"
    if not several:
        return Quantity(float(value[0]), float(se[0]), (1, df), title, labels, f, p)
    return Quantity(value, se, (count, df), title, labels, f, p)


def _row(given: Any, names: list[str]) -> Array:
    """Return a multiplier for every coefficient."""
    if arrays.is_pandas(given) and given.index.inferred_type == "string":
        given = given.to_dict()
    if isinstance(given, str | Mapping):
        by_name, given = {given: 1} if isinstance(given, str) else given, [0] * len(names)
        for name, multiplier in by_name.items():
            given[position(name, names)] = multiplier
    row = arrays.as_vector(given, "A contrast")
    if len(row) != len(names) or not row.any():
        raise ValueError(f"A contrast needs a multiplier for each of {names}, and not all zero.")
    return row


def _label(row: Array, names: list[str]) -> str:
    terms = [
        f"{'-' if c < 0 else '+'} {'' if abs(c) == 1 else f'{abs(c):g} × '}{name}"
        for c, name in zip(row, names, strict=True)
        if c
    ]
    return " ".join(terms).removeprefix("+ ")
