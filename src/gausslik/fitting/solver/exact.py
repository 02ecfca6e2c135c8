"""Solve a tiny problem with no rounding at all, in Python's unlimited integers."""

import math
from typing import Any

import numpy as np

from gausslik.arrays import Array
from gausslik.fitting.solver.solution import Solution, row_norms
from gausslik.likelihood import norm


def solve(X: Array, y: Array, weights: Array | None) -> Solution | None:
    """Return the exact solution, rounded once. None if there are several, or it is out of range."""
    p = X.shape[1]
    table, unit = _integers(np.column_stack([X, y]))
    left, gram_unit = table[:, :p].T, unit * unit
    if weights is not None:
        whole_weights, weight_unit = _integers(weights)
        left, gram_unit = left * whole_weights, gram_unit * weight_unit
    rows = [row + [int(i == j) for j in range(p)] for i, row in enumerate((left @ table).tolist())]
    try:
        lengths = [math.sqrt(rows[j][j] / gram_unit) for j in range(p)]
        W, previous = [], 1
        for j in range(p):  # Bareiss's elimination, in which every division comes out whole
            lead, pivot = rows[j], rows[j][j]
            distance = math.sqrt(pivot / (previous * gram_unit))  # from the earlier columns
            if distance < 1e-140:
                return None
            W.append([value / previous / distance for value in lead[p + 1 :]])
            for i, row in enumerate(rows):
                if i != j:
                    rows[i] = [
                        (pivot * a - row[j] * b) // previous for a, b in zip(row, lead, strict=True)
                    ]
            previous = pivot
        coef = [row[p] / pivot for row in rows]
        combination = np.array([*(-row[p] for row in rows), pivot], dtype=object)
        residuals = (table @ combination / (pivot * unit)).astype(float)
    except OverflowError:
        return None
    size = norm(residuals if weights is None else residuals * np.sqrt(weights))
    root = np.array(W).T
    return Solution(np.array(coef), residuals, size, root, row_norms(root), np.array(lengths))


def _integers(values: Array) -> tuple[Any, int]:
    """Return integers, and the one power of two that divides them to give `values`."""
    fractions, exponents = np.frexp(values)
    least = min(int(exponents.min()), 53)
    whole = np.ldexp(fractions, 53).astype(np.int64).astype(object)
    return whole << (exponents - least), 1 << (53 - least)
