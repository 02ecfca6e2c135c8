"""What follows a fit: influence, contrasts, functions of the coefficients, and groups of rows."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import optimize, stats

import gausslik as gl


@pytest.fixture(params=range(3))
def data(request):
    rng = np.random.default_rng(request.param)
    table = pd.DataFrame(rng.normal(size=(60, 2)), rng.permutation(60) + 100, ["x", "z"])
    table["g"], table["w"] = rng.integers(12, size=60), rng.uniform(0.5, 2, 60)
    return table.assign(y=1 + table.x + rng.normal(size=12)[table.g] + rng.normal(size=60))


def test_influence_agrees_with_statsmodels(data):
    fit = gl.fit("y ~ x + z", data, weights="w")
    scaled = data.assign(one=1.0).mul(np.sqrt(data.w), axis=0)
    theirs = smf.ols("y ~ 0 + one + x + z", scaled).fit().get_influence()
    assert_allclose(fit.studentized, theirs.resid_studentized_external)
    assert_allclose(fit.cooks_distance, theirs.cooks_distance[0])


def test_a_row_that_decides_its_own_mean_has_no_influence_measure():
    fit = gl.fit("y4 ~ x4", gl.datasets.load("anscombe"))
    assert np.flatnonzero(np.isnan(fit.studentized + fit.cooks_distance)).tolist() == [7]


@pytest.mark.parametrize("cluster", [None, "g"])
def test_contrasts_and_clusters_agree_with_statsmodels(data, cluster):
    options = {"cov_type": "cluster", "cov_kwds": {"groups": data.g}} if cluster else {}
    theirs = smf.wls("y ~ x + z", data, weights=data.w).fit(use_t=True, **options)
    fit = gl.fit("y ~ x + z", data, weights="w", cluster=cluster)
    assert_allclose(fit.confint(), theirs.conf_int())
    assert_allclose(fit.p_values, theirs.pvalues)
    one, t = fit.contrast({"x": 1, "z": -2}, equals=1), theirs.t_test("x - 2*z = 1")
    assert_allclose([one.p_value, *one.confint()], [t.pvalue, *t.conf_int()[0]])
    assert "x - 2 × z" in repr(one)
    joint, f = fit.contrast(["x", [1, 0, 1]], [1, 2]), theirs.f_test("x = 1, Intercept + z = 2")
    assert_allclose([joint.f, joint.p_value], [f.fvalue, f.pvalue])
    with pytest.raises(ValueError, match="follows from the others"):
        fit.contrast(["x", "z", {"x": 1, "z": 1}])


def test_a_function_of_the_coefficients(data):
    fit = gl.fit("y ~ x + z", data)
    slope = np.array([1 / fit.coef[1], -fit.coef[0] / fit.coef[1] ** 2, 0])
    ratio = fit.derived(lambda b: b["Intercept"] / b["x"])
    assert ratio.se == pytest.approx(np.sqrt(slope @ fit.covariance @ slope), rel=1e-7)
    assert_allclose(fit.derived(lambda b: b).confint(), fit.confint())
    with pytest.raises(ValueError, match="one array"):
        fit.derived(lambda a, b, c: a / b)


def test_ar1_within_groups_maximises_the_full_likelihood(data):
    data.loc[data.index[[7, 30]], "y"] = np.nan
    fit = gl.fit("y ~ x", data, correlation="ar1", groups="g")
    rows = data.assign(t=data.groupby("g").cumcount()).dropna()
    t, g, X, y = rows.t.to_numpy(), rows.g.to_numpy(), np.vander(rows.x, 2), rows.y.to_numpy()

    def loss(rho):
        C = (g[:, None] == g) * rho ** abs(t[:, None] - t)
        P = np.linalg.inv(C)
        e = y - X @ np.linalg.solve(X.T @ P @ X, X.T @ P @ y)
        return -stats.multivariate_normal.logpdf(e, cov=C * (e @ P @ e) / len(e))

    best = optimize.minimize_scalar(loss, bounds=(-0.95, 0.95))
    assert_allclose([fit.rho, fit.loglik], [best.x, -best.fun], atol=1e-4)
    assert gl.compare(gl.fit("y ~ 1", data, correlation="ar1"), fit).p_value is None


def test_results_line_up_with_the_table(data):
    data.loc[data.index[3], "x"] = np.nan
    fit, theirs = gl.fit("y ~ x", data), smf.ols("y ~ x", data).fit()
    assert fit.by_row().index.equals(data.index)
    assert_allclose(fit.by_row()["residual"], theirs.resid.reindex(data.index))


def test_coefficients_by_name():
    fit = gl.fit("dist ~ speed", gl.datasets.load("cars"))
    assert (fit.coef["speed"], fit.se["speed"]) == (fit.coef[1], fit.se[1])
    assert pickle.loads(pickle.dumps(fit.coef))["speed"] == fit.coef[1]
    assert type(fit.coef * 2) is type(fit.coef[::-1]) is np.ndarray
    assert type(fit.coef.sum()) is type(fit.coef @ fit.coef) is np.float64
    with pytest.raises(ValueError, match="The names are"):
        fit.coef["sped"]


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_everything_prints_to_a_file_on_windows(monkeypatch, encoding):
    data = gl.datasets.load("cars").rename(columns={"speed": "prędkość"})
    options = [{}, {"noise": "student"}, {"correlation": "ar1"}, {"sd": 15}]
    fits = [gl.fit("dist ~ prędkość", data, **option) for option in options]
    monkeypatch.setattr("sys.stdout", out := io.TextIOWrapper(io.BytesIO(), encoding))
    print(*fits, gl.compare(*fits[:2]), fits[3].contrast([1, 2]), flush=True)
    assert all(
        word in out.buffer.getvalue() for word in [b"nu = 4", b"rho =", b"Delta AIC", b"chi"]
    )


def test_named_values_under_test_go_with_their_names(data):
    fit = gl.fit("y ~ x + z", data)
    by_name = fit.contrast(["x", "z"], equals=pd.Series({"z": 0, "x": 1}))
    assert by_name.f == fit.contrast(["x", "z"], equals=[1, 0]).f


def test_a_curve_takes_its_row_labels_from_x_if_y_has_none(data):
    fit = gl.fit_curve(lambda x, a, b: a + b * x, data.x, data.y.to_numpy(), [0, 1])
    assert fit.by_row().index.equals(data.index)


def test_one_group_spelt_in_two_ways_is_not_counted_twice():
    data = {"y": [1, 3, 2, 5, 4, 7], "firm": ["Acme", "acme ", "Bolt", "Bolt", "Cog", "Cog"]}
    with pytest.raises(ValueError, match="cluster has both 'Acme' and 'acme '"):
        gl.fit("y ~ 1", data, cluster="firm")
