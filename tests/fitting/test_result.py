import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats

import gausslik as gl
from gausslik.fitting.results.display import number

rng = np.random.default_rng(0)
X = np.c_[np.ones(25), rng.normal(size=(25, 2))]
y, w = X @ [1, 2, 0] + rng.normal(size=25), rng.uniform(1, 5, 25)


def test_inference_agrees_with_statsmodels():
    fit, peer = gl.fit_linear(X, y, weights=w), sm.WLS(y, X, w).fit()
    assert fit.covariance == approx(peer.cov_params())
    assert fit.p_values == approx(peer.pvalues)
    assert fit.confint(0.9) == approx(peer.conf_int(0.1))
    assert (fit.r_squared, fit.adjusted_r_squared) == approx((peer.rsquared, peer.rsquared_adj))
    assert fit.leverage == approx(np.diag(X @ peer.normalized_cov_params @ X.T) * w)
    for kind in ("HC0", "HC1", "HC2", "HC3"):
        assert fit.sandwich_se(kind) == approx(getattr(peer, f"{kind}_se"))
    new = peer.get_prediction(X + 1, weights=w)
    assert fit.predict_interval(X + 1, kind="mean") == approx(new.conf_int())
    assert fit.predict_interval(X + 1, weights=w) == approx(new.conf_int(obs=True))


def test_intervals_do_not_depend_on_the_origin():
    grid = X.round(3).astype(np.float16).astype(float)  # so that moving it rounds nothing
    near, far = (gl.fit_linear(grid + [0, origin, 0], y) for origin in (0, 2.0**30))
    assert far.sandwich_se()[1:] == approx(near.sandwich_se()[1:], rel=1e-10)
    assert far.predict_interval([1, 2.0**30, 0]) == approx(
        near.predict_interval([1, 0, 0]), abs=1e-5
    )


@pytest.mark.parametrize(
    "options", [{}, {"noise": "laplace"}, {"noise": "student"}, {"correlation": "ar1"}]
)
@pytest.mark.parametrize("p", [1, 2])
def test_a_profile_interval_ends_at_the_cut_off(options, p):
    fit = gl.fit_linear(X[:, :p], y, **options)
    fall = 25 / 2 * np.log1p(stats.t.ppf(0.975, 25 - p) ** 2 / (25 - p))
    lower, upper = fit.confint(method="profile")[0]
    assert lower < fit.coef[0] < upper
    assert fit.profile(0, [lower, fit.coef[0], upper]) == approx(
        fit.loglik - [fall, 0, fall] * np.ones(3)
    )


@pytest.mark.parametrize(("noise", "law"), [("laplace", stats.laplace), ("student", stats.t(4))])
def test_prediction_intervals_follow_the_noise_law(noise, law):
    fit = gl.fit_linear(np.ones(20_000), law.rvs(size=20_000, random_state=0), noise=noise)
    assert fit.predict_interval([1], 0.99)[0] == approx(law.interval(0.99), rel=0.04)


def test_predict_finds_columns_by_name():
    table = pd.DataFrame(X, columns=[*"abc"])
    fit = gl.fit_linear(table, y)
    assert fit.predict(table[[*"cab"]]) == approx(fit.fitted)
    assert fit.predict(table.iloc[0][::-1]) == approx(fit.fitted[:1])
    with pytest.raises(ValueError, match=r"lack the columns \['b'\]"):
        fit.predict(table[[*"ac"]])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: fit.predict(X[:, 1:]), "needs 3 values"),
        (lambda fit: fit.predict([1, np.nan, 0]), "missing"),
        (lambda fit: fit.confint(95), "between 0 and 1"),
        (lambda fit: fit.confint(method="wald"), "'profile'"),
        (lambda fit: fit.predict_interval(X), "give the new rows' precisions"),
        (lambda fit: fit.profile("slope", [1]), "names are"),
        (lambda _: gl.fit_linear(X, y, noise="laplace").sandwich_se(), "for least squares"),
        (lambda _: gl.fit_linear(np.c_[X, y == y[4]], y).sandwich_se(), "Row 4 .* leverage 1"),
        (lambda _: gl.fit_linear(np.c_[X, X[:, 1]], y).predict([1, 2, 0, 3]), "x3 follows from"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call(gl.fit_linear(X, y, weights=w))


def test_a_fit_survives_the_reuse_of_its_inputs():
    mine = X.copy(), y.copy(), w.copy()
    fit = gl.fit_linear(*mine[:2], weights=mine[2])
    before = [*fit.fitted, *fit.sandwich_se()]
    for array in mine:
        array[:] = 1
    assert [*fit.fitted, *fit.sandwich_se()] == before


def test_a_change_to_a_large_x_is_noticed():
    large = np.tile(X, (1000, 1))
    fit = gl.fit_linear(large, np.tile(y, 1000))
    large[7, 1] += 1
    with pytest.raises(ValueError, match="changed since the fit"):
        fit.sandwich_se()


def test_a_fit_can_be_pickled():
    fit = gl.fit("dist ~ log(speed)", gl.datasets.load("cars"))
    assert pickle.loads(pickle.dumps(fit)).predict({"speed": 3}) == fit.predict({"speed": 3})


def test_names_stay_text_in_every_display():
    fit = gl.fit_linear(X, y, names=["<b>", "a|b", "$x$"])
    html, markdown = fit._repr_html_(), fit._repr_markdown_()
    assert "<b>" not in html and "&lt;b&gt;</th>" in html
    assert (html.count('scope="row"'), html.count('scope="col"')) == (3, 6)
    assert all(text in markdown for text in (r"\<b\>", r"a\|b", r"\$x\$"))


def test_the_last_bit_does_not_change_the_display():
    assert number(1.00005 - 1e-15) == number(1.00005 + 1e-15)
    assert [number(v) for v in (-0.0, 0.5, 123456.7, 1e-9)] == [
        "0",
        "0.50000",
        "123457",
        "1.0000e-09",
    ]
