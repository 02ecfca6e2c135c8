"""The commonest fit of all, a straight line through a short table, by the textbook formulas."""

import math

import numpy as np

from gausslik.arrays import Array
from gausslik.fitting.solver.extended import EPS
from gausslik.fitting.solver.solution import LARGE, SMALL, TOLERANCE, Solution

MAX_ROWS = 1000  # a longer dot product could lose digits


def solve(X: Array, y: Array) -> Solution | None:
    """Return the fit if X is a column of ones and one more, and 12 digits are sure. Else None."""
    n, p = X.shape
    if p != 2 or n > MAX_ROWS or np.count_nonzero(X[:, 0] != 1):
        return None
    ones, x = X[:, 0], X[:, 1]
    x_mean, y_mean = float(x.dot(ones)) / n, float(y.dot(ones)) / n
    u, v = x - x_mean, y - y_mean
    sxx, syy = float(u.dot(u)), float(v.dot(v))
    if not (SMALL + 1e-14 * n * x_mean * x_mean < sxx < LARGE and SMALL < syy < LARGE):
        return None
    slope = float(u.dot(v)) / sxx
    e = v - slope * u
    # Fit the residuals in turn, which makes up for the rounding of the means and the slope.
    level = float(e.dot(ones)) / n
    e -= level
    slope += float(u.dot(e)) / sxx
    intercept, norm = y_mean - slope * x_mean + level, math.sqrt(e.dot(e))

    level_se, slope_se = n**-0.5, sxx**-0.5
    intercept_se = math.hypot(level_se, x_mean * slope_se)
    rounding = EPS * (math.sqrt(syy) + norm)  # in the residuals, if it all pulls one way
    if rounding > TOLERANCE * min(norm, abs(slope) / slope_se):
        return None
    if rounding * intercept_se + EPS * abs(slope * x_mean) > TOLERANCE * abs(intercept):
        return None
    W = np.array([[level_se, -x_mean * slope_se], [0, slope_se]])
    lengths = np.array([1 / level_se, intercept_se / level_se / slope_se])
    unit_se = np.array([intercept_se, slope_se])
    return Solution(np.array([intercept, slope]), e, norm, W, unit_se, lengths)
