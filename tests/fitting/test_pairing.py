"""Values that carry labels, masks or gaps must stay with the row or column they belong to."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import gausslik as gl

cars = gl.datasets.load("mtcars")
X, y = cars[["wt", "hp"]], cars["mpg"]


def test_a_mask_counts_in_any_row():
    with pytest.raises(ValueError, match="row 1, column 1"):
        gl.fit_linear([[1, 2], np.ma.array([1, 3], mask=[0, 1]), [1, 5]], [1, 2, 4])


def test_a_list_of_series_must_share_an_index():
    with pytest.raises(ValueError, match="different pandas indexes"):
        gl.fit_many(X.to_numpy(), [y, y[::-1]])


def test_a_gap_does_not_hide_the_rounding_of_large_integers():
    t = pd.Series([2**60 + 1, 2**60 + 3, None, 2**60 + 9], dtype="Int64")
    with pytest.raises(ValueError, match="cannot store exactly"):
        gl.fit("y ~ t", {"y": [1, 2, 4, 3], "t": t})


@pytest.mark.parametrize("names", [{"a", "b"}, ["a", "a"], "ab", 2])
def test_names_are_ordered_and_different(names):
    with pytest.raises(ValueError, match="names must list 2"):
        gl.fit_linear(X, y, names=names)


@pytest.mark.parametrize("kind", [dict, pd.Series])
def test_penalties_go_by_name(kind):
    fit = gl.fit_linear(X, y, penalty=kind({"hp": 0, "wt": 9}))
    assert fit.coef == approx(gl.fit_linear(X, y, penalty=[9, 0]).coef)


def test_new_rows_go_by_name():
    fit, swapped = gl.fit_linear(X.to_numpy(), y, names=["wt", "hp"]), X[["hp", "wt"]]
    assert fit.predict(swapped) == approx(fit.fitted)
    assert fit.predict([swapped.iloc[0]]) == approx(fit.fitted[:1])


@pytest.mark.parametrize("term", ["I(wt - wt[0])", "I(wt - wt.iloc[0])"])
def test_a_term_that_picks_a_row_keeps_it_for_new_rows(term):
    fit = gl.fit(f"mpg ~ {term}", cars)
    assert fit.predict(cars[5:7]) == approx(fit.fitted[5:7])


@pytest.mark.parametrize(
    ("right", "message"),
    [
        ("wt + hp - hq", "no column called 'hq'"),
        ("wt + hp - (wt + `h p`)", "no column called 'h p'"),
        ("sqrt(wt, hp)", "Cannot evaluate"),
        ("pd.cut(wt, [2, 3, 9])", "no category"),
        ("C(cyl.map({4: 'few', 8: 'many'}))", "no category"),
    ],
)
def test_nothing_in_a_formula_is_passed_over(right, message):
    with pytest.raises(ValueError, match=message):
        gl.fit(f"mpg ~ {right}", cars)


def test_a_new_row_outside_every_bin_is_refused():
    with pytest.raises(ValueError, match="no category"):
        gl.fit("mpg ~ pd.cut(wt, [0, 3, 9])", cars).predict({"wt": [10]})


def test_a_logarithm_takes_a_base():
    assert gl.fit("mpg ~ log(wt, 2)", cars).coef == approx(gl.fit("mpg ~ log2(wt)", cars).coef)


def test_an_interval_reads_its_arguments_once_and_in_any_form():
    fit = gl.fit("mpg ~ wt", cars, noise="laplace")
    expected = fit.predict_interval({"wt": [2, 3]}, 0.9)
    assert fit.predict_interval({"wt": iter([2, 3])}, Decimal("0.9")) == approx(expected)


def test_a_grid_and_its_spreads_must_agree_in_shape():
    with pytest.raises(ValueError, match="np.meshgrid"):
        gl.loglik_grid(X, y, [1, 2], [3, 4], sd=[1, 2, 3])
