"""Known standard deviations, errors in x, and bounds."""

import warnings

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import optimize, stats

import gausslik as gl

LIGHT, HOGG, YORK = map(gl.datasets.load, ["light", "hogg", "pearson_york"])


def decay(x, a, k, c):
    return a * np.exp(-k * x) + c


def decaying(seed, c=1.0):
    rng = np.random.default_rng(seed)
    x, sd = np.linspace(0, 4, 40), rng.uniform(0.05, 0.2, 40)
    return x, decay(x, 3, 1.2, c) + rng.normal(0, sd), sd


@pytest.mark.parametrize(
    ("formula", "data", "sd", "coef", "se", "chi2"),
    [
        ("speed ~ 1", LIGHT.query("year < 1945"), "sd", [299777.820], [3.987], 11.027),
        ("speed ~ 1", LIGHT, "sd", [299792.5387], [0.0335], 40.829),
        ("y ~ x", HOGG[4:], "sd_y", [34.0477, 2.239921], [18.2462, 0.107780], 18.68077),
        ("y ~ x", HOGG, "sd_y", [213.2735, 1.076748], [14.3940, 0.077407], 289.9637),
    ],
)
def test_the_reference_values(formula, data, sd, coef, se, chi2):
    fit = gl.fit(formula, data, sd=sd)
    assert_allclose([*fit.coef, *fit.se, fit.chi2], [*coef, *se, chi2], rtol=0, atol=5e-4)
    assert fit.chi2_p_value == pytest.approx(stats.chi2.sf(fit.chi2, len(data) - len(coef)))


@pytest.mark.parametrize("seed", range(3))
def test_known_errors_agree_with_statsmodels(seed):
    x, y, sd = decaying(seed)
    X = np.vander(x, 3)
    fit = gl.fit_linear(X, y, sd=sd)
    theirs = sm.WLS(y, X, 1 / sd**2).fit(cov_type="fixed scale", use_t=False)
    assert_allclose(fit.confint(), theirs.conf_int())
    assert_allclose(fit.p_values, theirs.pvalues)
    assert fit.aic == pytest.approx(6 - 2 * stats.norm.logpdf(y, fit.fitted, sd).sum())
    half = np.diff(fit.predict_interval(X[:1], sd=0.3))[0, 0] / 2
    assert half == pytest.approx(1.959964 * np.sqrt(0.09 + X[0] @ theirs.cov_params() @ X[0]))
    line = gl.fit_linear(X[:, 1:], y, sd=sd)
    test = gl.compare(line, fit)
    assert (test.lr, test.df, test.f) == (pytest.approx(line.chi2 - fit.chi2), 1, None)
    assert gl.compare(line, gl.fit_linear(X, y, sd=2 * sd)).p_value is None


def test_one_measurement_keeps_its_own_error():
    fit = gl.fit("y ~ 1", {"y": [3.0, 9.0], "s": [0.5, None]}, sd="s")
    assert (fit.coef[0], fit.se[0], fit.dropped) == (3, 0.5, (1,))
    assert "χ² = 0" in repr(fit)
    assert gl.fit("y ~ x", HOGG).chi2 is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sd": 0}, "sd is 0 in row 0"),
        ({"sd": [1, 2]}, "Unequal lengths"),
        ({"sd": "sd_y", "weights": "x"}, "not both"),
        ({"sd": "sd_y", "noise": "laplace"}, "independent Gaussian"),
        ({"sd_x": "sd_x"}, "needs sd="),
        ({"sd": 1, "sd_x": -1}, "sd_x is -1"),
        ({"sd": "sdy"}, "Did you mean `sd_y`"),
    ],
)
def test_bad_errors_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        gl.fit("y ~ x", HOGG, **options)


def test_pearson_and_york():
    fit = gl.fit("y ~ x", YORK, sd=YORK.weight_y**-0.5, sd_x=YORK.weight_x**-0.5)
    assert_allclose([*fit.coef, fit.chi2], [5.4799102, -0.4805334, 11.866353], atol=5e-7)
    for j, ends in enumerate(fit.confint(method="profile")):
        assert_allclose(fit.profile(j, ends), fit.loglik - 1.959964**2 / 2, rtol=1e-6)
    with pytest.raises(ValueError, match="cannot be compared"):
        gl.compare(gl.fit("y ~ 1", YORK), fit)
    with pytest.raises(ValueError, match="straight line"):
        gl.fit("y ~ x + I(x^2)", YORK, sd=1, sd_x=1)


@pytest.mark.parametrize("seed", range(6))
def test_errors_in_x_agree_with_a_fit_of_every_true_x(seed):
    rng, p = np.random.default_rng(seed), 1 + seed % 2
    true, sd_x, sd = rng.uniform(0, 9, 12), rng.uniform(0.1, 1, 12), rng.uniform(0.1, 1, 12)
    x, y = rng.normal(true, sd_x), rng.normal(2 * true, sd)
    fit = gl.fit_linear(np.vander(x, 2)[:, :p], y, sd=sd, sd_x=sd_x)

    def misfit(t):
        return np.append((y - np.vander(t[p:], 2)[:, :p] @ t[:p]) / sd, (x - t[p:]) / sd_x)

    full = optimize.least_squares(misfit, np.append([2, 0][:p], x), "cs", ftol=1e-15, xtol=1e-15)
    assert_allclose(fit.coef, full.x[:p], atol=1e-6)
    assert_allclose(fit.covariance, np.linalg.inv(full.jac.T @ full.jac)[:p, :p], rtol=1e-5)
    assert fit.chi2 == pytest.approx(2 * full.cost)


def test_exact_x_gives_the_ordinary_fit():
    plain, both = gl.fit("y ~ x", HOGG, sd="sd_y"), gl.fit("y ~ x", HOGG, sd="sd_y", sd_x=0)
    assert_allclose([*both.coef, *both.se, both.aic], [*plain.coef, *plain.se, plain.aic])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("bounds", [(-np.inf, np.inf), (0, np.inf), (0, [2.5, 9, 9]), (-5, 5)])
def test_curves_agree_with_scipy(seed, bounds):
    x, y, sd = decaying(seed, c=-0.1)
    fit = gl.fit_curve(decay, x, y, [2, 1, 1], sd=sd, bounds=bounds)
    with warnings.catch_warnings(action="ignore"):
        coef, covariance = optimize.curve_fit(
            decay, x, y, [2, 1, 1], sd, True, bounds=bounds, ftol=1e-15, xtol=1e-15, gtol=1e-15
        )
    assert_allclose(fit.coef, coef, atol=1e-6)
    assert_allclose(fit.covariance, covariance, rtol=1e-4)
    assert ("At a bound" in repr(fit)) == (bounds[0] == 0)


def test_intervals_end_at_a_bound():
    x, y, sd = decaying(0, c=-0.1)
    fit = gl.fit_curve(decay, x, y, [2, 1, 1], sd=sd, bounds=({"c": 0}, None))
    low, high = fit.confint(method="profile")["c"]
    assert fit.coef["c"] == low == 0
    assert fit.profile("c", [high])[0] == pytest.approx(fit.loglik - 1.959964**2 / 2)
    with pytest.raises(ValueError, match="c starts at 1, outside"):
        gl.fit_curve(decay, x, y, [2, 1, 1], bounds=({"c": 2}, None))
    with pytest.raises(ValueError, match=r"must be \(low, high\)"):
        gl.fit_curve(decay, x, y, [2, 1, 1], bounds=[(0, 5)] * 3)
