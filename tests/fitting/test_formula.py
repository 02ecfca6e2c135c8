import pickle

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


@pytest.mark.parametrize("right", ["(speed - 1)", "(0 + speed)", "((speed + log(speed)) - 1)"])
def test_an_intercept_cannot_be_dropped_inside_brackets(right):
    cars = gl.datasets.load("cars")
    with pytest.raises(ValueError, match="in brackets would do nothing"):
        gl.fit(f"dist ~ {right}", cars)
    assert len(gl.fit("dist ~ (speed + I(speed**2 - 1)) - 1", cars).coef) == 2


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
        "dist ~ 2:speed",  # the coefficient of twice the speed would be called speed
        "dist ~ speed:0.5",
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
        ("np.cumsum(wt)", {"wt": [1]}, "whole column"),
        ("wt", {"wt": ["heavy"]}, "held numbers"),
        ("wt", [1, 2], "dict of columns"),
        ("I(wt - wt.mean())", {"wt": [1]}, "whole column"),
    ],
)
def test_predictions_that_would_be_wrong_are_refused(terms, new, message):
    fit = gl.fit(f"mpg ~ {terms}", mtcars)
    with pytest.raises(ValueError, match=message):
        fit.predict(new)


def gappy(seed):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.uniform(1, 9, (40, 3)), rng.permutation(40), ["y", "x", "z"])
    data["g"], data["flag"] = rng.choice(["a", "b", "c"], 40), rng.random(40) < 0.5
    data["date"] = pd.Timestamp("2020") + pd.to_timedelta(rng.integers(90, size=40), "D")
    for name in ("y", "z"):
        data.loc[rng.choice(40, 3), name] = np.nan
    return data


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("term", "make"),
    [
        ("I((x > 4) + (z > 3))", lambda d: (1 * (d.x > 4) + 1 * (d.z > 3)).where(d.z.notna())),
        ("I((x > 4) - flag)", lambda d: 1 * (d.x > 4) - 1 * d.flag),
        ("I(-(x > 4))", lambda d: -1 * (d.x > 4)),
        ("I(~flag & (x > 4))", lambda d: ~d.flag & (d.x > 4)),
        ("I(z.diff() > 0)", lambda d: np.sign(d.z.diff()).clip(0)),
        ("np.cumsum(z)", lambda d: d.z.cumsum()),
        ("z.diff()", lambda d: d.z.diff()),
        ("lag(z)", lambda d: d.z.shift()),
        ("z.fillna(0)", lambda d: d.z.fillna(0)),
        ("z.isna()", lambda d: d.z.isna()),
        ("z.rank()", lambda d: d.z.rank()),
        ("scale(z)", lambda d: (d.z - d.z.mean()) / d.z.std()),
        ("I(x - z.mean())", lambda d: d.x - d.z.mean()),
        ("I(x.groupby(g).transform('mean'))", lambda d: d.x.groupby(d.g).transform("mean")),
        ("x.apply(lambda v: np.sqrt(v))", lambda d: d.x**0.5),
        ("np.where(z > 4, 'Hi', 'ab')", lambda d: (d.z > 4).astype(float).where(d.z.notna())),
        ("C(date.dt.month)", lambda d: d.date.dt.month.astype("category")),
    ],
)
def test_a_term_is_the_column_made_first(seed, term, make):
    data = gappy(seed)
    fit, expected = gl.fit(f"y ~ {term}", data), gl.fit("y ~ made", data.assign(made=make))
    assert (fit.coef, fit.dropped) == (approx(expected.coef), expected.dropped)


@pytest.mark.parametrize(
    "terms",
    ["poly(z, 2)", "bs(z, df=4)", "cr(z, df=3)", "C(g, Sum) * center(z)", "C(date.dt.month) + z"],
)
def test_predictions_line_up_with_a_table_that_has_gaps(terms):
    data = gappy(0)
    fit = pickle.loads(pickle.dumps(gl.fit(f"y ~ {terms}", data)))
    assert (np.isnan(fit.predict_interval(data)[:, 0]) == data.z.isna()).all()
    expected = fit.by_row()["fitted"][data.y.notna()].to_numpy()
    assert fit.predict(data)[data.y.notna()] == approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    "name",
    ["yield", "lambda", "area (m²)", "I", "log", "x", "µg", "it's", 'a "b"', "a~b", "{a}", "a\\b"]
    + ["1", ".", "Intercept", "CD4-", 2020],
)
def test_any_name_works_in_backquotes(name):
    data, q = mtcars[["mpg", "wt", "hp"]].set_axis(["y", "CD4+", name], axis=1), f"`{name}`"
    fit = gl.fit(f"y ~ scale(`CD4+`) + scale({q}) + I({q}^2) + exp(-log({q}))", data)
    expected = gl.fit("mpg ~ scale(wt) + scale(hp) + I(hp^2) + I(1 / hp)", mtcars)
    assert fit.coef == approx(expected.coef)
    assert fit.predict(data[:2]) == approx(expected.fitted[:2])
    assert gl.fit(f"y ~ {q}", data).coef == approx(gl.fit("mpg ~ hp", mtcars).coef)
    assert gl.fit(f"log({q}) ~ .", data).names == ["Intercept", "y", "CD4+"]


@pytest.mark.parametrize("term", ["g", "C(g)"])
def test_the_baseline_is_first_in_a_dictionary(term):
    data = {"y": [1, 2, 3, 5], "g": ["Drug", "control", "Étude", "fast"]}
    assert gl.fit(f"y ~ {term}", data).names[1:] == [
        f"{term}[T.{level}]" for level in ("Drug", "Étude", "fast")
    ]


def test_a_computed_category_must_cover_every_row():
    with pytest.raises(ValueError, match="no category for row 0"):
        gl.fit("dist ~ pd.cut(speed, [5, 15, 30])", cars)


@pytest.mark.parametrize("term", ["I(am & wt > 3)", "{am | cyl == 4}", "I(log(wt) > 1 & hp < 99)"])
def test_a_comparison_beside_and_or_or_needs_brackets(term):
    with pytest.raises(ValueError, match="brackets round each comparison"):
        gl.fit(f"mpg ~ {term}", mtcars)


@pytest.mark.parametrize("term", ["I((am | vs) == 0)", "np.where(am & vs, wt > 2, 0)"])
def test_brackets_and_commas_part_a_comparison_from_and_or_or(term):
    assert gl.fit(f"mpg ~ {term}", mtcars).rank == 2
