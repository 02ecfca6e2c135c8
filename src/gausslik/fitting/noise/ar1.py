"""Gaussian noise in which rows d steps apart have correlation ρ**d."""

import math

import numpy as np
from scipy.optimize import brentq

from gausslik.arrays import Array
from gausslik.fitting.noise.estimate import Estimate, Lags, gaussian
from gausslik.fitting.solver import Solution, least_squares, orthonormal, row_norms
from gausslik.likelihood import half_log_sum


def ar1(X: Array, weights: Array | None, start: Solution, lags: Lags, reml: bool) -> Estimate:
    """Maximise the likelihood over β, the variance and ρ, from the least-squares `start`."""
    Q, T = orthonormal(X, weights, start.inverse_root)
    n, rank = Q.shape
    if n < rank + 2:
        raise ValueError(f"AR(1) noise needs at least {rank + 2} rows here, but there are {n}.")
    roots = 1.0 if weights is None else np.sqrt(weights)
    table = np.column_stack([Q, start.residuals * roots / start.norm])
    later, earlier, gaps = lags
    if not len(gaps):
        raise ValueError("AR(1) noise needs a group with more than one row.")
    rho = _Profile(table, lags, reml).maximiser()

    # What each row adds to the one before it is independent noise, so least squares applies.
    carried = rho ** np.arange(gaps.max() + 1)[:, None]
    fresh = np.sqrt((1 - carried) * (1 + carried))[gaps]
    table[later] = (table.take(later, 0) - carried[gaps] * table.take(earlier, 0)) / fresh
    step = least_squares(table[:, :-1], table[:, -1] * start.norm)
    W = T @ step.inverse_root
    residuals = start.residuals - Q @ step.coef / roots
    solution = Solution(
        start.coef + T @ step.coef, residuals, step.norm, W, row_norms(W), start.column_norms
    )
    estimate = gaussian(solution, half_log_sum(weights) - float(np.log(fresh).sum()), reml)
    estimate.rho = rho
    return estimate


class _Profile:
    """The log-likelihood as a function of ρ alone. After one pass, its cost is free of n.

    Row t contributes (uₜ − a uₜ₋₁) / √(1 − a²), where a = ρ**gap. The sum of the squares of
    these is a combination of a few fixed matrices for each length of gap.
    """

    def __init__(self, table: Array, lags: Lags, reml: bool) -> None:
        later, earlier, gaps = lags
        counts = np.bincount(gaps)
        self.gaps = np.flatnonzero(counts)
        self.counts = counts[self.gaps]
        self.reml, self.n = reml, len(table) - reml * (table.shape[1] - 1)
        starts = np.delete(table, later, axis=0)
        self.first = starts.T @ starts
        parts = []
        for gap in self.gaps:
            rows = np.flatnonzero(gaps == gap) if len(self.gaps) > 1 else slice(None)
            now, before = table.take(later[rows], 0), table.take(earlier[rows], 0)
            # Sums and differences, so that nothing cancels as ρ nears 1 or −1.
            change, total = now - before, now + before
            cross = change.T @ total
            parts.append([change.T @ change, total.T @ total, cross + cross.T])
        self.parts = np.array(parts) / 4

    def __call__(self, z: Array) -> tuple[Array, Array]:
        """Return the log-likelihood, less a constant, and its slope in ρ, at each ρ = tanh z."""
        rho = np.tanh(z)[:, None]
        a, slope_a = rho**self.gaps, self.gaps * rho ** (self.gaps - 1)
        odds = (1 + a) / (1 - a)
        gram = self.first + self._combine(odds, 1 / odds, np.ones_like(a))
        slope = self._combine(
            2 * slope_a / (1 - a) ** 2, -2 * slope_a / (1 + a) ** 2, np.zeros(a.shape)
        )
        # The squared diagonal of the Cholesky factor holds det(XᵀC⁻¹X) and, last, the RSS.
        L = np.linalg.cholesky(gram)
        inverse = np.linalg.inv(L)
        powers = np.array([self.reml] * (len(self.first) - 1) + [self.n])
        value = -np.log(L.diagonal(axis1=1, axis2=2)) @ powers - np.log1p(-a * a) @ self.counts / 2
        score = -np.vecdot(inverse @ slope, inverse) @ powers / 2
        return value, score + (a * slope_a / (1 - a * a)) @ self.counts

    def _combine(self, *multipliers: Array) -> Array:
        flat = np.stack(multipliers, axis=-1).reshape(len(multipliers[0]), -1)
        return (flat @ self.parts.reshape(flat.shape[1], -1)).reshape(-1, *self.first.shape)

    def maximiser(self) -> float:
        """Scan ρ for the peaks, then find the top of each, where the slope is zero."""
        z = np.sinh(np.linspace(-3, 3, 40))  # out to 1 − |ρ| = 4e-9
        values, scores = self(z)
        peaks = [
            brentq(lambda at: self(np.array([at]))[1][0], z[i], z[i + 1], xtol=1e-14)
            for i in np.flatnonzero((scores[:-1] > 0) & (scores[1:] <= 0))
        ]
        heights = self(np.array(peaks))[0] if peaks else np.array([-math.inf])
        if heights.max() < values.max() - 1e-6:
            raise ValueError(
                f"The AR(1) fit did not converge: the likelihood keeps rising as ρ nears "
                f"{np.sign(z[values.argmax()]):.0f}, so the noise does not look stationary. "
                "Add the missing trend to the model, or fit the differences between rows."
            )
        rho = math.tanh(peaks[heights.argmax()])
        return rho if (self.gaps % 2).any() else abs(rho)  # even gaps cannot show the sign
