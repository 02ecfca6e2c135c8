"""Each kind of input, at each entry point."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import sparse

import gausslik as gl

x, Y = np.array([0.0, 1, 2, 3, 4]), [1, 3, 2, 6, 120]
X = np.column_stack([np.ones(5), x])

ENTRIES = {
    "rss": lambda y, w=None: gl.rss(y, x, weights=w),
    "loglik": lambda y, w=None: gl.loglik(y, x, sd=2, weights=w),
    "loglik_laplace": lambda y, w=None: gl.loglik_laplace(y, x, scale=2, weights=w),
    "loglik_student": lambda y, w=None: gl.loglik_student(y, x, scale=2, weights=w),
    "fit_linear": lambda y, w=None: gl.fit_linear(X, y, weights=w).loglik,
    "ridge": lambda y, w=None: gl.fit_linear(X, y, weights=w, penalty=1).loglik,
    "fit_curve": lambda y, w=None: gl.fit_curve(lambda x, a: a * x, x, y, [1], weights=w).loglik,
    "loglik_grid": lambda y, w=None: gl.loglik_grid(X, y, 1, 2, sd=3, weights=w),
}
every_entry = pytest.mark.parametrize("entry", ENTRIES.values(), ids=ENTRIES)

GOOD = [
    tuple,
    iter,
    pd.DataFrame,
    np.ma.array,
    lambda v: np.array(v, dtype=np.int8),
    lambda v: np.array(v, dtype=np.uint64),
    lambda v: np.array(v, dtype=np.float16),
    lambda v: np.array(v, dtype=">f8"),
    lambda v: np.array(v, dtype=object),
    lambda v: np.array(v)[:, None],
    lambda v: np.array(v)[:, None].view(np.matrix),
    lambda v: sparse.csr_array(np.array(v)[:, None]),
    lambda v: pd.Series(v, index=[*"edcba"], dtype="Int64"),
    lambda v: [Decimal(value) for value in v],
]
BAD = [
    ([], "empty"),
    (Y[:4], "Unequal lengths"),
    ([1], "Unequal lengths"),
    (np.ones((5, 2)), "shape"),
    ([[1, 2], [3]], "unequal lengths"),
    ([1, 2, np.nan, 4, 5], "row 2"),
    ([1, 2, 3, -np.inf, 5], "infinite in row 3"),
    ([1, None, 3, 4, 5], "row 1"),
    (np.ma.masked_equal(Y, 6), "row 3"),
    (list(np.ma.masked_equal(np.c_[Y], 6)), "row 3"),
    (pd.Series([1, 2, 3, 4, None], dtype="Int64"), "row 4"),
    (np.array(Y) + 1j, "complex"),
    ([*"12345"], "text"),
    (pd.Series([*"12345"]), "text"),
    (pd.Categorical(Y), "categories"),
    (pd.date_range("2020", periods=5), "dates"),
    (pd.Series(pd.date_range("2020", periods=5, tz="UTC")), "dates"),
    (np.array(Y, dtype="m8[s]"), "durations"),
    (np.array(Y) + 2**60, "cannot store exactly"),
    ([0.5, 1, 2, 3, 2**53 + 1], "cannot store exactly"),
    (set(Y), "set"),
    (dict(enumerate(Y)), "dict"),
]


@every_entry
def test_any_container_of_the_same_numbers_gives_the_same_answer(entry):
    for convert in GOOD:
        assert entry(convert(Y), convert(Y)) == approx(entry(Y, Y), rel=1e-12)


@every_entry
def test_bad_responses_and_weights_are_refused_with_the_cause(entry):
    for values, cause in BAD:
        with pytest.raises(ValueError, match=cause):
            entry(values)
        with pytest.raises(ValueError, match=cause):
            entry(Y, values)
    with pytest.raises(ValueError, match="row 1 .* negative"):
        entry(Y, [1, -1, 1, 1, 1])
    with pytest.raises(ValueError, match="Every weight is zero"):
        entry(Y, [0] * 5)


@every_entry
def test_series_in_different_orders_are_not_paired(entry):
    with pytest.raises(ValueError, match="different pandas indexes"):
        entry(pd.Series(Y), pd.Series(Y)[::-1])


@every_entry
def test_no_input_is_changed(entry):
    y, w = np.array(Y, dtype=float), np.array([1.0, 2, 0, 4, 5])
    entry(y, w), entry(y)
    assert (y.tolist(), w.tolist(), X[:, 1].tolist()) == (Y, [1, 2, 0, 4, 5], [0, 1, 2, 3, 4])


@pytest.mark.parametrize("weights", [None, [0, 1, 1, 1, 1]])
def test_a_bad_value_in_x_is_placed(weights):
    with pytest.raises(ValueError, match="X is missing .* row 3, column 1"):
        gl.fit_linear(np.where(X == 3, np.nan, X), Y, weights=weights)


def test_a_table_of_mixed_types_is_read_column_by_column():
    table = pd.DataFrame({"category": True, "x": pd.array(range(5), dtype="Int64")})
    assert gl.fit_linear(table, Y).coef == approx(gl.fit_linear(X, Y).coef)
    with pytest.raises(ValueError, match="Column 'x' of X .* cannot store exactly"):
        gl.fit_linear(table.assign(category=1.0, x=table["x"] + 2**60), Y)
