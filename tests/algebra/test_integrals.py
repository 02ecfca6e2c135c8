"""The prover's integrals of powers, which the evaluator cannot confirm, beside quadrature."""

import itertools

import mpmath
import pytest
import sympy as sp

from gausslik.algebra import attempt
from gausslik.algebra.budget import Budget
from gausslik.algebra.proving.calculus import integrate
from gausslik.algebra.proving.terms import Stuck

t = sp.Symbol("t", real=True)
POWERS = [-3, -2, sp.Rational(-3, 2), -1, sp.Rational(-1, 2), sp.Rational(1, 2)]
RANGES = [(0, 1), (1, 2), (2, 1), (-3, -2), (-2, 4), (1, sp.oo), (-sp.oo, -2), (-sp.oo, sp.oo)]


def area(body, ends):
    return integrate(sp.Integral(body, (t, *ends)), (), Budget())


@pytest.mark.parametrize("base", [t, 2 * t + 1, 3 - t, t**2 + 1, 2 * t**2 - t + 3])
def test_an_integral_that_is_worked_out_agrees_with_quadrature(base):
    worked = 0
    for power, ends in itertools.product(POWERS, RANGES):
        try:
            value = area(3 * base**power, ends)
        except Stuck:
            continue
        if value.is_number:
            found = mpmath.quad(sp.lambdify(t, 3 * base**power, "mpmath"), [*map(float, ends)])
            assert complex(found) == pytest.approx(float(value), rel=1e-6), (power, ends)
            worked += 1
    assert worked >= len(RANGES)


@pytest.mark.parametrize(
    ("body", "ends"),
    [(t**-2, (-1, 1)), (1 / t, (0, 1)), (1 / (t**2 - 1), (0, 2))],
)
def test_an_integral_that_diverges_gets_no_value(body, ends):
    assert not area(body, ends).is_number


@pytest.mark.parametrize("body", [sp.exp(t), t * sp.exp(2 * t), t**2 * sp.exp(1 - t)])
@pytest.mark.parametrize("ends", RANGES[:5])
def test_an_exponential_may_grow_between_finite_limits(body, ends):
    found = mpmath.quad(sp.lambdify(t, body, "mpmath"), ends)
    assert float(area(body, ends)) == pytest.approx(float(found))


def test_an_integral_is_not_split_into_two_that_diverge():
    with pytest.raises(Stuck, match="not known to converge"):
        area(1 / t, (1, sp.oo))
    whole, first, second = (f"integral({x}, t, 1, oo)" for x in ("1/t - 1/(t+1)", "1/t", "1/(t+1)"))
    assert attempt(f"{whole} = {first} - {second}").statuses == ["undecided"]
