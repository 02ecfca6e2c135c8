"""The figures that follow directly from a model and its estimate."""

import math
from typing import Any

import numpy as np

from gausslik import arrays
from gausslik.arrays import Array
from gausslik.fitting.model import Model
from gausslik.fitting.noise.estimate import Estimate
from gausslik.fitting.results.named import named
from gausslik.fitting.results.uncertainty import two_sided
from gausslik.fitting.solver import least_squares, row_norms
from gausslik.likelihood import norm

ALONE = 1e-10  # a row whose leverage is this near 1 decides its own fitted mean


class Measures:
    def __init__(self, model: Model, estimate: Estimate) -> None:
        self._model, self._estimate = model, estimate
        self.names, self.dropped = model.names, model.dropped
        self.n, self.rank = len(estimate.residuals), estimate.inverse_root.shape[1]
        self.df_residual = self.n - estimate.used
        self.n_parameters = estimate.used + model.noise.n_parameters
        self.loglik, self.scale = estimate.loglik, estimate.scale
        self.rho, self.df = estimate.rho, estimate.df
        self.residuals = estimate.residuals
        if self.n < len(model.y):
            self.residuals = model.y - model.mean(estimate)
            self.residuals[model.rows] = estimate.residuals
        self.residuals.flags.writeable = False  # the means and much else are worked out from them
        # The t distribution of the intervals and tests has these degrees of freedom.
        self._df_t = math.inf if model.noise.known else self.df_residual
        self._clustered: Array | None = None
        coef, se = estimate.coef.copy(), estimate.se_factor * estimate.unit_se
        if model.clusters is not None:
            self._clustered = self._clustered_root(model.clusters[model.times()])
            se, self._df_t = row_norms(self._clustered), self._clustered.shape[1] - 1
        if self.rank < len(coef):
            coef[estimate.unit_se == 0] = se[estimate.unit_se == 0] = np.nan
        self.coef, self.se = named(coef, self.names), named(se, self.names)

    @property
    def y(self) -> Array:
        """The responses, after any transformation in the formula and without dropped rows."""
        return self._model.y.copy()

    @property
    def fitted(self) -> Array:
        """The fitted mean of each response."""
        return self._model.y - self.residuals

    @property
    def rss(self) -> float:
        """The residual sum of squares, weighted if there are weights."""
        if self.rho is None:
            return self.rss_generalized
        size = norm(self._model.weighted(self.residuals))
        return size * size

    @property
    def rss_generalized(self) -> float:
        """eᵀC⁻¹e, where C is the errors' correlation matrix. It is `rss` for independent noise."""
        return self._estimate.norm * self._estimate.norm

    @property
    def chi2(self) -> float | None:
        """χ² = Σ (residual / sd)², if `sd` was given, and otherwise None."""
        return self.rss if self._model.noise.known else None

    @property
    def chi2_p_value(self) -> float | None:
        """The chance of a larger `chi2`, on `df_residual` degrees of freedom.

        If it is small, either the model is wrong or the standard deviations are too small.
        """
        from scipy.special import chdtrc

        if self.chi2 is None:
            return None
        return float(chdtrc(self.df_residual, self.chi2)) if self.df_residual else math.nan

    @property
    def variance(self) -> float:
        """The fitted variance of the noise at a weight of 1. See :ref:`ch-variance`.

        For Gaussian noise it is RSS / n, or RSS / (n − rank) under REML. For AR(1) noise it is
        the variance of one error, not of the step from one to the next. If `sd` was given, it is 1.
        """
        if self._model.noise.known:
            return 1.0
        if self._model.noise.law == "laplace":
            return 2 * self.scale * self.scale
        if self.df is not None and self.scale > 0:
            return self.scale * self.scale * self.df / (self.df - 2) if self.df > 2 else math.inf
        return self.rss_generalized / self._n_in_likelihood if self.scale else 0.0

    @property
    def sigma(self) -> float:
        """The residual standard error s = √(RSS / (n − rank)), with the generalised RSS."""
        return self._estimate.norm / math.sqrt(self.df_residual) if self.df_residual else math.nan

    @property
    def _n_in_likelihood(self) -> int:
        return self.n - self.rank if self._model.noise.method == "reml" else self.n

    @property
    def aic(self) -> float:
        """−2ℓ + 2k, where k is `n_parameters`. Lower is better. See :ref:`ch-comparing`."""
        return 2 * self.n_parameters - 2 * self.loglik

    @property
    def bic(self) -> float:
        """−2ℓ + k log n, with n − rank for n under REML."""
        return math.log(max(self._n_in_likelihood, 1)) * self.n_parameters - 2 * self.loglik

    @property
    def r_squared(self) -> float:
        """1 − RSS / (the RSS about the mean of y), or about zero if there is no intercept."""
        model = self._model
        y, ones = model.y[model.rows], np.ones(self.n)
        if model.has_intercept(self._estimate):
            baseline = least_squares(ones[:, None], y, model.w).norm
        else:
            baseline = norm(model.weighted(model.y))
        return 1 - (norm(model.weighted(self.residuals)) / baseline) ** 2 if baseline else math.nan

    @property
    def adjusted_r_squared(self) -> float:
        """`r_squared` with each sum of squares divided by its degrees of freedom."""
        df_total = self.n - self._model.has_intercept(self._estimate)
        return 1 - (1 - self.r_squared) * df_total / (self.df_residual or math.nan)

    @property
    def _root(self) -> Array:
        """R, with R Rᵀ the covariance of the coefficients. A redundant one has a row of zeros."""
        if self._clustered is not None:
            return self._clustered.copy()
        return self._estimate.se_factor * self._estimate.inverse_root

    @property
    def covariance(self) -> Array:
        """The covariance matrix of the coefficients, s² (XᵀX)⁻¹ for least squares."""
        root = self._root
        root[np.isnan(self.coef)] = np.nan
        return root @ root.T

    @property
    def redundant(self) -> list[str]:
        """The names of the columns that are combinations of earlier ones."""
        return [self.names[j] for j in np.flatnonzero(np.isnan(self.coef))]

    @property
    def _has_tests(self) -> bool:
        """A perfect fit and a penalised one have no p-values."""
        return self.scale != 0 and self._model.noise.penalty is None

    @property
    def p_values(self) -> Array:
        """For each coefficient, the two-sided p-value of the t test that it is zero."""
        t = self.coef / self.se if self._has_tests else np.full(len(self.coef), np.nan)
        return named(two_sided(t, self._df_t), self.names)

    @property
    def leverage(self) -> Array:
        """For each observation, the weight of its own response in its least-squares mean."""
        values = np.zeros(len(self.residuals))
        Q, _ = self._model.basis(self._estimate)
        values[self._model.rows] = np.vecdot(Q, Q)
        return values

    def _standardized(self) -> tuple[Array, Array]:
        """Return each residual over its own standard deviation, and the leverages."""
        model, h, s = self._model, self.leverage, self._estimate.se_factor
        if not model.noise.is_plain:
            raise ValueError(
                "Studentised residuals and Cook's distances are for least squares with independent "
                "rows. Take them from a fit without noise=, correlation= or penalty=."
            )
        spread = np.sqrt(np.where(h < 1 - ALONE, 1 - h, np.nan)) * (s or np.nan)
        values = np.full(len(h), np.nan)
        values[model.rows] = model.weighted(self.residuals) / spread[model.rows]
        return values, h

    @property
    def studentized(self) -> Array:
        """Each residual over its standard deviation as the other rows estimate it: R's rstudent.

        If `sd` was given, that is used. A row of leverage 1 or weight zero has NaN.
        """
        r, df = self._standardized()[0], self.df_residual
        if self._model.noise.known:
            return r
        if df < 2:
            return r * np.nan
        left = df - r * r  # in proportion to the RSS of the other rows
        with np.errstate(divide="ignore"):  # they may fit perfectly
            return r * np.sqrt((df - 1) / np.where(left < 1e-14 * df, 0, left))

    @property
    def cooks_distance(self) -> Array:
        """For each observation, how far the fit would move without it: R's cooks.distance."""
        r, h = self._standardized()
        return r * r * h / (1 - h) / self.rank

    def sandwich_se(self, kind: str = "HC3") -> Array:
        """Return standard errors that allow unequal variances: see :ref:`ch-weights`.

        Parameters
        ----------
        kind : {"HC0", "HC1", "HC2", "HC3"}
            HC0 takes êᵢ² for the variance of error i. HC1 multiplies that by n / (n − rank),
            HC2 divides it by 1 − leverage, and HC3 by the square of that.

        Examples
        --------
        >>> import gausslik as gl
        >>> gl.fit("foodexp ~ income", gl.datasets.load("engel")).sandwich_se("HC0").round(3)
        array([46.449,  0.052])
        """
        kind, model = arrays.one_of(kind, "kind", ("hc0", "hc1", "hc2", "hc3")), self._model
        if not model.noise.is_plain or model.clusters is not None:
            raise ValueError(
                "Sandwich errors are for least squares with independent rows. Use .se."
            )
        Q, T = model.basis(self._estimate)
        errors, free = model.weighted(self.residuals), 1 - np.vecdot(Q, Q)
        if free.min() < ALONE:
            raise ValueError(
                f"Row {model.times()[free.argmin()]} (counting from 0) has leverage 1, as when it "
                "is alone in its category, so no residual shows its variance. Drop it, or use .se."
            )
        factor = {"hc0": 1, "hc1": self.n / self.df_residual, "hc2": 1 / free, "hc3": 1 / free**2}
        influence = T @ (Q.T * (errors * np.sqrt(factor[kind])))
        return named(np.where(np.isnan(self.coef), np.nan, row_norms(influence)), self.names)

    def _clustered_root(self, labels: Any) -> Array:
        """Return R, with a column for each cluster, such that R Rᵀ is the clustered covariance."""
        Q, T = self._model.basis(self._estimate)
        (n, rank), clusters = Q.shape, np.unique(labels, return_inverse=True)[1]
        count = int(clusters.max()) + 1
        if count < 2 or n == rank:
            raise ValueError(
                "cluster= needs at least two clusters, and more rows than coefficients."
            )
        errors = self._model.weighted(self.residuals)
        root = T @ np.array([np.bincount(clusters, column * errors) for column in Q.T])
        # Where the model fits each cluster's own level, the residuals' pulls cancel to rounding.
        root[row_norms(root) < 1e-10 * self._estimate.se_factor * self._estimate.unit_se] = np.nan
        return root * math.sqrt(count / (count - 1) * (n - 1) / (n - rank))
