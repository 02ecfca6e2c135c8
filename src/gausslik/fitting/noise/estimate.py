"""What every estimator returns, and the estimators for independent Gaussian noise."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gausslik.arrays import Array
from gausslik.fitting.solver import Solution, accurate_product, least_squares, row_norms
from gausslik.likelihood import LOG_2PI, half_log_sum, norm


@dataclass(slots=True)
class Estimate:
    """The numbers of a fit, for the rows of positive weight."""

    coef: Array  # zero for a redundant column
    residuals: Array
    loglik: float
    scale: float  # of the noise, at a weight of 1
    inverse_root: Array  # W: the covariance of the coefficients is se_factor² W Wᵀ
    unit_se: Array  # the norms of the rows of W, zero for a redundant column
    se_factor: float
    norm: float  # √RSS, generalised where the noise is correlated
    used: float  # degrees of freedom that the coefficients use: the rank, unless penalised
    rho: float | None = None
    df: float | None = None
    unique: bool = True
    at_bound: tuple[int, ...] = ()  # the coefficients that a bound stopped


class Links(NamedTuple):
    """Each row that follows another in its series: that row, the one before, and the gap."""

    later: NDArray[np.intp]
    earlier: NDArray[np.intp]
    gaps: NDArray[np.intp]


def gaussian(solution: Solution, offset: float, reml: bool = False) -> Estimate:
    """Add the variance and the log-likelihood to least squares. `offset` is ½ Σ log wᵢ."""
    W, n = solution.inverse_root, len(solution.residuals)
    rank = W.shape[1]
    if reml:  # the likelihood of the n − rank combinations of y that do not involve β
        kept = solution.unit_se > 0
        unit_se = solution.unit_se[kept]
        offset += float(np.linalg.slogdet(W[kept] / unit_se[:, None])[1] + np.log(unit_se).sum())
    scale, loglik = _maximise_over_variance(solution.norm, n - rank if reml else n, offset)
    s = solution.norm / math.sqrt(n - rank) if n > rank else math.nan
    return Estimate(
        solution.coef,
        solution.residuals,
        loglik,
        scale,
        W,
        solution.unit_se,
        s,
        solution.norm,
        rank,
    )


def known_variance(solution: Solution, offset: float) -> Estimate:
    """Add the log-likelihood to least squares whose weights are exactly 1 / sd²."""
    size, W = solution.norm, solution.inverse_root
    loglik = offset - (len(solution.residuals) * LOG_2PI + size * size) / 2
    return Estimate(
        solution.coef, solution.residuals, loglik, 1.0, W, solution.unit_se, 1.0, size, W.shape[1]
    )


def _maximise_over_variance(root_rss: float, n: int, offset: float) -> tuple[float, float]:
    """Return the best σ, which is √(RSS/n), and the log-likelihood there."""
    if root_rss == 0:
        return 0.0, math.inf
    sd = root_rss / math.sqrt(n)
    return sd, offset - n * ((LOG_2PI + 1) / 2 + math.log(sd))


def ridge(X: Array, y: Array, weights: Array | None, penalty: Array) -> Estimate:
    """Minimise RSS + Σ λⱼ βⱼ², as least squares with a made-up row βⱼ = 0 of weight λⱼ."""
    n, penalised = len(y), penalty > 0
    extra, w = np.eye(len(penalty))[penalised], np.ones(n) if weights is None else weights
    padded = np.concatenate([y, np.zeros(len(extra))])
    solution = least_squares(np.vstack([X, extra]), padded, np.concatenate([w, penalty[penalised]]))
    W, residuals = solution.inverse_root, solution.residuals[:n]
    used = float((row_norms(accurate_product(X, W)) ** 2) @ w)  # the trace of the hat matrix
    size = norm(residuals * np.sqrt(w))
    scale, loglik = _maximise_over_variance(size, n, half_log_sum(weights))
    s = size / math.sqrt(n - used) if n > used else math.nan
    return Estimate(solution.coef, residuals, loglik, scale, W, solution.unit_se, s, size, used)
