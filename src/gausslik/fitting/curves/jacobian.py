"""Derivatives of a user's function in its parameters, to nearly every digit."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from gausslik.arrays import Array
from gausslik.fitting.solver import row_norms
from gausslik.likelihood import norm

Function = Callable[[Any], Any]


def complex_step(mean: Function, theta: Array) -> Array:
    """For a function made of smooth NumPy operations, Im f(θ + ih) / h is f′(θ), to every digit."""
    steps = 1e-30 * np.where(theta == 0, 1e-30, np.abs(theta))
    return np.array([mean(point).imag for point in theta + 1j * np.diag(steps)]).T / steps


def differences(mean: Function, theta: Array, centre: Array | None = None) -> Array:
    """Central differences, which need no smoothness and give about 10 digits."""
    centre = mean(theta) if centre is None else centre
    slopes = np.empty((len(theta), len(centre)))
    for j in range(len(theta)):
        slopes[j] = _difference(mean, theta, j, centre)
    return slopes.T


def _difference(mean: Function, theta: Array, j: int, centre: Array) -> Array:
    direction = np.eye(1, len(theta), j)[0]
    noise = 1e-15 * norm(centre)
    h = 1e-5 * (abs(theta[j]) or 1)
    # A parameter's size need not be its scale: think of a peak's position, near 0 or near 1e9.
    for _ in range(20):
        h = (theta[j] + h) - theta[j]
        up, down = mean(theta + h * direction) - centre, mean(theta - h * direction) - centre
        slope = up - down
        up += down
        change, bend = norm(slope), norm(up)
        slope *= 1 / (2 * h)
        if not bend <= 3e-5 * change + 10 * noise:  # too long a step, or one across a kink
            if bend < 1e6 * noise or h < 1e-14 * abs(theta[j]):
                return slope
            h /= 20
        elif change < 1e9 * noise and bend <= 1e-6 * change + 10 * noise:  # lost in rounding
            h *= 20
        else:
            return slope
    return np.zeros_like(slope)  # no effect at all, or only jumps


@np.errstate(all="ignore")
def differentiate(mean: Function, theta: Array) -> tuple[Array, Callable[[Function, Array], Array]]:
    """Return the Jacobian at θ, and the method that gave it, for use nearby.

    That is the complex step if it agrees with differences: abs, for one, silently defeats it.
    """
    try:
        with warnings.catch_warnings(action="error", category=np.exceptions.ComplexWarning):
            exact = complex_step(mean, theta)
    except Exception:  # whatever a user's function may raise on meeting a complex number
        return differences(mean, theta), differences
    if not _predicts_a_small_move(mean, theta, exact):
        rough = differences(mean, theta)
        if not (row_norms((exact - rough).T) <= 1e-6 * row_norms(rough.T)).all():
            return rough, differences
    return exact, complex_step


def _predicts_a_small_move(mean: Function, theta: Array, jacobian: Array) -> bool:
    """A quick check of every column at once, which spares the differences if it passes."""
    lengths = row_norms(jacobian.T)
    if not (lengths > 0).all():
        return False
    size = 1e-6 * float(lengths @ np.abs(theta)) / len(theta)
    move = size * (2 + np.cos(np.arange(len(theta)))) / lengths
    up, down = theta + move, theta - move
    return norm(mean(up) - mean(down) - jacobian @ (up - down)) < 1e-7 * size
