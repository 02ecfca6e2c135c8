"""Move the origin to the middle of the data.

Years, prices and timestamps are large beside their spread, so they look collinear with the
intercept and with each other. Write X = Z + 1sᵀ, where s is the centre. Then Xb is a combination
of the columns of [Z 1], which are not collinear, with the coefficients (b, s·b).
"""

import math

import numpy as np

from gausslik.arrays import Array
from gausslik.fitting.solver.extended import power_of_two, two_product, two_sum


class Centre:
    """A centre for X and y, and the way between the coefficients of X and those of [Z 1]."""

    def __init__(self, sample: Array, middle: Array, pivot: int) -> None:
        self.sample, self.middle, self.pivot = sample, middle, pivot
        self.x, self.y = middle[:-1], middle[-1]
        # The pivot, which is the intercept if there is one, takes up every other column's centre.
        # The columns of [Z 1] @ basis are the pivot itself, and X's others less a multiple of it.
        p = len(self.x)
        self.basis = np.eye(p + 1, p)
        self.basis[pivot] = -self.x / self.x[pivot]
        self.basis[[pivot, p], pivot] = 1, self.x[pivot]

    @classmethod
    def if_needed(cls, X: Array, y: Array) -> "Centre | None":
        """Return a centre, if a sample of the rows lies far from the origin."""
        if X.size <= 300:
            return None
        step = len(X) // 64 + 1
        sample = np.concatenate([X[::step], y[::step, None]], axis=1)
        # A quick look first: is a column that varies even twice its spread from zero?
        count, totals, squares = len(sample), sample.sum(axis=0), np.vecdot(sample.T, sample.T)
        sums = zip(totals.tolist(), squares.tolist(), strict=True)
        if all(a * a < 0.8 * count * b or a == b == count for a, b in sums) and len(totals) < 25:
            return None
        moved = sample - sample[0]
        mean = moved.sum(axis=0) / len(sample)
        moved -= mean
        mean += sample[0]
        spread = np.sqrt(np.vecdot(moved.T, moved.T) / len(sample))
        offsets = np.abs(mean) / (spread + 1e-300)
        varying, pivot = offsets[spread > 0], int(offsets[:-1].argmax())
        if not (varying @ varying > 100 and offsets[pivot] > 2):
            return None
        # A round centre, and none for a column that is near zero, makes subtracting it exact.
        grid = power_of_two(spread) / 64
        middle = np.where(spread > 0, np.rint(mean / grid) * grid, mean)
        return cls(sample, middle * (offsets > 1), pivot)

    def is_exact(self) -> bool:
        """Does centring the sample round nothing?"""
        return not two_sum(self.sample, -self.middle)[1].any()

    def solve(self, gram: Array, moments: Array, W: Array) -> Array:
        """Return the least-squares coefficients of [Z 1] for the centred y."""
        start = np.zeros(len(gram))
        start[self.pivot] = self.y / self.x[self.pivot]  # the pivot takes up the centre of y too
        return start + W @ ((moments - gram @ start) @ W)

    def coefficients(self, coef: Array, step: Array) -> Array:
        """Return the coefficients of X, given those of [Z 1] as coef + step."""
        b, k = coef[:-1] + step[:-1], self.pivot
        # The pivot's is a small difference of large terms, so add them up with no rounding.
        others = np.where(np.arange(len(b)) == k, 0, -self.x)
        terms = np.concatenate([*two_product(others, coef[:-1]), others * step[:-1]])
        exact = math.fsum([self.y, coef[-1], step[-1], *terms.tolist()])
        b[k] = exact / self.x[k]
        return b
