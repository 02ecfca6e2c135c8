"""Turn whatever a user holds into float64 arrays, or say why that cannot be done."""

import math
import sys
from collections.abc import Iterator, Mapping, Set, ValuesView
from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

Array = NDArray[np.float64]

_NOT_NUMBERS = {
    "c": "complex numbers. Pass real values",
    "M": "dates. Turn them into numbers in a unit of your choice, such as days since the first",
    "m": "durations. Turn them into numbers in a unit of your choice, such as seconds",
    "U": "text. Convert it to numbers, or use gl.fit, which reads text as categories",
}


def as_floats(values: Any, name: str) -> Array:
    """Return `values` as float64, of any shape, with NaN for whatever is missing."""
    if type(values) is np.ndarray and values.dtype == np.float64:
        return values
    if values is None or isinstance(values, Mapping | Set):
        raise ValueError(f"{name} is of type {type(values).__name__}. Pass a list or an array.")
    if isinstance(values, Iterator | ValuesView):
        values = list(values)
    if hasattr(values, "toarray"):  # a sparse matrix
        values = values.toarray()
    if isinstance(values, np.ma.MaskedArray):
        return np.where(
            np.ma.getmaskarray(values), np.nan, as_floats(np.asarray(values.filled(0)), name)
        )
    if is_table(values) and set(values.dtypes) - {np.dtype(float)}:
        # Column by column: a common dtype would round large integers, or hide a column of text.
        columns = [as_floats(v, f"Column {label!r} of {name}") for label, v in values.items()]
        return np.array(columns).T
    if isinstance(values, list | tuple) and set(map(type, values)) - {float, int, np.float64, list}:
        # asarray would drop the rows' labels and masks.
        require_same_index(**{f"{name}[{i}]": v for i, v in enumerate(values) if is_pandas(v)})
        values = [as_floats(v, name) if np.ma.isMaskedArray(v) else v for v in values]
    dtype = getattr(values, "dtype", None)
    if getattr(dtype, "name", "") == "category":
        raise ValueError(f"{name} holds categories. Use gl.fit, or convert them to numbers.")
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"The rows of {name} have unequal lengths.") from None
    kind = array.dtype.kind
    if kind == "f" and getattr(dtype, "kind", "i") in "iu" and _is_huge(array):
        array, kind = np.asarray(values, dtype=object), "O"  # integers among floats or gaps
    if kind == "O" or (kind in "iu" and _is_huge(array)):
        floats = [_as_float(value, name) for value in array.ravel().tolist()]
        return np.array(floats, dtype=float).reshape(array.shape)
    if kind not in "fiub":
        what = _NOT_NUMBERS.get("U" if kind in "ST" else kind, "records. Pass plain numbers")
        raise ValueError(f"{name} holds {what}.")
    return array.astype(float, copy=False)


def is_pandas(values: Any) -> bool:
    """Is this a Series or a DataFrame?"""
    if type(values) is np.ndarray or values is None:
        return False
    pandas = sys.modules.get("pandas")  # if it is not loaded, nobody holds one of its objects
    return pandas is not None and isinstance(values, pandas.Series | pandas.DataFrame)


def is_table(values: Any) -> "TypeGuard[pd.DataFrame]":
    """Is this a DataFrame?"""
    return is_pandas(values) and values.ndim == 2


def index_of(*values: Any) -> Any:
    """Return the row labels of the first of these that has any, or None."""
    for value in values:
        if is_pandas(value):
            return value.index
    return None


def in_order(values: Any, name: str, labels: list[Any]) -> Any:
    """Return a dict's values, or those of a Series with names, in the order of `labels`."""
    if is_pandas(values) and values.ndim == 1 and values.index.inferred_type == "string":
        values = values.to_dict()
    if not isinstance(values, Mapping):
        return values
    if set(values) != set(labels):
        raise ValueError(f"{name} names {list(values)}, but the model has the parameters {labels}.")
    return [values[label] for label in labels]


def _is_huge(array: NDArray[Any]) -> bool:
    return bool(((array >= 2**53) | (array <= -(2**53))).any())


def _as_float(value: Any, name: str) -> float:
    if value is None or type(value).__name__ in ("NAType", "MaskedConstant"):
        return math.nan
    if isinstance(value, str | bytes):
        raise ValueError(f"{name} holds {_NOT_NUMBERS['U']} (found {value!r}).")
    if hasattr(value, "isoformat") or isinstance(value, np.datetime64 | np.timedelta64):
        raise ValueError(f"{name} holds {_NOT_NUMBERS['M']}.")
    if isinstance(value, complex | np.complexfloating):
        raise ValueError(f"{name} holds {_NOT_NUMBERS['c']}.")
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{name} holds {value!r:.60}, which is not a float64 number.") from None
    if isinstance(value, int | np.integer) and int(number) != int(value):
        raise ValueError(
            f"{name} holds the integer {value}, which a float64 cannot store exactly. "
            "Subtract an origin first, or convert to float yourself to accept the rounding."
        )
    return number


def require_finite(array: Array, name: str) -> None:
    """Refuse NaN and infinity, and name the first row that holds one."""
    finite = np.isfinite(array)
    if finite.all():
        return
    where = tuple(np.argwhere(~finite)[0])
    place = ", ".join(f"{axis} {i}" for axis, i in zip(("row", "column"), where, strict=False))
    place = f" in {place} (counting from 0)" if place else ""
    if np.isnan(array[where]):
        raise ValueError(
            f"{name} is missing (NaN or masked){place}. "
            "Fill it in, or drop the row, as gl.fit does for a table."
        )
    raise ValueError(f"{name} is infinite{place}. Correct it, or drop the row.")


def as_vector(values: Any, name: str, n: int | None = None, *, finite: bool = True) -> Array:
    """Return one number for each row. A table with one column counts; `n` is the length of y."""
    array = as_floats(values, name)
    if array.ndim == 0:
        array = array.reshape(1)
    elif array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.size == 0:
        raise ValueError(f"{name} is empty. It needs at least one value.")
    if array.ndim != 1:
        raise ValueError(f"{name} has shape {array.shape}. It needs one value for each row.")
    if n is not None:
        require_length(array, name, n)
    if finite:
        require_finite(array, name)
    return array


def as_matrix(values: Any, name: str) -> Array:
    """Return a table with a row for each observation. A plain list counts as one column."""
    array = as_floats(values, name)
    if array.ndim == 1:
        array = array[:, None]
    if array.ndim != 2:
        raise ValueError(f"{name} has shape {array.shape}. It needs rows and columns.")
    if array.size == 0:
        raise ValueError(f"{name} is empty. It needs at least one row and one column.")
    return array


def require_length(array: Array, name: str, n: int) -> None:
    """Refuse an array that does not have a row for each of the `n` responses."""
    if len(array) != n:
        hint = " Transpose it?" if array.shape[1:] == (n,) else ""
        raise ValueError(f"Unequal lengths: {name} has {len(array)} rows, but needs {n}.{hint}")


def as_weights(values: Any, n: int) -> Array:
    """Return `n` precisions: none negative, and not all zero."""
    weights = as_vector(values, "weights", n)
    if weights.min() < 0:
        row = int(np.argmax(weights < 0))
        raise ValueError(
            f"The weight in row {row} (counting from 0) is negative: {weights[row]:g}. "
            "A weight is a precision, 1 / variance."
        )
    if not weights.any():
        raise ValueError("Every weight is zero, so no observation is left.")
    return weights.copy()


def as_sd(values: Any, name: str, n: int, *, zero: bool = False) -> Array:
    """Return `n` standard deviations, given one for each row or one for all."""
    sd = as_floats(values, name)
    sd = as_vector(sd if sd.ndim else np.full(n, sd), name, n)
    good = ((sd > 1e-150) & (sd < 1e150)) | (zero & (sd == 0))  # its square must be in range
    if not good.all():
        row = int(good.argmin())
        advice = "Change the units" if sd[row] > 0 else "A standard deviation must be positive"
        raise ValueError(f"{name} is {sd[row]:g} in row {row} (counting from 0). {advice}.")
    return sd.copy()


def as_precisions(weights: Any, sd: Any, n: int) -> Array | None:
    """Return the weights, or 1 / sd², or None if neither is given."""
    if sd is None:
        return None if weights is None else as_weights(weights, n)
    if weights is not None:
        raise ValueError(
            "Give sd= if the standard deviations are known, or weights= if only the ratios of "
            "the variances are, but not both."
        )
    return 1 / as_sd(sd, "sd", n) ** 2


def as_regression(
    X: Any, y: Any, weights: Any, sd: Any = None
) -> tuple[Array, Array, Array | None]:
    """Return X, y and any weights, row for row. The solver itself looks for NaN and infinity."""
    require_same_index(X=X, y=y, weights=weights, sd=sd)
    X, y = as_matrix(X, "X"), as_vector(y, "y", finite=False)
    require_length(X, "X", len(y))
    weights = as_precisions(weights, sd, len(y))
    if weights is not None and not weights.all():  # the solver would miscount the rows it sees
        require_finite(X, "X")
        require_finite(y, "y")
    return X, y, weights


def as_positive(values: Any, name: str) -> Array:
    """Return an array of any shape whose values are all finite and above zero."""
    array = as_floats(values, name)
    good = (array > 0) & (array < math.inf)
    if not good.all():
        raise ValueError(f"{name} must be positive and finite, not {array[~good].flat[0]:g}.")
    return array


def as_positive_number(value: Any, name: str) -> float:
    """Return a single finite number above zero."""
    if isinstance(value, float | int) and 0 < value < 2**53:
        return float(value)
    array = as_positive(value, name)
    if array.size != 1:
        raise ValueError(f"{name} must be one number. Use weights to let it differ between rows.")
    return array.item()


def require_same_index(**named: Any) -> None:
    """Refuse pandas objects whose labels disagree: pairing them by position may be wrong."""
    labelled = [(name, value.index) for name, value in named.items() if is_pandas(value)]
    for name, index in labelled[1:]:
        first_name, first = labelled[0]
        if len(index) == len(first) and not index.equals(first):
            raise ValueError(
                f"{first_name} and {name} have different pandas indexes, so it is unclear which "
                "rows belong together. Align them, or pass .to_numpy() to pair them by position."
            )


def one_of(value: Any, name: str, choices: tuple[str, ...]) -> str:
    """Return an option in lower case, if it is among the choices."""
    if not isinstance(value, str) or value.lower() not in choices:
        raise ValueError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}.")
    return value.lower()
