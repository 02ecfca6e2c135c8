"""Least squares (first version)."""

from dataclasses import dataclass

import numpy as np

from gausslik.arrays import Array
from gausslik.likelihood import norm


@dataclass
class Solution:
    coef: Array
    residuals: Array
    norm: float
    root: Array
    inverse_root: Array
    perfect: bool


def least_squares(X: Array, y: Array, weights: Array | None) -> Solution:
    s = np.ones(len(y)) if weights is None else np.sqrt(weights)
    Q, R = np.linalg.qr(X * s[:, None])
    W = np.linalg.inv(R)
    b = W @ (Q.T @ (y * s))
    b += W @ (Q.T @ ((y - X @ b) * s))
    r = y - X @ b
    size = norm(r * s)
    return Solution(b, r, size, R, W, size <= 1e-15 * norm(y * s))
