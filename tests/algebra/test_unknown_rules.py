"""A step that rests on rules which the checker lacks gets no verdict. Its algebra still does."""

import pytest

from gausslik.algebra import attempt


@pytest.mark.parametrize(
    ("working", "named"),
    [
        ("p(x|m) p(m) = p(m|x) p(x)", "conditioning"),
        (r"p(\theta \mid y) \propto p(y \mid \theta) p(\theta)", "conditioning"),
        ("H(X) - H(X|Y)\n= H(Y) - H(Y|X)", "conditioning"),
        ("p(x, m)\n= p(x|m)", "conditioning"),
        ("vec(A + C)\n= vec(A) + vec(C)", "rules for vec"),
    ],
)
def test_the_rule_that_is_lacking_is_named(working, named):
    checked = attempt(working)
    assert checked.statuses == ["undecided"] and named in str(checked)


@pytest.mark.parametrize(
    ("working", "status"),
    [
        ("log(p(x|m) p(m))\n= log p(x|m) + log p(m)", "proved"),
        ("log(p(x|m) p(m))\n= log p(x|m) log p(m)", "refuted"),
        ("f(x|m)^2\n= f(x, m) f(x; m)", "proved"),
        ("f(|x|)\n= f(x)", "refuted"),
        ("L(2θ) = 2L(θ)", "refuted"),
    ],
)
def test_algebra_around_an_unknown_function_is_judged(working, status):
    assert attempt(working).statuses == [status]


def test_a_step_that_may_be_about_complex_numbers_is_not_refuted():
    assert attempt("(3 + 2i)/(1 - i) = (3 + 2i)(1 + i)/2").statuses == ["undecided"]
    assert attempt("sum(i, i, 1, n) = n(n - 1)/2").statuses == ["refuted"]
    assert attempt("(x_i + 1)^2 = x_i^2 + 1").statuses == ["refuted"]


def test_no_step_is_proved_on_the_condition_that_it_holds():
    assert attempt("c * 0.3^2 * 0.7^3\n= 20 * 0.09 * 0.343 * 2").statuses == ["undecided"]


def test_words_in_an_assumption_are_not_multiplied():
    checked = attempt("5p = 0.3", given="X is binomial n=5 p=0.3")
    assert "set aside" in str(checked) and checked.statuses != ["proved"]


def test_a_calculators_binomial_coefficient_is_read_unless_there_are_such_constants():
    assert attempt("5C2 * 0.3^2\n= 10 * 0.09").statuses == ["proved"]
    assert attempt("5C2 * 0.3^2\n= 20 * 0.09").statuses == ["refuted"]
    assert attempt("C1 + 4C2 + C2\n= C1 + 5C2").statuses == ["proved"]


def test_a_value_at_an_instant_does_not_make_its_rate_zero():
    lines = "A = pi r^2\ndA/dt = 2 pi r dr/dt\nwhen r = 5 and dA/dt = 10\ndr/dt = 1/pi"
    assert "refuted" not in attempt(lines).statuses
    assert attempt("y = 5x\ndy/dx = 4").statuses == ["refuted"]


def test_a_plus_beside_a_minus_may_be_both_signs():
    assert "Do you mean" in str(attempt("(x-3)^2=7\nx=3+-sqrt7"))
    assert attempt("(x-3)^2=7\nx=4+-sqrt7").statuses == ["refuted"]
