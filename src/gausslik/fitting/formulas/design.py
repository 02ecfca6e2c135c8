"""Turn a formula and a table into X and y: make the factors, drop rows, then encode."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from formulaic.errors import DataMismatchWarning, FormulaicError

from gausslik import arrays
from gausslik.arrays import Array

from .factors import Column, Computed, Evaluated
from .parsing import columns_in, parse, shown
from .patches import of_made_factors
from .tables import as_labels, as_table, column


class Design:
    """A formula, with what it learns from the data: the categories, any centres and knots."""

    def __init__(self, formula: str, table: pd.DataFrame, scope: Mapping[str, Any]) -> None:
        if not isinstance(formula, str):
            raise ValueError("The formula comes first, as text such as 'y ~ x', and then the data.")
        self.formula, labels = formula, tuple(table.columns)
        left, right, aliases = parse(formula, labels)
        if "-" in formula:  # formulaic would ignore a misspelt column that is to be left out
            for name in columns_in(formula, labels):
                column(table, name)
        parts = {f.expr: f for side in (left, right) for term in side for f in term.factors}
        factors: dict[str, Column | Computed] = {}
        for code, part in parts.items():
            if part.eval_method.value == "python":
                factors[code] = Computed(shown(code, aliases), code, aliases, table, scope)
            elif part.eval_method.value == "lookup":
                factors[code] = factor = Column(aliases.get(code, code))
                if factor.name == "Intercept" or (code in aliases and factor.name in parts):
                    factor.name = f"`{factor.name}`"  # to tell it from the term of that name
        if len(left) != 1 or (response := left[0].factors[0].expr) not in factors:
            raise ValueError(f"The response must be one column of numbers, unlike {formula!r}.")
        self.response = factors[response]
        used = [f.expr for term in right for f in term.factors if f.expr in factors]
        self.factors = {factors[code].name: factors[code] for code in used}
        self.terms = of_made_factors(right, {code: factors[code].name for code in used})
        self.has_intercept = len(right) > 0 and str(right[0]) == "1"

    def learn(self, table: pd.DataFrame, absent: Any) -> tuple[Array, Array, Any]:
        """Return X and y for the complete rows, and a mask of which rows those are."""
        made = {name: factor.learn(table) for name, factor in self.factors.items()}
        response = self.response.learn(table)
        if not isinstance(response.values, np.ndarray) or response.values.ndim != 1:
            raise ValueError(
                f"The response must be one column of numbers: {self.response.name} is not."
            )
        complete = ~np.logical_or.reduce([absent, *(m.missing for m in (response, *made.values()))])
        if not complete.any():
            raise ValueError(f"No row has a value in each of {[*made, self.response.name]}.")
        rows, y = np.flatnonzero(complete), response.values[complete]
        _require_finite(y[:, None], [self.response.name], rows)
        used = {name: None for factor in self.factors.values() for name in factor.columns}
        self.inputs = {name: table[name].array.take(rows) for name in used}  # for a plot
        self.levels = {}
        for name, factor in made.items():
            made[name] = factor = factor if len(rows) == len(table) else factor.rows(rows)
            if isinstance(factor.values, pd.Categorical):
                _require_labels(factor, name, rows)
                codes, levels = factor.values.codes, factor.values.categories
                self.levels[name] = levels[np.bincount(codes, minlength=len(levels)) > 0]
                factor.values = factor.values.set_categories(self.levels[name])
        X, self.names, self.terms = self._encode(made, rows)
        if not self.names:
            raise ValueError(f"The formula {self.formula!r} has nothing to fit.")
        return X, y, complete

    def predictors(self) -> dict[str, Any]:
        """Return the fitted rows of the columns on the right, with categories marked as such."""
        labelled = {self.factors[name].subject for name in self.levels}
        return {
            name: as_labels(pd.Series(values)) if name in labelled else values
            for name, values in self.inputs.items()
        }

    def rows_for(self, new: Any) -> Array:
        """Return the rows of X for new values of the predictors, with NaN where one is missing."""
        table = as_table(new, "The new data", self.inputs)
        made = {name: factor.make(table) for name, factor in self.factors.items()}
        missing = [np.zeros(len(table), dtype=bool), *(factor.missing for factor in made.values())]
        rows = np.flatnonzero(~np.logical_or.reduce(missing))
        X = np.full((len(table), len(self.names)), np.nan)
        if len(rows):
            known = {name: self._as_fitted(name, m.rows(rows), rows) for name, m in made.items()}
            X[rows] = self._encode(known, rows)[0]
        return X

    def _as_fitted(self, name: str, made: Evaluated, rows: Any) -> Evaluated:
        """Give new categories the levels that the fit knows."""
        subject = self.factors[name].subject
        if name not in self.levels:
            if isinstance(made.values, pd.Categorical):
                raise ValueError(f"{subject} held numbers in the fit, but not in the new data.")
            return made
        _require_labels(made, name, rows)
        seen, values = self.levels[name], np.asarray(made.values)
        codes = seen.get_indexer(values)
        if codes.min() < 0:
            raise ValueError(
                f"The fit has not seen {subject} = {values.tolist()[codes.argmin()]!r}. "
                f"It knows {seen.tolist()}."
            )
        made.values = pd.Categorical.from_codes(codes, seen)
        return made

    def _encode(self, made: dict[str, Evaluated], rows: Any) -> tuple[Array, list[str], Any]:
        """Return X, its column names, and the terms with the encoding that they were given."""
        factors = {name: factor.for_formulaic() for name, factor in made.items()}
        frame = pd.DataFrame(index=pd.RangeIndex(len(rows)))
        try:
            with np.errstate(all="ignore"), warnings.catch_warnings():
                warnings.simplefilter("error", DataMismatchWarning)
                built = self.terms.get_model_matrix(
                    frame, context=factors, output="numpy", na_action="ignore"
                )
        except (FormulaicError, DataMismatchWarning, TypeError, ValueError) as error:
            raise ValueError(f"Cannot evaluate the formula {self.formula!r}: {error}") from None
        names = list(built.model_spec.column_names)
        X = np.array(arrays.as_floats(np.asarray(built), "The formula's result"))
        _require_finite(X, names, rows)
        return X, names, built.model_spec


def _require_finite(matrix: Array, names: list[str], rows: Any) -> None:
    if not np.isfinite(matrix).all():
        i, j = np.argwhere(~np.isfinite(matrix))[0]
        raise ValueError(
            f"{names[j]} is {matrix[i, j]} in row {rows[i]} (counting from 0). "
            "Correct or drop that row, or change the formula."
        )


def _require_labels(made: Evaluated, name: str, rows: Any) -> None:
    """A category that is computed, as by pd.cut, may be missing, and would pass as the baseline."""
    if (undefined := made.undefined()).any():
        raise ValueError(
            f"{name} gives no category for row {rows[undefined.argmax()]} (counting from 0). "
            "Correct or drop that row, or change the formula."
        )
