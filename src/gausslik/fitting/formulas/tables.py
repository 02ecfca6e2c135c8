"""Take the columns that a formula needs from a user's table."""

import difflib
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from gausslik import arrays
from gausslik.arrays import Array

_DATE = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}\b|\d{1,2} [A-Za-z]{3,9} \d{4}")
_AMOUNT = re.compile(r"[-+$€£\s]*[.,]?\d[\d.,\s]*(e[-+]?\d+)?[%$€£\s]*", re.IGNORECASE)


def as_table(data: Any, name: str, wanted: Collection[str] = ()) -> pd.DataFrame:
    """Return a DataFrame, given one or a dict of columns."""
    if isinstance(data, pd.Series):  # one row of a table, or one named column
        is_row = data.index.inferred_type == "string" and data.name not in wanted
        data = data.to_dict() if is_row else data.to_frame()
    if hasattr(data, "to_dict") and hasattr(data, "columns") and not isinstance(data, pd.DataFrame):
        data = {label: list(data[label]) for label in data.columns}  # another library's table
    if isinstance(data, Mapping):
        arrays.require_same_index(**{f"column {key}": values for key, values in data.items()})
        data = {key: _plain(values, key) for key, values in data.items()}
        lengths = {key: len(values) for key, values in data.items() if np.ndim(values)}
        if len(set(lengths.values())) > 1:
            raise ValueError(f"The columns have unequal lengths: {lengths}.")
        data = pd.DataFrame(data, index=None if lengths else [0])
    elif getattr(getattr(data, "dtype", None), "names", None) or (
        isinstance(data, list) and all(isinstance(row, Mapping) for row in data)
    ):
        data = pd.DataFrame(data)
    if not isinstance(data, pd.DataFrame):
        raise ValueError(
            f"{name} must be a DataFrame or a dict of columns, such as {{'x': [1, 2]}}."
        )
    if not len(data):
        raise ValueError(f"{name} is empty: there are no rows.")
    if not all(isinstance(label, str) for label in data.columns):  # years, say
        data = data.set_axis([str(label) for label in data.columns], axis=1)
    return data


def _plain(values: Any, name: Any) -> Any:
    """Return a dict's column in a form that pandas takes as it stands."""
    if hasattr(values, "__next__"):
        values = list(values)
    if isinstance(values, np.ma.MaskedArray | set | Mapping) or np.ndim(values) > 1:
        return arrays.as_vector(values, str(name), finite=False)
    return np.array(values, dtype=object) if isinstance(values, list | tuple) else values


def column(table: pd.DataFrame, name: str) -> pd.Series:
    """Return the one column with this name."""
    if name not in table:
        labels = [str(label) for label in table.columns]
        lowered = {label.lower(): label for label in labels}
        close = difflib.get_close_matches(name.lower(), lowered, 1)
        hint = f"Did you mean `{lowered[close[0]]}`?" if close else f"The columns are {labels}."
        raise ValueError(f"The data have no column called {name!r}. {hint}")
    values = table[name]
    if values.ndim > 1:
        raise ValueError(f"The data have {values.shape[1]} columns called {name!r}. Rename them.")
    return values


def is_text(values: pd.Series) -> bool:
    """Does this column hold any text, other than as the labels of declared categories?"""
    if values.dtype == object:
        return any(isinstance(value, str) for value in values)
    return values.dtype.kind in "OU" and pd.api.types.is_string_dtype(values.dtype)


def as_numbers(values: pd.Series, name: str) -> Array:
    """Return floats, with NaN for whatever pandas counts as missing."""
    values = values.mask(values.isna(), None) if values.dtype == object else values
    return arrays.as_floats(values, name)


def as_labels(values: pd.Series) -> pd.Categorical:
    """Return categories in their declared order, or else a dictionary's: control before Drug."""
    labels = pd.Categorical(values)
    if isinstance(values.dtype, pd.CategoricalDtype) or labels.categories.inferred_type != "string":
        return labels
    order = sorted(labels.categories, key=lambda it: unicodedata.normalize("NFKD", it).casefold())
    return labels.reorder_categories(order)


def _spelling(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).lower().split()).rstrip(".")


def two_spellings(labels: list[str]) -> str:
    """Say so, if different labels look like one that was typed in two ways."""
    spellings = {_spelling(label): label for label in labels}
    for label in labels:
        other = spellings[_spelling(label)]
        if other != label and len(label) > 2:  # short codes such as Aa and aa may differ
            return f"has both {label!r} and {other!r}. Spell them alike"
    return ""


def refuse_false_categories(distinct: Iterable[Any], name: str) -> None:
    """One typo must not turn a measurement into dozens of categories, or a category into two."""
    labels = [str(label) for label in distinct]
    if 2 * sum(bool(_DATE.match(label)) for label in labels) > len(labels):
        problem = "holds dates. Turn them into numbers, such as days since the first"
    elif 2 * sum(bool(_AMOUNT.fullmatch(label)) for label in labels) > len(labels):
        example = min(labels, key=lambda label: label.replace(".", "").lstrip("-").isdigit())
        problem = f"looks like numbers, but holds text such as {example!r}. Convert it to numbers"
    else:
        problem = two_spellings(labels)
    if problem:
        raise ValueError(f"{name} {problem}, or write C({name}) to take each text as a category.")
