"""Intervals, tests and robust standard errors for a Fit."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from gausslik import arrays
from gausslik.arrays import Array
from gausslik.fitting.model import LinearModel
from gausslik.fitting.results.measures import Measures
from gausslik.fitting.solver import accurate_product, inverse_root, orthonormal, row_norms


def t_quantile(level: float, df: float) -> float:
    """Return the t for which −t to t holds `level` of Student's distribution."""
    from scipy.special import stdtrit

    return -float(stdtrit(df, (1 - _as_level(level)) / 2))


def _as_level(level: Any) -> float:
    values = arrays.as_floats(level, "level")
    if values.size != 1 or not 0 < values.item() < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.95, not {level!r}.")
    return values.item()


def around(centre: Array, half_width: Array) -> Array:
    """Return the lower and upper ends along a new last axis."""
    return np.stack([centre - half_width, centre + half_width], axis=-1)


def p_values(fit: Measures) -> Array:
    """See Fit.p_values. A perfect fit and a penalised one have none."""
    from scipy.special import stdtr

    if fit.scale == 0 or fit._model.noise.penalty is not None:
        return np.full(len(fit.coef), np.nan)
    return 2 * stdtr(fit.df_residual, -np.abs(fit.coef / fit.se))


def _orthonormal(fit: Measures) -> tuple[Array, Array]:
    model = fit._model
    X = model.gradient(fit._estimate)
    weighted = X if model.w is None else X * np.sqrt(model.w)[:, None]
    return orthonormal(X, model.w, inverse_root(weighted))


def leverage(fit: Measures) -> Array:
    """See Fit.leverage."""
    values = np.zeros(len(fit.residuals))
    Q, _ = _orthonormal(fit)
    values[fit._model.rows] = np.vecdot(Q, Q)
    return values


def sandwich_se(fit: Measures, kind: str) -> Array:
    """See Fit.sandwich_se."""
    kind = arrays.one_of(kind, "kind", ("hc0", "hc1", "hc2", "hc3"))
    if not fit._model.noise.is_plain:
        raise ValueError("Sandwich errors are for least squares with independent rows. Use .se.")
    Q, T = _orthonormal(fit)
    errors, free = fit._model.weighted(fit.residuals), 1 - np.vecdot(Q, Q)
    if free.min() < 1e-10:
        raise ValueError(
            f"Row {fit._model.times()[free.argmin()]} (counting from 0) has leverage 1, as when it "
            "is alone in its category, so no residual shows its variance. Drop it, or use .se."
        )
    inflation = {"hc0": 1, "hc1": fit.n / fit.df_residual, "hc2": 1 / free, "hc3": 1 / free**2}
    influence = T @ (Q.T * (errors * np.sqrt(inflation[kind])))
    return np.where(np.isnan(fit.coef), np.nan, row_norms(influence))


def confint(fit: Measures, level: float, method: str) -> Array:
    """See Fit.confint."""
    method = arrays.one_of(method, "method", ("t", "profile", "sandwich"))
    t, model = t_quantile(level, fit.df_residual), fit._model
    ends = around(fit.coef, t * (sandwich_se(fit, "hc3") if method == "sandwich" else fit.se))
    quadratic = isinstance(model, LinearModel) and model.noise.is_plain
    if method != "profile" or quadratic or fit.scale == 0:
        return ends
    # For least squares this fall in ℓ is where RSS has risen by t² s², which is R's cut-off.
    fall = fit.n / 2 * math.log1p(t * t / fit.df_residual)
    for j in np.flatnonzero(~np.isnan(fit.coef)):
        for side, end in enumerate(ends[j]):
            loglik = _profile(fit, int(j))
            ends[j, side] = _crossing(loglik, fit.loglik, fall, fit.coef[j], end - fit.coef[j])
    return ends


def _crossing(
    loglik: Callable[[float], float], top: float, fall: float, centre: float, reach: float
) -> float:
    """Walk out from the estimate until ℓ has fallen by `fall`, then find that point."""
    from scipy.optimize import brentq

    def excess(distance: float) -> float:
        drop = top - loglik(centre + distance * reach)
        if drop < -1e-6 * (1 + fall):
            raise ValueError(
                "Profiling found a higher likelihood, so the fit is only a local optimum. Fit "
                f"again from a start with this coefficient at {centre + distance * reach:g}."
            )
        return math.sqrt(min(max(drop, 0) / fall, 1e6)) - 1  # close to a straight line

    inside, distance = 0.0, 0.125  # short steps, since a curve's profile can rise again
    while distance < 1e7:
        if excess(distance) >= 0:
            return centre + reach * brentq(excess, inside, distance, xtol=1e-10)
        inside, distance = distance, max(distance + 0.125, distance * 1.3)
    return math.copysign(math.inf, reach)


def _profile(fit: Measures, j: int) -> Callable[[float], float]:
    noise = fit._model.noise
    if noise.penalty is not None or noise.method == "reml":
        raise ValueError("A profile needs a maximum-likelihood fit, without REML or a penalty.")
    return fit._model.profile(fit._estimate, j)


def profile(fit: Measures, name: str | int, values: Array) -> Array:
    """See Fit.profile."""
    j = fit.names.index(name) if name in fit.names else name
    if isinstance(j, bool | str) or j not in np.flatnonzero(~np.isnan(fit.coef)).tolist():
        raise ValueError(f"{name!r} is not a fitted coefficient. The names are {fit.names}.")
    logliks = np.empty(len(values))
    outwards = np.argsort(np.abs(values - fit.coef[int(j)]))  # each refit starts near its answer
    loglik = _profile(fit, int(j))
    logliks[outwards] = [loglik(value) for value in values[outwards]]
    return logliks


def predict_interval(fit: Measures, new: Any, level: float, kind: str, weights: Any) -> Array:
    """See Fit.predict_interval."""
    kind = arrays.one_of(kind, "kind", ("observation", "mean"))
    arrays.require_same_index(new=new, weights=weights)
    model, estimate, t = fit._model, fit._estimate, t_quantile(level, fit.df_residual)
    mean, gradient = model.mean_and_gradient_at(new, estimate)
    doubt = t * estimate.se_factor * row_norms(accurate_product(gradient, estimate.inverse_root))
    if kind == "mean":
        if weights is not None:
            raise ValueError("Weights do not affect an interval for the mean. Leave them out.")
        return around(mean, doubt)
    if weights is None and model.weights is not None:
        raise ValueError("This fit is weighted, so give the new rows' precisions as weights=.")
    if isinstance(weights, str):
        raise ValueError(f"Pass the new rows' weights as numbers, such as new[{weights!r}].")
    weights = arrays.as_positive(1 if weights is None else weights, "weights")
    if weights.ndim:
        weights = arrays.as_vector(weights, "weights", len(mean))
    if model.noise.law == "laplace":
        noise = -fit.scale * math.log1p(-_as_level(level))
    else:
        noise = t * fit.sigma if fit.df is None else t_quantile(level, fit.df) * fit.scale
    return around(mean, np.hypot(doubt, noise / np.sqrt(weights)))
