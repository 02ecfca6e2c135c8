"""The functions that are at hand in a formula."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from formulaic.transforms import TRANSFORMS


def _apply(function: Any, x: Any) -> Any:
    """Allow one argument. NumPy would take a second as the place to write its answer."""
    return function(as_number(x))


def _log(x: Any, base: Any = None) -> Any:
    return np.log(as_number(x)) / (1 if base is None else np.log(base))


def _past_gaps(transform: Any, x: Any, *arguments: Any, **options: Any) -> Any:
    """Learn a centre or a scale from the values that are there."""
    x = np.asarray(x, dtype=float)
    transform(x[np.isfinite(x).reshape(len(x), -1).all(axis=1)], *arguments, **options)
    return transform(x, *arguments, **options)


def as_number(value: Any) -> Any:
    """Truth values count as 0 and 1, as in R. NumPy would add them as "or"."""
    return value * 1.0 if getattr(getattr(value, "dtype", None), "kind", "") == "b" else value


def as_truth(value: Any) -> Any:
    """A column of 0 and 1 may stand beside &, | and ~."""
    if isinstance(value, pd.Series) and value.dtype == float and value.dropna().isin([0, 1]).all():
        return value == 1
    return value


def compared(missing: Any, value: Any) -> Any:
    """Mark the rows in which a side of a comparison is missing. Python would just say False."""
    if np.shape(value) == missing.shape:
        missing |= np.asarray(pd.isna(value))
    return value


_PLAIN = ("sqrt", "exp", "exp2", "log2", "log10", "log1p", "sin", "cos", "tan")
FUNCTIONS: dict[str, Any] = {
    **TRANSFORMS,
    **{name: partial(_apply, getattr(np, name)) for name in _PLAIN},
    **{name: partial(_past_gaps, TRANSFORMS[name]) for name in ("center", "scale", "standardize")},
    "log": _log,
    "exp10": partial(np.power, 10.0),
    "pi": np.pi,
    "factor": TRANSFORMS["C"],
}
