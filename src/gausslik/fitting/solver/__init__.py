"""Least squares to 12 digits, by the quickest route that can promise them."""

from gausslik.fitting.solver.basis import inverse_root, orthonormal
from gausslik.fitting.solver.extended import EPS, accurate_product
from gausslik.fitting.solver.routes import is_perfect, least_squares
from gausslik.fitting.solver.solution import Solution, row_norms

__all__ = [
    "EPS",
    "Solution",
    "accurate_product",
    "inverse_root",
    "is_perfect",
    "least_squares",
    "orthonormal",
    "row_norms",
]
