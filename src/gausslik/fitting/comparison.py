"""Compare fits by their likelihoods."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import chdtrc, fdtrc

from gausslik.arrays import Array
from gausslik.fitting.errors_in_x import ErrorsInXModel
from gausslik.fitting.model import LinearModel
from gausslik.fitting.results.display import Displayed, Summary, decimals, number, p_value
from gausslik.fitting.results.result import Fit
from gausslik.fitting.results.summary import describe
from gausslik.fitting.solver import least_squares

if TYPE_CHECKING:
    import pandas as pd

# Each change of the response that compare can recognise, with the log of its derivative.
_TRANSFORMS: list[tuple[Callable[[Array], Array], Callable[[Array], Array]]] = [
    (lambda y: y, np.zeros_like),
    (np.log, lambda y: -np.log(y)),
    (np.sqrt, lambda y: -np.log(4 * y) / 2),
]


@dataclass(repr=False)
class Comparison(Displayed):
    """Two fits side by side. A test that does not apply is None, and `note` says why.

    Attributes
    ----------
    logliks : tuple of float
        The log-likelihood of each fit, on one scale of the response.
    aics : tuple of float
        The AIC of each fit, on that scale.
    delta_aic : float
        The second fit's AIC minus the first's. Negative favours the second.
    delta_bic : float
        The same for BIC.
    log_jacobian : float
        What was added to the log-likelihood of a transformed response: −Σ log yᵢ for log y.
    lr : float or None
        The likelihood-ratio statistic: twice the gain in log-likelihood.
    df : int or None
        The number of extra parameters.
    p_value : float or None
        The p-value of `lr` under χ² with `df` degrees of freedom, right for large n.
    f : float or None
        The F statistic, for independent Gaussian noise.
    f_p_value : float or None
        Its p-value, which is exact if both models are linear.
    note : str
        Why there is no test, and what to do instead.
    """

    titles: tuple[str, str]
    logliks: tuple[float, float]
    aics: tuple[float, float]
    delta_aic: float
    delta_bic: float
    log_jacobian: float
    note: str
    lr: float | None = None
    df: int | None = None
    p_value: float | None = None
    f: float | None = None
    f_p_value: float | None = None
    _df_residual: int | None = None

    def summary(self) -> Summary:
        """Return the table that the comparison displays."""
        rows = [
            [f"{i + 1}. {self.titles[i]}", decimals(self.logliks[i], 4), decimals(self.aics[i], 2)]
            for i in (0, 1)
        ]
        changes = f"ΔAIC = {decimals(self.delta_aic, 2)}, ΔBIC = {decimals(self.delta_bic, 2)}"
        lines = [f"{changes} (second minus first; lower is better)"]
        if self.log_jacobian:
            lines.append(f"Log Jacobian, already added: {decimals(self.log_jacobian, 4)}")
        for name, statistic, df, p in [
            ("likelihood ratio", self.lr, self.df, self.p_value),
            ("F", self.f, f"{self.df} and {self._df_residual}", self.f_p_value),
        ]:
            if statistic is not None and p is not None:
                lines.append(f"{name} = {number(statistic)}, df = {df}, p-value: {p_value(p)}")
        lines += [self.note] if self.note else []
        return Summary("Comparison of two fits", ["model", "log-likelihood", "AIC"], rows, lines)


@dataclass(repr=False)
class Comparisons(Displayed):
    """Three or more fits in a table, each tested against the one above it where that applies.

    Attributes
    ----------
    logliks, aics, bics : tuple of float
        The scores of the fits, on one scale of the response.
    steps : tuple of Comparison
        The comparison of each fit with the next. It is what `compare` gives for those two.
    """

    titles: tuple[str, ...]
    n_parameters: tuple[float, ...]
    logliks: tuple[float, ...]
    aics: tuple[float, ...]
    bics: tuple[float, ...]
    steps: tuple[Comparison, ...]

    def table(self) -> "pd.DataFrame":
        """Return the scores and tests as a DataFrame. `delta_aic` is from the lowest AIC."""
        import pandas as pd

        scores = {"n_parameters": self.n_parameters, "loglik": self.logliks, "aic": self.aics}
        scores |= {"delta_aic": self._excess(), "bic": self.bics}
        for name in ("lr", "df", "p_value", "f", "f_p_value"):
            scores[name] = (math.nan, *(getattr(step, name) for step in self.steps))
        return pd.DataFrame(scores, list(self.titles), dtype=float)

    def _excess(self) -> tuple[float, ...]:
        return tuple(aic - min(self.aics) for aic in self.aics)

    def summary(self) -> Summary:
        """Return the table that the comparison displays."""
        rows, lines = [], ["Each test is against the fit above. Lower AIC and BIC are better."]
        scores = zip(self.logliks, self.aics, self._excess(), self.bics, strict=True)
        for i, (step, values) in enumerate(zip((None, *self.steps), scores, strict=True)):
            test = ["", ""]
            if step and step.f is not None and step.f_p_value is not None:
                test = [f"F = {number(step.f, 4)}", p_value(step.f_p_value)]
            elif step and step.lr is not None and step.p_value is not None:
                test = [f"LR = {number(step.lr, 4)}", p_value(step.p_value)]
            if step and step.note:
                lines.append(f"{i} and {i + 1}: {step.note}")
            count = f"{self.n_parameters[i]:.4g}"
            rows.append([f"{i + 1}. {self.titles[i]}", count, *(decimals(v, 2) for v in values)])
            rows[-1] += test
        header = ["model", "parameters", "log-likelihood", "AIC", "ΔAIC", "BIC", "test", "p-value"]
        return Summary(f"Comparison of {len(rows)} fits", header, rows, lines)


def compare(small: Fit, large: Fit, *more: Fit, jacobian: bool = False) -> Any:
    """Compare fits to the same rows and response: see :ref:`ch-comparing`.

    If `small` is a special case of `large`, the result has the likelihood-ratio test, and for
    independent Gaussian noise the F test. Otherwise it has only the differences in AIC and BIC.

    Parameters
    ----------
    small, large : Fit
        The fit with fewer parameters comes first.
    *more : Fit
        Further fits, for a table in which each is tested against the one before.
    jacobian : bool
        Allow one response to be the log or the square root of the other, or the other in
        different units, and put both likelihoods on the scale of the untransformed response
        (for units, the first).

    Returns
    -------
    Comparison or Comparisons
        The second, for more than two fits.

    Examples
    --------
    >>> import gausslik as gl
    >>> cars = gl.datasets.load("cars")
    >>> fits = [gl.fit(f"dist ~ {terms}", cars) for terms in ("1", "speed", "poly(speed, 2)")]
    >>> gl.compare(*fits).table()["delta_aic"].round(1).tolist()
    [51.0, 0.4, 0.0]
    >>> test = gl.compare(fits[1], fits[2])
    >>> round(test.lr, 3), test.df, round(test.f_p_value, 3)
    (2.385, 1, 0.136)
    """
    fits = (small, large, *more)
    if not all(isinstance(fit, Fit) for fit in fits):
        raise ValueError(
            "compare takes two results of gl.fit, gl.fit_linear or gl.fit_curve, or more."
        )
    if jacobian not in (True, False):
        raise ValueError(f"jacobian must be True or False, not {jacobian!r}.")
    if not more:
        return _compare_two(small, large, jacobian, in_table=False)
    steps = []
    for i, pair in enumerate(pairwise(fits), 1):
        try:
            steps.append(_compare_two(*pair, jacobian, in_table=True))
        except ValueError as error:
            raise ValueError(f"Fits {i} and {i + 1}: {error}") from None
    # Put every likelihood on one scale: that of the response which the others were made from.
    base = small
    for fit in fits:
        base = fit if (_log_jacobians(base, fit, jacobian) or (0, 0))[0] else base
    shifts = [(_log_jacobians(base, fit, jacobian) or (0, 0))[1] for fit in fits]
    pairs = list(zip(fits, shifts, strict=True))
    return Comparisons(
        titles=tuple(map(describe, fits)),
        n_parameters=tuple(fit.n_parameters for fit in fits),
        logliks=tuple(fit.loglik + shift for fit, shift in pairs),
        aics=tuple(fit.aic - 2 * shift for fit, shift in pairs),
        bics=tuple(fit.bic - 2 * shift for fit, shift in pairs),
        steps=tuple(steps),
    )


def _compare_two(small: Fit, large: Fit, jacobian: bool, in_table: bool) -> Comparison:
    _require_same_rows(small, large)
    shifts = _log_jacobians(small, large, jacobian)
    _require_comparable(small, large, shifts is not None)
    first, second = shifts or (0.0, 0.0)
    result = Comparison(
        titles=(describe(small), describe(large)),
        logliks=(small.loglik + first, large.loglik + second),
        aics=(small.aic - 2 * first, large.aic - 2 * second),
        delta_aic=large.aic - small.aic - 2 * (second - first),
        delta_bic=large.bic - small.bic - 2 * (second - first),
        log_jacobian=first + second,
        note="the responses are on different scales" if shifts else _obstacle(small, large),
    )
    if result.note:
        if not shifts and not _obstacle(large, small):
            if not in_table:
                raise ValueError("The second fit is a special case of the first. Swap them.")
            result.note = "the simpler fit comes second"
        result.note = f"No test, because {result.note}. Compare by AIC or BIC instead."
        return result

    result.lr = max(2 * (large.loglik - small.loglik), 0.0)
    result.df = round(large.n_parameters - small.n_parameters)
    if large.loglik < small.loglik - 1e-6 * (1 + 1e-6 * abs(small.loglik)):
        raise ValueError(
            "The larger model fits worse than the smaller one inside it, so it stopped at a "
            "local optimum. Fit it again, starting from the smaller model's coefficients."
        )
    result.p_value = float(chdtrc(result.df, result.lr))
    if large._model.noise.is_plain and not small._model.noise.known:
        result._df_residual = round(large.df_residual)
        with np.errstate(over="ignore"):  # LR = n log(RSS₀ / RSS₁)
            result.f = float(np.expm1(result.lr / large.n)) * large.df_residual / result.df
        result.f_p_value = float(fdtrc(result.df, large.df_residual, result.f))
    if large.scale == 0:
        result.note = "The second fit is perfect, so its likelihood is unbounded."
    return result


def _require_same_rows(a: Fit, b: Fit) -> None:
    same_table = len(a.y) + len(a.dropped) == len(b.y) + len(b.dropped)
    if a.n != b.n or (same_table and not np.array_equal(a._model.times(), b._model.times())):
        raise ValueError(
            f"The fits use different rows ({a.n} and {b.n} of them), so their likelihoods cannot "
            "be compared. Fit both to the rows that both can use, such as with data.dropna()."
        )


def _log_jacobians(a: Fit, b: Fit, allowed: bool) -> tuple[float, float] | None:
    """Return what to add to each log-likelihood, or None if the responses are the same."""
    y, z = a.y[a._model.rows], b.y[b._model.rows]
    if (np.abs(y - z) <= 1e-15 * np.abs(y)).all():
        return None
    if not allowed:
        raise ValueError(
            "The fits have different responses, or rows in a different order, so their "
            "likelihoods cannot be compared. Fit both to the same response or, if one is the log "
            "of the other or is in other units, pass jacobian=True."
        )
    with np.errstate(all="ignore"):
        for transform, log_slope in _TRANSFORMS:
            for original, changed in [(y, z), (z, y)]:
                total = _log_stretch(transform(original), changed) + log_slope(original).sum()
                if math.isfinite(total):
                    return (float(total), 0.0) if changed is y else (0.0, float(total))
    raise ValueError(
        "Neither response is the log or the square root of the other, or the other in different "
        "units. Add Σ log |dz/dy| to the log-likelihood of the transformed response z yourself."
    )


def _log_stretch(u: Array, v: Array) -> float:
    """Return n log |c| if v = c u + d on every row, and otherwise NaN."""
    if not np.isfinite(u).all() or len(np.unique(u)) < 3:  # two values always lie on a line
        return math.nan
    line = least_squares(np.column_stack([np.ones(len(u)), u]), v)
    fits = line.norm <= 1e-6 * np.ptp(v) and line.coef[1]
    return len(u) * math.log(abs(line.coef[1])) if fits else math.nan


def _require_comparable(a: Fit, b: Fit, transformed: bool) -> None:
    if a.scale == 0 and b.scale == 0:
        raise ValueError("Both fits are perfect and both likelihoods unbounded. Keep the simpler.")
    if any(isinstance(fit._model, ErrorsInXModel) for fit in (a, b)):
        raise ValueError(
            "With sd_x=, the likelihood is of x as well as y, and has a parameter for each true "
            "x, so it cannot be compared. Use the fit's chi2_p_value, or its contrast method."
        )
    if not (a._df_t and b._df_t):
        raise ValueError(
            "One fit has as many coefficients as rows, so it would be perfect whatever the data, "
            "and its likelihood is no evidence. Use fewer coefficients or more rows."
        )
    methods = {a._model.noise.method, b._model.noise.method}
    if len(methods) > 1:
        raise ValueError("A REML likelihood cannot be compared with an ML one. Fit both by ML.")
    if "reml" in methods:
        first, second = (fit._model.gradient(fit._estimate) for fit in (a, b))
        if transformed or not np.array_equal(first, second):
            raise ValueError(
                "REML likelihoods can be compared only for the same X and response, since they "
                "change with the units of the columns. Fit both with method='ml'."
            )


def _obstacle(small: Fit, large: Fit) -> str:
    """Say why `small` is not a special case of `large`, or return "" if it is one."""
    inner, outer = small._model, large._model
    if inner.noise.penalty is not None or outer.noise.penalty is not None:
        return "a penalised fit does not maximise the likelihood"
    if inner.clusters is not None or outer.clusters is not None:
        return "the likelihood ignores the clusters, as the larger fit's contrast method does not"
    if small._estimate.at_bound or large._estimate.at_bound:
        return "a coefficient is at a bound"
    if inner.noise.law != outer.noise.law or outer.noise.df not in (None, inner.noise.df):
        return "the noise follows different laws"
    ratio = np.divide(1.0 if inner.w is None else inner.w, 1.0 if outer.w is None else outer.w)
    if np.ptp(ratio) > 1e-10 * np.max(ratio):
        return "the weights differ"
    if outer.noise.known and not (inner.noise.known and np.allclose(ratio, 1, rtol=1e-10, atol=0)):
        return "the standard deviations differ"
    nested = large.n_parameters > small.n_parameters
    if inner.noise.correlation:
        same = np.array_equal(np.unique(inner.lags(), axis=1), np.unique(outer.lags(), axis=1))
        nested = nested and outer.noise.correlation is not None and same
    if nested and outer.can_reproduce(inner.typical_means(small._estimate), large._estimate):
        return ""
    if isinstance(outer, LinearModel) or not nested:
        return "the models are not nested: neither is a simpler special case of the other"
    return "the models do not seem nested: the second curve could not reproduce the first"
