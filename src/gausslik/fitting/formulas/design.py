"""Turn a formula and a table into X and y, with formulaic, and catch what it lets through."""

import builtins
import warnings
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from formulaic.errors import DataMismatchWarning, FormulaicError
from formulaic.transforms import TRANSFORMS

from gausslik import arrays
from gausslik.arrays import Array

from .parsing import columns_in, is_categorised, names_in, operations_in, parse
from .patches import categorical_factors
from .tables import as_table, column, numbers_or_labels


def _apply(function: Any, x: Any) -> Any:
    """Allow one argument. NumPy would take a second as the place to write its answer."""
    return function(x)


def _log(x: Any, base: Any = None) -> Any:
    return np.log(x) if base is None else np.log(x) / np.log(base)


_PLAIN = ("sqrt", "exp", "exp2", "log2", "log10", "log1p", "sin", "cos", "tan")
_FUNCTIONS: dict[str, Any] = {name: partial(_apply, getattr(np, name)) for name in _PLAIN}
_FUNCTIONS |= {
    "log": _log,
    "exp10": partial(np.power, 10.0),
    "pi": np.pi,
    "factor": TRANSFORMS["C"],
}
# Each of these gives a row's value from that row alone, or remembers what it learnt from the rest.
_ROW_BY_ROW = {*_FUNCTIONS, *TRANSFORMS, "abs", "maximum", "minimum", "where"} - {"lag"}


class Design:
    """A formula, with what it learns from the data: the categories, any centres and knots."""

    def __init__(self, formula: str, table: pd.DataFrame, scope: Mapping[str, Any]) -> None:
        if not isinstance(formula, str):
            raise ValueError("The formula comes first, as text such as 'y ~ x', and then the data.")
        labels = tuple(label for label in table.columns if isinstance(label, str))
        self.formula = formula
        self.left, self.right = parse(formula, labels)
        if "-" in formula:  # formulaic would ignore a misspelt column that is to be left out
            for name in columns_in(formula, labels):
                column(table, name)
        self.context = dict(_FUNCTIONS)
        self.row_by_row = True
        self.as_labels: dict[str, bool] = {}  # for each column used: is it only ever inside C()?
        self._find_columns(self.right, table, scope)
        self.predictors = list(self.as_labels)
        self._find_columns(self.left, table, scope)
        self.has_intercept = len(self.right) > 0 and str(self.right[0]) == "1"
        self.response = str(self.left)

    def _find_columns(self, side: Any, table: pd.DataFrame, scope: Mapping[str, Any]) -> None:
        for factor in (factor for term in side for factor in term.factors):
            method = factor.eval_method.value
            if method == "literal":
                continue
            self.row_by_row &= method == "lookup" or operations_in(factor.expr) <= _ROW_BY_ROW
            for name in [factor.expr] if method == "lookup" else names_in(factor.expr):
                known = name in _FUNCTIONS or name in TRANSFORMS
                if name in table or method == "lookup":
                    column(table, name)
                    labelled = is_categorised(name, factor.expr)
                    self.as_labels[name] = labelled and self.as_labels.get(name, True)
                elif not known and name in scope and not _is_column(scope[name], len(table)):
                    self.context[name] = scope[name]  # the caller's constant or function
                elif not known and not hasattr(builtins, name):
                    column(table, name)

    def learn(self, table: pd.DataFrame, absent: Any) -> tuple[Array, Array, Any]:
        """Return X and y for the complete rows, and a mask of which rows those are."""
        columns = self._columns(table, list(self.as_labels))
        self.numeric = {name for name, values in columns.items() if isinstance(values, np.ndarray)}
        complete = ~np.logical_or.reduce(
            [pd.isna(values) for values in columns.values()]
        ) & ~np.asarray(absent)
        if not complete.any():
            raise ValueError(f"No row has a value in each of {list(columns)}.")
        if not complete.all():
            columns = {name: values[complete] for name, values in columns.items()}
        for name in columns.keys() - self.numeric:
            columns[name] = columns[name].remove_unused_categories()
        self.levels = {name: columns[name].categories for name in columns.keys() - self.numeric}
        rows = np.flatnonzero(complete)
        y, names, _ = self._evaluate(self.left, columns, rows)
        if len(names) != 1 or "[" in names[0].removeprefix(self.response):
            raise ValueError(f"The response must be one column of numbers: {self.response} is not.")
        X, self.names, self.right = self._evaluate(self.right, columns, rows)
        if not self.names:
            raise ValueError(f"The formula {self.formula!r} has nothing to fit.")
        if not self.row_by_row:
            self.X = X
            self.fitted_columns = {name: columns[name].copy() for name in self.predictors}
        return X, y[:, 0], complete

    def rows_for(self, new: Any) -> Array:
        """Return the rows of X for a table of new values of the predictors."""
        table = as_table(new, "The new data", self.predictors)
        columns = self._columns(table, self.predictors)
        for name, values in columns.items():
            if pd.isna(values).any():
                row = pd.isna(values).argmax()
                raise ValueError(
                    f"{name} is missing in row {row} (counting from 0) of the new data."
                )
            if name in self.numeric and not isinstance(values, np.ndarray):
                raise ValueError(f"{name} held numbers in the fit, but not in the new data.")
            if name in self.levels:
                seen, values = self.levels[name], np.asarray(values)
                codes = seen.get_indexer(values)
                if codes.min() < 0:
                    raise ValueError(
                        f"The fit has not seen {name} = {values.tolist()[codes.argmin()]!r}. "
                        f"It knows {seen.tolist()}."
                    )
                columns[name] = pd.Categorical.from_codes(codes, seen)
        if self.row_by_row:
            return self._evaluate(self.right, columns, np.arange(len(table)))[0]
        return self._below_the_fitted_rows(columns, len(table))

    def _below_the_fitted_rows(self, columns: dict[str, Any], count: int) -> Array:
        """On new rows alone, I(x - x.mean()) would silently use their mean and not the fit's."""
        both = {
            name: pd.concat(
                [pd.Series(self.fitted_columns[name]), pd.Series(values)], ignore_index=True
            )
            for name, values in columns.items()
        }
        n = len(self.X)
        X = self._evaluate(self.right, both, np.arange(-n, count))[0]
        if (np.abs(X[:n] - self.X) > 1e-12 * np.abs(self.X).max(axis=0)).any():
            raise ValueError(
                f"Cannot predict from {self.formula!r}: a term uses a whole column, as x.mean() "
                "does, so new rows would change it. Use center(x), scale(x) or a fixed number."
            )
        return X[n:]

    def _columns(self, table: pd.DataFrame, names: list[str]) -> dict[str, Any]:
        return {
            name: numbers_or_labels(column(table, name), name, self.as_labels[name])
            for name in names
        }

    def _evaluate(
        self, side: Any, columns: dict[str, Any], rows: Any
    ) -> tuple[Array, list[str], Any]:
        """Return one side as a matrix, its column names, and the side with what it has learnt."""
        frame = pd.DataFrame(columns, index=pd.RangeIndex(len(rows)), copy=False)
        built = self._matrix(side, frame, "ignore")
        side, names = built.model_spec, list(built.model_spec.column_names)
        matrix = np.array(arrays.as_floats(np.asarray(built), "The formula's result"))
        if not np.isfinite(matrix).all():
            i, j = np.argwhere(~np.isfinite(matrix))[0]
            raise ValueError(
                f"{names[j]} is {matrix[i, j]} in row {rows[i]} (counting from 0). "
                "Correct or drop that row, or change the formula."
            )
        # A category that is computed, as by pd.cut, may be missing, and would pass as the baseline.
        if categorical_factors(side) - {*columns, *(f"C({name})" for name in columns)}:
            self._matrix(side, frame, "raise")
        return matrix, names, side

    def _matrix(self, side: Any, frame: pd.DataFrame, na_action: str) -> Any:
        try:
            with np.errstate(all="ignore"), warnings.catch_warnings():
                warnings.simplefilter("error", DataMismatchWarning)
                return side.get_model_matrix(
                    frame, context=self.context, output="numpy", na_action=na_action
                )
        except (FormulaicError, DataMismatchWarning, TypeError, ValueError) as error:
            raise ValueError(f"Cannot evaluate the formula {self.formula!r}: {error}") from None


def _is_column(value: Any, n: int) -> bool:
    """Values for each row belong in the table, where they stay with their rows."""
    return isinstance(value, list | tuple | np.ndarray | pd.Series) and np.shape(value)[:1] == (n,)
