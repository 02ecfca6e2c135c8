"""Fit a mean that is not linear in its parameters."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gausslik import arrays
from gausslik.arrays import Array
from gausslik.fitting.estimate import Estimate, gaussian
from gausslik.fitting.jacobian import Function, differentiate
from gausslik.fitting.model import Model
from gausslik.fitting.noise import Noise
from gausslik.fitting.nonlinear import search
from gausslik.fitting.result import Fit
from gausslik.fitting.solver import Solution, orthonormal, row_norms
from gausslik.likelihood import LOG_2PI, half_log_sum, norm


def fit_curve(
    f: Callable[..., Any],
    x: Any,
    y: ArrayLike,
    start: ArrayLike | Mapping[str, float],
    *,
    weights: ArrayLike | None = None,
) -> Fit:
    """Fit y = f(x, θ) + ε with Gaussian noise, by nonlinear least squares: see :ref:`ch-curves`.

    The result is the local optimum that `start` leads to. If the search reaches none, you get a
    ValueError and not a Fit.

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
        Precisions, 1 / variance. For ``curve_fit``'s ``sigma``, pass ``1 / sigma**2``.

    Returns
    -------
    Fit

    Examples
    --------
    >>> import gausslik as gl
    >>> def rate(conc, top, half):
    ...     return top * conc / (half + conc)
    >>> data = gl.datasets.load("puromycin").query("state == 'treated'")
    >>> fit_curve(rate, data["conc"], data["rate"], [200, 0.05]).coef.round(4).tolist()
    [212.6837, 0.0641]
    """
    if not callable(f):
        raise ValueError("fit_curve takes the function first: fit_curve(f, x, y, start).")
    parts = x.values() if isinstance(x, Mapping) else x if isinstance(x, list | tuple) else [x]
    labelled = {f"x[{i}]": part for i, part in enumerate(parts) if arrays.is_pandas(part)}
    arrays.require_same_index(y=y, weights=weights, **labelled)
    response = arrays.as_vector(y, "y").copy()
    w = None if weights is None else arrays.as_weights(weights, len(response))
    model = CurveModel(f, _predictors(x, "x"), response, w)
    model.names, theta = _parameters(f, start)
    return Fit(model, model.estimate(theta))


class CurveModel(Model):
    """A model whose mean is f(x, θ)."""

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

    def _weighted_means(self) -> Function:
        return self._means if self.w is None else lambda theta: self.weighted(self._means(theta))

    def estimate(self, start: Array) -> Estimate:
        """Fit the model."""
        n, p = len(self.y[self.rows]), len(start)
        if n < p:
            raise ValueError(f"There are {p} parameters, but only {n} observations.")
        self._checked(self.x, start, len(self.y), "f(x, *start)")
        stop = search(self._weighted_means(), self.weighted(self.y), start)
        where = ", ".join(f"{a} = {b:.6g}" for a, b in zip(self.names, stop.theta, strict=True))
        if stop.flat:
            raise ValueError(
                f"The fit did not converge to one answer. At {where}, the curve does not depend "
                f"on {', '.join(self.names[j] for j in stop.flat)}, or other parameters can undo "
                "the effect. Try another start, or remove any redundant parameter."
            )
        if not stop.converged:
            raise ValueError(
                f"The fit did not converge: it gave up at {where}. Try a start whose curve lies "
                "closer to the data. If a parameter runs away, the RSS may have no minimum."
            )
        W, lengths = stop.inverse_root, row_norms(stop.jacobian.T)
        if (row_norms(W) * lengths).max() > 100:  # nearly collinear, so W has lost digits
            W = orthonormal(stop.jacobian, None, W)[1]
        residuals = stop.residuals if self.w is None else stop.residuals / np.sqrt(self.w)
        size = norm(stop.residuals)
        if size <= stop.rounding or n == p:
            size, residuals = 0.0, np.zeros(n)
        solution = Solution(stop.theta, residuals, size, W, row_norms(W), lengths)
        return gaussian(solution, half_log_sum(self.w))

    def _checked(self, x: Any, theta: Array, n: int | None, name: str) -> Array:
        """Call f, and insist on one finite mean for each row."""
        with np.errstate(all="ignore"):
            result = self.f(x, *theta)
        if getattr(result, "dtype", None) in (np.float16, np.float32):
            raise ValueError(f"f returns {result.dtype}, too coarse to find slopes. Use float64.")
        values = arrays.as_floats(result, name)
        if values.ndim == 0:  # a constant mean
            values = np.full(len(x) if np.ndim(x) else 1, values)
        return arrays.as_vector(values, name, n)

    def _like_x(self, new: Any) -> Any:
        x = _predictors(new, "new")
        return type(self.x)(x) if arrays.is_pandas(self.x) and isinstance(x, dict) else x

    def mean(self, estimate: Estimate) -> Array:
        return self._means(estimate.coef)

    def gradient(self, estimate: Estimate) -> Array:
        return _jacobian(lambda theta: self._means(theta)[self.rows], estimate.coef)

    def mean_at(self, new: Any, estimate: Estimate) -> Array:
        return self._checked(self._like_x(new), estimate.coef, None, "f(new)")

    def gradient_at(self, new: Any, estimate: Estimate) -> Array:
        model = CurveModel(self.f, self._like_x(new), self.mean_at(new, estimate), None)
        return model.gradient(estimate)

    def profile(self, estimate: Estimate, j: int) -> Callable[[float], float]:
        means, y = self._weighted_means(), self.weighted(self.y)
        visited = {estimate.coef[j]: np.delete(estimate.coef, j)}

        def loglik(value: float) -> float:
            def held(others: Any) -> Any:
                return means([*others[:j], np.float64(value), *others[j:]])

            others = visited[min(visited, key=lambda at: abs(at - value))]
            with np.errstate(all="ignore"):
                size = norm(y - held(others))
                if not np.isfinite(size):
                    return -np.inf  # outside the values for which f is defined
                if len(others):
                    stop = search(held, y, others)
                    visited[value], size = stop.theta, norm(stop.residuals)
                log_sd = np.log(size / len(y) ** 0.5)
            return float(half_log_sum(self.w) - len(y) * ((LOG_2PI + 1) / 2 + log_sd))

        return loglik

    def examples(self, estimate: Estimate) -> Array:
        nudge = np.random.default_rng(0).uniform(0.2, 0.5, len(estimate.coef))
        other = estimate.coef + nudge * estimate.se_factor * estimate.unit_se
        means = np.array([self._means(theta)[self.rows] for theta in (estimate.coef, other)])
        return means[np.isfinite(means).all(axis=1)].T

    def can_take(self, means: Array, estimate: Estimate) -> bool:
        def curve(theta: Any) -> Any:
            return self._means(theta)[self.rows]

        return all(
            norm(search(curve, mean, estimate.coef).residuals)
            <= 1e-13 * norm(mean) + 1e-9 * norm(mean - mean.mean())
            for mean in means.T
        )


def _jacobian(mean: Function, theta: Array) -> Array:
    with np.errstate(all="ignore"):
        return differentiate(mean, theta)[0]


def _predictors(x: Any, name: str) -> Any:
    """Return a private copy of x, as floats unless it is a table, which may hold text."""
    if isinstance(x, Mapping):
        return {key: _column(values, f"{name}[{key!r}]") for key, values in x.items()}
    if arrays.is_pandas(x) and x.ndim == 2:
        return type(x)(_predictors(dict(x.items()), name), index=x.index)
    values = np.array(arrays.as_floats(list(x) if isinstance(x, Iterator) else x, name), ndmin=1)
    arrays.require_finite(values.T if isinstance(x, tuple) else values, name)
    values.flags.writeable = False  # a function that changed x would spoil its own next call
    return values


def _column(values: Any, name: str) -> Any:
    array = np.array(values, ndmin=1)
    if array.dtype.kind not in "fiu" and not np.ma.is_masked(values):
        return array
    return np.array(arrays.as_floats(values, name), ndmin=1)


def _parameters(f: Callable[..., Any], start: Any) -> tuple[list[str], Array]:
    """Return the parameters' names, from the signature of f, and their starting values."""
    signature = inspect.signature(f)
    positional = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
    names = [name for name, it in signature.parameters.items() if it.kind in positional][1:]
    if arrays.is_pandas(start) and all(isinstance(label, str) for label in start.index):
        start = start.to_dict()
    if isinstance(start, Mapping):
        if set(start) != set(names[: len(start)]):
            raise ValueError(f"start names {list(start)}, but f has the parameters {names}.")
        start = [start[name] for name in names[: len(start)]]
    theta = arrays.as_vector(start, "start").copy()
    try:
        signature.bind(None, *theta)
    except TypeError:
        raise ValueError(
            f"start has {len(theta)} values, but after x the function takes {names}. "
            "Write it as f(x, a, b, ...), and give a starting value for each parameter."
        ) from None
    return (names + [f"p{j}" for j in range(len(names), len(theta))])[: len(theta)], theta
