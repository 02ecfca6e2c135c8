"""Turn a formula and a table into X and y, with formulaic, and catch what it lets through."""

import ast
import builtins
import difflib
import re
import warnings
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from formulaic import Formula, SimpleFormula
from formulaic.errors import DataMismatchWarning, FormulaicError
from formulaic.transforms import TRANSFORMS

from gausslik import arrays
from gausslik.arrays import Array

_FUNCTIONS = {name: getattr(np, name) for name in ("sqrt", "sin", "cos", "tan", "log1p", "pi")}
_FUNCTIONS |= {"factor": TRANSFORMS["C"], "exp10": lambda x: 10.0**x}
_QUOTED = r"`[^`]*`|'[^']*'|\"[^\"]*\""


class Design:
    """A formula, with what it learns from the data: the categories, any centres and knots."""

    def __init__(self, formula: str, table: pd.DataFrame, scope: Mapping[str, Any]) -> None:
        if not isinstance(formula, str):
            raise ValueError("The formula comes first, as text such as 'y ~ x', and then the data.")
        labels = tuple(label for label in table.columns if isinstance(label, str))
        self.formula = formula
        self.left, self.right = _parse(formula, labels)
        self.context = dict(_FUNCTIONS)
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
            labelled = method == "python" and factor.expr.startswith(("C(", "factor("))
            for name in [factor.expr] if method == "lookup" else _names_in(factor.expr):
                known = name in _FUNCTIONS or name in TRANSFORMS
                if name in table or method == "lookup":
                    column(table, name)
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
        return X, y[:, 0], complete

    def rows_for(self, new: Any) -> Array:
        """Return the rows of X for a table of new values of the predictors."""
        table = as_table(new, "The new data")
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
        return self._evaluate(self.right, columns, np.arange(len(table)))[0]

    def _columns(self, table: pd.DataFrame, names: list[str]) -> dict[str, Any]:
        return {name: _read(column(table, name), name, self.as_labels[name]) for name in names}

    def _evaluate(
        self, side: Any, columns: dict[str, Any], rows: Any
    ) -> tuple[Array, list[str], Any]:
        """Return one side as a matrix, its column names, and the side with what it has learnt."""
        frame = pd.DataFrame(columns, index=pd.RangeIndex(len(rows)), copy=False)
        try:
            with np.errstate(all="ignore"), warnings.catch_warnings():
                warnings.simplefilter("error", DataMismatchWarning)
                built = side.get_model_matrix(
                    frame, context=self.context, output="numpy", na_action="ignore"
                )
        except (FormulaicError, DataMismatchWarning, TypeError) as error:
            raise ValueError(f"Cannot evaluate the formula {self.formula!r}: {error}") from None
        side, names = built.model_spec, list(built.model_spec.column_names)
        matrix = np.array(arrays.as_floats(np.asarray(built), "The formula's result"))
        if not np.isfinite(matrix).all():
            i, j = np.argwhere(~np.isfinite(matrix))[0]
            raise ValueError(
                f"{names[j]} is {matrix[i, j]} in row {rows[i]} (counting from 0). "
                "Correct or drop that row, or change the formula."
            )
        return matrix, names, side


def as_table(data: Any, name: str) -> pd.DataFrame:
    """Return a DataFrame, given one or a dict of columns."""
    if isinstance(data, pd.Series):  # one row of a table, or one named column
        data = data.to_frame() if isinstance(data.name, str) else data.to_dict()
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
        close = difflib.get_close_matches(name, labels, 1)
        hint = f"Did you mean `{close[0]}`?" if close else f"The columns are {labels}."
        raise ValueError(f"The data have no column called {name!r}. {hint}")
    values = table[name]
    if values.ndim > 1:
        raise ValueError(f"The data have {values.shape[1]} columns called {name!r}. Rename them.")
    return values


def _read(values: pd.Series, name: str, as_labels: bool) -> Any:
    """Return floats (integers could overflow in I(x**2)), or categories."""
    if as_labels or isinstance(values.dtype, pd.CategoricalDtype):
        return pd.Categorical(values)
    if values.dtype.kind != "O" or not any(isinstance(v, str) for v in values.dropna().unique()):
        values = values.mask(values.isna(), None) if values.dtype == object else values
        return arrays.as_floats(values, name)
    labels = pd.Categorical(values)
    is_number = pd.to_numeric(labels.categories.astype(object), errors="coerce").notna()
    if is_number.mean() > 0.5:  # one typo must not turn a measurement into dozens of categories
        example = labels.categories[is_number.argmin()]
        raise ValueError(
            f"{name} looks like numbers, but holds text such as {example!r}. Convert it with "
            f"pd.to_numeric, or write C({name}) if its values are categories."
        )
    return labels


def _is_column(value: Any, n: int) -> bool:
    """Values for each row belong in the table, where they stay with their rows."""
    return isinstance(value, list | tuple | np.ndarray | pd.Series) and np.shape(value)[:1] == (n,)


@lru_cache(maxsize=256)
def _names_in(code: str) -> list[str]:
    """Return the names that a piece of a formula mentions, backquoted or not."""
    quoted = [text[1:-1] for text in re.findall(_QUOTED, code) if text[0] == "`"]
    quoted += [text[1:-1] for text in re.findall(rf"\bQ\(({_QUOTED})\)", code)]
    tree = ast.parse(re.sub(_QUOTED, "''", code))
    return quoted + [node.id for node in ast.walk(tree) if isinstance(node, ast.Name)]


@lru_cache(maxsize=256)
def _parse(formula: str, labels: tuple[str, ...]) -> tuple[Any, Any]:
    """Return the two sides of a formula. As in R, ^ is a power: Python would read it as XOR."""
    text = re.sub(rf"({_QUOTED})|\^", lambda found: found[1] or "**", formula)
    try:
        parsed = Formula(text, _context={"__formulaic_variables_available__": labels})
    except (FormulaicError, SyntaxError) as error:
        reason = str(error).splitlines()[0]
        raise ValueError(f"Cannot read the formula {formula!r}: {reason}") from None
    sides = getattr(parsed, "lhs", None), getattr(parsed, "rhs", None)
    if not all(isinstance(side, SimpleFormula) for side in sides):
        raise ValueError(f"A formula has the form 'response ~ predictors', unlike {formula!r}.")
    outside = re.sub(_QUOTED, "x", text)
    for _ in range(outside.count("(")):  # blank out each call, and each bracket without a + in it
        outside = re.sub(r"[\w.]+\([^()]*\)|\([^()+*]*\)|\{[^{}]*\}", "x", outside)
        outside = re.sub(r"(?<![\w.])\(([^()]*)\)", r"[\1]", outside)
    if re.search(r"\w\s*\*\*", outside):
        raise ValueError(
            f"In {formula!r} the power would be ignored, since outside I() it means "
            "'interactions up to this order'. For a square, write I(x^2)."
        )
    return sides
