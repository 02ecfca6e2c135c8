"""Student's t noise: weighted least squares that gives an outlier little weight."""

import math

import numpy as np
from scipy.optimize import minimize_scalar

from gausslik.arrays import Array
from gausslik.fitting.estimate import Estimate
from gausslik.fitting.solver import Solution, least_squares, orthonormal
from gausslik.likelihood import half_log_sum, norm, student_sum

DF_RANGE = (1.0, 1e6)  # for an estimated ν: below it the likelihood is often unbounded


def student(
    X: Array, y: Array, weights: Array | None, start: Solution, df: float | None
) -> Estimate:
    """Maximise the likelihood over β and the scale, and over ν too if `df` is None."""
    Q, T = orthonormal(X, weights, start.inverse_root)
    n, rank = Q.shape
    roots = np.ones(n) if weights is None else np.sqrt(weights)
    least_df = DF_RANGE[0] if df is None else df
    if rank * (least_df + 1) >= n * least_df:
        raise _unbounded(least_df)
    target = start.residuals * roots / start.norm
    df = _best_df(Q, target) if df is None else df
    _, r, scale = _highest_peak(Q, target, df)
    coef, residuals = start.coef + T @ ((target - r) @ Q) * start.norm, r * start.norm / roots
    scale *= start.norm
    if scale * math.sqrt(n) < 1e-2 * start.norm:
        # Wild outliers took digits from the least-squares residuals. Start afresh without them.
        start = least_squares(X, y, roots**2 / (df + (residuals * roots / scale) ** 2))
        target = start.residuals * roots / scale
        r, factor = _climb(Q, target, 1.0, df)
        coef, residuals = start.coef + T @ ((target - r) @ Q) * scale, r * scale / roots
        scale *= factor
    loglik = half_log_sum(weights) + student_sum(residuals * roots, scale, df)
    se_factor = scale * math.sqrt((df + 3) / (df + 1))  # from the Fisher information
    size, unit_se = norm(residuals * roots), np.hypot.reduce(T, axis=1, initial=0.0)
    return Estimate(coef, residuals, loglik, scale, T, unit_se, se_factor, size, rank, df=df)


def _best_df(Q: Array, target: Array) -> float:
    def loss(log_df: float) -> float:
        return -_highest_peak(Q, target, math.exp(log_df))[0]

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


def _highest_peak(Q: Array, target: Array, df: float) -> tuple[float, Array, float]:
    """Climb from least squares, and from a fit to the central rows, which outliers cannot drag.

    Return the log-likelihood, residuals and scale at the higher peak.
    """
    sample = slice(None, None, len(target) // 4000 + 1)
    rows, values = Q[sample], target[sample]
    leverage = np.vecdot(rows, rows)
    central = leverage <= np.median(leverage) * (1 + 1e-9)
    for _ in range(3):
        coef = np.linalg.lstsq(rows[central], values[central])[0]
        misfit = np.abs(values - rows @ coef)
        central = misfit <= np.median(misfit)
    peaks: list[tuple[float, Array, float]] = []
    for r in (target, target - Q @ coef):
        spread = 1.5 * float(np.median(np.abs(r[sample]))) or norm(r) / math.sqrt(len(r))
        r, scale = _climb(Q, r, spread, df)
        peaks.append((student_sum(r, scale, df), r, scale))
    return peaks[1] if peaks[1][0] > peaks[0][0] + 1e-7 else peaks[0]


def _climb(Q: Array, r: Array, scale: float, df: float) -> tuple[Array, float]:
    """Take Newton's step where it goes uphill, and otherwise a reweighting step, which must."""
    n, floor = len(r), 1e-15 * max(scale, float(np.abs(r).max()) * 1e-2)
    for _ in range(2000):
        z = r / scale
        weight = (df + 1) / (df + z * z)
        pull = weight * z
        gradient = np.append(pull @ Q, pull @ z - n)  # in the coefficients and the log of the scale
        bend = weight - 2 / (df + 1) * pull * pull
        cross = (bend * z + pull) @ Q
        hessian = np.empty((len(gradient), len(gradient)))
        hessian[:-1, :-1] = (Q.T * bend) @ Q
        hessian[-1] = hessian[:, -1] = np.append(cross, (bend * z + pull) @ z)
        if np.linalg.eigvalsh(hessian)[0] > 1e-9:
            step = np.linalg.solve(hessian, gradient)
            gain = step @ gradient
            trial = r - Q @ (step[:-1] * scale), scale * math.exp(np.clip(step[-1], -2, 2))
            if gain < 1e-13 and abs(step[-1]) < 1e-6:
                return trial
            if gain < 1e-4 or student_sum(*trial, df) > student_sum(r, scale, df):
                r, scale = trial
                if scale < floor:
                    raise _unbounded(df)
                continue
        elif np.abs(gradient).max() < 1e-9:  # a saddle, as between two equal clusters: step off it
            r = r - Q @ np.linalg.eigh(hessian)[1][:-1, 0] * (0.1 * scale)
            continue
        r = r - Q @ np.linalg.lstsq((Q.T * weight) @ Q, gradient[:-1] * scale)[0]
        scale = norm(r * np.sqrt(weight)) / math.sqrt(weight.sum())
        if scale < floor:
            raise _unbounded(df)
    raise ValueError(
        f"The Student-t fit did not converge with df={df:g}. Its likelihood may have no maximum, "
        "as when most rows lie exactly on one fit. Raise df, or use noise='laplace'."
    )


def _unbounded(df: float) -> ValueError:
    return ValueError(
        f"With df={df:g} the Student-t likelihood has no maximum: so many rows can be fitted "
        "exactly that it is unbounded as the scale shrinks. Raise df, or use noise='laplace'."
    )
