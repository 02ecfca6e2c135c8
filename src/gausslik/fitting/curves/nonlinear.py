"""Search for the least RSS of a curve, and check that the search has arrived."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares, leastsq, minimize

from gausslik.arrays import Array
from gausslik.fitting.curves.jacobian import Function, complex_step, differences, differentiate
from gausslik.fitting.solver import EPS, inverse_root, row_norms
from gausslik.fitting.solver.gram import factor
from gausslik.likelihood import norm

# How nearly a parameter's effect must repeat the others' to count as redundant, for each Jacobian.
FLAT: dict[object, float] = {complex_step: 1e-12, differences: 1e-8}
LONG = 10_000  # from so many rows on, calls of the function take nearly all the time


@dataclass
class Iterate:
    """Where a search stopped."""

    theta: Array
    residuals: Array
    jacobian: Array
    inverse_root: Array
    converged: bool
    rounding: float  # the size of residuals that rounding alone would leave

    @property
    def flat(self) -> list[int]:
        """The parameters that have no effect of their own here."""
        return np.flatnonzero(~self.inverse_root.any(axis=1)).tolist()


def search(mean: Function, y: Array, start: Array, guess: Array | None = None) -> Iterate:
    """Try the quickest method first. Return the first true minimum, or else the best attempt."""
    attempts: list[Iterate] = []
    with np.errstate(all="ignore"):  # trial steps may overflow, and are then turned down
        if guess is not None and (quick := _gauss_newton(mean, y, guess)) is not None:
            return quick
        for theta in _local_searches(mean, y, start):
            end = polish(mean, y, theta)
            attempts.append(end)
            as_low = _size(end) <= 1.001 * min(map(_size, attempts)) + end.rounding
            if end.converged and not end.flat and as_low:
                return end
    return min(attempts, key=_size)


def _size(end: Iterate) -> float:
    return min(np.inf, norm(end.residuals))  # which turns NaN into infinity


def _misfit(mean: Function, y: Array, start: Array) -> tuple[Function, float]:
    unit = norm(y - mean(start)) or 1.0  # the searches' tolerances then hold in any units

    def misfit(theta: Array) -> Array:
        values = mean(theta) - y
        values *= 1 / unit
        return values if values.dot(values) < 1e100 else np.full(len(y), 1e50)

    return misfit, unit


def levenberg_marquardt(mean: Function, y: Array, start: Array) -> Array:
    """Return where MINPACK's search ends, which need not be a minimum."""
    if len(y) < len(start):
        return start
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        misfit = _misfit(mean, y, start)[0]
        return np.asarray(
            leastsq(misfit, start, ftol=1e-13, xtol=1e-10, maxfev=400 * len(start))[0]
        )


def _gauss_newton(mean: Function, y: Array, theta: Array) -> Iterate | None:
    """Take Gauss–Newton steps with as few calls as can be. None unless each goes well.

    One-sided differences are enough until the last step, which central ones then check.
    """
    centre, slopes, last = mean(theta), np.empty((len(theta), len(y))), np.inf
    r, close = y - centre, False
    for _ in range(12):
        if close:
            J = differences(mean, theta, centre)
        else:
            for j, point in enumerate(theta + np.diag(1e-8 * np.where(theta == 0, 1, theta))):
                np.subtract(mean(point), centre, out=slopes[j])
                slopes[j] *= 1 / (point[j] - theta[j])
            J = slopes.T
        products = np.vecdot(J.T[:, None], J.T)  # for few columns, far quicker than J.T @ J
        lengths = np.sqrt(products.diagonal())
        if (factored := factor(products, lengths, 300)) is None:
            return None  # nearly collinear, so differences would lose digits
        W, size = factored[0], norm(r)
        pull = r @ J @ W
        if not norm(pull) < last / 2:
            return None
        # Each step shrinks by about the same factor, which tells how far there is left to go.
        theta, last, left = theta + W @ pull, norm(pull), norm(pull) * (norm(pull) / last)
        centre = mean(theta)
        r = y - centre
        rounding = _rounding(y, lengths, theta)
        if not norm(r) <= size * (1 + 1e-10) + rounding:
            return None
        if close and last <= 1e-7 * size and left <= 1e-11 * size:
            break
        close = last <= 1e-5 * size
    else:
        return None
    lowest = _is_minimum(lambda at: norm(y - mean(at)) + rounding, theta, W * size, size, True)
    return Iterate(theta, r, J, W, True, rounding) if lowest else None


def _local_searches(mean: Function, y: Array, start: Array) -> Iterator[Array]:
    yield (best := levenberg_marquardt(mean, y, start))
    misfit, unit = _misfit(mean, y, start)
    jacobian = differentiate(mean, start)[1]
    for scale in (np.where(start == 0, 1, np.abs(start)), "jac", 1.0):
        theta = least_squares(
            misfit,
            start,
            lambda at: np.nan_to_num(jacobian(mean, at) / unit, posinf=0, neginf=0),
            x_scale=scale,
            ftol=1e-14,
            xtol=1e-14,
            gtol=None,
            max_nfev=2000,
        ).x
        best = min(best, theta, key=lambda at: norm(misfit(at)))
        yield theta
    # The last resort uses no derivatives, so it can settle into a kink.
    scale = np.where(best == 0, 1, np.abs(best))
    options = {"xatol": 1e-12, "fatol": 1e-15, "maxfev": 1000 * len(start)}
    for _ in range(2):
        found = minimize(
            lambda u: norm(misfit(u * scale)), best / scale, method="Nelder-Mead", options=options
        )
        best = found.x * scale
    yield best


def _rounding(y: Array, lengths: Array, theta: Array) -> float:
    """Return the size of the residuals that rounding alone would leave."""
    return 2 * EPS * (norm(y) + float(lengths @ np.abs(theta)))


def examine(mean: Function, y: Array, theta: Array) -> tuple[Iterate, Callable[..., Array] | None]:
    """Return how things stand at θ, and the way to differentiate there, if all is finite."""
    (J, jacobian), r = differentiate(mean, theta), y - mean(theta)
    lengths = row_norms(J.T)
    if not np.isfinite(lengths.sum() + norm(r)):
        return Iterate(theta, r, J, np.eye(len(theta)), False, 0.0), None
    W = inverse_root(J, FLAT[jacobian])
    return Iterate(theta, r, J, W, False, _rounding(y, lengths, theta)), jacobian


def polish(mean: Function, y: Array, theta: Array) -> Iterate:
    """Drive the gradient to zero. RSS is flat at its minimum, so it can show only 8 digits."""
    first, jacobian = examine(mean, y, theta)
    if jacobian is None:
        return first
    r, J, W = first.residuals, first.jacobian, first.inverse_root
    size, rounding = norm(r), first.rounding
    pull, bend = _projection(r, J, W), None
    for _ in range(30):
        step = W @ (pull if bend is None else np.linalg.lstsq(bend, pull)[0])
        if (np.abs(step) <= 1e-11 * np.abs(theta)).all() and norm(pull) <= 1e-8 * size:
            break
        trial = theta + step
        trial_J, trial_r = jacobian(mean, trial), y - mean(trial)
        trial_pull = _projection(trial_r, trial_J, W)
        better = norm(trial_pull) < norm(pull) and norm(trial_r) <= size * (1 + 1e-10) + rounding
        brisk = better and norm(trial_pull) < 0.2 * norm(pull)
        if better:
            theta, J, r, pull, size = trial, trial_J, trial_r, trial_pull, norm(trial_r)
        if not brisk:
            if (bend is not None and not better) or norm(pull) <= 2 * rounding:
                break
            # Gauss–Newton is slow when the residuals are large. Use the true curvature.
            bend = _hessian(
                lambda at: _projection(y - mean(at), jacobian(mean, at), W), theta, W, 1e-5 * size
            )

    W = inverse_root(J, FLAT[jacobian])
    level = norm(_projection(r, J, W)) <= 1e-7 * size + 4 * rounding
    lowest = _is_minimum(lambda at: norm(y - mean(at)) + rounding, theta, W * size, size, level)
    return Iterate(theta, r, J, W, lowest, rounding)


def _projection(r: Array, J: Array, W: Array) -> Array:
    """Return the part of the residuals that the parameters could still remove."""
    size = norm(r) or 1.0  # in extreme units r @ J could underflow
    return (r / size) @ J @ W * size


def _hessian(pull: Callable[[Array], Array], theta: Array, W: Array, h: float) -> Array:
    changes = [pull(theta - h * move) - pull(theta + h * move) for move in W.T]
    return np.nan_to_num(np.array(changes) / (2 * h), posinf=0, neginf=0).T


def _is_minimum(
    size: Callable[[Array], float], theta: Array, moves: Array, here: float, level: bool
) -> bool:
    """Look around for a lower RSS: level ground may be a saddle, and a kink is never level."""
    if level:
        return not any(size(theta + 1e-3 * move) < here * (1 - 1e-12) for move in moves.T)
    rank = moves.shape[1]
    directions = np.random.default_rng(0).normal(size=(100 * rank, rank)) @ moves.T
    around = [size(theta + reach * move) for move in directions for reach in (1e-4, 1e-7)]
    return all(value >= here * (1 - 1e-13) for value in around)
