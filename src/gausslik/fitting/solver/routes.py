"""Choose the route to least squares, and recognise a perfect fit."""

import numpy as np

from gausslik.arrays import Array, require_finite
from gausslik.fitting.solver import exact, gram, line
from gausslik.fitting.solver.basis import inverse_root, orthonormal
from gausslik.fitting.solver.extended import EPS, accurate_product, column_scales, power_of_two
from gausslik.fitting.solver.refine import refine
from gausslik.fitting.solver.solution import Solution, row_norms
from gausslik.likelihood import norm

SURELY_FULL_RANK = 1e12  # a condition number below which no column is redundant
TINY = 1000  # n p² up to which exact arithmetic is the quickest accurate route


def least_squares(X: Array, y: Array, weights: Array | None = None) -> Solution:
    """Minimise Σ wᵢ (yᵢ − xᵢᵀb)², for positive weights."""
    with np.errstate(all="ignore"):  # each route checks its own range
        solution = _solve(X, y, weights)
        rounding = 2 * EPS * np.abs(solution.coef).dot(solution.column_norms)
        if solution.norm <= rounding and is_perfect(X, y, solution):
            solution.norm, solution.residuals = 0.0, np.zeros(len(y))
    return solution


def _solve(X: Array, y: Array, weights: Array | None) -> Solution:
    if not X.shape[1]:
        size, nothing = norm(y if weights is None else y * np.sqrt(weights)), np.zeros(0)
        return Solution(nothing, y.copy(), size, np.zeros((0, 0)), nothing, nothing)
    if weights is None and (straight := line.solve(X, y)) is not None:
        return straight
    quick = gram.solve(X, y, weights)
    if quick is not None and quick.condition() > SURELY_FULL_RANK:
        quick = None
    if quick is not None and quick.accurate:
        return quick
    squares = [*np.einsum("ij,ij->j", X, X).tolist(), y.dot(y)] if quick is None else []
    ordinary = all(1e-60 < total < 1e60 for total in squares)
    if not ordinary:  # NaN and infinity spoil any sum, so only now need we look for them
        require_finite(X, "X")
        require_finite(y, "y")
    if X.size * X.shape[1] <= TINY:
        solution = exact.solve(X, y, weights)
        if solution is not None and solution.condition() <= SURELY_FULL_RANK:
            return solution
    if weights is not None or not ordinary:
        return _solve_in_any_units(X, y, weights)
    return _solve_collinear(X, y, None) if quick is None else refine(X, y, None, quick)


def _solve_in_any_units(X: Array, y: Array, weights: Array | None) -> Solution:
    """Bring the rows, the columns and y near to 1, solve, and scale back. No digit changes."""
    X, row_scales = np.array(X, order="F"), np.ones(1)
    if weights is not None:
        row_scales = power_of_two(np.sqrt(weights)) / 2
        weights = weights / row_scales / row_scales
        X *= (row_scales / row_scales.max())[:, None]
        y = y * (row_scales / row_scales.max())
    scales, y_scale, top = column_scales(X), column_scales(y[:, None])[0], row_scales.max()
    X /= scales
    s = _solve_collinear(X, y / y_scale, weights)
    coef = np.ldexp(s.coef, np.frexp(y_scale)[1] - np.frexp(scales)[1])
    if not np.isfinite(coef).all() or (np.abs(coef) < 1e-310)[np.abs(s.coef) > EPS].any():
        raise ValueError("A coefficient is beyond the range of float64. Change the units.")
    return Solution(
        coef,
        s.residuals * y_scale * (top / row_scales),
        float(s.norm * y_scale * top),
        s.inverse_root / scales[:, None] / top,
        s.unit_se / scales / top,
        s.column_norms * scales * top,
    )


def _solve_collinear(X: Array, y: Array, weights: Array | None) -> Solution:
    """Change to a basis in which the quick route is safe, and refine its answer if need be."""
    weighted = X if weights is None else X * np.sqrt(weights)[:, None]
    T = inverse_root(weighted)
    kept = T.any(axis=1)
    coef, W = np.zeros(len(T)), np.zeros(T.shape)
    lengths = np.sqrt(np.einsum("ij,ij->j", weighted, weighted))
    if not kept.any() or not y.any():
        W = orthonormal(X, weights, T)[1]
        size = norm(y if weights is None else y * np.sqrt(weights))
        return Solution(coef, y, size, W, row_norms(W), lengths)
    if not kept.all():
        X, T = X[:, kept], T[kept]
    solution = gram.solve(accurate_product(X, T), y, weights, basis=T)
    if solution is None:
        raise ValueError("The columns of X are too nearly collinear to solve for. Drop some.")
    solution.column_norms = lengths[kept]
    if not solution.accurate:
        refine(X, y, weights, solution)
    coef[kept], W[kept] = solution.coef, solution.inverse_root
    return Solution(coef, solution.residuals, solution.norm, W, row_norms(W), lengths)


def is_perfect(X: Array, y: Array, solution: Solution, roundings: int = 1) -> bool:
    """Can some fit pass within the rounding of the inputs, each row judged by its own size?"""
    if solution.norm == 0 or len(y) == solution.inverse_root.shape[1]:
        return True
    sizes = np.abs(y) + np.abs(X) @ np.abs(solution.coef)
    sizes = np.maximum(sizes, 1e-100 * sizes.max())
    misfit, allowed = solution.residuals / sizes, roundings * EPS * len(y) ** 0.5
    if norm(misfit) > allowed:  # perhaps only the rounding of larger rows, spilled over
        scaled = X / sizes[:, None]
        Q = np.linalg.qr(scaled[:, solution.unit_se > 0])[0]
        misfit -= Q @ (misfit @ Q)
    return norm(misfit) <= allowed
