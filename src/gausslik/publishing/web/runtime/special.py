"""The few functions of ``scipy.special`` that an exercise may need. SciPy is not in the browser."""

import math
from collections.abc import Callable
from functools import cache
from statistics import NormalDist
from typing import Any

import mpmath
import numpy as np

__all__ = ["gammaln", "ndtr", "ndtri", "stdtr", "stdtrit"]


def _t_tail(df: float, t: float) -> float:
    return float(mpmath.betainc(df / 2, 0.5, 0, df / (df + mpmath.mpf(t) ** 2), True)) / 2


def _t_below(df: float, t: float) -> float:
    if not df > 0:
        return math.nan
    return _t_tail(df, t) if t < 0 else 1 - _t_tail(df, t)


@cache
def _t_quantile(df: float, p: float) -> float:
    if not (df > 0 and 0 < p < 1) or p == 0.5:
        return _normal_quantile(p) if df > 0 else math.nan
    low, high = -40.0, 100.0  # the logarithm of its size, found by halving
    for _ in range(56):
        middle = (low + high) / 2
        is_short = _t_tail(df, math.exp(middle)) > min(p, 1 - p)
        low, high = (middle, high) if is_short else (low, middle)
    return math.copysign(math.exp(high), p - 0.5)


def _normal_quantile(p: float) -> float:
    return (
        NormalDist().inv_cdf(p) if 0 < p < 1 else {0.0: -math.inf, 1.0: math.inf}.get(p, math.nan)
    )


def _on_arrays(function: Callable[..., float]) -> Callable[..., Any]:
    return lambda *arguments: np.vectorize(function, [float])(*map(np.float64, arguments))[()]


gammaln = _on_arrays(math.lgamma)
ndtr = _on_arrays(lambda z: math.erfc(-z / math.sqrt(2)) / 2)
ndtri = _on_arrays(_normal_quantile)
stdtr = _on_arrays(_t_below)
stdtrit = _on_arrays(_t_quantile)
