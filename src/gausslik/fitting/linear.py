"""Fit a linear model to a matrix."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gausslik import arrays
from gausslik.fitting.errors_in_x import ErrorsInXModel
from gausslik.fitting.model import LinearModel
from gausslik.fitting.noise.specification import Noise
from gausslik.fitting.results.result import Fit


def fit_linear(
    X: ArrayLike,
    y: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    sd: ArrayLike | None = None,
    sd_x: ArrayLike | None = None,
    noise: str = "gaussian",
    correlation: str | None = None,
    groups: ArrayLike | None = None,
    cluster: ArrayLike | None = None,
    method: str = "ml",
    df: float | str | None = None,
    penalty: ArrayLike | None = None,
    names: Sequence[str] | None = None,
) -> Fit:
    """Fit y = Xβ + ε by maximum likelihood, which for Gaussian noise is least squares.

    :ref:`ch-least-squares` shows why, and :ref:`ch-coefficients` solves for β.

    Parameters
    ----------
    X : array_like
        A row for each observation and a column for each coefficient. No intercept is added:
        include a column of ones if you want one.
    y : array_like
        The responses.
    weights : array_like, optional
        Precisions: response i has variance φ / wᵢ. A row of weight zero is no observation.
        See :ref:`ch-weights`.
    sd : array_like or float, optional
        The standard deviation of each response, if it is known. No variance is then estimated
        or counted in AIC, intervals are normal, and the result has `chi2` and `chi2_p_value`.
    sd_x : array_like or float, optional
        For a straight line with `sd`, the known standard deviation of each x. The errors in x
        and in y are taken to be independent.
    noise : {"gaussian", "laplace", "student"}
        The law of the errors. See :ref:`ch-other-noise`.
    correlation : {None, "ar1"}
        With ``"ar1"``, the rows are equally spaced in time, and Gaussian errors d rows apart
        have correlation ρᵈ. See :ref:`ch-weights`.
    groups : array_like, optional
        With ``"ar1"``, a label for each row. Each group is a series of its own, in the order
        of its rows, and all share one ρ.
    cluster : array_like, optional
        A label for each row. Standard errors, intervals and tests then allow any correlation
        within a cluster. They need many clusters, say 30 or more.
    method : {"ml", "reml"}
        Maximise the likelihood, or the restricted likelihood. See :ref:`ch-variance`.
    df : float or "estimate", optional
        The degrees of freedom ν of Student's t noise, 4 by default.
    penalty : float or array_like, optional
        Ridge: minimise RSS + Σ λⱼβⱼ². One λ applies to every column, even a column of ones.
        Give a λ for each column to spare some. See :ref:`ch-priors`.
    names : sequence of str, optional
        What to call the columns. By default, a DataFrame's labels, or x0, x1, and so on.

    Returns
    -------
    Fit

    Examples
    --------
    >>> import gausslik as gl
    >>> line = gl.fit_linear([[1, 0], [1, 1], [1, 2]], [1, 2, 2])
    >>> line.coef.round(4), round(line.rss, 4)
    (array([1.1667, 0.5   ]), 0.1667)
    """
    matrix, response, w = arrays.as_regression(X, y, weights, sd)
    columns = list(X.columns) if arrays.is_table(X) else None
    names = _names(names, columns, matrix.shape[1])
    assumed = Noise.checked(noise, correlation, method, df, penalty, names, sd is not None)
    if sd_x is None:
        model = LinearModel(matrix, response, w, assumed, names)
    else:
        arrays.require_same_index(X=X, y=y, sd_x=sd_x)
        spreads = arrays.as_sd(sd_x, "sd_x", len(response), zero=True)
        model = ErrorsInXModel(matrix, response, w, assumed, names, spreads)
    if groups is not None or cluster is not None:
        arrays.require_same_index(X=X, y=y, groups=groups, cluster=cluster)
        model.set_groups(groups, cluster)
    model.index = arrays.index_of(y, X)
    model.columns, estimate = columns, model.estimate()
    # The Fit must not change when the caller reuses an array. Only a large X is not worth copying.
    model.y = response.copy()
    if matrix.size <= 50_000:
        model.X = matrix.copy()
    return Fit(model, estimate)


def _names(names: Any, columns: list[Any] | None, p: int) -> list[str]:
    if names is None:
        return [str(label) for label in columns] if columns else [f"x{j}" for j in range(p)]
    unordered = isinstance(names, str | set | frozenset) or not np.iterable(names)
    names = [] if unordered else [str(name) for name in names]
    if not len(names) == len(set(names)) == p:
        raise ValueError(f"names must list {p} names, a different one for each column of X.")
    return names
