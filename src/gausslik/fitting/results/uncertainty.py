"""Intervals and p-values for a Fit."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from gausslik import arrays
from gausslik.arrays import Array
from gausslik.fitting.results.influence import sandwich_se
from gausslik.fitting.results.measures import Measures
from gausslik.fitting.solver import accurate_product, row_norms


def t_quantile(level: float, df: float) -> float:
    """Return the t for which −t to t holds `level` of Student's distribution."""
    from scipy.special import ndtri, stdtrit

    tail = (1 - _as_level(level)) / 2
    return -float(ndtri(tail) if df == math.inf else stdtrit(df, tail))


def two_sided(t: Array, df: float) -> Array:
    """Return the chance that Student's t lies further from zero than each of these."""
    from scipy.special import ndtr, stdtr

    return 2 * (ndtr(-np.abs(t)) if df == math.inf else stdtr(df, -np.abs(t)))


def has_tests(fit: Measures) -> bool:
    """A perfect fit and a penalised one have no p-values."""
    return fit.scale != 0 and fit._model.noise.penalty is None


def _as_level(level: Any) -> float:
    values = arrays.as_floats(level, "level")
    if values.size != 1 or not 0 < values.item() < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.95, not {level!r}.")
    return values.item()


def around(centre: Array, half_width: Array) -> Array:
    """Return the lower and upper ends along a new last axis."""
    return np.stack([centre - half_width, centre + half_width], axis=-1)


def p_values(fit: Measures) -> Array:
    """See Fit.p_values."""
    if not has_tests(fit):
        return np.full(len(fit.coef), np.nan)
    return two_sided(fit.coef / fit.se, fit._df_t)


def confint(fit: Measures, level: float, method: str) -> Array:
    """See Fit.confint."""
    method = arrays.one_of(method, "method", ("t", "profile", "sandwich"))
    t, model = t_quantile(level, fit._df_t), fit._model
    ends = around(fit.coef, t * (sandwich_se(fit, "hc3") if method == "sandwich" else fit.se))
    if method == "profile" and not model.is_least_squares and fit.scale != 0:
        # For least squares this fall in ℓ is where RSS has risen by t² s², which is R's cut-off.
        fall = t * t / 2 if model.noise.known else fit.n / 2 * math.log1p(t * t / fit.df_residual)
        for j in np.flatnonzero(~np.isnan(fit.coef)):
            for side, end in enumerate(ends[j]):
                loglik = _profile(fit, int(j))
                ends[j, side] = _crossing(loglik, fit.loglik, fall, fit.coef[j], end - fit.coef[j])
    return ends if model.bounds is None else np.clip(ends.T, *model.bounds).T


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
    if fit._model.clusters is not None:
        raise ValueError("The likelihood takes no account of clusters, so it has no profile here.")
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


def predict_interval(
    fit: Measures, new: Any, level: float, kind: str, weights: Any, sd: Any
) -> Array:
    """See Fit.predict_interval."""
    kind = arrays.one_of(kind, "kind", ("observation", "mean"))
    arrays.require_same_index(new=new, weights=weights, sd=sd)
    model, estimate, t = fit._model, fit._estimate, t_quantile(level, fit._df_t)
    mean, gradient = model.mean_and_gradient_at(new, estimate)
    doubt, complete = np.full(len(mean), np.nan), ~np.isnan(mean)
    if complete.any():
        doubt[complete] = t * row_norms(accurate_product(gradient[complete], fit._root))
    if kind == "mean":
        if weights is not None or sd is not None:
            raise ValueError(
                "Weights and sd do not affect an interval for the mean. Leave them out."
            )
        return around(mean, doubt)
    if isinstance(label := weights if sd is None else sd, str):
        raise ValueError(f"Pass the new rows' weights or sd as numbers, such as new[{label!r}].")
    if model.noise.known:
        if sd is None or weights is not None:
            raise ValueError("Give the new rows' standard deviations as sd=, or use kind='mean'.")
        return around(mean, np.hypot(doubt, t * arrays.as_sd(sd, "sd", len(mean))))
    if sd is not None:
        raise ValueError("sd= is for a fit that was given sd=. This one estimated its variance.")
    if weights is None and model.weights is not None:
        raise ValueError("This fit is weighted, so give the new rows' precisions as weights=.")
    weights = arrays.as_positive(1 if weights is None else weights, "weights")
    if weights.ndim:
        weights = arrays.as_vector(weights, "weights", len(mean))
    if model.noise.law == "laplace":
        noise = -fit.scale * math.log1p(-_as_level(level))
    else:
        noise = t * fit.sigma if fit.df is None else t_quantile(level, fit.df) * fit.scale
    return around(mean, np.hypot(doubt, noise / np.sqrt(weights)))
