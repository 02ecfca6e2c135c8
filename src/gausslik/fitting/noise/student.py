"""Student's t noise: weighted least squares that gives an outlier little weight."""

import math
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar

from gausslik.arrays import Array
from gausslik.fitting.noise.estimate import Estimate
from gausslik.fitting.solver import EPS, Solution, accurate_product, orthonormal, row_norms
from gausslik.likelihood import half_log_sum, norm, student_sum

DF_RANGE = (1.0, 1e6)  # for an estimated ν: below it the likelihood is often unbounded


class _LocalMaximum(NamedTuple):
    loglik: float
    coef: Array
    residuals: Array  # weighted
    scale: float


def student(
    X: Array, y: Array, weights: Array | None, start: Solution, df: float | None
) -> Estimate:
    """Maximise the likelihood over β and the scale, and over ν too if `df` is None."""
    surface = _Surface(X, y, weights, start)
    df = _best_df(surface) if df is None else df
    loglik, coef, r, scale = surface.highest_peak(df)
    se_factor = scale * math.sqrt((df + 3) / (df + 1))  # from the Fisher information
    T, loglik = surface.T, loglik + half_log_sum(weights)
    residuals, rank = r / surface.roots, T.shape[1]
    return Estimate(
        coef, residuals, loglik, scale, T, row_norms(T), se_factor, norm(r), rank, df=df
    )


def _best_df(surface: "_Surface") -> float:
    def loss(log_df: float) -> float:
        return -surface.highest_peak(math.exp(log_df)).loglik

    grid = np.log([DF_RANGE[0], 1.5, 2.5, 4, 8, 20, 100, DF_RANGE[1]])
    losses = [loss(at) for at in grid]
    i = int(np.argmin(losses))
    bounds = grid[max(i - 1, 0)], grid[min(i + 1, len(grid) - 1)]
    best = minimize_scalar(loss, bounds=bounds, method="bounded", options={"xatol": 1e-8})
    if losses[0] <= best.fun:
        raise ValueError(
            "The likelihood keeps rising as df falls to 1, and may be unbounded below that, "
            "so df cannot be estimated. Fix it, such as with df=4."
        )
    return DF_RANGE[1] if losses[-1] <= best.fun + 1e-7 else math.exp(best.x)


class _Surface:
    """The likelihood over the coefficients and the scale, which may have several peaks."""

    def __init__(self, X: Array, y: Array, weights: Array | None, start: Solution) -> None:
        self.Q, self.T = orthonormal(X, weights, start.inverse_root)
        self.roots = np.ones(len(y)) if weights is None else np.sqrt(weights)
        self.table = np.vstack([X.T, y]).T
        self.sample = slice(None, None, len(y) // 4000 + 1)
        central = self._central_fit(y * self.roots)
        self.starts = [
            (start.coef, start.residuals * self.roots),
            (central, self._residuals(central)),
        ]

    def _residuals(self, coef: Array) -> Array:
        return accurate_product(self.table, np.append(-coef, 1)[:, None])[:, 0] * self.roots

    def _central_fit(self, target: Array) -> Array:
        """Fit the half of the rows that are most ordinary, so that outliers cannot drag it."""
        rows, values = self.Q[self.sample], target[self.sample]
        fits = []
        # A row may be odd in its covariates, or in its response.
        for oddness in (np.vecdot(rows, rows), np.abs(values - np.median(values))):
            middle = np.median(oddness) * (1 + 1e-9)
            for _ in range(3):
                central = oddness <= middle
                coef = np.linalg.lstsq(rows[central], values[central])[0]
                oddness = np.abs(values - rows @ coef)
                middle = np.median(oddness)
            fits.append((middle, coef))
        return self.T @ min(fits, key=lambda fit: fit[0])[1]

    def highest_peak(self, df: float) -> _LocalMaximum:
        """Climb from least squares and from the central fit, and keep the higher peak."""
        n, rank = self.Q.shape
        if rank * (df + 1) >= n * df:
            raise _unbounded(df)
        first, second = (self._peak(coef, r, df) for coef, r in self.starts)
        return second if second.loglik > first.loglik + 1e-7 else first

    def _peak(self, coef: Array, r: Array, df: float) -> _LocalMaximum:
        scale = 1.5 * float(np.median(np.abs(r[self.sample]))) or norm(r) / math.sqrt(len(r))
        scale = max(scale, self._rounding(coef) * 1e6)
        for _ in range(2000):
            step, new_r, new_scale, arrived = _ascent_step(self.Q, r, scale, df)
            coef = coef + self.T @ step
            if arrived:
                return _LocalMaximum(student_sum(new_r, new_scale, df), coef, new_r, new_scale)
            if math.frexp(new_scale)[1] // 8 < math.frexp(scale)[1] // 8:
                # The scale has shrunk a lot, so the residuals' last digits now matter.
                if new_scale <= max(self._rounding(coef), 1e-300):
                    raise _unbounded(df)
                new_r = self._residuals(coef)
            r, scale = new_r, new_scale
        raise ValueError(
            f"The Student-t fit did not converge with df={df:g}. Its likelihood may be unbounded, "
            "as when most rows lie exactly on one fit. Raise df, or use noise='laplace'."
        )

    def _rounding(self, coef: Array) -> float:
        """The size of residual that the rounding of a typical row's inputs would leave."""
        sizes = np.abs(self.table[self.sample]) @ np.append(np.abs(coef), 1)
        return 4 * EPS * float(np.median(sizes * self.roots[self.sample]))


def _ascent_step(Q: Array, r: Array, scale: float, df: float) -> tuple[Array, Array, float, bool]:
    """Take Newton's step if it goes uphill, and otherwise a reweighting step, which must.

    Return the step, the new residuals and scale, and whether that is the top.
    """
    z = r.clip(-1e100 * scale, 1e100 * scale) / scale
    weight = (df + 1) / (df + z * z)
    pull = weight * z
    gradient = np.append(pull @ Q, pull @ z - len(r))  # in the coefficients and log scale
    bend = weight - 2 / (df + 1) * pull * pull
    cross = bend * z + pull
    hessian = np.empty((len(gradient), len(gradient)))
    hessian[:-1, :-1] = (Q.T * bend) @ Q
    hessian[-1] = hessian[:, -1] = np.append(cross @ Q, cross @ z)
    curvatures, directions = np.linalg.eigh(hessian)
    if curvatures[0] > 1e-9:
        newton = directions @ (gradient @ directions / curvatures)
        gain, step = newton @ gradient, newton[:-1] * scale
        trial = r - Q @ step, scale * math.exp(min(max(newton[-1], -2), 2))
        if gain < 1e-4 or student_sum(*trial, df) > student_sum(r, scale, df):
            return step, *trial, gain < 1e-13 and abs(newton[-1]) < 1e-6
    elif np.abs(gradient).max() < 1e-9:  # a saddle, as between two equal clusters: step off it
        step = directions[:-1, 0] * (0.1 * scale)
        return step, r - Q @ step, scale, False
    step = np.linalg.lstsq((Q.T * weight) @ Q, gradient[:-1])[0]
    spread = norm((z - Q @ step) * np.sqrt(weight)) / math.sqrt(weight.sum())
    return step * scale, r - Q @ step * scale, scale * spread, False


def _unbounded(df: float) -> ValueError:
    return ValueError(
        f"With df={df:g} the Student-t likelihood has no maximum: so many rows can be fitted "
        "exactly that it is unbounded as the scale shrinks. Raise df, or use noise='laplace'."
    )
