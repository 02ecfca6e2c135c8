"""Laplace noise, whose likelihood is highest where the sum of absolute residuals is least."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import qr

from gausslik.arrays import Array
from gausslik.fitting.noise.estimate import Estimate
from gausslik.fitting.solver import Solution, accurate_product, least_squares, orthonormal
from gausslik.likelihood import half_log_sum, norm


def laplace(X: Array, y: Array, weights: Array | None, start: Solution) -> Estimate:
    """Find the exact optimum, which passes through as many rows as there are coefficients."""
    Q, _ = orthonormal(X, weights, start.inverse_root)
    n, rank = Q.shape
    roots = 1.0 if weights is None else np.sqrt(weights)
    coef, residuals, unique = np.zeros(X.shape[1]), start.residuals, True
    if rank:
        kept = start.unit_se > 0
        table = np.column_stack([X[:, kept], y])
        rows = _initial_basis(Q, residuals * roots)
        # The second round starts from residuals that a wild outlier no longer dominates.
        for _ in range(2):
            rows, unique = _simplex(Q, residuals * roots, rows)
            coef[kept], residuals = _through(table, rows)
    scale = float(np.abs(residuals * roots).mean())
    loglik = half_log_sum(weights) - n * (math.log(2 * scale) + 1)
    size = norm(residuals * roots)
    W, unit_se = start.inverse_root, start.unit_se
    return Estimate(coef, residuals, loglik, scale, W, unit_se, scale, size, rank, unique=unique)


def _through(table: Array, rows: NDArray[np.intp]) -> tuple[Array, Array]:
    """Return the coefficients that fit `rows` of [X y] exactly, and every row's residual."""
    coef = least_squares(table[rows, :-1], table[rows, -1]).coef
    residuals = accurate_product(table, np.append(-coef, 1)[:, None])[:, 0]
    # Rounding the coefficients moved the fit off those rows a little. Move it back.
    residuals -= table[:, :-1] @ least_squares(table[rows, :-1], residuals[rows]).coef
    residuals[rows] = 0
    return coef, residuals


def _initial_basis(Q: Array, residuals: Array) -> NDArray[np.intp]:
    """Choose independent rows, with a liking for those that least squares fits well."""
    liking = 1 / (np.abs(residuals) / np.abs(residuals).mean() + 1e-3)
    return qr(Q.T * liking, mode="r", pivoting=True, check_finite=False)[1][: Q.shape[1]]


def _simplex(Q: Array, target: Array, rows: NDArray[np.intp]) -> tuple[NDArray[np.intp], bool]:
    """Swap one of the exactly fitted rows at a time until no swap helps (the simplex method).

    Return those rows, and whether the optimum is the only one.
    """
    n, rank = Q.shape
    Q, rows, sizes = np.asfortranarray(Q), rows.copy(), np.abs(target)
    # Ties could send the swaps round in a circle, so break them far below the data's last digit.
    typical = np.median(sizes[sizes > 1e-14 * np.median(sizes)])
    r = target + 1e-11 * typical * np.random.default_rng(0).uniform(-1, 1, n)
    r -= Q @ np.linalg.solve(Q[rows], r[rows])
    for _ in range(1000 + 100 * rank**2):
        r[rows] = 0
        edges = np.linalg.inv(Q[rows])  # column j moves the fit at row j alone of those rows
        pulls = np.sign(r) @ Q @ edges
        gains = np.abs(pulls) - 1  # the other rows pull, and row j resists with a force of 1
        if gains.max() <= 1e-9:
            on_fit = np.abs(r) < 1e-9 * typical
            if np.count_nonzero(on_fit) > rank:
                return rows, _is_unique(Q[on_fit], np.sign(r[~on_fit]) @ Q[~on_fit])
            return rows, bool(gains.max() < -1e-9)
        j = np.argmax((gains - 1e-9) / np.linalg.norm(edges, axis=0))
        move = Q @ (edges[:, j] * np.sign(pulls[j]))
        rows[j] = _entering_row(r, move, gains[j])
        r -= r[rows[j]] / move[rows[j]] * move
    raise ValueError("The Laplace fit did not converge. Look for nearly redundant columns.")


def _is_unique(on_fit: Array, pull: Array) -> bool:
    """Can the rows on the fit, each with a force of 1, resist the pull with some to spare?"""
    if np.abs(np.linalg.lstsq(on_fit.T, pull)[0]).max() < 1 - 1e-7:
        return True
    from scipy.optimize import linprog

    # The unknowns are the forces and, last, the multiple of the pull that they balance.
    balance, count = np.column_stack([on_fit.T, -pull]) * len(on_fit) ** 0.5, len(on_fit)
    limits = [(-1, 1)] * count + [(0, 2)]
    found = linprog([0] * count + [-1], A_eq=balance, b_eq=np.zeros(len(pull)), bounds=limits)
    return bool(-found.fun > 1 + 1e-7)


def _entering_row(r: Array, move: Array, gain: float) -> int:
    """Each row that the fit crosses starts to pull back. Find the one that uses up the gain."""
    nearness = np.divide(move, r, out=np.zeros(len(r)), where=r != 0)
    count = 256
    while True:  # sorting only the nearest rows is much quicker than sorting them all
        near = np.argpartition(nearness, -count)[-count:] if count < len(r) else np.arange(len(r))
        near = near[np.argsort(-nearness[near])]
        crossed = np.searchsorted(np.cumsum(2 * np.abs(move[near])), gain - 1e-10)
        if crossed < len(near) or len(near) == len(r):
            return int(near[crossed])
        count *= 16
