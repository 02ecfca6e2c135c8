"""Improve a solution by correcting it with residuals that are computed to extra precision."""

import math

import numpy as np

from gausslik.arrays import Array
from gausslik.fitting.solver import extended
from gausslik.fitting.solver.extended import EPS, cut, power_of_two, sliced_product
from gausslik.fitting.solver.solution import TOLERANCE, Solution
from gausslik.likelihood import norm


def refine(X: Array, y: Array, weights: Array | None, solution: Solution) -> Solution:
    """Repeat b ← b + (XᵀX)⁻¹ Xᵀ(y − Xb), in place, until the error bound is met.

    Any weights must lie between 1 and 4.
    """
    W, condition = solution.inverse_root, solution.condition()
    shrinkage = 1e-11 + 16 * EPS * condition  # the most of an error that survives one step
    bits = extended.bits_per_slice(max(len(X), len(W) ** 2))
    roots = 1.0 if weights is None else np.sqrt(weights)
    low = np.zeros(len(W))  # the digits of the coefficients beyond float64
    for _ in range(40):
        rounding = EPS * (norm(solution.coef * solution.column_norms) + condition * solution.norm)
        wanted = TOLERANCE / 2 * solution.smallest()
        count = 1
        while rounding * 2.0 ** (-count * bits) > max(wanted * 0.9, rounding * EPS * 1e-9):
            count += 1
        noise = rounding * max(2.0 ** (-count * bits), EPS)

        pull = _gradient(X, y, weights, solution, low, count, bits) @ W
        step = W @ pull
        solution.coef, low = extended.compensated_sum([solution.coef, step, low])
        solution.residuals -= X @ step
        solution.norm = norm(solution.residuals * roots)

        left = shrinkage * norm(pull)
        if noise + left <= TOLERANCE / 2 * solution.smallest():
            return solution
        if left <= noise <= rounding * EPS:  # 32 digits cannot tell what remains from zero
            solution.coef[np.abs(solution.coef) <= 4 * noise * solution.unit_se] = 0
            return solution
    raise ValueError("The columns of X are too nearly collinear to solve for. Drop or centre some.")


def _gradient(
    X: Array, y: Array, weights: Array | None, solution: Solution, low: Array, count: int, bits: int
) -> Array:
    """Return Xᵀw(y − Xb) with count × bits extra bits, and store the residuals."""
    bounds = power_of_two(solution.column_norms)
    reach = power_of_two(np.abs(solution.coef) @ bounds)
    minus_b = cut(-solution.coef, reach / bounds, count, bits)
    minus_b[-1] -= low
    terms = []
    for rows in extended.row_blocks(X):
        slices = cut(X[rows], bounds, count, bits)
        r, r_low = extended.compensated_sum([y[rows], *sliced_product(slices, minus_b)])
        solution.residuals[rows] = r
        if weights is not None:
            r, error = extended.two_product(r, weights[rows])
            r_low = r_low * weights[rows] + error
        r_slices = cut(r, math.ldexp(1, math.frexp(norm(r))[1]), count, bits)
        r_slices[-1] += r_low
        terms += sliced_product([piece.T for piece in slices], r_slices)
        del slices  # before the next block's are made
    return np.array([math.fsum(column.tolist()) for column in np.transpose(terms)])
