"""The evaluator's numbers, against mpmath's own functions, quadrature and differences."""

import math
import random
from fractions import Fraction

import mpmath as mp
import pytest

from gausslik.algebra import Notation
from gausslik.algebra.budget import Budget, BudgetExceeded
from gausslik.algebra.evaluating import value_at
from gausslik.algebra.evaluating.numbers import arithmetic as ar
from gausslik.algebra.evaluating.numbers import matrices
from gausslik.algebra.evaluating.numbers.random_variables import expectation
from gausslik.algebra.evaluating.numbers.reals import NoValue, ends, is_exact, middle
from gausslik.algebra.evaluating.points import Point
from gausslik.algebra.evaluating.variables import Variables

S = Notation(real="a b t", sequences="x", vectors={"v": "p"}, matrices={"A": "p p"})
DATA = {"a": Fraction(1, 2), "b": -2, "n": 3, "p": 3, "x": [1, 2, 4], "v": [1, 0, 2]}
DATA["A"] = [[2, 1, 0], [0, 1, 3], [1, 0, 1]]


def datum(key):
    found = DATA[key.name]
    for index in key.place:
        found = found[index - 1]
    return found


def plain(x):
    return x if is_exact(x) or type(x) is float else mp.libmp.to_float(middle(x), rnd="n")


def value(text):
    """Return a number, a vector's entries or a matrix's rows."""
    result = Point(Variables(S.vocabulary), datum, Budget())(S._parse(text))
    rows = [[plain(x) for x in row] for row in matrices.rows(result)]
    return rows if rows[0][1:] else [row[0] for row in rows] if rows[1:] else rows[0][0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sum(x[i], i)/n", Fraction(7, 3)),
        ("sum(1/0, i, 2, 1) + prod(1/0, i, 2, 1)", 1),
        ("sum(x[n], n, 1, 2)", 3),
        ("(1 + sqrt(2))**2*(1 - sqrt(2))**2 + 8**(2/3)", 5),
        ("diff(a**3*b**2, a, b)", -3),
        ("diff(prod(x[i] - 1, i), x[1])", 3),
        ("at(diff(t*abs(t), t), t=0)", 0),
        ("diff(a**4, a**2)", Fraction(1, 2)),
        ("binomial(5, 2) + binomial(2, 5) + factorial(3)", 16),
        ("det(A)", 5),
        ("inv(A)@A@v", [1, 0, 2]),
        ("diff(v.T@A@v, v, v.T)", [[4, 1, 1], [1, 2, 3], [1, 3, 2]]),
    ],
)
def test_a_rational_value_is_exact(text, expected):
    assert value(text) == expected and not isinstance(value(text), float)


@pytest.mark.parametrize(
    "text",
    ["0/(b + 2)", "0*log(b)", "sqrt(b)**2", "v[4]", "sum(1, i, 3, 1)"]
    + ["at(diff(max(t, 0), t), t=0)", "inv(A - A)", "factorial(b)"],
)
def test_a_line_with_no_value_says_so(text):
    with pytest.raises(NoValue):
        value(text)


def test_a_value_at_a_chosen_point_is_a_float_or_a_refusal():
    def at(text):
        return value_at(S._parse(text), S.vocabulary, {"t": 0.5}, Budget(10_000))

    assert at("8**(1/3)/3 + t") == pytest.approx(2 / 3 + 0.5)
    for text in ("1/(2*t - 1)", "oo", "integral(1/(1 + a**2), a, 0, 1)"):
        with pytest.raises(NoValue):
            at(text)
    with pytest.raises(BudgetExceeded):
        at("sum(i, i, 1, 10**12)")


@pytest.mark.parametrize(
    ("text", "function", "ends"),
    [
        ("t**3*exp(-3*t**2/2 + t)", lambda t: t**3 * mp.exp(-1.5 * t**2 + t), ["-oo", "oo"]),
        ("(t - 1)**4*exp(-t**2 - t)", lambda t: (t - 1) ** 4 * mp.exp(-(t**2) - t), ["2", "-1"]),
        ("t**2*exp(-abs(t - 1))", lambda t: t**2 * mp.exp(-abs(t - 1)), ["-oo", "1", "3"]),
        ("t*2**(-t)", lambda t: t * 2**-t, ["1", "oo"]),
    ],
)
def test_an_integral_agrees_with_quadrature(text, function, ends):
    expected = mp.quad(function, [float(end.replace("oo", "inf")) for end in ends])
    assert value(f"integral({text}, t, {ends[0]}, {ends[-1]})") == pytest.approx(float(expected))


@pytest.mark.parametrize(
    ("text", "term", "first"),
    [
        ("k**2*a**k", lambda k: k**2 / 2**k, 3),
        ("k**3*3**k/factorial(k)", lambda k: k**3 * 3**k / math.factorial(k), 2),
        ("k*3**k/factorial(k - 1)", lambda k: k * 3**k / math.factorial(k - 1), 1),
    ],
)
def test_an_infinite_sum_agrees_with_its_first_terms(text, term, first):
    assert value(f"sum({text}, k, {first}, oo)") == pytest.approx(sum(map(term, range(first, 90))))


@mp.workdps(120)
def test_every_interval_holds_the_true_value():
    unary = {name: getattr(mp, name) for name in ("exp", "log", "sin", "cos", "erf")}
    unary |= {"Gamma": mp.gamma, "abs": abs}
    binary = {ar.add: mp.fadd, ar.multiply: mp.fmul, ar.divide: mp.fdiv, ar.power: mp.power}
    rng, checked = random.Random(0), 0

    def both(depth):
        if not depth:
            top, bottom = rng.randint(-3, 9), rng.choice([1, 2, 2, 3])
            return ar.divide(top, bottom), mp.mpf(top) / bottom
        if rng.random() < 0.4:
            name, (ours, theirs) = rng.choice(list(unary)), both(depth - 1)
            return ar.apply(name, ours), unary[name](theirs)
        operation, (a, x), (b, y) = rng.choice(list(binary)), both(depth - 1), both(depth - 1)
        return operation(a, b), binary[operation](x, y)

    for _ in range(600):
        try:
            ours, theirs = both(rng.choice([2, 3]))
        except NoValue:
            continue
        low, high = map(mp.mp.make_mpf, ends(ours))
        slack = mp.mpf(10) ** -100 * (1 + abs(theirs))
        assert low - slack <= theirs.real <= high + slack
        checked += 1
    assert checked > 300


@pytest.mark.parametrize("style", range(3))
def test_a_law_has_the_moments_that_were_chosen(style):
    s = Notation(random="X Y U G", independent="U", normal="G")
    variables = Variables(s.vocabulary)
    variables.random = s.vocabulary.random
    chosen = {"mean": 2, "variance": 3, "covariance": Fraction(1, 2)}
    point = Point(variables, lambda key: chosen[key.role], Budget(), style=style)
    expected = {"E(X)": 2, "Var(Y)": 3, "Cov(X, Y)": Fraction(1, 2), "Var(U)": 3}
    expected |= {"E((G - 2)**3)": 0, "E((G - 2)**4)": 27}
    assert {text: point(s._parse(text)) for text in expected} == expected
    assert expectation(ar.power(point(s._parse("X")), 0)) == 1
