"""Search for the least RSS of a curve, and check that the search has arrived."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares, leastsq, minimize

from gausslik.arrays import Array
from gausslik.fitting.jacobian import Function, best_jacobian
from gausslik.fitting.solver import EPS, inverse_root, row_norms
from gausslik.likelihood import norm

FLAT = 1e-9  # a Jacobian from differences cannot tell less than this from a redundant parameter


@dataclass
class Stop:
    """Where a search stopped."""

    theta: Array
    residuals: Array
    jacobian: Array
    converged: bool
    flat: list[int]  # the parameters that have no effect of their own here
    rounding: float  # the size of residuals that rounding alone would leave


def search(mean: Function, y: Array, start: Array) -> Stop:
    """Try the quickest method first. Return the first true minimum, or else the best attempt."""
    attempts: list[Stop] = []
    with np.errstate(all="ignore"):  # trial steps may overflow, and are then turned down
        for theta in _candidates(mean, y, start):
            stop = _polish(mean, y, theta)
            attempts.append(stop)
            as_low = norm(stop.residuals) <= 1.001 * _least(attempts)[0] + stop.rounding
            if stop.converged and not stop.flat and as_low:
                return stop
    return _least(attempts)[1]


def _least(attempts: list[Stop]) -> tuple[float, Stop]:
    sizes = [np.nan_to_num(norm(stop.residuals), nan=np.inf) for stop in attempts]
    return min(sizes), attempts[int(np.argmin(sizes))]


def _candidates(mean: Function, y: Array, start: Array) -> Iterator[Array]:
    unit = norm(y - mean(start)) or 1.0  # the searches' tolerances then hold in any units

    def misfit(theta: Array) -> Array:
        values = (mean(theta) - y) / unit
        return values if np.vdot(values, values) < 1e100 else np.full(len(y), 1e50)

    best = leastsq(
        misfit, start, full_output=True, ftol=1e-13, xtol=1e-10, maxfev=400 * len(start)
    )[0]
    yield best
    jacobian = best_jacobian(mean, start)
    for scale in (np.where(start == 0, 1, np.abs(start)), "jac", 1.0):
        theta = least_squares(
            misfit,
            start,
            lambda at: np.nan_to_num(jacobian(at) / unit, posinf=0, neginf=0),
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


def _polish(mean: Function, y: Array, theta: Array) -> Stop:
    """Drive the gradient to zero. RSS is flat at its minimum, so it can show only 8 digits."""
    jacobian = best_jacobian(mean, theta)
    J, r = jacobian(theta), y - mean(theta)
    if not (np.isfinite(J).all() and np.isfinite(r).all()):
        return Stop(theta, r, J, False, [], 0.0)
    W, lengths = inverse_root(J, FLAT), row_norms(J.T)
    rounding = 2 * EPS * (norm(y) + float(lengths @ np.abs(theta)))
    pull, bend = r @ J @ W, None  # the part of the residuals that the parameters could still remove
    for _ in range(30):
        if norm(pull) <= rounding / 8:
            break
        trial = theta + W @ (pull if bend is None else np.linalg.lstsq(bend, pull)[0])
        trial_J, trial_r = jacobian(trial), y - mean(trial)
        trial_pull = trial_r @ trial_J @ W
        shrinkage = norm(trial_pull) / norm(pull)
        better = shrinkage < 1 and norm(trial_r) <= norm(r) * (1 + 1e-10) + rounding
        if better:
            theta, J, r, pull = trial, trial_J, trial_r, trial_pull
        if not (better and shrinkage < 0.2):
            if bend is not None or norm(pull) <= 2 * rounding:
                break
            # Gauss–Newton is slow when the residuals are large. Use the true curvature.
            bend = _curvature(lambda at: (y - mean(at)) @ jacobian(at), theta, W, 1e-5 * norm(r))
    W = inverse_root(J, FLAT)
    flat = ~W.any(axis=1)
    converged = norm(r @ J @ W) <= 1e-7 * norm(r) + 4 * rounding
    converged = _is_lowest(lambda at: norm(y - mean(at)) + rounding, theta, W, norm(r), converged)
    return Stop(theta, r, J, converged, np.flatnonzero(flat).tolist(), rounding)


def _curvature(gradient: Callable[[Array], Array], theta: Array, W: Array, h: float) -> Array:
    changes = [gradient(theta - h * move) - gradient(theta + h * move) for move in W.T]
    return np.nan_to_num(np.array(changes) @ W / (2 * h), posinf=0, neginf=0).T


def _is_lowest(
    size: Callable[[Array], float], theta: Array, W: Array, here: float, level: bool
) -> bool:
    """Look around for a lower RSS: level ground may be a saddle, and a kink is never level."""
    moves = W.T
    if not level:
        moves = np.vstack(
            [moves, np.random.default_rng(0).normal(size=(30 * len(moves), len(moves))) @ moves]
        )
    reaches = (1e-3,) if level else (1e-3, 1e-6)
    around = [
        size(theta + sign * reach * here * move)
        for move in moves
        for reach in reaches
        for sign in (1, -1)
    ]
    if level:
        return not any(value < here * (1 - 1e-12) for value in around)
    return (
        all(value >= here * (1 - 1e-13) for value in around)
        and min(around, default=0) < here * 1.01
    )
