"""Fit a linear model that is written as a formula."""

import sys
from collections import ChainMap
from typing import Any

import numpy as np
import pandas as pd

from gausslik import arrays
from gausslik.arrays import Array
from gausslik.fitting.formulas.design import Design
from gausslik.fitting.formulas.tables import as_table, column
from gausslik.fitting.model import LinearModel
from gausslik.fitting.noise.laws import Noise
from gausslik.fitting.results.result import Fit


class FormulaModel(LinearModel):
    """A linear model that builds the rows of X for new data from its formula."""

    recipe: Design

    def design(self, new: Any) -> Array:
        return self.recipe.rows_for(new)


def fit(
    formula: str,
    data: Any,
    *,
    weights: Any = None,
    noise: str = "gaussian",
    correlation: str | None = None,
    method: str = "ml",
    df: float | str | None = None,
    penalty: Any = None,
) -> Fit:
    """Fit a linear model, written as a formula, to the columns of a table.

    Rows with a missing value in a column that the model uses are dropped, and listed in the
    result's `dropped`. :ref:`ch-analysis` works through a whole example.

    Parameters
    ----------
    formula : str
        Such as ``"dist ~ speed"``. There is an intercept unless you write ``0 +``. Text is read
        as categories, with the first in alphabetical order as the baseline, and ``C(cyl)`` reads
        numbers so. ``a:b`` is an interaction and ``a*b`` is ``a + b + a:b``. Arithmetic goes
        inside ``I()``, as in ``I(speed^2)``; ``log``, ``exp``, ``sqrt`` and ``np`` are at hand.
        Put backquotes round a name with spaces. A formula runs as Python code.
    data : DataFrame or dict
        The columns.
    weights : str or array_like, optional
        Precisions: the name of a column, or a value for each row of `data`.
    noise, correlation, method, df : optional
        As in :func:`gausslik.fit_linear`. With AR(1) noise a dropped row leaves a gap in time.
    penalty : float or array_like, optional
        Ridge, as in :func:`gausslik.fit_linear`, except that one λ spares the intercept.

    Returns
    -------
    Fit

    Examples
    --------
    >>> import gausslik as gl
    >>> fit("dist ~ speed", gl.datasets.load("cars"))
    dist ~ speed (Gaussian noise)
    <BLANKLINE>
    term       estimate  std. error  95% from   95% to   p-value
    Intercept   -17.579      6.7584   -31.168  -3.9903    0.0123
    speed        3.9324     0.41551    3.0970   4.7679  < 0.0001
    <BLANKLINE>
    n = 50, residual df = 48, RSS = 11354, R² = 0.6511
    variance (ML) = 227.07, residual standard error = 15.380
    log-likelihood = -206.5784, AIC = 419.16, BIC = 424.89
    """
    table, caller = as_table(data, "data"), sys._getframe(1)
    recipe = Design(formula, table, ChainMap(caller.f_locals, caller.f_globals))
    w, absent = _weights(weights, table)
    X, y, complete = recipe.learn(table, absent)
    if w is not None:
        w = arrays.as_weights(np.where(complete, w, 0), len(table))[complete]
    assumed = Noise.checked(noise, correlation, method, df, penalty, recipe.names)
    if assumed.penalty is not None and recipe.has_intercept and not np.iterable(penalty):
        assumed.penalty[0] = 0
    model = FormulaModel(X, y, w, assumed, recipe.names)
    model.recipe, model.title = recipe, " ".join(formula.split())
    model.dropped = tuple(np.flatnonzero(~complete).tolist())
    return Fit(model, model.estimate())


def _weights(weights: Any, table: pd.DataFrame) -> tuple[Array | None, Any]:
    """Return the weights, and the rows to drop because a column of weights is missing there."""
    if weights is None:
        return None, False
    if isinstance(weights, str):
        values = arrays.as_vector(column(table, weights), "weights", finite=False)
        return values, np.isnan(values)
    arrays.require_same_index(data=table, weights=weights)
    return arrays.as_vector(weights, "weights", len(table), finite=False), False
