"""Make each factor of a formula, such as x or log(z), as a column beside the user's own."""

import builtins
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from gausslik import arrays

from .functions import FUNCTIONS, as_number, as_truth, compared
from .patches import unwrap, wrap
from .rewriting import Code, rewrite
from .tables import as_labels, as_numbers, column, is_text, refuse_false_categories


@dataclass
class Evaluated:
    """A factor's values: numbers, categories, or several columns, as a spline has."""

    values: Any
    metadata: Any  # what formulaic's transform said of them, such as which contrasts to use
    missing: Any  # for each row: is the value unknown, as opposed to undefined?

    def rows(self, kept: Any) -> "Evaluated":
        """Return only these rows."""
        if isinstance(self.values, dict):
            values = {key: part[kept] for key, part in self.values.items()}
        else:
            values = self.values[kept]
        return Evaluated(values, self.metadata, self.missing[kept])

    def undefined(self) -> Any:
        """Return, for each row, whether a value is NaN."""
        if isinstance(self.values, dict):
            return np.isnan(list(self.values.values())).any(axis=0)
        gaps = pd.isna(self.values)
        return gaps if gaps.ndim == 1 else gaps.any(axis=1)

    def for_formulaic(self) -> Any:
        """Return the values as formulaic's own evaluation would have."""
        is_labels = isinstance(self.values, pd.Categorical)
        return wrap(pd.Series(self.values) if is_labels else self.values, self.metadata)


class Column:
    """A factor that is a column of the table, as it stands."""

    def __init__(self, name: str) -> None:
        self.name = self.subject = name  # the subject is what messages speak of
        self.columns = [name]

    def learn(self, table: pd.DataFrame) -> Evaluated:
        """Return the factor for the rows to be fitted."""
        made = self.make(table)
        if isinstance(made.values, pd.Categorical) and is_text(table[self.subject]):
            refuse_false_categories(made.values.categories, self.subject)
        return made

    def make(self, table: pd.DataFrame) -> Evaluated:
        """Return the factor for new rows."""
        values = _numbers_or_labels(column(table, self.subject), self.subject)
        return Evaluated(values, None, pd.isna(values))


class Computed:
    """A factor that is Python code. It sees whole columns, before any row is dropped."""

    def __init__(
        self,
        name: str,
        source: str,
        aliases: dict[str, str],
        table: pd.DataFrame,
        scope: Mapping[str, Any],
    ) -> None:
        self.name, self.source = name, source
        self.aliases, self.labels = tuple(aliases.items()), tuple(table.columns)
        self.columns = list(self.code.columns)
        self.subject = self.code.categorised or name
        self.states: dict[int, dict[str, Any]] = defaultdict(dict)  # any centres and knots
        self.context = {}  # the caller's constants and functions
        for word in self.code.others - FUNCTIONS.keys():
            if word in scope and not _is_column(scope[word], len(table)):
                self.context[word] = scope[word]
            elif not hasattr(builtins, word):
                column(table, word)
                raise ValueError(f"In {name}, the column {word} is used as a function.")

    @property
    def code(self) -> Code:
        """It is cached, and not stored, since compiled code cannot be pickled."""
        return rewrite(self.source, self.aliases, self.labels)

    def learn(self, table: pd.DataFrame) -> Evaluated:
        """Return the factor for the rows to be fitted."""
        inputs = self._inputs(table)
        for name in self.code.unconverted:
            if is_text(inputs[name]):
                refuse_false_categories(inputs[name].dropna().unique(), name)
        made = self._evaluate(inputs, len(table))
        if not self.code.row_by_row:
            self.fitted_inputs = {name: values.copy() for name, values in inputs.items()}
            self.fitted, self.n = made.rows(np.arange(len(table))).values, len(table)
        return made

    def make(self, table: pd.DataFrame) -> Evaluated:
        """Return the factor for new rows."""
        inputs, count = self._inputs(table), len(table)
        if self.code.row_by_row:
            return self._evaluate(inputs, count)
        # On new rows alone, x - x.mean() would silently use their mean and not the fit's. So put
        # them under the fitted rows, twice: those must not change, and the copies must agree.
        for name, values in inputs.items():
            inputs[name] = pd.concat([self.fitted_inputs[name], values, values], ignore_index=True)
        made = self._evaluate(inputs, self.n + 2 * count)
        edges = pairwise([0, self.n, self.n + count, None])
        old, new, again = (made.rows(slice(*ends)) for ends in edges)
        if not (_same(old.values, self.fitted) and _same(again.values, new.values)):
            raise ValueError(
                f"Cannot predict: {self.name} uses a whole column, as x.mean() and x.diff() do, "
                "so new rows would change it. Use center(x), scale(x) or a fixed number, or make "
                "it a column of both tables first."
            )
        return new

    def _inputs(self, table: pd.DataFrame) -> dict[str, pd.Series]:
        inputs = {}
        for name in self.columns:
            values = column(table, name).reset_index(drop=True)
            kind = values.infer_objects().dtype.kind
            if name != self.code.categorised and (kind in "iufb" or _is_mixed(values)):
                values = pd.Series(as_numbers(values, name))  # integers could overflow in x**2
            inputs[name] = values
        return inputs

    def _evaluate(self, inputs: dict[str, pd.Series], n: int) -> Evaluated:
        code, missing = self.code, np.zeros(n, dtype=bool)
        for name in code.needed:
            missing |= inputs[name].isna().to_numpy()
        names = {**FUNCTIONS, **self.context, "_columns": inputs, "_states": self.states}
        names.update(_number=as_number, _truth=as_truth, _compared=partial(compared, missing))
        try:
            with np.errstate(all="ignore"):
                values, metadata = unwrap(eval(code.compiled, names))
        except Exception as error:  # whatever a user's code may raise
            texts = [name for name, values in inputs.items() if is_text(values)]
            hint = f" Note that {texts[0]} holds text, not numbers or dates." if texts else ""
            raise ValueError(f"Cannot evaluate {self.name}: {error}.{hint}") from None
        if isinstance(values, dict):
            values = {key: np.asarray(part) for key, part in values.items()}
        elif np.shape(values)[:1] != (n,):
            raise ValueError(
                f"{self.name} has shape {np.shape(values)}, but needs a value for each of the "
                f"{n} rows. For differences, write x.diff()."
            )
        elif np.ndim(values) > 1:
            values = arrays.as_floats(values, self.name)
        else:
            values = pd.Series(values)
            if not values.index.equals(rows := pd.RangeIndex(n)):  # as assigning a column does
                values = values.reindex(rows)
            labelled = metadata is not None and metadata.kind.value == "categorical"
            values = as_labels(values) if labelled else _numbers_or_labels(values, self.name)
        made = Evaluated(values, metadata, missing)
        return replace(made, missing=missing | made.undefined()) if code.leaves_gaps else made


def _numbers_or_labels(values: pd.Series, name: str) -> Any:
    if isinstance(values.dtype, pd.CategoricalDtype) or is_text(values):
        return as_labels(values)
    return as_numbers(values, name)


def _is_mixed(values: pd.Series) -> bool:
    """Are these numbers or truth values that pandas holds as objects, as it does round a gap?"""
    if values.dtype != object:
        return False
    kinds = ("integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty")
    return pd.api.types.infer_dtype(values.dropna()) in kinds


def _same(a: Any, b: Any) -> bool:
    if isinstance(a, dict):
        return all(_same(a[key], b[key]) for key in b)
    if isinstance(a, pd.Categorical):
        return bool(pd.Series(a).astype(object).equals(pd.Series(b).astype(object)))
    size = np.abs(b[np.isfinite(b)]).max(initial=0)
    return a.shape == b.shape and np.allclose(a, b, rtol=0, atol=1e-12 * size, equal_nan=True)


def _is_column(value: Any, n: int) -> bool:
    """Values for each row belong in the table, where they stay with their rows."""
    return isinstance(value, list | tuple | np.ndarray | pd.Series) and np.shape(value)[:1] == (n,)
