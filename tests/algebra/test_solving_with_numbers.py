"""An equation in one unknown fixes that unknown, so its value is checked and not taken on trust."""

import pytest

from gausslik.algebra import attempt


@pytest.mark.parametrize(
    ("first", "right", "wrong"),
    [
        ("2x = 3.0", "x = 3.0/2 = 1.5", "x = 3.0*2 = 6"),
        ("2x = 10", "x = 10/2 = 5", "x = 10*2 = 20"),
        ("2x + 1 = 3.5", "2x = 3.5 - 1", "2x = 3.5 + 1"),
        ("ln(2) = 5.2 k", "k = 0.693/5.2", "k = 0.693*5.2"),
        ("(x - 50)/10 = 1.645", "x = 50 + 1.645*10", "x = 50 - 1.645*10"),
        ("V = 2.0\nR = 4.0\nI R = V", "I = 2.0/4.0", "I = 2.0*4.0"),
        ("1/f = 1/20 + 1/30\n1/f = 5/60", "f = 60/5", "f = 5/60"),
        ("3x^2 = 1", "x^2 = 0.333", "x^2 = 0.35"),
        ("3(x - 5)^2 = 1", "(x - 5)^2 = 0.333", "(x - 5)^2 = 0.25"),
        ("3/(x - 2) = 1", "1/(x - 2) = 0.333", "1/(x - 2) = 0.03"),
        ("exp(-5k) = 0.5", "-5k = -0.693", "-5k = 0.693"),
        ("1.5 sin(t) = 0.74", "sin(t) = 0.4933", "sin(t) = 0.111"),
        ("0.98/sqrt(n) <= 0.03", "sqrt(n) >= 32.67", "sqrt(n) <= 32.67"),
        ("x/3 + y = 1", "0.333 x + y = 1", "0.667 x + y = 1"),
        ("x/2 + 1 = 3.1", "0.5 x = 2.1", "0.5 x = 2.2"),
        ("3x = 1", "0.333 = x", "3.0 = x"),
        ("3x + 3 = 1", "x + 1 = 0.333", "x + 1 = 0.4"),
        ("2x + 6 = 0", "x = -3", "x = -6"),
        ("2x = 0.1", "x = 5%", "x = 6%"),
        ("2x = 10%", "x = 0.10/2", "x = 0.10*2"),
        ("2x = 3.0 km", "x = 1500 m", "x = 150 m"),
        ("dR/R = 0.1/2\n= 0.05", "= 5%", "= 50%"),
        ("mgh = m v^2/2", "gh = v^2/2", "gh = v^2"),
    ],
)
def test_the_next_line_is_proved_or_refuted(first, right, wrong):
    assert set(attempt(f"{first}\n{right}").statuses) == {"proved"}
    checked = attempt(f"{first}\n{wrong}")
    assert "refuted" in checked.statuses
    assert not any(checked.missing)


def test_a_difference_that_earlier_rounding_explains_is_not_called_false():
    assert attempt("sqrt(n) >= 32.67\nn >= 1067.1").statuses == ["undecided"]


def test_the_summary_does_not_refute_a_step_that_lacks_an_assumption():
    text = str(attempt("Var(X + Y)\n= Var(X) + Var(Y)"))
    assert "without more assumptions" in text
    assert "refuted" not in text


def test_the_links_of_a_double_inequality_may_rest_on_each_other():
    assert attempt("1 < 10/x < 5\n2 < x < 10").statuses == ["proved"]
    wrong = attempt("1 < 10/x < 5\n2 < x < 9")
    assert wrong.statuses == ["refuted"]
    assert wrong.rows[-1].counterexample.startswith("At $x = 9$, the old formula holds")


def test_a_double_inequality_has_the_conditions_of_both_links():
    assert attempt("3 < 3x < 7\n1 < x < 2.33").conditions == ((r"\text{rounding}",),)


@pytest.mark.parametrize(
    ("line", "right", "wrong"),
    [
        ("200!", "7.89*10^374", "1.23*10^380"),
        ("1/200!", "1.27*10^(-375)", "2.27*10^(-375)"),
        ("10^400/3", "3.33e399", "4.33e399"),
    ],
)
def test_rounding_is_judged_beyond_the_range_of_a_float(line, right, wrong):
    assert attempt(f"{line}\n= {right}").statuses == ["proved"]
    assert attempt(f"{line}\n= {wrong}").statuses == ["refuted"]


@pytest.mark.parametrize("power", [40, 68, -49])
def test_a_rounded_root_may_be_huge_or_tiny(power):
    start = f"3x = 1.0*10^({power})"
    assert attempt(f"{start}\nx = 3.33*10^({power - 1})").statuses == ["proved"]
    assert attempt(f"{start}\nx = 3.33*10^({power})").statuses == ["refuted"]
