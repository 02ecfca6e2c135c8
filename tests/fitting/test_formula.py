import numpy as np
import pandas as pd
import pytest
from pytest import approx

import gausslik as gl

cars, penguins, mtcars = map(gl.datasets.load, ("cars", "penguins", "mtcars"))


def test_a_caret_is_a_power_with_the_precedence_of_one():
    fit = gl.fit("dist ~ 0 + I(speed^2 + 1)", cars)
    assert fit.coef == approx(gl.fit_linear(cars["speed"] ** 2 + 1, cars["dist"]).coef)
    assert gl.fit("mpg ~ (wt + hp)^2", mtcars).names == ["Intercept", "wt", "hp", "wt:hp"]


def test_small_integers_do_not_overflow():
    formula = "dist ~ I(speed**2)"
    assert gl.fit(formula, cars.astype("int8")).coef == approx(gl.fit(formula, cars).coef)


@pytest.mark.parametrize("data", [penguins, penguins.convert_dtypes(), penguins.astype(object)])
def test_only_rows_that_miss_a_used_value_are_dropped(data):
    fit = gl.fit("body_mass_g ~ center(flipper_length_mm) + species", data)
    assert (fit.dropped, fit.n, len(fit.fitted)) == ((3, 271), 342, 342)
    assert fit.coef[1] == approx(40.70540077728052)
    assert "missing values: 2" in repr(fit)


def test_weights_stay_with_their_rows():
    data = penguins.assign(w=np.arange(344.0) + 1).set_index("species")
    data.iloc[0, -1] = np.nan
    formula = "body_mass_g ~ flipper_length_mm"
    complete = data.dropna(subset=["w", "body_mass_g"])
    expected = gl.fit(formula, complete, weights=complete["w"].to_numpy())
    assert gl.fit(formula, data, weights="w").coef == approx(expected.coef)
    assert gl.fit(formula, data[1:], weights=data["w"][1:]).coef == approx(expected.coef)
    with pytest.raises(ValueError, match="weights is missing .* row 0"):
        gl.fit(formula, data, weights=data["w"])
    with pytest.raises(ValueError, match="different pandas indexes"):
        gl.fit("dist ~ speed", cars, weights=cars["speed"][::-1])


def test_a_category_with_no_rows_is_not_the_baseline():
    data = penguins.astype({"species": "category"}).query("species != 'Adelie'")
    assert gl.fit("year ~ species", data).names == ["Intercept", "species[T.Gentoo]"]


def test_predict_reuses_what_the_fit_learnt():
    degree = 2  # noqa: F841 (the formula reads it)
    fit = gl.fit("mpg ~ poly(wt, degree) + C(cyl) + C(hp > 99) + I(disp / disp.max())", mtcars)
    assert fit.predict(mtcars.iloc[[4, 2], ::-1].drop(columns="mpg")) == approx(fit.fitted[[4, 2]])
    assert fit.predict(mtcars.set_index("model").iloc[4]) == approx(fit.fitted[[4]])


def test_awkward_names_and_the_dot():
    data = cars.rename(columns={"speed": "speed^ (mph)"})
    expected = gl.fit("dist ~ log(speed)", cars).coef
    assert gl.fit("dist ~ log(`speed^ (mph)`)", data).coef == approx(expected)
    assert gl.fit("dist ~ .", cars).names == ["Intercept", "speed"]


@pytest.mark.parametrize(
    "formula",
    [
        "dist ~ speed^2",
        "dist ~ log(speed)**2",
        "dist ~ 1/speed",
        "dist ~ speed*speed",
        "dist - speed ~ 1",
    ],
)
def test_arithmetic_that_would_be_ignored_is_refused(formula):
    with pytest.raises(ValueError, match=r"inside I\(\)"):
        gl.fit(formula, cars)


@pytest.mark.parametrize(
    ("formula", "x", "message"),
    [
        ("y ~ X", [1, 2, 3, 4], "Did you mean `x`"),
        ("y ~ x +", [1, 2, 3, 4], "Cannot read"),
        ("x", [1, 2, 3, 4], "response ~ predictors"),
        ("y ~ x", [1, 2, 3], "unequal lengths"),
        ("y ~ x", [None] * 4, "No row"),
        ("y ~ log(x)", [None, 2, -1, 4], "log.x. is nan in row 2"),
        ("y ~ x", [1, np.inf, 3, 4], "inf in row 1"),
        ("y ~ x", [1, 2, 3, 2**53 + 1], "cannot store exactly"),
        ("y ~ x", [1.5, 2, "3o", 4], "looks like numbers.*'3o'"),
        ("y ~ x", ["$1", "$2", "$3", "$1,000"], "looks like numbers"),
        ("y ~ x", ["1/2/2020"] * 2 + ["1/3/2020"] * 2, "dates"),
        ("y ~ x", pd.date_range("2020", periods=4), "dates"),
        ("y ~ x", ["male", "Male", "female", "female"], "both 'Male' and 'male'"),
        ("x ~ y", [*"abab"], "one column of numbers"),
    ],
)
def test_refusals(formula, x, message):
    with pytest.raises(ValueError, match=message):
        gl.fit(formula, {"y": [1, 3, 2, 5], "x": x})


@pytest.mark.parametrize(
    ("terms", "new", "message"),
    [
        ("C(cyl)", {"cyl": [4, 5]}, "has not seen cyl = 5"),
        ("C(cyl) + I(cyl**2)", {"cyl": [4, 5]}, "not seen"),
        ("model", {"model": "Trabant"}, "has not seen model = 'Trabant'"),
        ("wt", {"hp": [1]}, "no column called 'wt'"),
        ("wt", {"wt": [1, None]}, "missing in row 1"),
        ("wt", {"wt": ["heavy"]}, "held numbers"),
        ("wt", [1, 2], "dict of columns"),
        ("I(wt - wt.mean())", {"wt": [1]}, "whole column"),
    ],
)
def test_predictions_that_would_be_wrong_are_refused(terms, new, message):
    fit = gl.fit(f"mpg ~ {terms}", mtcars)
    with pytest.raises(ValueError, match=message):
        fit.predict(new)
