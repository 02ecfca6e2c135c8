"""The quick route: the normal equations, for columns that are far from collinear."""

import math
from collections.abc import Iterator

import numpy as np

from gausslik.arrays import Array
from gausslik.fitting.solver.extended import EPS, row_blocks
from gausslik.fitting.solver.solution import TOLERANCE, Solution

MAX_CONDITION = 30  # XᵀX squares it, which leaves the standard errors 12 digits
SAFE_SQUARES = (1e-120, 1e120)  # sums of squares in this range cannot overflow on the way


def solve(X: Array, y: Array, weights: Array | None, basis: Array | None = None) -> Solution | None:
    """Solve XᵀX b = Xᵀy, correct b once, and bound its error. None if X needs more care.

    If X is some other matrix times `basis`, the coefficients are those of that matrix.
    """
    roots = None if weights is None else np.sqrt(weights)
    centre = _Centre.of(X, y)
    p = X.shape[1]
    gram, moments, gradient = np.zeros((p, p)), np.zeros(p), np.zeros(p)
    for _, Z, z in _blocks(X, y, roots, centre):
        gram += Z.T @ Z
        moments += z @ Z
    factored = factor(gram, MAX_CONDITION)
    if factored is None:
        return None
    W, lengths, condition = factored
    coef = W @ (moments @ W)

    residuals = np.empty(len(y))
    for rows, Z, z in _blocks(X, y, roots, centre):
        gradient += np.subtract(z, Z @ coef, out=residuals[rows]) @ Z
    coef += W @ (gradient @ W)
    norm = math.sqrt(residuals @ residuals)
    size = math.hypot(*(coef * lengths).tolist())
    if not SAFE_SQUARES[0] < size * size + norm * norm < SAFE_SQUARES[1]:
        return None

    if roots is not None:
        residuals /= roots
    if centre is not None:
        centre.undo(coef, W, lengths)
    if basis is not None:
        coef, W = basis @ coef, basis @ W
    solution = Solution(coef, residuals, norm, W, np.sqrt(np.vecdot(W, W)), lengths)
    rounding = EPS / 2 * (size + condition * norm)
    solution.accurate = rounding <= TOLERANCE * solution.smallest()
    return solution


def factor(gram: Array, limit: float) -> tuple[Array, Array, float] | None:
    """Return W with W Wᵀ = gram⁻¹, the column lengths, and a condition number below `limit`."""
    squares = gram.diagonal()
    if not all(SAFE_SQUARES[0] < square < SAFE_SQUARES[1] for square in squares.tolist()):
        return None
    try:
        W = np.linalg.inv(np.linalg.cholesky(gram).T)
    except np.linalg.LinAlgError:
        return None
    condition = math.sqrt(max((squares * np.vecdot(W, W)).tolist()))
    return (W, np.sqrt(squares), condition) if condition < limit else None


class _Centre:
    """A move of the origin to the middle of the data, which an intercept column absorbs.

    Years, prices and timestamps look collinear with the intercept until they are centred.
    """

    def __init__(self, X: Array, y: Array, intercept: int, step: int) -> None:
        self.intercept, self.constant = intercept, X[0, intercept]
        self.x, self.y = X[::step].mean(axis=0), y[::step].mean()
        self.x[intercept] = 0

    @classmethod
    def of(cls, X: Array, y: Array) -> "_Centre | None":
        """Return a centre if there is an intercept, and a sample of rows shows a need."""
        if X.size <= 300:
            return None
        step = len(X) // 64 + 1
        sample = np.column_stack([X[::step], y[::step]])
        low, high = sample.min(axis=0), sample.max(axis=0)
        offsets = ((low + high) / (high - low))[low < high]
        if offsets @ offsets < 4:
            return None
        for j in np.flatnonzero(low[:-1] == high[:-1]):
            if (X[:, j] == low[j]).all():
                return cls(X, y, int(j), step)
        return None

    def undo(self, coef: Array, W: Array, lengths: Array) -> None:
        """Change results for the centred columns, in place, into results for the given ones."""
        j = self.intercept
        coef[j] += (self.y - self.x @ coef) / self.constant
        W[j] -= self.x @ W / self.constant
        lengths += np.abs(self.x / self.constant) * lengths[j]  # an upper bound


def _blocks(
    X: Array, y: Array, roots: Array | None, centre: _Centre | None
) -> Iterator[tuple[slice, Array, Array]]:
    """Yield the rows, centred and weighted, a block at a time so that X is never copied."""
    blocks = row_blocks(X)
    if centre is not None:
        origin = np.full_like(X[blocks[0]], centre.x)  # quicker to subtract than a single row
    for rows in blocks:
        Z, z = X[rows], y[rows]
        if centre is not None:
            Z, z = Z - origin[: len(Z)], z - centre.y
        if roots is not None:
            Z, z = Z * roots[rows, None], z * roots[rows]
        yield rows, Z, z
