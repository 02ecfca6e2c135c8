"""RSS and log-likelihood over a grid of coefficients."""

from typing import Any

import numpy as np

from gausslik import arrays
from gausslik.arrays import Array
from gausslik.fitting.solve import least_squares


def rss_grid(X: Any, y: Any, *coef: Any) -> Array:
    s = least_squares(arrays.as_matrix(X, "X"), arrays.as_vector(y, "y"), None)
    d = np.stack(np.broadcast_arrays(*coef), axis=-1) - s.coef
    return s.norm**2 + ((d @ s.root.T) ** 2).sum(axis=-1)


def loglik_grid(X: Any, y: Any, *coef: Any, variance: Any = None, sd: Any = None) -> Array:
    variance = sd**2 if variance is None else variance
    return -len(y) / 2 * np.log(2 * np.pi * variance) - rss_grid(X, y, *coef) / (2 * variance)
