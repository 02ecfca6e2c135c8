"""Derivatives of a user's function in its parameters, to nearly every digit."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from gausslik.arrays import Array
from gausslik.likelihood import norm

Function = Callable[[Any], Any]


def complex_step(mean: Function, theta: Array) -> Array:
    """For a function made of smooth NumPy operations, Im f(θ + ih) / h is f′(θ), to every digit."""
    steps = 1e-30 * np.where(theta == 0, 1e-30, np.abs(theta))
    return np.array([mean(point).imag for point in theta + 1j * np.diag(steps)]).T / steps


def differences(mean: Function, theta: Array) -> Array:
    """Central differences, which need no smoothness and give about 10 digits."""
    return np.array([_difference(mean, theta, j) for j in range(len(theta))]).T


def _difference(mean: Function, theta: Array, j: int) -> Array:
    centre, direction = mean(theta), np.eye(1, len(theta), j)[0]
    noise = 1e-15 * norm(centre)
    h = 1e-5 * (abs(theta[j]) or 1)
    # A parameter's size need not be its scale: think of a peak's position, near 0 or near 1e9.
    for _ in range(12):
        h = (theta[j] + h) - theta[j]
        up, down = mean(theta + h * direction) - centre, centre - mean(theta - h * direction)
        slope, change, bend = (up + down) / (2 * h), norm(up + down), norm(up - down)
        if not bend <= 3e-5 * change + 10 * noise:  # too long a step, or one across a kink
            if change < 1e6 * noise or h < 1e-14 * abs(theta[j]):
                break
            h /= 20
        elif change < 1e9 * noise and bend <= 1e-6 * change + 10 * noise:  # lost in rounding
            h *= 20
        else:
            break
    return slope


def best_jacobian(mean: Function, theta: Array) -> Callable[[Array], Array]:
    """Use the complex step if it agrees with differences: abs, for one, silently defeats it."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", np.exceptions.ComplexWarning)
            exact = complex_step(mean, theta)
    except Exception:  # whatever a user's function may raise on meeting a complex number
        return lambda at: differences(mean, at)
    rough = differences(mean, theta)
    agrees = (np.abs(exact - rough).max(axis=0) <= 1e-6 * np.abs(rough).max(axis=0)).all()
    return lambda at: (complex_step if agrees else differences)(mean, at)
