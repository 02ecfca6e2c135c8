"""RSS and log-likelihood over a whole grid of coefficients."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gausslik import arrays
from gausslik.arrays import Array
from gausslik.fitting.solver import accurate_product, least_squares, orthonormal, row_norms
from gausslik.likelihood import LOG_2PI, half_log_sum, noise_sd


def rss_grid(
    X: ArrayLike, y: ArrayLike, *coef: ArrayLike, weights: ArrayLike | None = None
) -> Array:
    """Return the RSS at every point of a grid, at a cost for each that does not grow with n.

    It uses RSS(β) = RSS(β̂) + ‖X(β − β̂)‖², from :ref:`ch-coefficients`.

    Parameters
    ----------
    X, y, weights : array_like
        As in :func:`gausslik.fit_linear`.
    *coef : array_like
        One array or number for each column of X. They are broadcast together, so the arrays
        from ``np.meshgrid`` give a surface, and a number holds that coefficient fixed.

    Examples
    --------
    >>> import numpy as np
    >>> import gausslik as gl
    >>> b, m = np.meshgrid([0.5, 1], [0.5, 0.75])
    >>> gl.rss_grid([[1, 0], [1, 1], [1, 2]], [1, 2, 2], b, m).round(4)
    array([[1.5   , 0.25  ],
           [0.8125, 0.3125]])
    """
    return _root_rss(X, y, coef, weights)[0] ** 2


def loglik_grid(
    X: ArrayLike,
    y: ArrayLike,
    *coef: ArrayLike,
    variance: ArrayLike | None = None,
    sd: ArrayLike | None = None,
    weights: ArrayLike | None = None,
) -> Array:
    """Return the Gaussian log-likelihood at every point of a grid: see :ref:`ch-least-squares`.

    Parameters
    ----------
    X, y, *coef, weights : array_like
        As in :func:`rss_grid`.
    variance, sd : array_like or float
        Give exactly one. An array is broadcast with the coefficients, as one more axis of the grid.

    Examples
    --------
    >>> import gausslik as gl
    >>> X, y = [[1, 0], [1, 1], [1, 2]], [1, 2, 2]
    >>> gl.loglik_grid(X, y, [1, 0.5], [0.5, 0.75], variance=2).round(4)
    array([-3.859 , -3.9997])
    """
    spread = noise_sd(variance, sd, arrays.as_positive)
    size, n, offset = _root_rss(X, y, coef, weights)
    try:
        np.broadcast_shapes(size.shape, spread.shape)
    except ValueError:
        shapes = f"The grid has shape {size.shape}, but the variance or sd has {spread.shape}"
        raise ValueError(f"{shapes}. Use np.meshgrid for all of them.") from None
    return offset - n * (LOG_2PI / 2 + np.log(spread)) - (size / spread) ** 2 / 2


def _root_rss(X: Any, y: Any, coef: tuple[Any, ...], weights: Any) -> tuple[Array, int, float]:
    """Return √RSS over the grid, the number of observations, and ½ Σ log wᵢ."""
    X, y, weights = arrays.as_regression(X, y, weights)
    if len(coef) != X.shape[1]:
        raise ValueError(
            f"X has {X.shape[1]} columns, so give {X.shape[1]} coefficients as separate "
            f"arguments, not {len(coef)}. For a list b, write *b."
        )
    axes = [arrays.as_floats(values, f"Coefficient {j}") for j, values in enumerate(coef)]
    for j, values in enumerate(axes):
        arrays.require_finite(values, f"Coefficient {j}")
    try:
        points = np.stack(np.broadcast_arrays(*axes))
    except ValueError:
        shapes = [values.shape for values in axes]
        raise ValueError(f"The coefficients have shapes {shapes}. Use np.meshgrid.") from None
    if weights is not None:
        X, y, weights = X[weights > 0], y[weights > 0], weights[weights > 0]

    best = least_squares(X, y, weights)
    Q, _ = orthonormal(X, weights, best.inverse_root)
    if weights is not None:
        Q *= np.sqrt(weights)[:, None]
    # The coordinates in Q of the residuals at β: a part for β − β̂, and one for the rounding of β̂.
    steps = points.reshape(len(axes), -1) - best.coef[:, None]
    rounding = accurate_product(np.column_stack([X, y]), np.append(best.coef, -1)[:, None])
    parts = np.vstack([(Q.T @ X) @ steps + Q.T @ rounding, np.full(steps.shape[1], best.norm)])
    return row_norms(parts.T).reshape(points.shape[1:]), len(y), half_log_sum(weights)
