import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from references import digits, hard_problem, rational_fit

import gausslik as gl
from gausslik.fitting.solver import routes
from gausslik.fitting.solver.centre import Centre

seeds = st.integers(0, 10**6)


def assert_exact(X, y, weights=None):
    coef, log_rss, unit_se = rational_fit(X, y, weights)
    fit, n = gl.fit_linear(X, y, weights=weights), len(y)
    offset = 0 if weights is None else np.log(weights).sum() / 2
    assert digits(fit.coef, coef) >= 12
    assert digits(fit.se / fit.sigma, unit_se) >= 11
    loglik = offset - n / 2 * (math.log(2 * math.pi / n) + log_rss + 1)
    assert fit.loglik == approx(loglik, rel=1e-13, abs=1e-12 * n)


@pytest.mark.parametrize("tiny", [0, routes.TINY], ids=["floats only", "every route"])
@settings(derandomize=True, deadline=None, max_examples=80)
@given(seed=seeds)
def test_hard_problems_have_twelve_digits(tiny, seed):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(routes, "TINY", tiny)
        assert_exact(*hard_problem(seed))


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("noise", [1, 1e-3, 1e-7])
def test_a_long_table_far_from_centred(intercept, noise):
    rng = np.random.default_rng(1)
    X = np.round(rng.normal(size=(12_000, 3)) + [3000, 2000, -500], 1)
    X[:, 1] = 1 if intercept else X[:, 1]
    assert_exact(X, X @ [2, 0, 1] + noise * rng.normal(size=len(X)))


@pytest.mark.parametrize("seed", range(4))
def test_residuals_that_drift_do_not_spoil_a_small_coefficient(seed):
    rng, n = np.random.default_rng(seed), 20_000
    X = np.c_[np.ones(n), rng.integers(1, 4, n) / 10]
    drift = np.sin(np.linspace(0, 6, n))
    y = drift - X @ (np.linalg.lstsq(X, drift)[0] - [0.1, 0.005])
    assert digits(gl.fit_linear(X, y).coef, rational_fit(X, y)[0]) >= 12


def test_the_intercept_is_recovered_from_the_centre_without_rounding():
    centre = Centre(np.empty(0), np.array([1, 1e9, 1e8]), pivot=0)
    intercept = centre.coefficients(np.array([0, 0.1, 0]), np.zeros(3))[0]
    assert intercept == float(10**8 - 10**9 * Fraction(0.1)) != 0


def test_a_coefficient_set_by_one_huge_row():
    assert_exact(*hard_problem(375, sizes=(3000, 20_000)))


@pytest.mark.parametrize("n", [5, 5000])
def test_the_origin_of_time_does_not_matter(n):
    t, y = 10.0 * np.arange(n), np.random.default_rng(n).normal(size=n)
    near, far = (gl.fit_linear(np.c_[np.ones(n), t + origin], y) for origin in (0, 1.8e9))
    expected = near.coef[1], near.se[1], near.rss, near.loglik
    assert (far.coef[1], far.se[1], far.rss, far.loglik) == approx(expected, rel=1e-11, abs=0)


@pytest.mark.parametrize("n", [3, 20, 20_000])
@pytest.mark.parametrize("noise", ["gaussian", "laplace", "student"])
def test_a_fit_within_rounding_is_perfect(n, noise):
    x = np.arange(n) * 0.7
    fit = gl.fit_linear(np.c_[np.ones(n), x], 0.1 * x + 0.3, noise=noise)
    assert (fit.rss, fit.variance, fit.loglik) == (0, 0, math.inf)
    assert "unbounded" in repr(fit)


def test_noise_just_above_rounding_is_not_perfect():
    x = np.linspace(1, 2, 1000)
    assert_exact(np.c_[np.ones(1000), x], x + 1e-14 * np.random.default_rng(0).normal(size=1000))


def test_one_huge_row_does_not_make_the_others_look_perfect():
    y = np.array([1e20, 1, 2, 3])
    assert gl.fit_linear(np.c_[np.ones(4), y > 9], y).rss == approx(2)


def test_a_coefficient_that_is_exactly_zero_comes_out_so():
    x = np.arange(-300.0, 301)
    assert gl.fit_linear(np.c_[np.ones(601), x], x**2).coef.tolist() == [30100, 0]


@pytest.mark.parametrize("n", [9, 200_000])
def test_redundant_columns_are_named_and_not_counted(n):
    rng = np.random.default_rng(n)
    a, b, y = rng.normal(size=(3, n)) + [[1e6], [1e6], [0]]
    g = np.arange(n) % 3 == 0
    columns = {"one": a * 0 + 1, "zero": a * 0, "a": a, "b": b, "gap": a - b}
    columns |= {"mix": 0.1 * a + 0.7 * b, "g": g, "not g": ~g}
    fit = gl.fit_linear(np.transpose([*columns.values()]), y, names=[*columns])
    reduced = gl.fit_linear(np.c_[np.ones(n), a, b, g], y)
    assert (fit.redundant, fit.rank) == (["zero", "gap", "mix", "not g"], 4)
    assert fit.coef[~np.isnan(fit.coef)] == approx(reduced.coef, rel=1e-11)
    assert fit.aic == approx(reduced.aic, rel=1e-13)
    assert "zero, gap, mix, not g" in repr(fit)


def test_more_columns_than_rows():
    fit = gl.fit_linear([[1, 2, 3], [1, 5, 7]], [1, 4])
    assert fit.coef == approx([-1, 1, np.nan], nan_ok=True)
    assert (fit.df_residual, fit.loglik) == (0, math.inf)


def test_many_columns():
    X, y = np.random.default_rng(0).normal(size=(300, 40)), np.cos(np.arange(300))
    assert gl.fit_linear(X, y).coef == approx(np.linalg.lstsq(X, y)[0])


def test_an_answer_out_of_range_is_refused():
    with pytest.raises(ValueError, match="beyond the range"):
        gl.fit_linear([1e-200, 3e-200], [1e200, 2e200])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(seed=seeds)
def test_straight_lines_have_twelve_digits(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=rng.integers(3, 60)) + 10 ** rng.uniform(-1, 8)
    X, noise = np.c_[np.ones(len(x)), x], 10 ** rng.uniform(-6, 1) * rng.normal(size=len(x))
    assert_exact(X, X @ (rng.normal(size=2) * 10 ** rng.uniform(-3, 3, 2)) + noise)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("origin", "noise"), [(0, 1e-7), (1.8e9, 1)])
def test_a_close_fit_has_twelve_digits_without_the_slow_route(monkeypatch, weighted, origin, noise):
    monkeypatch.setattr(routes, "refine", None)
    rng, t = np.random.default_rng(0), 300.0 * np.arange(2000) if origin else np.arange(2000) / 2000
    X = np.c_[np.ones(2000), t + origin, rng.normal(size=2000)]
    y = 0.15 * t + 1 + X[:, 2] + noise * rng.normal(size=2000)
    assert_exact(X, y, rng.uniform(1, 9, 2000) if weighted else None)
