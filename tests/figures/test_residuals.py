import numpy as np
import pytest
from matplotlib.figure import Figure
from pytest import approx
from scipy import stats

import gausslik as gl


def points(fit, panel):
    ax = Figure().subplots()
    gl.plot_residuals(fit, panel, axes=ax)
    return ax.lines[-1].get_xydata()


def test_residuals_are_weighted_and_gaps_are_kept():
    fit = gl.fit_linear(np.ones(5), [1, 3, 50, 2, 6], weights=[4, 4, 0, 4, 4])
    assert points(fit, "fitted") == approx(np.c_[[3] * 4, [-4, 0, -2, 6]])
    assert points(fit, "order")[:, 0].tolist() == [0, 1, 3, 4]
    assert points(fit, "lag") == approx(np.array([[-4, 0], [-2, 6]]))


@pytest.mark.parametrize(
    ("noise", "law"),
    [("gaussian", stats.norm), ("laplace", stats.laplace), ("student", stats.t(4))],
)
def test_quantiles_are_those_of_the_fitted_law(noise, law):
    fit = gl.fit_linear(np.ones(5), [1, 9, 3, 2, 6], noise=noise)
    quantiles = fit.scale * law.ppf([0.1, 0.3, 0.5, 0.7, 0.9])
    assert points(fit, "qq") == approx(np.c_[quantiles, np.sort(fit.residuals)])


def test_each_panel_needs_axes():
    with pytest.raises(ValueError, match="2 panels but 1 axes"):
        gl.plot_residuals(gl.fit_linear([1, 2, 3], [1, 2, 4]), axes=Figure().subplots())


def test_only_a_fit_has_residuals():
    with pytest.raises(ValueError, match="takes a result of gl.fit"):
        gl.plot_residuals([1, 2])


def test_influence_panels_name_rows_as_the_table_does():
    fit = gl.fit("mpg ~ wt", gl.datasets.load("mtcars").set_index("model"))
    assert points(fit, "cook")[:, 1] == approx(fit.cooks_distance)
    assert points(fit, "leverage") == approx(np.c_[fit.leverage, fit.studentized])
    assert points(fit, "studentized") == approx(np.c_[fit.fitted, fit.studentized])
    gl.plot_residuals(fit, "cook", axes=(ax := Figure().subplots()))
    assert ax.texts[0].get_text() == "Chrysler Imperial"
