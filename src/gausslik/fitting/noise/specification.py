"""The assumptions of a fit besides its mean, and the estimator that goes with them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gausslik import arrays
from gausslik.arrays import Array
from gausslik.fitting.noise.estimate import Estimate, Lags, gaussian, ridge
from gausslik.fitting.solver import least_squares
from gausslik.likelihood import half_log_sum


@dataclass(slots=True)
class Noise:
    """A noise law, its correlation, and the way to estimate under it."""

    law: str = "gaussian"
    correlation: str | None = None
    method: str = "ml"
    df: float | None = None  # for Student's t, None means estimated
    penalty: Array | None = None
    known: bool = False  # were the standard deviations given?

    @classmethod
    def checked(
        cls,
        law: Any,
        correlation: Any,
        method: Any,
        df: Any,
        penalty: Any,
        names: list[str],
        known: bool,
    ) -> "Noise":
        """Read a user's options for a model whose coefficients have these names."""
        law = arrays.one_of(law, "noise", ("gaussian", "laplace", "student"))
        method = arrays.one_of(method, "method", ("ml", "reml"))
        if correlation is not None:
            correlation = arrays.one_of(correlation, "correlation", ("ar1",))
        if law != "gaussian" and (correlation or method == "reml" or penalty is not None):
            raise ValueError("correlation=, method='reml' and penalty= need noise='gaussian'.")
        if law != "student" and df is not None:
            raise ValueError("df= belongs to noise='student'.")
        if isinstance(df, str):
            arrays.one_of(df, "df, if not a number,", ("estimate",))
            df = None
        elif law == "student":
            df = arrays.as_positive_number(4 if df is None else df, "df")
        if penalty is not None:
            if correlation or method == "reml":
                raise ValueError("penalty= cannot be combined with correlation= or REML.")
            p, penalty = len(names), arrays.in_order(penalty, "penalty", names)
            penalty = arrays.as_floats(penalty, "penalty")
            if penalty.shape not in ((), (p,)) or not ((penalty >= 0) & (penalty < np.inf)).all():
                raise ValueError(f"penalty must be one finite number ≥ 0, or {p}: one a column.")
            penalty = np.full(p, penalty) if penalty.any() else None
        if known and (law != "gaussian" or correlation or method == "reml" or penalty is not None):
            raise ValueError(
                "sd= is for independent Gaussian noise, without REML or a penalty. With those, "
                "pass weights=1/sd**2, and the scale of the noise is estimated."
            )
        return cls(law, correlation, method, df, penalty, known)

    @property
    def is_plain(self) -> bool:
        """Is the fit plain (perhaps weighted) least squares?"""
        return self.law == "gaussian" and self.correlation is None and self.penalty is None

    @property
    def n_parameters(self) -> int:
        """The number of estimated parameters that describe the noise."""
        if self.known:
            return 0
        return 1 + (self.correlation is not None) + (self.law == "student" and self.df is None)

    def estimate(self, X: Array, y: Array, weights: Array | None, lags: Lags | None) -> Estimate:
        """Fit rows of positive weight. `lags` joins them into series, if they are correlated."""
        if self.penalty is not None:
            return ridge(X, y, weights, self.penalty)
        start = least_squares(X, y, weights)
        if self.is_plain or start.norm == 0:
            estimate = gaussian(start, half_log_sum(weights), self.method == "reml", self.known)
            estimate.df, estimate.rho = self.df, np.nan if self.correlation else None
            return estimate
        # These are imported late because SciPy takes a while to load.
        if self.law == "laplace":
            from gausslik.fitting.noise.laplace import laplace

            return laplace(X, y, weights, start)
        if self.law == "student":
            from gausslik.fitting.noise.student import student

            return student(X, y, weights, start, self.df)
        from gausslik.fitting.noise.ar1 import ar1

        assert lags is not None
        return ar1(X, weights, start, lags, self.method == "reml")
