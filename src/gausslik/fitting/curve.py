"""Fit a mean that is not linear in its parameters."""

import contextlib
import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gausslik import arrays
from gausslik.arrays import Array
from gausslik.fitting.curves import predictors
from gausslik.fitting.curves.bounded import as_bounds, search_within
from gausslik.fitting.curves.jacobian import Function, differentiate
from gausslik.fitting.curves.nonlinear import LONG, Iterate, levenberg_marquardt, search
from gausslik.fitting.curves.restarts import another_start, leaves_a_pattern, no_better_than
from gausslik.fitting.model import Model
from gausslik.fitting.noise.estimate import Estimate, gaussian, gaussian_loglik
from gausslik.fitting.noise.specification import Noise
from gausslik.fitting.results.result import Fit
from gausslik.fitting.solver import Solution, is_perfect, orthonormal, row_norms
from gausslik.likelihood import half_log_sum, norm


def fit_curve(
    f: Callable[..., Any],
    x: Any,
    y: ArrayLike,
    start: ArrayLike | Mapping[str, float],
    *,
    weights: ArrayLike | None = None,
    sd: ArrayLike | None = None,
    bounds: tuple[Any, Any] | None = None,
) -> Fit:
    """Fit y = f(x, θ) + ε with Gaussian noise, by nonlinear least squares: see :ref:`ch-curves`.

    The result is the local optimum that `start` leads to. If that fits no better than a constant,
    other starts are tried, and the summary says how they did. If the search reaches no optimum,
    you get a ValueError and not a Fit.

    Parameters
    ----------
    f : callable
        ``f(x, a, b, ...)`` returns the mean of every row, as for SciPy's ``curve_fit``.
        The names of its parameters become those of the coefficients.
    x : array_like, DataFrame or dict
        What `f` takes first: one predictor, a tuple of several, or a table.
    y : array_like
        The responses.
    start : array_like or dict
        A first guess at each parameter, in order or by name.
    weights : array_like, optional
        Precisions, 1 / variance, if only their ratios are known.
    sd : array_like or float, optional
        Known standard deviations, as in :func:`gausslik.fit_linear`. This is ``curve_fit``'s
        ``sigma`` with ``absolute_sigma=True``.
    bounds : (low, high), optional
        Each is one number for all the parameters, a number for each, or a dict of some of them.
        Intervals end at the bounds, and the summary names any parameter that a bound stopped.

    Returns
    -------
    Fit

    Examples
    --------
    >>> import gausslik as gl
    >>> def rate(conc, top, half):
    ...     return top * conc / (half + conc)
    >>> data = gl.datasets.load("puromycin").query("state == 'treated'")
    >>> gl.fit_curve(rate, data["conc"], data["rate"], [200, 0.05]).coef.round(4).tolist()
    [212.6837, 0.0641]
    """
    if not callable(f):
        raise ValueError("fit_curve takes the function first: fit_curve(f, x, y, start).")
    parts = x.values() if isinstance(x, Mapping) else x if isinstance(x, list | tuple) else [x]
    labelled = {f"x[{i}]": part for i, part in enumerate(parts) if arrays.is_pandas(part)}
    arrays.require_same_index(y=y, weights=weights, sd=sd, **labelled)
    response = arrays.as_vector(y, "y").copy()
    w = arrays.as_precisions(weights, sd, len(response))
    model = CurveModel(f, predictors.as_predictors(x, "x"), response, w)
    model.names, theta = _parameters(f, start)
    model.x_name, model.response = _label(x, "x"), _label(y, "y")
    model.noise.known = sd is not None
    model.index = arrays.index_of(y, *(it for it in labelled.values() if len(it) == len(response)))
    if bounds is not None:
        model.bounds = as_bounds(bounds, model.names, theta)
    return Fit(model, model.estimate(theta))


class CurveModel(Model):
    """A model whose mean is f(x, θ)."""

    x_name = "x"

    def __init__(self, f: Callable[..., Any], x: Any, y: Array, weights: Array | None) -> None:
        super().__init__(y, weights, Noise())
        self.f, self.x = f, x
        self.title = f"Curve {getattr(f, '__name__', '')}".replace("<lambda>", "").strip()

    def _means(self, theta: Any) -> Any:
        """The means of all the rows, for real or complex θ. NaN where f is not defined."""
        try:
            values = np.asarray(self.f(self.x, *theta))
        except (ArithmeticError, ValueError):  # math.exp and math.log raise where NumPy's do not
            return np.full(len(self.y), np.nan)
        return values if values.shape == self.y.shape else values.ravel() + np.zeros(len(self.y))

    def _counted_means(self, theta: Any) -> Any:
        return self._means(theta)[self.rows]

    def _weighted_means(self) -> Function:
        return self._means if self.w is None else lambda theta: self.weighted(self._means(theta))

    def estimate(self, start: Array) -> Estimate:
        """Fit the model."""
        n, p = len(self.y[self.rows]), len(start)
        if n < p:
            raise ValueError(f"There are {p} parameters, but only {n} observations.")
        self._checked(self.x, start, len(self.y), "f(x, *start)")
        means, y = self._weighted_means(), self.weighted(self.y)
        end = first = self._search(start)
        constant = norm(self.weighted(self.y - self._level()))
        missed = no_better_than(constant, first, y)
        if missed or leaves_a_pattern(constant, first):
            end = self._search_elsewhere(start, first)
            missed = no_better_than(constant, end, y)
        self._require_no_flat(end.flat, end.theta)
        if not end.converged:
            raise ValueError(
                f"The fit did not converge: it gave up at {self._where(end.theta)}. Try a start "
                "whose curve lies closer to the data. If a parameter runs away, the RSS may have "
                "no minimum."
            )
        W, lengths = end.inverse_root, row_norms(end.jacobian.T)
        fit = Solution(end.theta, end.residuals, norm(end.residuals), W, row_norms(W), lengths)
        if fit.condition() > 100:  # nearly collinear, so W has lost digits
            fit.inverse_root = orthonormal(end.jacobian, None, W)[1]
            fit.unit_se = row_norms(fit.inverse_root)
        rounded = fit.norm <= end.rounding and is_perfect(end.jacobian, y, fit, roundings=4)
        at_bound = np.flatnonzero((end.theta == self.bounds).any(axis=0)) if self.bounds else ()
        if rounded or (n == p and not len(at_bound)) or norm(y) == 0 == fit.norm**2:
            fit.norm, fit.residuals = 0.0, np.zeros(n)
            # If a in a × exp(−bx) is zero but for rounding, any b would have done.
            negligible = 10 * end.rounding if y.any() else 1e-150
            theta = np.where(np.abs(end.theta) * lengths > negligible, end.theta, 0)
            idle = ~differentiate(means, theta)[0].any(axis=0)
            self._require_no_flat(np.flatnonzero(idle).tolist(), theta)
        elif self.w is not None:
            fit.residuals = fit.residuals / np.sqrt(self.w)
        estimate = gaussian(fit, half_log_sum(self.w), known=self.noise.known)
        estimate.at_bound = tuple(map(int, at_bound))
        estimate.restarted = end is not first
        estimate.constant_rss = constant * constant if missed else None
        return estimate

    def _level(self) -> float:
        """Return the constant that fits best."""
        if self.w is None:
            return float(self.y.sum()) / len(self.y)
        return float(self.w / self.w.sum() @ self.y[self.rows])

    def _search(self, start: Array) -> Iterate:
        means, y = self._weighted_means(), self.weighted(self.y)
        if self.bounds:
            return search_within(means, y, start, *self.bounds)
        guess = None
        if few := self._sample(start):
            guess = levenberg_marquardt(few._weighted_means(), few.weighted(few.y), start)
        return search(means, y, start, guess)

    def _search_elsewhere(self, start: Array, first: Iterate) -> Iterate:
        """Return a lower minimum than `first`, if another start leads to one, or else `first`."""
        few = self._sample(start) or self
        means, y = few._weighted_means(), few.weighted(few.y)
        x_values = predictors.typical_values(few.x, few.y)
        with contextlib.suppress(Exception):  # f may fail far from the start that it was given
            other = self._search(another_start(means, y, start, x_values, self.bounds))
            lower = norm(other.residuals) < (1 - 1e-7) * norm(first.residuals)
            if lower and other.converged and not other.flat:
                return other
        return first

    def _sample(self, start: Array) -> "CurveModel | None":
        """In a long table, most of the way can be gone with a few of the rows."""
        n = len(self.y)
        if n < LONG or not predictors.has_rows(self.x, n):
            return None
        # One row from each stretch, at uneven steps that no period in the data can match.
        stretch = n // 1500
        rows = np.arange(1500) * (n / 1500) + stretch * (np.arange(1500) ** 2 * 0.618034 % 1)
        rows = rows.astype(int)
        x = predictors.some_rows(self.x, rows, n)
        if len(self._attempt(x, start)) != len(rows):
            return None
        weights = None if self.weights is None else self.weights[rows]
        return CurveModel(self.f, x, self.y[rows], weights)

    def _require_no_flat(self, flat: list[int], theta: Array) -> None:
        if flat:
            raise ValueError(
                f"The fit did not converge to one answer. At {self._where(theta)}, the curve does "
                f"not depend on {', '.join(self.names[j] for j in flat)}, or other parameters can "
                "undo the effect. Try another start, or remove any redundant parameter."
            )

    def _where(self, theta: Array) -> str:
        return ", ".join(f"{a} = {b:.6g}" for a, b in zip(self.names, theta, strict=True))

    def _checked(self, x: Any, theta: Array, n: int | None, name: str) -> Array:
        """Call f, and insist on one finite mean for each row."""
        try:
            with np.errstate(all="ignore"):
                result = self.f(x, *theta)
        except (TypeError, ValueError, LookupError, AttributeError) as error:
            raise ValueError(
                f"{name} raised {error!r}. f gets every row at once, so it needs np.exp and "
                "np.where in place of math.exp and if, and a table needs each column that f uses."
            ) from error
        if getattr(result, "dtype", None) in (np.float16, np.float32):
            raise ValueError(f"f returns {result.dtype}, too coarse to find slopes. Use float64.")
        arrays.require_same_index(x=x, **{name: result})
        values = arrays.as_floats(result, name)
        if values.ndim == 0 and n and predictors.has_rows(x, n):  # a constant mean
            values = np.full(n, values)
        values = arrays.as_vector(values, name, n)
        # A comparison with a missing value is merely False, so f may hide one in a table.
        for label, row, rest in predictors.without_each_gappy_column(x):
            if not np.array_equal(self._attempt(rest, theta), np.ravel(result)):
                raise ValueError(
                    f"{label} is missing in row {row} (counting from 0). Fill it in, or drop it."
                )
        return values

    def _attempt(self, x: Any, theta: Array) -> Array:
        """Return f at an x of our own making, or nothing if f cannot take it."""
        try:
            with np.errstate(all="ignore"):
                return np.ravel(self.f(x, *theta))
        except Exception:  # whatever a user's function may raise
            return np.zeros(0)

    def _uses_other_rows(self, estimate: Estimate) -> bool:
        """Say whether a row's mean changes when f sees only some of the rows."""
        means, n = self.mean(estimate), len(self.y)
        allowed = 1e-5 * np.ptp(means) + 1e-12 * np.abs(means)  # f may integrate numerically
        extremes = np.array([[means.argmin()], [means.argmax()]])
        for rows in (*np.array_split(np.arange(n), 2), *extremes):
            part = self._attempt(predictors.some_rows(self.x, rows, n), estimate.coef)
            if len(part) == len(rows) and (np.abs(part - means[rows]) > allowed[rows]).any():
                return True
        return False

    def _at(self, new: Any, estimate: Estimate) -> "CurveModel":
        """Return this curve on new data, with its means there as the responses."""
        x, count = predictors.like(self.x, new, len(self.y))
        if count and self._uses_other_rows(estimate):
            return self._among_fitted_rows(x, estimate)
        try:
            return CurveModel(self.f, x, self._checked(x, estimate.coef, count, "f(new)"), None)
        except ValueError:  # perhaps f wants x in order, as an integrator does
            with contextlib.suppress(ValueError):
                return self._among_fitted_rows(x, estimate)
            raise

    def _among_fitted_rows(self, new: Any, estimate: Estimate) -> "CurveModel":
        """Give f the new x along with the fitted ones, if that leaves the fitted means alone."""
        if isinstance(new, np.ndarray) and self.x.shape == self.y.shape:
            n, both = len(self.y), np.concatenate([self.x, new])
            places = np.arange(len(both))
            if (np.diff(self.x) > 0).all():
                both, places = np.unique(both, return_inverse=True)
            means, before = self._attempt(both, estimate.coef), self.mean(estimate)
            if len(means) == len(both) and np.isfinite(means).all():
                # Going further, an integrator changes its last step, within its own tolerance.
                change, size = np.abs(means[places[:n]] - before), np.ptp(before)
                if np.quantile(change, 0.25) <= 1e-9 * size and change.max() <= 3e-3 * size:

                    def f(x: Array, *theta: Any) -> Any:
                        return np.ravel(self.f(x, *theta))[places[n:]]

                    return CurveModel(f, both, means[places[n:]], None)
        raise ValueError(
            "Cannot predict: f uses the whole of x, as x.mean() does, so new rows would "
            "change the curve. Put a fixed number in its place, and fit again."
        )

    def predictors(self) -> dict[str, Any]:
        if not isinstance(self.x, np.ndarray):
            return {key: np.broadcast_to(values, len(self.y)) for key, values in self.x.items()}
        if self.x.shape != self.y.shape:
            raise ValueError("To plot a curve of several predictors, fit it to a table of them.")
        return {self.x_name: self.x}

    def as_new(self, table: Any) -> Any:
        if isinstance(self.x, np.ndarray):
            return table[self.x_name].to_numpy()
        return table if arrays.is_table(self.x) else dict(table.items())

    def mean(self, estimate: Estimate) -> Array:
        return self._means(estimate.coef)

    def gradient(self, estimate: Estimate) -> Array:
        return differentiate(self._counted_means, estimate.coef)[0]

    def mean_at(self, new: Any, estimate: Estimate) -> Array:
        return self._at(new, estimate).y

    def mean_and_gradient_at(self, new: Any, estimate: Estimate) -> tuple[Array, Array]:
        model = self._at(new, estimate)
        return model.y, model.gradient(estimate)

    def profile(self, estimate: Estimate, j: int) -> Callable[[float], float]:
        means, y = self._weighted_means(), self.weighted(self.y)
        visited = {estimate.coef[j]: np.delete(estimate.coef, j)}

        def loglik(value: float) -> float:
            def held(others: Any) -> Any:
                return means([*others[:j], np.float64(value), *others[j:]])

            if self.bounds and not self.bounds[0][j] <= value <= self.bounds[1][j]:
                return -np.inf
            others = visited[min(visited, key=lambda at: abs(at - value))]
            with np.errstate(all="ignore"):
                size = norm(y - held(others))
                if not np.isfinite(size):
                    return -np.inf  # outside the values for which f is defined
                if len(others):
                    limits = [np.delete(side, j) for side in self.bounds or ()]
                    end = (search_within if limits else search)(held, y, others, *limits)
                    visited[value], size = end.theta, norm(end.residuals)
            return gaussian_loglik(size, len(y), half_log_sum(self.w), self.noise.known)[1]

        return loglik

    def typical_means(self, estimate: Estimate) -> Array:
        nudge = np.random.default_rng(0).uniform(0.2, 0.5, len(estimate.coef))
        other = estimate.coef + nudge * estimate.se_factor * estimate.unit_se
        means = np.array([self._counted_means(estimate.coef), self._counted_means(other)])
        return means[np.isfinite(means).all(axis=1)].T

    def can_reproduce(self, means: Array, estimate: Estimate) -> bool:
        def reaches(mean: Array) -> bool:
            end = search(self._counted_means, mean, estimate.coef)
            if self.bounds:  # on a bound, the likelihood ratio would not follow χ²
                (low, high), margin = self.bounds, 1e-6 * estimate.se_factor * estimate.unit_se
                if ((end.theta - margin < low) | (end.theta + margin > high)).any():
                    return False
            return norm(end.residuals) <= 1e-13 * norm(mean) + 1e-9 * norm(mean - mean.mean())

        return all(map(reaches, means.T))


def _label(values: Any, default: str) -> str:
    name = values.name if arrays.is_pandas(values) and values.ndim == 1 else None
    return name if isinstance(name, str) else default


def _parameters(f: Callable[..., Any], start: Any) -> tuple[list[str], Array]:
    """Return the parameters' names, from the signature of f, and their starting values."""
    signature = inspect.signature(f)
    positional = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
    names = [name for name, it in signature.parameters.items() if it.kind in positional][1:]
    if hasattr(start, "keys"):  # parameters with defaults may be left out
        given = set(start.keys()) == set(names[: len(start)])
        start = arrays.in_order(start, "start", names[: len(start)] if given else names)
    theta = arrays.as_vector(start, "start").copy()
    try:
        signature.bind(None, *theta)
    except TypeError:
        raise ValueError(
            f"start has {len(theta)} values, but after x the function takes {names}. "
            "Write it as f(x, a, b, ...), and give a starting value for each parameter."
        ) from None
    return (names + [f"p{j}" for j in range(len(names), len(theta))])[: len(theta)], theta
