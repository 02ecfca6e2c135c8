"""The x of a curve: one predictor, an array of several, or a table."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from gausslik import arrays


def as_predictors(x: Any, name: str) -> Any:
    """Return a private copy of x, as floats unless it is a table, which may hold text."""
    if isinstance(x, Mapping):
        named = {f"{name}[{key!r}]": values for key, values in x.items()}
        arrays.require_same_index(**named)
        columns = dict(zip(x, map(_column, named.values(), named), strict=True))
        lengths = {key: len(values) for key, values in columns.items() if np.ndim(values)}
        if len(set(lengths.values())) > 1:
            raise ValueError(f"The columns of {name} have unequal lengths: {lengths}.")
        return columns
    if arrays.is_table(x):
        return type(x)(as_predictors(dict(x.items()), name), index=x.index)
    values = np.array(arrays.as_floats(x, name), ndmin=1)
    arrays.require_finite(values.T if isinstance(x, tuple) else values, name)
    values.flags.writeable = False  # a function that changed x would spoil its own next call
    return values


def _column(values: Any, name: str) -> Any:
    array = np.array(values)
    if array.dtype.kind not in "fiu" and not np.ma.is_masked(values):
        return array
    return np.array(arrays.as_floats(values, name))


def has_rows(x: Any, n: int) -> bool:
    """Has x a row for each of n responses? If not, only f knows its layout."""
    shape = np.shape(x) if isinstance(x, np.ndarray) else [_length(x)]
    return n in (shape[0], shape[-1])


def like(x: Any, new: Any, n: int) -> tuple[Any, int | None]:
    """Return new values in the form of x, and how many rows they are, if that is known."""
    if not isinstance(x, np.ndarray):
        new = as_predictors(new, "new")
        if isinstance(new, np.ndarray):
            raise ValueError("x was a table, so the new data must be a DataFrame or a dict.")
        if arrays.is_table(x) and isinstance(new, dict):
            new = type(x)(new, index=range(_length(new)))
        return new, _length(new) if has_rows(x, n) else None
    new = as_predictors(arrays.as_floats(new, "new"), "new")
    if not has_rows(x, n):
        return new, None
    if x.ndim == 1:
        return arrays.as_vector(new, "new"), len(new)
    axis = _row_axis(x, n)
    if new.ndim == x.ndim - 1:  # one column, or one row
        new = new.reshape(-1, 1) if x.shape[1:] == (1,) else np.expand_dims(new, axis)
    if new.ndim != x.ndim or np.delete(np.subtract(new.shape, x.shape), axis).any():
        raise ValueError(f"new has shape {new.shape}. Lay it out as x was, with shape {x.shape}.")
    return new, new.shape[axis]


def some_rows(x: Any, rows: Any, n: int) -> Any:
    """Return x with only these of its n rows."""
    if isinstance(x, dict):
        return {key: values[rows] if values.ndim else values for key, values in x.items()}
    return x.take(rows, axis=_row_axis(x, n) if isinstance(x, np.ndarray) else 0)


def typical_values(x: Any, y: arrays.Array) -> arrays.Array:
    """Return some numbers of x, from rows that range from the lowest y to the highest."""
    if has_rows(x, len(y)):
        x = some_rows(x, np.argsort(y)[np.linspace(0, len(y) - 1, 25).astype(int)], len(y))
    columns = [x] if isinstance(x, np.ndarray) else [values for _, values in x.items()]
    numbers = [np.ravel(values) for values in columns if values.dtype.kind == "f"]
    return np.concatenate([np.zeros(0), *numbers])[:200]


def without_each_gappy_column(x: Any) -> Iterator[tuple[Any, int, Any]]:
    """For each column with a missing value, yield its label, that row, and the rest of x."""
    if isinstance(x, np.ndarray):
        return
    import pandas as pd

    for key, values in x.items():
        if (missing := np.ravel(pd.isna(values))).any():
            yield key, int(missing.argmax()), type(x)({k: x[k] for k in x if k != key})


def _length(table: Any) -> int:
    return max((len(values) for _, values in table.items() if values.ndim), default=1)


def _row_axis(x: Any, n: int) -> int:
    """Several predictors come as the rows of x, as for curve_fit, or else as its columns."""
    return x.ndim - 1 if x.shape[-1] == n else 0
