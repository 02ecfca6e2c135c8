"""A straight line through points that have known errors in both x and y."""

import math
from collections.abc import Callable

import numpy as np

from gausslik import arrays
from gausslik.arrays import Array
from gausslik.fitting.model import LinearModel
from gausslik.fitting.noise.estimate import Estimate, gaussian
from gausslik.fitting.noise.specification import Noise
from gausslik.fitting.solver import least_squares
from gausslik.likelihood import LOG_2PI, half_log_sum, norm


class ErrorsInXModel(LinearModel):
    """Maximising over each row's true x leaves χ² = Σ (y − a − bx)² / (sd² + b² sd_x²)."""

    is_linear = False  # the weights depend on the slope

    def __init__(
        self, X: Array, y: Array, weights: Array | None, noise: Noise, names: list[str], sd_x: Array
    ) -> None:
        if weights is None or not noise.known:
            raise ValueError("sd_x= needs sd= too: the standard deviations of y.")
        arrays.require_finite(X, "X")
        arrays.require_finite(y, "y")
        varying = np.flatnonzero((X != 1).any(axis=0))
        if len(varying) != 1 or X.shape[1] > 2 or (X.shape[1] == 2 and not np.ptp(X[:, varying])):
            raise ValueError(
                "sd_x= is for a straight line: one predictor that varies, with or without an "
                f"intercept. This model has the columns {names}."
            )
        super().__init__(X.copy(), y, weights, noise, names)
        self.slope = int(varying[0])  # its position among the coefficients
        self.x, self.var_x, self.var_y = self.X[:, self.slope], sd_x**2, 1 / weights
        # The density of all the measurements, of x and of y, where χ² is zero.
        spreads = sd_x[sd_x > 0]
        self.offset = half_log_sum(weights) - float((np.log(spreads) + LOG_2PI / 2).sum())

    def estimate(self) -> Estimate:
        coef = np.zeros(len(self.names))
        intercept = None if len(coef) == 2 else 0.0
        slope = self._best_slope(intercept)
        if not math.isfinite(slope):
            raise ValueError("The best line is vertical: x varies no more than its errors explain.")
        w, residuals, coef[:] = self._line(slope, intercept)
        coef[self.slope] = slope
        self.weights = self.w = w
        # The standard errors are those of least squares at the fitted true x, as York's are.
        solution = least_squares(self._at_true_x(slope, residuals), self.y, w)
        solution.coef, solution.residuals = coef, residuals
        solution.norm = norm(residuals * np.sqrt(w))
        return gaussian(solution, self.offset, known=True)

    def _line(self, slope: float, intercept: float | None) -> tuple[Array, Array, float]:
        """Return the weights, residuals and intercept (the best, if None) for this slope."""
        w, heights = 1 / (self.var_y + slope * slope * self.var_x), self.y - slope * self.x
        intercept = float(w @ heights / w.sum()) if intercept is None else intercept
        return w, heights - intercept, intercept

    def _chi2(self, slope: float, intercept: float | None) -> float:
        w, residuals, _ = self._line(slope, intercept)
        return float(w @ residuals**2)

    def _best_slope(self, intercept: float | None) -> float:
        """χ² may have several valleys, so look in every direction, then go down each valley."""
        from scipy.optimize import brentq

        x = self.x - self.x.mean() if intercept is None else self.x
        y = self.y - (self.y.mean() if intercept is None else intercept)
        unit = math.sqrt((y @ y + self.var_y.sum()) / (x @ x + self.var_x.sum()))

        def downhill(slope: float) -> float:  # −½ dχ²/db
            w, residuals, _ = self._line(slope, intercept)
            return float((w * residuals) @ (x + slope * self.var_x * w * residuals))

        slopes = unit * 1e-3 * np.sinh(np.linspace(-23, 23, 240))  # in steps of a fifth
        pulls = np.array([downhill(slope) for slope in slopes])
        valleys = [
            brentq(downhill, slopes[i], slopes[i + 1], xtol=1e-17 * unit)
            for i in np.flatnonzero((pulls[:-1] > 0) & (pulls[1:] <= 0))
        ]
        best = min([*valleys, slopes[0], slopes[-1]], key=lambda at: self._chi2(at, intercept))
        return float(best) if best in valleys else math.inf

    def _at_true_x(self, slope: float, residuals: Array) -> Array:
        X = self.X.copy()
        X[:, self.slope] += slope * self.var_x * residuals / (self.var_y + slope**2 * self.var_x)
        return X

    def gradient(self, estimate: Estimate) -> Array:
        return self._at_true_x(estimate.coef[self.slope], estimate.residuals)

    def profile(self, estimate: Estimate, j: int) -> Callable[[float], float]:
        def loglik(value: float) -> float:
            if j == self.slope:
                chi2 = self._chi2(value, None if len(self.names) == 2 else 0.0)
            else:
                chi2 = self._chi2(min(self._best_slope(value), 1e100), value)
            return estimate.loglik - (chi2 - estimate.norm**2) / 2

        return loglik
