import numpy as np
import pytest
from matplotlib.figure import Figure
from pytest import approx

import gausslik as gl

hogg, penguins, mtcars = map(gl.datasets.load, ("hogg", "penguins", "mtcars"))


def drawn(fit, *x):
    ax = Figure().subplots()
    fit.plot(*x, ax=ax)
    return ax


def test_points_bars_line_and_band():
    fit = gl.fit("y ~ x", hogg, sd="sd_y", sd_x="sd_x")
    ax = drawn(fit)
    (points, line), (across, up, band) = ax.lines, ax.collections
    assert points.get_xydata() == approx(hogg[["x", "y"]].to_numpy())
    assert np.ptp(across.get_segments(), axis=1)[:, 0] == approx(2 * hogg.sd_x)
    assert np.ptp(up.get_segments(), axis=1)[:, 1] == approx(2 * hogg.sd_y)
    new = {"x": line.get_xdata()}
    assert line.get_ydata() == approx(fit.predict(new))
    assert band.get_paths()[0].vertices[:, 1].max() == approx(
        fit.predict_interval(new, kind="mean").max()
    )


def test_each_category_has_a_line():
    ax = drawn(gl.fit("log(body_mass_g) ~ flipper_length_mm * species", penguins))
    assert [it.get_text() for it in ax.get_legend().texts] == ["Adelie", "Chinstrap", "Gentoo"]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("flipper_length_mm", "log(body_mass_g)")
    assert len({line.get_linestyle() for line in ax.lines[1::2]}) == 3


def test_points_keep_their_residuals_when_others_are_held():
    fit = gl.fit("mpg ~ wt + hp", mtcars)
    with pytest.raises(ValueError, match="Say which"):
        fit.plot()
    heights = drawn(fit, "wt").lines[0].get_ydata()
    held = fit.predict(mtcars.assign(hp=mtcars.hp.median()))
    assert np.array(heights, float) - held == approx(fit.residuals)


@pytest.mark.parametrize(
    "fit",
    [
        gl.fit("y ~ 1", hogg, sd="sd_y"),
        gl.fit("mpg ~ C(cyl)", mtcars),
        gl.fit_linear(np.vander(hogg.x, 2), hogg.y),
        gl.fit_curve(lambda x, a, b: a * x**b, hogg.x, hogg.y, [100, 0.3]),
        gl.fit_curve(lambda d, a, b: a * d["x"] ** b, hogg[["x"]], hogg.y, [100, 0.3]),
    ],
)
def test_every_kind_of_fit_shows_its_responses(fit):
    assert drawn(fit).lines[0].get_xydata()[:, 1] == approx(fit.y)
