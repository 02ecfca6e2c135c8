"""The figures that follow directly from a model and its estimate."""

import math

import numpy as np

from gausslik.arrays import Array
from gausslik.fitting.model import Model
from gausslik.fitting.noise.estimate import Estimate
from gausslik.fitting.results.clusters import clustered_root
from gausslik.fitting.results.named import named
from gausslik.fitting.solver import least_squares, row_norms
from gausslik.likelihood import norm


class Measures:
    def __init__(self, model: Model, estimate: Estimate) -> None:
        self._model, self._estimate = model, estimate
        self.names, self.dropped = model.names, model.dropped
        self.n, self.rank = len(estimate.residuals), estimate.inverse_root.shape[1]
        self.df_residual = self.n - estimate.used
        self.n_parameters = estimate.used + model.noise.n_parameters
        self.loglik, self.scale = estimate.loglik, estimate.scale
        self.rho, self.df = estimate.rho, estimate.df
        # The t distribution of the intervals and tests has these degrees of freedom.
        self._df_t = math.inf if model.noise.known else self.df_residual
        self._clustered: Array | None = None
        coef, se = estimate.coef.copy(), estimate.se_factor * estimate.unit_se
        if model.clusters is not None:
            self._clustered = clustered_root(model, estimate, model.clusters[model.times()])
            se, self._df_t = row_norms(self._clustered), self._clustered.shape[1] - 1
        if self.rank < len(coef):
            coef[estimate.unit_se == 0] = se[estimate.unit_se == 0] = np.nan
        self.coef, self.se = named(coef, self.names), named(se, self.names)
        self.residuals = estimate.residuals
        if self.n < len(model.y):
            self.residuals = model.y - model.mean(estimate)
            self.residuals[model.rows] = estimate.residuals
        self.residuals.flags.writeable = False  # the means and much else are worked out from them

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
