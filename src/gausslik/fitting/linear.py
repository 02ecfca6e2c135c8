"""Fit a linear model to a matrix."""

import math
from typing import Any

import numpy as np

from gausslik import arrays
from gausslik.fitting.result import Fit
from gausslik.fitting.solve import least_squares
from gausslik.likelihood import LOG_2PI, half_log_sum


def fit_linear(X: Any, y: Any, *, weights: Any = None) -> Fit:
    """Fit y = Xβ + ε by maximum likelihood."""
    X, y = arrays.as_matrix(X, "X"), arrays.as_vector(y, "y")
    n, p = X.shape
    w = None if weights is None else arrays.as_weights(weights, n)
    s = least_squares(X, y, w)
    rss = 0.0 if s.perfect else s.norm**2
    ll = half_log_sum(w) - n / 2 * (LOG_2PI + 1 + math.log(rss / n)) if rss else math.inf
    se = np.linalg.norm(s.inverse_root, axis=1) * (math.sqrt(rss / (n - p)) if n > p else math.nan)
    return Fit(s.coef, se, y - s.residuals, s.residuals, rss, n, p, n - p, rss / n, ll)
