import math

import numpy as np
import pytest
from pytest import approx
from scipy.integrate import solve_ivp

import gausslik as gl

x = np.linspace(0, 5, 40)
noise = 0.1 * np.random.default_rng(0).normal(size=40)
y = 3 * np.exp(-x) + noise


def decay(x, size, rate):
    return size * np.exp(-rate * x)


def test_a_straight_curve_is_the_linear_fit():
    w, X = np.arange(40.0), np.c_[np.ones(40), x]
    curve = gl.fit_curve(lambda x, a, b: a + b * x, x, y, [0, 0], weights=w)
    line = gl.fit_linear(X, y, weights=w)
    for name in ("coef", "se", "residuals", "loglik", "n", "leverage"):
        assert getattr(curve, name) == approx(getattr(line, name), rel=1e-9)
    assert curve.confint(method="profile") == approx(line.confint())
    assert curve.predict_interval(x, weights=2) == approx(line.predict_interval(X, weights=2))


@pytest.mark.parametrize(
    "f",
    [
        lambda x, a, b: [a * math.exp(-b * value) for value in x],
        lambda x, a, b: abs(a) * np.exp(-np.abs(b * x)),
        lambda x, a, b: np.sqrt(a * abs(a)) * np.exp(-b * x),  # half of the complex step is lost
        lambda x, a, b: decay(x, a, b)[:, None],
    ],
)
def test_a_function_that_defeats_the_complex_step_gives_the_same_fit(f):
    fit, expected = gl.fit_curve(f, x, y, [1, 2]), gl.fit_curve(decay, x, y, {"rate": 2, "size": 1})
    assert [*fit.coef, *fit.se] == approx([*expected.coef, *expected.se], rel=1e-8)


def test_a_minimum_in_a_kink():
    bent = 2 * np.maximum(x - x[20], 0) + noise - (x == x[20])
    fit = gl.fit_curve(lambda x, a, b, c: a + b * np.maximum(x - c, 0), x, bent, [0, 1, 2])
    line = gl.fit_linear(np.c_[np.ones(40), np.maximum(x - x[20], 0)], bent)
    assert fit.coef == approx([*line.coef, x[20]], rel=1e-5)


@pytest.mark.parametrize("unit", [1e-150, 1e150])
def test_units_do_not_matter(unit):
    fit = gl.fit_curve(decay, x * unit, y * unit, [unit, 2 / unit])
    assert fit.coef * [1 / unit, unit] == approx(gl.fit_curve(decay, x, y, [1, 2]).coef, rel=1e-9)


def test_a_timestamp_is_not_taken_for_a_redundant_parameter():
    fit = gl.fit_curve(lambda x, a, b: a + b * x, x + 1.8e9, 2 * x + noise, [0, 0])
    assert fit.coef[1] == approx(np.polyfit(x, 2 * x + noise, 1)[0], rel=1e-6)


def test_a_perfect_curve():
    assert gl.fit_curve(decay, x, 3 * np.exp(-x), [1, 2]).loglik == math.inf


def test_an_end_that_the_data_do_not_bound_is_infinite():
    rates = (x / (3 + x) + noise / 3)[:6]
    fit = gl.fit_curve(lambda x, a, b: a * x / (b + x), x[:6], rates, [1, 1])
    lower, upper = fit.confint(method="profile")[0]
    assert 0 < lower < upper == math.inf


def test_a_table_as_x():
    cars = gl.datasets.load("cars")
    fit = gl.fit_curve(lambda d, a: a * d.speed, cars, cars["dist"], [1])
    assert fit.predict({"speed": [2]}) == approx([2 * 2.909132143937103])
    with pytest.raises(ValueError, match="different pandas indexes"):
        gl.fit_curve(lambda d, a: a * d.speed, cars[::-1], cars["dist"], [1])


@pytest.mark.parametrize(
    ("f", "response", "start", "message"),
    [
        (lambda x, a, b: a * b * x, y, [1, 1], "does not depend on b"),
        (lambda x, a, b: a + (x > b), (x > 2) + noise, [0, 1], "does not depend on b"),
        (lambda x, a: np.exp(-a) + 0 * x, -1 - x, [1], "did not converge"),
        (lambda x, a: a * np.log(x), y, [1], r"f\(x, \*start\) is infinite in row 0"),
        (lambda x, a: a * x[1:], y, [1], "Unequal lengths"),
        (lambda x, a: a * x[:, None] * x, y, [1], "shape"),
        (lambda x, a: (a * x).astype("f4"), y, [1], "float32"),
        (decay, y, [1], "start has 1 values"),
        (decay, y, {"size": 1, "speed": 2}, "has the parameters"),
        (decay, y, [1, np.nan], "start is missing"),
    ],
)
def test_refusals(f, response, start, message):
    with pytest.raises(ValueError, match=message):
        gl.fit_curve(f, x, response, start)


def test_one_huge_row_does_not_make_a_curve_look_perfect():
    fit = gl.fit_curve(lambda x, a, b: a + b * (x == 5), x, noise + 1e20 * (x == 5), [1, 1e20])
    assert fit.rss == approx(39 * noise[:-1].var())


@pytest.mark.parametrize("level", [0, 2])
def test_a_perfect_fit_that_any_rate_would_give_is_refused(level):
    with pytest.raises(ValueError, match="does not depend on b"):
        gl.fit_curve(lambda x, a, b: decay(x, a, b) + level, x, np.full(40, level), [1, 1])


def test_new_rows_of_several_predictors_are_laid_out_as_x_was():
    fit = gl.fit_curve(lambda x, a, b: a * x[0] + b * x[1], (x, noise), y, [1, 1])
    assert fit.predict([1, 2]).tolist() == approx([fit.coef @ [1, 2]])
    for new in ([1, 2, 3], [[1, 2], [3, 4], [5, 6]]):
        with pytest.raises(ValueError, match="as x was"):
            fit.predict(new)


def test_a_curve_that_uses_the_whole_of_x_cannot_predict():
    with pytest.raises(ValueError, match="whole of x"):
        gl.fit_curve(lambda x, a, b: a + b * (x - x.mean()), x, y, [1, 1]).predict([2])
    with pytest.raises(ValueError, match="Unequal lengths"):
        gl.fit_curve(lambda x, a: a * x + noise, x, y, [1]).predict([2])


def test_a_missing_value_in_a_table_matters_only_where_f_uses_it():
    table = {"x": x, "gappy": np.where(x == 0, np.nan, x)}
    assert gl.fit_curve(lambda d, a: a * d["x"], table, y, [1]).coef == approx([x @ y / (x @ x)])
    with pytest.raises(ValueError, match="gappy is missing in row 0"):
        gl.fit_curve(lambda d, a, b: np.where(d["gappy"] > 2, a, b), table, y, [1, 1])


def test_a_short_column_is_not_broadcast():
    with pytest.raises(ValueError, match="unequal lengths"):
        gl.fit_curve(lambda d, a: a * d["x"] * d["z"], {"x": x, "z": [1]}, y, [1])


def test_a_function_of_one_number_is_told_to_take_arrays():
    with pytest.raises(ValueError, match="np.exp"):
        gl.fit_curve(lambda x, a: math.exp(a * x), x, y, [1])


@pytest.mark.parametrize("origin", [np.min, np.max, np.median, lambda x: x[0], lambda x: x[-1]])
@pytest.mark.parametrize("x", [np.arange(8.0), np.tile([0.0, 1, 2, 3], 2)])
def test_a_curve_measured_from_one_of_its_rows_keeps_that_origin(origin, x):
    y = np.exp(0.3 * x) + np.tile([0.1, -0.1], 4)
    fit = gl.fit_curve(lambda x, a, k: a * np.exp(k * (x - origin(x))), x, y, [1, 0.2])
    a, k = fit.coef
    for new in (np.array([2.0, 3.0]), np.array([-1.0, 9.0, 9.5])):
        try:
            assert fit.predict(new) == approx(a * np.exp(k * (new - origin(x))))
        except ValueError as error:
            assert "whole of x" in str(error)


@pytest.mark.parametrize("begin", [lambda t: 0, lambda t: t[0]])
def test_a_curve_from_an_integrator_predicts(begin):
    def integrated(t, size, rate):
        return solve_ivp(lambda _, u: -rate * u, (begin(t), t[-1]), [size], t_eval=t).y[0]

    fit, exact = (gl.fit_curve(f, x, y, [2, 2]) for f in (integrated, decay))
    for new in ([2.5], [3, 1, 1], [1, 7]):
        assert fit.predict(new) == approx(exact.predict(new), abs=3e-3)
    assert fit.predict_interval([2.5]) == approx(exact.predict_interval([2.5]), abs=3e-3)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "f",
    [decay, lambda x, a, b: a * np.sin(9 * b * x), lambda x, a, b: decay(x - x[5], a, b)],
)
def test_a_long_table_gives_what_the_careful_search_does(f, weighted, monkeypatch):
    rng, x = np.random.default_rng(1), np.linspace(0, 5, 12_000)
    given = f, x, f(x, 3, 1) + rng.normal(size=len(x)), [2, 1.02]
    weights = rng.integers(3, size=len(x)) if weighted else None
    quick = gl.fit_curve(*given, weights=weights)
    monkeypatch.setattr("gausslik.fitting.curve.LONG", math.inf)
    careful = gl.fit_curve(*given, weights=weights)
    assert quick.coef == approx(careful.coef, rel=1e-10)
    assert [*quick.se, quick.loglik] == approx([*careful.se, careful.loglik], rel=1e-7)
