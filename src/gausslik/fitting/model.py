"""A model and its data: what a Fit needs to predict, profile and compare after the fit."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gausslik import arrays
from gausslik.arrays import Array
from gausslik.fitting.noise.estimate import Estimate, Lags
from gausslik.fitting.noise.specification import Noise
from gausslik.fitting.solver import EPS, inverse_root, least_squares, orthonormal, row_norms


class Model(ABC):
    """The responses, their weights, the noise, and (in a subclass) the form of the mean."""

    title = "Linear model"
    response = "y"
    is_linear = False  # in the coefficients
    dropped: tuple[int, ...] = ()  # positions in the user's table of rows with missing values
    index: Any = None  # the labels of that table's rows, if it had any
    # For each row of that table, the number of its AR(1) series, and of its cluster.
    groups: NDArray[np.intp] | None = None
    clusters: NDArray[np.intp] | None = None
    bounds: tuple[Array, Array] | None = None  # on the coefficients
    names: list[str]

    def __init__(self, y: Array, weights: Array | None, noise: Noise) -> None:
        self.y, self.weights, self.noise = y, weights, noise
        # The rows that count as observations, and their weights.
        self.rows = slice(None) if weights is None or weights.all() else np.flatnonzero(weights)
        self.w = None if weights is None else weights[self.rows]

    def weighted(self, values: Array) -> Array:
        """Return √wᵢ times a vector's values, for the rows that count."""
        return values if self.w is None else values[self.rows] * np.sqrt(self.w)

    def times(self) -> NDArray[np.intp]:
        """Return the position in the user's data of each row that counts."""
        everything = np.arange(len(self.y) + len(self.dropped))
        return (np.delete(everything, self.dropped) if self.dropped else everything)[self.rows]

    def set_groups(self, groups: Any, cluster: Any) -> None:
        """Record each row's AR(1) series or cluster, given a label for each of the user's rows."""
        if groups is not None and not self.noise.correlation:
            raise ValueError(
                "groups= names the separate series for correlation='ar1'. For standard errors "
                "that allow any correlation within a group, pass cluster= instead."
            )
        if cluster is not None and (not self.noise.is_plain or self.noise.known):
            raise ValueError("cluster= is for least squares, with or without weights, and not sd=.")
        self.groups = self._numbered(groups, "groups")
        self.clusters = self._numbered(cluster, "cluster")

    def _numbered(self, labels: Any, name: str) -> NDArray[np.intp] | None:
        if labels is None:
            return None
        import pandas as pd

        from gausslik.fitting.formulas.tables import two_spellings

        if np.shape(labels) != (n := len(self.y) + len(self.dropped),):
            raise ValueError(f"{name} needs a label for each of the {n} rows.")
        codes = pd.factorize(pd.Series(labels))[0]  # −1 where the label is missing
        if problem := two_spellings(sorted({x for x in labels if isinstance(x, str)})):
            raise ValueError(f"{name} {problem}, or number the groups.")
        if (missing := codes[self.times()] < 0).any():
            row = self.times()[missing.argmax()]
            raise ValueError(f"{name} is missing in row {row} (counting from 0).")
        return codes

    def lags(self) -> Lags:
        """Pair each row that counts with the one before it in its group."""
        times = self.times()
        if self.groups is None:
            return Lags(np.arange(1, len(times)), np.arange(len(times) - 1), np.diff(times))
        # With the table sorted by group, a row's position is its time within the group.
        sorted_times = np.argsort(np.argsort(self.groups, kind="stable"))[times]
        order = np.argsort(sorted_times)
        same = np.diff(self.groups[times][order]) == 0
        return Lags(order[1:][same], order[:-1][same], np.diff(sorted_times[order])[same])

    @property
    def is_least_squares(self) -> bool:
        """Is the mean linear and the noise plain, so that the textbook's intervals are exact?"""
        return self.is_linear and self.noise.is_plain and self.clusters is None

    def basis(self, estimate: Estimate) -> tuple[Array, Array]:
        """Return Q = √w X T with orthonormal columns, and T, where X is the gradient."""
        X = self.gradient(estimate)
        weighted = X if self.w is None else X * np.sqrt(self.w)[:, None]
        return orthonormal(X, self.w, inverse_root(weighted))

    def has_intercept(self, estimate: Estimate) -> bool:
        """Should R² measure from the mean of y, and not from zero?"""
        return True

    def mean_at(self, new: Any, estimate: Estimate) -> Array:
        """Return the means for new data."""
        return self.mean_and_gradient_at(new, estimate)[0]

    @abstractmethod
    def predictors(self) -> dict[str, Any]:
        """Return what the means depend on, as columns with a value for each response."""

    @abstractmethod
    def as_new(self, table: Any) -> Any:
        """Return a DataFrame of such columns in the form that `mean_at` takes."""

    @abstractmethod
    def mean(self, estimate: Estimate) -> Array:
        """Return the means of all the rows, even those of weight zero."""

    @abstractmethod
    def gradient(self, estimate: Estimate) -> Array:
        """Return the derivatives of the means in the coefficients, for the rows that count."""

    @abstractmethod
    def mean_and_gradient_at(self, new: Any, estimate: Estimate) -> tuple[Array, Array]:
        """Return the means for new data, and their derivatives in the coefficients."""

    @abstractmethod
    def profile(self, estimate: Estimate, j: int) -> Callable[[float], float]:
        """Return the highest log-likelihood as a function of coefficient j."""

    @abstractmethod
    def typical_means(self, estimate: Estimate) -> Array:
        """Return columns of means that this model can take, and that stand for all the others."""

    @abstractmethod
    def can_reproduce(self, means: Array, estimate: Estimate) -> bool:
        """Is each column, on the rows that count, the mean at some coefficients?"""


class LinearModel(Model):
    """A model whose mean is Xβ."""

    is_linear = True
    columns: list[Any] | None = None  # the labels, if X came as a DataFrame
    recipe: Any = None  # the Design that makes rows of X, if a formula was given

    def __init__(
        self, X: Array, y: Array, weights: Array | None, noise: Noise, names: list[str]
    ) -> None:
        super().__init__(y, weights, noise)
        self.X, self.names = X, names

    def estimate(self) -> Estimate:
        """Fit the model."""
        lags = self.lags() if self.noise.correlation else None
        return self.noise.estimate(self.X[self.rows], self.y[self.rows], self.w, lags)

    def design(self, new: Any) -> Array:
        """Return the rows of X for new data."""
        if self.recipe is not None:
            return np.asarray(self.recipe.rows_for(new))
        p = len(self.names)
        if isinstance(new, list | tuple) and new and arrays.is_pandas(new[0]) and p > 1:
            new = [self._by_label(row) for row in new]
        rows = arrays.as_floats(self._by_label(new), "new")
        if rows.ndim < 2:
            rows = rows.reshape(-1, 1) if p == 1 else rows.reshape(1, -1)
        if rows.ndim != 2 or rows.shape[1] != p:
            raise ValueError(
                f"Each new row needs {p} values, one for each column of X (any column of ones "
                f"too), but the new data have shape {rows.shape}."
            )
        arrays.require_finite(rows, "new")
        return rows

    def predictors(self) -> dict[str, Any]:
        if self.recipe is not None:
            return dict(self.recipe.predictors())
        if np.ptp(self.X, axis=0).astype(bool).sum() > 1:
            raise ValueError(
                "X has several columns that vary, and nothing says how one follows from another. "
                "Fit a formula with gl.fit, or draw the result of predict yourself."
            )
        return dict(zip(self.names, self.X.T, strict=True))

    def as_new(self, table: Any) -> Any:
        return table.to_numpy() if self.recipe is None else table

    def _by_label(self, new: Any) -> Any:
        """Put the values of a labelled table or row in the order of the columns of X."""
        if not arrays.is_pandas(new) or (new.ndim == 1 and len(self.names) == 1):
            return new
        absent = [label for label in self.columns or self.names if label not in new]
        if absent and self.columns:
            raise ValueError(f"The new data lack the columns {absent}, which X had.")
        return new if absent else new[self.columns or self.names]

    def has_intercept(self, estimate: Estimate) -> bool:
        X = self.gradient(estimate)
        if any(column[0] and (column == column[0]).all() for column in X.T):
            return True
        return self.can_reproduce(np.ones((len(estimate.residuals), 1)), estimate)

    def mean(self, estimate: Estimate) -> Array:
        return self.X @ estimate.coef

    def gradient(self, estimate: Estimate) -> Array:
        X, y = self.X[self.rows], self.y[self.rows]
        # A large X is not copied, so its owner may have changed it since.
        drift = np.abs(y - estimate.residuals - X @ estimate.coef)
        sizes = np.abs(y) + np.abs(estimate.residuals) + np.abs(X) @ np.abs(estimate.coef)
        if not drift.max() <= 1e-9 * sizes.max():
            raise ValueError("X has been changed since the fit. Fit again, or fit a copy of X.")
        return X

    def mean_and_gradient_at(self, new: Any, estimate: Estimate) -> tuple[Array, Array]:
        rows, kept = self.design(new), estimate.unit_se > 0
        for j in np.flatnonzero(~kept):
            # The data say nothing about rows that break the tie between redundant columns.
            X = self.gradient(estimate)
            recipe = least_squares(X[:, kept], X[:, j]).coef
            size = np.abs(rows[:, kept]) @ np.abs(recipe) + np.abs(X[:, j]).max()
            broken = np.abs(rows[:, kept] @ recipe - rows[:, j]) > 1e-9 * size
            if broken.any():
                raise ValueError(
                    f"Cannot predict new row {broken.argmax()} (counting from 0): in the fitted "
                    f"data {self.names[j]} follows from the other columns, but here it does not."
                )
        return rows @ estimate.coef, rows

    def profile(self, estimate: Estimate, j: int) -> Callable[[float], float]:
        X, lags = self.gradient(estimate), self.lags()
        others = X * ((estimate.unit_se > 0) & (np.arange(X.shape[1]) != j))
        noise = replace(self.noise, method="ml")

        def loglik(value: float) -> float:
            target = estimate.residuals - (value - estimate.coef[j]) * X[:, j]
            return noise.estimate(others, target, self.w, lags).loglik

        return loglik

    def typical_means(self, estimate: Estimate) -> Array:
        return self.gradient(estimate)

    def can_reproduce(self, means: Array, estimate: Estimate) -> bool:
        X = self.gradient(estimate)
        Q, T = orthonormal(X, None, inverse_root(X))
        projections = Q.T @ means
        outside = row_norms((means - Q @ projections).T)
        # Allow for the rounding of columns that were computed, or saved with 10 digits or so.
        rounding = 100 * EPS * (row_norms(X.T) @ np.abs(T @ projections))
        spread = row_norms((means - means.mean(axis=0)).T)
        return bool((outside <= np.maximum(rounding, 1e-9 * spread)).all())
