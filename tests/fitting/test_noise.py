"""Each estimator against a slow, direct statement of what it should maximise."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import optimize, stats

import gausslik as gl

seeds = st.integers(0, 10**6)
OPTIONS = [
    {},
    {"method": "reml"},
    {"correlation": "ar1"},
    {"noise": "laplace"},
    {"noise": "student"},
]


def sample(seed, n=30):
    rng = np.random.default_rng(seed)
    X = np.c_[np.ones(n), rng.normal(size=(n, 2))]
    return X, X @ [1, 2, -1] + rng.standard_t(3, size=n), rng.uniform(0.5, 3, n)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(seeds, st.sampled_from([5, 30, 600]), st.booleans())
def test_laplace_reaches_the_linear_programs_optimum(seed, n, ties):
    X, y, w = sample(seed, n)
    if ties:
        X, y, w = X.round(), y.round(), np.ones(n)
    dual = optimize.linprog(-y, A_eq=X.T, b_eq=np.zeros(3), bounds=np.c_[-(w**0.5), w**0.5])
    fit = gl.fit_linear(X, y, weights=w, noise="laplace")
    assert n * fit.scale == approx(-dual.fun, rel=1e-9, abs=1e-12)
    assert fit.fitted == approx(X @ np.nan_to_num(fit.coef))
    if fit.scale:
        assert fit.loglik == approx(gl.loglik_laplace(y, fit.fitted, scale=fit.scale, weights=w))


def test_laplace_says_when_its_optimum_is_not_unique():
    even, odd = (gl.fit_linear(np.ones(n), np.arange(n), noise="laplace") for n in (4, 5))
    assert "exactly as well" in repr(even)
    assert "exactly as well" not in repr(odd)
    assert (odd.coef, odd.se, odd.variance) == approx((2, 1.2 / 5**0.5, 2 * 1.2**2))


@settings(derandomize=True, deadline=None, max_examples=8)
@given(seeds)
def test_student_reaches_the_maximum(seed):
    X, y, w = sample(seed)

    def loss(theta):
        return -gl.loglik_student(y, X @ theta[:3], scale=math.exp(theta[3]), weights=w)

    fit, best = (
        gl.fit_linear(X, y, weights=w, noise="student"),
        optimize.minimize(loss, np.zeros(4)),
    )
    assert [*fit.coef, math.log(fit.scale), fit.loglik] == approx([*best.x, -best.fun], abs=1e-4)
    assert fit.covariance == approx(7 / 5 * fit.scale**2 * np.linalg.inv(X.T * w @ X))
    assert (fit.n_parameters, fit.variance) == approx((4, 2 * fit.scale**2))


def test_student_estimates_df_and_counts_it():
    y = np.random.default_rng(0).standard_t(3, size=300)
    fit = gl.fit_linear(np.ones(300), y, noise="student", df="estimate")
    assert [fit.df, *fit.coef, fit.scale] == approx(stats.t.fit(y), abs=1e-3)
    assert fit.n_parameters == 3


def test_student_is_not_dragged_by_outliers_of_high_leverage():
    rng = np.random.default_rng(0)
    x = np.r_[rng.normal(size=40), 15 + rng.normal(size=3) / 10]
    y = np.where(x < 10, 2 * x, -20) + rng.normal(size=43) / 10
    assert gl.fit_linear(np.c_[np.ones(43), x], y, noise="student").coef[1] == approx(2, abs=0.1)


def test_student_is_not_trapped_by_wild_responses_of_ordinary_leverage():
    plant = gl.datasets.load("stackloss")
    plant.loc[:2, "stack_loss"] += 10_000
    fit = gl.fit("stack_loss ~ .", plant, noise="student")
    assert (fit.loglik, fit.coef["air_flow"]) == approx((-160.3, 0.49), abs=0.05)


def test_an_unbounded_student_likelihood_is_refused():
    with pytest.raises(ValueError, match="unbounded"):
        gl.fit_linear(np.ones(20), [3] * 18 + [4, 9], noise="student")


@pytest.mark.parametrize("noise", ["laplace", "student"])
def test_a_fill_value_is_one_more_outlier(noise):
    X, y, _ = sample(0)
    big, wild = (gl.fit_linear(X, np.r_[value, y[1:]], noise=noise) for value in (1e9, 1e36))
    assert wild.coef == approx(big.coef, rel=1e-7)


@pytest.mark.parametrize("sign", [1, -1])
def test_ar1_is_the_multivariate_normal_with_gaps(sign):
    X, y, w = sample(3, n=40)
    y += np.convolve(np.random.default_rng(1).normal(size=40), 3 * (0.8 * sign) ** np.arange(9))[
        :40
    ]
    y[[5, 6]], w[20] = np.nan, 0
    fit = gl.fit("y ~ a + b", {"y": y, "a": X[:, 1], "b": X[:, 2]}, weights=w, correlation="ar1")
    t = np.delete(np.arange(40), [5, 6, 20])

    def dense(rho):
        C = rho ** np.abs(t - t[:, None]) / np.sqrt(np.outer(w[t], w[t]))
        left = np.linalg.solve(C, X[t]).T
        coef = np.linalg.solve(left @ X[t], left @ y[t])
        e = y[t] - X[t] @ coef
        variance = e @ np.linalg.solve(C, e) / 37
        return [stats.multivariate_normal.logpdf(e, cov=variance * C), variance, *coef]

    assert [fit.loglik, fit.variance, *fit.coef] == approx(dense(fit.rho), rel=1e-10)
    best = optimize.minimize_scalar(lambda rho: -dense(rho)[0], bounds=(-0.99, 0.99))
    assert fit.rho == approx(best.x, abs=1e-4)


def test_ar1_with_no_maximum_is_refused():
    with pytest.raises(ValueError, match="did not converge"):
        gl.fit_linear(np.ones(10), [1, -1] * 5, correlation="ar1")


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_what_should_not_matter_does_not(options):
    X, y, w = sample(5)
    fit = gl.fit_linear(X, y, weights=w, **options)
    for same in [
        gl.fit_linear(X, y, weights=w * 1e40, **options),
        gl.fit_linear(np.c_[X, X[:, 1] * 3], y, weights=w, **options),
        gl.fit_linear(np.r_[X, X[:1]], np.r_[y, 99], weights=np.r_[w, 0], **options),
    ]:
        assert [*same.coef[:3], *same.se[:3], same.bic] == approx([*fit.coef, *fit.se, fit.bic])
    units = gl.fit_linear(X * 1e-150, y * 1e150, weights=w, **options)
    assert [*units.coef / 1e300, *units.se / 1e300] == approx([*fit.coef, *fit.se])


def test_ridge_is_the_closed_form():
    X, y, w = sample(0)
    inverse = np.linalg.inv(X.T * w @ X + 7 * np.eye(3))
    fit = gl.fit_linear(X, y, weights=w, penalty=7)
    assert fit.coef == approx(inverse @ (X.T * w) @ y)
    assert fit.rss == approx(gl.rss(y, X @ fit.coef, weights=w))
    assert fit.df_residual == approx(30 - np.trace(inverse @ (X.T * w) @ X))
    assert fit.covariance == approx(fit.rss / fit.df_residual * inverse)


def test_ridge_in_a_formula_spares_the_intercept():
    cars = gl.datasets.load("cars")
    assert gl.fit("dist ~ speed", cars, penalty=1e20).coef == approx([cars["dist"].mean(), 0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"noise": "normal"}, "'gaussian' or"),
        ({"correlation": 0.5}, "'ar1'"),
        ({"df": 3}, "belongs to"),
        ({"noise": "student", "df": -1}, "positive"),
        ({"noise": "laplace", "correlation": "ar1"}, "need noise='gaussian'"),
        ({"penalty": -1}, "≥ 0"),
        ({"penalty": [1, 2]}, "one a column"),
        ({"penalty": 1, "method": "reml"}, "cannot be combined"),
        ({"names": ["a"]}, "3 names"),
    ],
)
def test_no_option_is_ignored(options, message):
    with pytest.raises(ValueError, match=message):
        gl.fit_linear(*sample(0)[:2], **options)


@pytest.mark.parametrize("seed", range(40))
def test_laplace_reports_a_tie_exactly_when_there_is_one(seed):
    rng, p = np.random.default_rng(seed), 1 + seed % 2
    y = np.array([1.0, 1, 2, 2]) if seed == 0 else rng.integers(4, size=8).astype(float)
    X = np.vander(np.arange(len(y)) % 3, p).astype(float)
    # The optima are the hull of those among the fits through p rows.
    subsets = [list(rows) for rows in itertools.combinations(range(len(y)), p)]
    fits = np.array([np.linalg.solve(X[r], y[r]) for r in subsets if np.linalg.det(X[r])])
    losses = np.abs(y - fits @ X.T).sum(axis=1)
    tied = np.ptp(fits[losses < losses.min() + 1e-9], axis=0).max() > 1e-9
    assert ("exactly as well" in repr(gl.fit_linear(X, y, noise="laplace"))) == tied
