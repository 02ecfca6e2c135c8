"""Fit many responses to one X, as a simulation does."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gausslik import arrays
from gausslik.arrays import Array
from gausslik.fitting.results.uncertainty import around, t_quantile
from gausslik.fitting.solver import least_squares, orthonormal
from gausslik.likelihood import LOG_2PI, half_log_sum


@dataclass(repr=False, eq=False)
class Fits:
    """Many least-squares fits to one X. Each attribute means what it does on a :class:`Fit`.

    ``coef``, ``se``, ``fitted`` and ``residuals`` are tables with a row for each fit.
    ``rss``, ``variance``, ``loglik``, ``aic`` and ``bic`` hold one number for each fit.
    ``n``, ``rank`` and ``df_residual`` are the same for all.
    """

    coef: Array
    se: Array
    fitted: Array
    residuals: Array
    rss: Array
    variance: Array
    loglik: Array
    aic: Array
    bic: Array
    n: int
    rank: int
    df_residual: int

    def confint(self, level: float = 0.95) -> Array:
        """Return t intervals, indexed by fit, coefficient, and 0 for lower or 1 for upper."""
        return around(self.coef, t_quantile(level, self.df_residual) * self.se)

    def __repr__(self) -> str:
        return f"{len(self.coef)} fits, each with n = {self.n} and rank {self.rank}"


def fit_many(X: ArrayLike, Y: ArrayLike, *, weights: ArrayLike | None = None) -> Fits:
    """Fit each row of Y to the same X by least squares, far faster than a loop would.

    The simulations in :ref:`ch-variance` and :ref:`ch-uncertainty` need thousands of fits.

    Parameters
    ----------
    X, weights : array_like
        As in :func:`gausslik.fit_linear`.
    Y : array_like
        One data set in each row, such as ``X @ beta + rng.normal(size=(repeats, n))``.

    Returns
    -------
    Fits

    Examples
    --------
    >>> import gausslik as gl
    >>> gl.fit_many([[1, 0], [1, 1], [1, 2]], [[1, 2, 2], [0, 2, 1]]).rss.round(4)
    array([0.1667, 1.5   ])
    """
    arrays.require_same_index(X=X, Y=getattr(Y, "T", None), weights=weights)
    X, responses = arrays.as_matrix(X, "X"), arrays.as_floats(Y, "Y")
    if responses.shape[1:] != (len(X),) or not responses.size:
        raise ValueError(
            f"Y has shape {responses.shape}. It needs a data set of {len(X)} values in each row."
        )
    arrays.require_finite(responses, "Y")
    X, _, w = arrays.as_regression(X, responses[0], weights)
    rows = slice(None) if w is None else w > 0
    w = None if w is None else w[rows]
    coef, counted, size, unit_se = _solve(X[rows], responses[:, rows], w)
    residuals = counted
    if counted.shape != responses.shape:
        residuals = responses - coef @ X.T
        residuals[:, rows] = counted

    n, rank = counted.shape[1], int(np.count_nonzero(unit_se))
    se = np.outer(size / (math.sqrt(n - rank) or math.nan), unit_se)
    coef[:, unit_se == 0] = se[:, unit_se == 0] = np.nan
    with np.errstate(divide="ignore"):  # a perfect fit has an infinite log-likelihood
        loglik = half_log_sum(w) - n * ((LOG_2PI + 1 - math.log(n)) / 2 + np.log(size))
    aic, bic = (price * (rank + 1) - 2 * loglik for price in (2, math.log(n)))
    rss, fitted = size**2, responses - residuals
    return Fits(coef, se, fitted, residuals, rss, rss / n, loglik, aic, bic, n, rank, n - rank)


def _solve(X: Array, Y: Array, weights: Array | None) -> tuple[Array, Array, Array, Array]:
    """Return the coefficients, residuals, √RSS and unit standard errors."""
    first = least_squares(X, Y[0], weights)
    Q, T = orthonormal(X, weights, first.inverse_root)
    roots = 1.0 if weights is None else np.sqrt(weights)
    residuals = Y * roots
    projections = residuals @ Q
    residuals -= projections @ Q.T
    coef = projections @ T.T
    with np.errstate(over="ignore"):
        size = np.sqrt(np.vecdot(residuals, residuals))
        # Where the noise is tiny beside the mean, or the units extreme, take the careful route.
        safe = (size > 1e-140) & (size < 1e140)
        safe &= size > 1e-5 * np.sqrt(np.vecdot(projections, projections))
        safe &= size > 1e-14 * (np.abs(coef) @ first.column_norms)
    if weights is not None:
        residuals /= roots
    for i in np.flatnonzero(~safe):
        solution = least_squares(X, Y[i], weights)
        coef[i], residuals[i], size[i] = solution.coef, solution.residuals, solution.norm
    return coef, residuals, size, first.unit_se
