"""Search for the least RSS of a curve whose parameters must stay between bounds."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.optimize import least_squares

from gausslik import arrays
from gausslik.arrays import Array
from gausslik.fitting.curves.jacobian import Function
from gausslik.fitting.curves.nonlinear import Iterate, examine, polish
from gausslik.likelihood import norm


def as_bounds(bounds: Any, names: list[str], start: Array) -> tuple[Array, Array]:
    """Return the lowest and the highest value of each parameter."""
    usage = (
        "bounds must be (low, high), each of them one number, a number for each of "
        f"{names}, or a dict of those that are bounded. Write np.inf for no bound."
    )
    if not isinstance(bounds, list | tuple | np.ndarray) or len(bounds) != 2:
        raise ValueError(usage)
    ends = []
    for side, unbounded in zip(bounds, (-np.inf, np.inf), strict=True):
        if isinstance(side, Mapping):
            side = dict.fromkeys(names, unbounded) | dict(side)
        side = unbounded if side is None else arrays.in_order(side, "bounds", names)
        values = arrays.as_floats(side, "bounds")
        if values.shape not in ((), start.shape) or np.isnan(values).any():
            raise ValueError(usage)
        ends.append(np.full(len(start), values))
    for name, low, high, value in zip(names, *ends, start, strict=True):
        if not low < high:
            raise ValueError(f"{name} has the bounds {low:g} and {high:g}, so no room. {usage}")
        if not low <= value <= high:
            raise ValueError(f"{name} starts at {value:g}, outside its bounds {low:g} to {high:g}.")
    return ends[0], ends[1]


def search_within(mean: Function, y: Array, start: Array, low: Array, high: Array) -> Iterate:
    """Find which bounds stop the search, hold those parameters there, and polish the others."""
    with np.errstate(all="ignore"):
        unit = norm(y - mean(start)) or 1.0
        scale = np.where(start == 0, np.minimum(high - low, 1), np.abs(start))
        found = least_squares(
            lambda u: (mean(u * scale) - y) / unit,
            start / scale,
            "3-point",
            (low / scale, high / scale),
            x_scale="jac",
            ftol=1e-15,
            xtol=1e-15,
            gtol=None,
            max_nfev=2000,
        )
        theta = np.clip(found.x * scale, low, high)
        # A bound stops a parameter if a Gauss–Newton step in that one alone would cross it.
        wish = theta - scale * found.grad / np.vecdot(found.jac.T, found.jac.T)
        free = ~((wish <= low) | (wish >= high))
        theta = np.where(free, theta, np.clip(wish, low, high))

        def held(values: Any) -> Any:
            full = theta.astype(np.result_type(values))
            full[free] = values
            return mean(full)

        converged = True
        if free.any():
            rest = polish(held, y, theta[free])
            theta[free], converged = rest.theta, rest.converged
        end = examine(mean, y, np.clip(theta, low, high))[0]
    as_low = norm(end.residuals) <= norm(found.fun) * unit * (1 + 1e-7) + end.rounding
    end.converged = converged and as_low and bool(np.isfinite(end.jacobian).all())
    return end
