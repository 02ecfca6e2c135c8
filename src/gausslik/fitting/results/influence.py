"""How much each row moves the fit."""

import numpy as np

from gausslik import arrays
from gausslik.arrays import Array
from gausslik.fitting.results.measures import Measures
from gausslik.fitting.solver import row_norms

ALONE = 1e-10  # a row whose leverage is this near 1 decides its own fitted mean


def leverage(fit: Measures) -> Array:
    """See Fit.leverage."""
    values = np.zeros(len(fit.residuals))
    Q, _ = fit._model.basis(fit._estimate)
    values[fit._model.rows] = np.vecdot(Q, Q)
    return values


def _standardized(fit: Measures) -> tuple[Array, Array]:
    """Return each residual over its own standard deviation, and the leverages."""
    model, h = fit._model, leverage(fit)
    if not model.noise.is_plain:
        raise ValueError(
            "Studentised residuals and Cook's distances are for least squares with independent "
            "rows. Take them from a fit without noise=, correlation= or penalty=."
        )
    spread = np.sqrt(np.where(h < 1 - ALONE, 1 - h, np.nan)) * (fit._estimate.se_factor or np.nan)
    values = np.full(len(h), np.nan)
    values[model.rows] = model.weighted(fit.residuals) / spread[model.rows]
    return values, h


def studentized(fit: Measures) -> Array:
    """See Fit.studentized."""
    r, df = _standardized(fit)[0], fit.df_residual
    if fit._model.noise.known:
        return r
    if df < 2:
        return r * np.nan
    left = df - r * r  # in proportion to the RSS of the other rows
    with np.errstate(divide="ignore"):  # they may fit perfectly
        return r * np.sqrt((df - 1) / np.where(left < 1e-14 * df, 0, left))


def cooks_distance(fit: Measures) -> Array:
    """See Fit.cooks_distance."""
    r, h = _standardized(fit)
    return r * r * h / (1 - h) / fit.rank


def sandwich_se(fit: Measures, kind: str) -> Array:
    """See Fit.sandwich_se."""
    kind = arrays.one_of(kind, "kind", ("hc0", "hc1", "hc2", "hc3"))
    if not fit._model.noise.is_plain or fit._model.clusters is not None:
        raise ValueError("Sandwich errors are for least squares with independent rows. Use .se.")
    Q, T = fit._model.basis(fit._estimate)
    errors, free = fit._model.weighted(fit.residuals), 1 - np.vecdot(Q, Q)
    if free.min() < ALONE:
        raise ValueError(
            f"Row {fit._model.times()[free.argmin()]} (counting from 0) has leverage 1, as when it "
            "is alone in its category, so no residual shows its variance. Drop it, or use .se."
        )
    inflation = {"hc0": 1, "hc1": fit.n / fit.df_residual, "hc2": 1 / free, "hc3": 1 / free**2}
    influence = T @ (Q.T * (errors * np.sqrt(inflation[kind])))
    return np.where(np.isnan(fit.coef), np.nan, row_norms(influence))
