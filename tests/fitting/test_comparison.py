import math

import numpy as np
import pytest
from pytest import approx

import gausslik as gl

mtcars = gl.datasets.load("mtcars")


def fit(formula="mpg ~ wt", data=mtcars, **options):
    return gl.fit(formula, data, **options)


def bent_line():
    def mean(x, a, b, c):
        return a + b * x / (1 + c * x)

    return gl.fit_curve(mean, mtcars["wt"], mtcars["mpg"], [40, -10, 0.1])


def test_nesting_is_judged_by_the_span_and_not_by_the_names():
    small, large = (
        fit("mpg ~ I(wt + 1e6)", weights="hp"),
        fit("mpg ~ poly(wt, 2)", weights=mtcars["hp"] * 9),
    )
    test = gl.compare(small, large)
    assert (test.df, test.f_p_value) == approx((1, large.p_values[-1]))
    assert (test.lr, test.delta_aic) == approx(
        (2 * (large.loglik - small.loglik), large.aic - small.aic)
    )
    assert "likelihood ratio" in repr(test)


def test_a_line_is_nested_in_a_curve_that_can_be_straight():
    assert gl.compare(fit(), bent_line()).df == 1


@pytest.mark.parametrize(
    "options", [{"noise": "laplace"}, {"noise": "student"}, {"correlation": "ar1"}]
)
def test_other_noise_has_a_likelihood_ratio_but_no_f(options):
    test = gl.compare(fit(**options), fit("mpg ~ wt + hp", **options))
    assert test.lr > 0 and test.f is None


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (lambda: fit("mpg ~ hp + disp"), "not nested"),
        (lambda: fit("mpg ~ I(2 * wt)"), "not nested"),
        (lambda: fit("mpg ~ I(wt**1.0001) + hp"), "not nested"),
        (lambda: fit("mpg ~ 1", correlation="ar1"), "not nested"),
        (lambda: fit("mpg ~ wt + hp", noise="laplace"), "different laws"),
        (lambda: fit("mpg ~ wt + hp", weights="hp"), "weights differ"),
        (lambda: fit("mpg ~ wt + hp", penalty=1), "penalised"),
    ],
)
def test_no_test_unless_nested(other, reason):
    result = gl.compare(fit(), other())
    assert (result.lr, result.df, result.p_value, result.f, result.f_p_value) == (None,) * 5
    assert reason in result.note and "AIC" in result.note
    assert result.delta_aic == approx(other().aic - fit().aic)


def test_no_test_against_a_curve_that_cannot_copy_the_line():
    assert gl.compare(fit("mpg ~ hp"), bent_line()).p_value is None


@pytest.mark.parametrize(
    ("response", "log_slope"),
    [
        ("log(mpg)", lambda y: -np.log(y)),
        ("log10(mpg)", lambda y: -np.log(y * math.log(10))),
        ("sqrt(mpg)", lambda y: -np.log(2 * np.sqrt(y))),
    ],
)
def test_the_jacobian_in_either_order(response, log_slope):
    plain, changed = fit(), fit(f"{response} ~ wt")
    expected = plain.loglik, changed.loglik + log_slope(mtcars["mpg"]).sum()
    assert gl.compare(plain, changed, jacobian=True).logliks == approx(expected)
    assert gl.compare(changed, plain, jacobian=True).logliks == approx(expected[::-1])


def test_a_change_of_units_is_no_change_of_model():
    assert gl.compare(fit(), fit("I(0.425 * mpg + 3) ~ wt"), jacobian=True).delta_aic == approx(
        0, abs=1e-9
    )


@pytest.mark.parametrize(
    ("pair", "message"),
    [
        (lambda: (fit(), fit(data=mtcars[1:])), "different rows"),
        (lambda: (fit(weights=[0] + [1] * 31), fit(weights=[1, 0] + [1] * 30)), "different rows"),
        (lambda: (fit(), fit(data=mtcars[::-1])), "different order"),
        (lambda: (fit(), fit("qsec ~ wt")), "different responses"),
        (lambda: (fit(), fit(method="reml")), "REML .* ML"),
        (lambda: (fit(method="reml"), fit("mpg ~ wt + hp", method="reml")), "same X"),
        (lambda: (fit("mpg ~ wt + hp"), fit()), "Swap"),
        (lambda: (fit("wt ~ I(2 * wt)"), fit("wt ~ I(2 * wt) + hp")), "Both fits are perfect"),
        (lambda: (fit(), 3), "two results"),
    ],
)
def test_refusals(pair, message):
    with pytest.raises(ValueError, match=message):
        gl.compare(*pair())


def test_an_unknown_transformation_is_refused():
    with pytest.raises(ValueError, match="Neither response"):
        gl.compare(fit(), fit("qsec ~ wt"), jacobian=True)


def test_reml_can_test_a_correlation():
    assert gl.compare(fit(method="reml"), fit(method="reml", correlation="ar1")).df == 1


def test_the_f_test_shows_both_degrees_of_freedom():
    lines = gl.compare(fit(), fit("mpg ~ wt + hp + qsec")).summary().lines
    assert "df = 2, " in lines[1]
    assert lines[2].startswith("F = ") and "df = 2 and 28, " in lines[2]


def test_a_fit_with_no_rows_to_spare_is_no_evidence():
    with pytest.raises(ValueError, match="as many coefficients as rows"):
        gl.compare(fit(data=mtcars[2:5]), fit("mpg ~ wt + hp", mtcars[2:5]))


def test_jacobian_is_true_or_false():
    with pytest.raises(ValueError, match="True or False"):
        gl.compare(fit(), fit("log(mpg) ~ wt"), jacobian="no")


def test_several_fits_make_a_table():
    fits = [fit(f"mpg ~ {terms}") for terms in ("1", "wt", "wt + hp", "hp", "disp")]
    result = gl.compare(*fits)
    table = result.table()
    assert table["aic"].tolist() == [it.aic for it in fits]
    assert table["f_p_value"].iloc[2] == approx(fits[2].p_values["hp"])
    assert table["lr"].isna().tolist() == [True, False, False, True, True]
    assert "3 and 4: No test, because the simpler fit comes second" in repr(result)
    with pytest.raises(ValueError, match="Fits 2 and 3: .*different rows"):
        gl.compare(*fits[:2], fit(data=mtcars[1:]))


def test_a_table_puts_every_response_on_the_untransformed_scale():
    fits = [fit("log(mpg) ~ 1"), fit("log(mpg) ~ wt"), fit()]
    shift = np.log(mtcars["mpg"]).sum()
    expected = [fits[0].loglik - shift, fits[1].loglik - shift, fits[2].loglik]
    assert gl.compare(*fits, jacobian=True).logliks == approx(expected)
