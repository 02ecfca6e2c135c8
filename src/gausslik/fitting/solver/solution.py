"""What every route to least squares returns."""

from dataclasses import dataclass

import numpy as np

from gausslik.arrays import Array

TOLERANCE = 1e-12  # for a pessimistic bound on the relative error of each coefficient and of √RSS
SMALL, LARGE = 1e-120, 1e120  # sums of squares between these cannot overflow on the way


@dataclass(slots=True)
class Solution:
    """A least-squares solution. Every norm is weighted."""

    coef: Array  # zero for a redundant column
    residuals: Array
    norm: float  # √RSS, which stays in range where RSS would overflow. It is 0 for a perfect fit
    inverse_root: Array  # W, with W Wᵀ = (XᵀX)⁻¹: one column for each unit of rank
    unit_se: Array  # the norms of the rows of W: standard errors if σ were 1
    column_norms: Array
    accurate: bool = True

    def smallest(self) -> float:
        """Return the least of √RSS and the coefficients, all on the scale of the residuals.

        A rounding error of size δ in the residuals moves a coefficient by at most δ × unit_se.
        """
        return min([self.norm, *np.abs(self.coef / self.unit_se).tolist()])

    def condition(self) -> float:
        """Estimate the condition number, for columns scaled to length 1."""
        return max((self.column_norms * self.unit_se).tolist())


def row_norms(matrix: Array) -> Array:
    """Return the length of each row, with no overflow or underflow."""
    squares = np.einsum("ij,ij->i", matrix, matrix)
    if squares.min(initial=1) > 1e-280 and squares.max(initial=1) < 1e280:
        return np.sqrt(squares)
    return np.hypot.reduce(matrix, axis=1, initial=0.0)  # much slower
