"""Fit a linear model that is written as a formula."""

import sys
from collections import ChainMap
from typing import Any

import numpy as np
import pandas as pd

from gausslik import arrays
from gausslik.fitting.errors_in_x import ErrorsInXModel
from gausslik.fitting.formulas.design import Design
from gausslik.fitting.formulas.tables import as_table, column
from gausslik.fitting.model import LinearModel
from gausslik.fitting.noise.specification import Noise
from gausslik.fitting.results.result import Fit


def fit(
    formula: str,
    data: Any,
    *,
    weights: Any = None,
    sd: Any = None,
    sd_x: Any = None,
    noise: str = "gaussian",
    correlation: str | None = None,
    groups: Any = None,
    cluster: Any = None,
    method: str = "ml",
    df: float | str | None = None,
    penalty: Any = None,
) -> Fit:
    """Fit a linear model, written as a formula, to the columns of a table.

    Rows with a missing value in a column that the model uses are dropped, and listed in the
    result's `dropped`. Each term is worked out before that, as if you had made it a column.
    :ref:`ch-analysis` works through a whole example.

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
    weights, sd, sd_x, groups, cluster : str or array_like, optional
        As in :func:`gausslik.fit_linear`: the name of a column, or a value for each row of `data`.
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
    >>> gl.fit("dist ~ speed", gl.datasets.load("cars"))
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
    options = {"weights": weights, "sd": sd, "sd_x": sd_x, "groups": groups, "cluster": cluster}
    absent = np.zeros(len(table), dtype=bool)
    for name, values in options.items():
        if isinstance(values, str):
            options[name] = column(table, values)
            absent |= pd.isna(options[name]).to_numpy()
    arrays.require_same_index(data=table, **options)
    X, y, complete = recipe.learn(table, absent)

    # Dropped rows keep their places until the checks are done, so that a message counts rightly.
    weights = _fill(options["weights"], "weights", complete, 0)
    w = arrays.as_precisions(weights, _fill(options["sd"], "sd", complete, 1), len(table))
    w = None if w is None else w[complete]
    assumed = Noise.checked(noise, correlation, method, df, penalty, recipe.names, sd is not None)
    if assumed.penalty is not None and recipe.has_intercept and not np.iterable(penalty):
        assumed.penalty[0] = 0
    if sd_x is None:
        model = LinearModel(X, y, w, assumed, recipe.names)
    else:
        sd_x = _fill(options["sd_x"], "sd_x", complete, 0)
        spreads = arrays.as_sd(sd_x, "sd_x", len(table), zero=True)[complete]
        model = ErrorsInXModel(X, y, w, assumed, recipe.names, spreads)
    model.recipe, model.title, model.index = recipe, " ".join(formula.split()), table.index
    model.response = recipe.response.name
    model.dropped = tuple(np.flatnonzero(~complete).tolist())
    model.set_groups(options["groups"], options["cluster"])
    return Fit(model, model.estimate())


def _fill(values: Any, name: str, complete: Any, filler: float) -> Any:
    """Return a number for each row of the table, with `filler` in the rows that are dropped."""
    if values is None:
        return None
    values = arrays.as_floats(values, name)
    if values.ndim or name == "weights":
        values = arrays.as_vector(values, name, len(complete), finite=False)
    return np.where(complete, values, filler)
