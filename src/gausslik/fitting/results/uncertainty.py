"""Quantiles, p-values and the ends of intervals."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from gausslik import arrays
from gausslik.arrays import Array


def t_quantile(level: float, df: float) -> float:
    """Return the t for which −t to t holds `level` of Student's distribution."""
    from scipy.special import ndtri, stdtrit

    tail = (1 - as_level(level)) / 2
    return -float(ndtri(tail) if df == math.inf else stdtrit(df, tail))


def two_sided(t: Array, df: float) -> Array:
    """Return the chance that Student's t lies further from zero than each of these."""
    from scipy.special import ndtr, stdtr

    return 2 * (ndtr(-np.abs(t)) if df == math.inf else stdtr(df, -np.abs(t)))


def as_level(level: Any) -> float:
    """Return a confidence level."""
    values = arrays.as_floats(level, "level")
    if values.size != 1 or not 0 < values.item() < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.95, not {level!r}.")
    return values.item()


def around(centre: Array, half_width: Array) -> Array:
    """Return the lower and upper ends along a new last axis."""
    return np.stack([centre - half_width, centre + half_width], axis=-1)


def profile_limit(
    loglik: Callable[[float], float], top: float, fall: float, centre: float, guess: float
) -> float:
    """Walk from the estimate towards `guess`, and find where ℓ has fallen by `fall`."""
    from scipy.optimize import brentq

    reach = guess - centre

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
