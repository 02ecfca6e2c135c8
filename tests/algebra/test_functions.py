"""The built-in functions have one meaning: in the three tables, and wherever a line is typed."""

import mpmath
import pytest
import sympy as sp

from gausslik.algebra import Notation, attempt, verify
from gausslik.algebra.budget import Budget
from gausslik.algebra.evaluating import NoValue, Undefined, value_at
from gausslik.algebra.evaluating.functions import FUNCTIONS as EVALUATED
from gausslik.algebra.language.functions import FUNCTIONS
from gausslik.algebra.proving import Translator
from gausslik.algebra.proving.functions import FUNCTIONS as PROVED
from gausslik.questions import Derivation, Expression

S = Notation(real="a t", positive="u")
PLACES = [-2.5, -1, -0.25, 0, 0.25, 1, 3]


def line_of(name):
    return f"{name}({'2, ' * FUNCTIONS[name].parameters.count(',')}t)"


def value(text, t):
    return value_at(S._parse(text), S.vocabulary, {"t": t}, Budget())


def test_the_three_tables_list_the_same_functions():
    assert PROVED.keys() | {"sqrt"} == EVALUATED.keys() <= FUNCTIONS.keys()


@pytest.mark.parametrize("name", PROVED)
def test_sympy_the_prover_and_the_evaluator_agree_on_a_functions_values(name):
    t, compared = S.vocabulary.symbols["t"], 0
    stock = PROVED[name].function(*[2] * FUNCTIONS[name].parameters.count(","), t)
    proved = Translator(S.vocabulary, Budget()).scalar(S._parse(line_of(name)), {})
    for place in PLACES:
        try:
            found = value(line_of(name), place)
        except NoValue:
            continue
        for formula in (stock, proved):
            assert found == pytest.approx(complex(formula.subs(t, sp.Rational(place))), abs=1e-12)
        compared += 1
    assert compared >= 2


@pytest.mark.parametrize("name", [name for name in PROVED if FUNCTIONS[name].parameters == "x"])
def test_a_function_has_a_value_throughout_its_domain(name):
    for place in PLACES:
        tests = (f"Piecewise((1, {x}), (0, True))" for x in FUNCTIONS[name].domain)
        inside = all(value(test.replace("x ", "t ").replace("(x)", "(t)"), place) for test in tests)
        try:
            value(line_of(name), place)
            assert inside or FUNCTIONS[name].implied is not None
        except Undefined:
            assert not inside
        except NoValue:
            continue


@pytest.mark.parametrize("name", [name for name in PROVED if FUNCTIONS[name].parameters == "x"])
def test_a_slope_is_the_limit_of_differences(name):
    for place in (0.25, 1.5):
        try:
            slope = value(f"diff({line_of(name)}, t)", place)
        except NoValue:
            continue
        change = value(line_of(name), place + 1e-6) - value(line_of(name), place - 1e-6)
        assert mpmath.almosteq(slope, change / 2e-6, 1e-6, 1e-6)


@pytest.mark.parametrize(
    ("left", "right", "status"),
    [
        ("sinh(t)", "(exp(t) - exp(-t))/2", "proved"),
        ("cosh(t)^2 - sinh(t)^2 + t", "1 + t", "proved"),
        ("tanh(t/2)", "(exp(t) - 1)/(exp(t) + 1)", "proved"),
        ("1/cosh(t)", "sech(t)", "proved"),
        ("atan(t) + atan(-t) + t", "t", "proved"),
        ("erfc(t) + erf(t) + t", "1 + t", "proved"),
        ("ceiling(t)", "-floor(-t)", "proved"),
        ("sinh(2 t)", "2 sinh(t)", "refuted"),
        ("atan(t)", "t", "refuted"),
        ("floor(t)", "t", "refuted"),
        ("max(u, 5)", "u", "refuted"),
    ],
)
def test_a_claim_has_one_verdict_in_a_chapter_an_exercise_and_verify(left, right, status):
    assert S.check(f"{left} = {right}").status == status
    assert attempt(f"{left} = {right}").statuses == [status]
    question = Expression("x", answer=left, symbols={"t": "real", "u": "positive"})
    assert question.check(right).correct == (status == "proved")
    assert verify(question.formula(left), question.formula(right)).status == status


def test_a_formula_with_no_value_is_right_nowhere():
    assert "no point where both" in S.check("u = -sqrt(-u)**2").reason
    assert not Expression("x", answer="u", symbols={"u": "positive"}).check("-sqrt(-u)**2")
    working = Derivation("x", notation=S, start="2u - u", answer="u")
    assert not working.check("-sqrt(-u)**2")


def test_a_new_function_brings_its_conditions_and_its_slope():
    assert S.check("t = sin(asin(t))").conditions == (r"t \ge -1", r"t \le 1")
    assert S.check("diff(atan(a t), t) = a/(1 + a^2 t^2)")
    assert S.check("diff(log(cosh t), t) = tanh t")


def test_an_author_may_still_use_a_functions_name_for_their_own():
    s = Notation(real="floor sec beta")
    assert s.check("floor (sec + beta) = floor sec + floor beta")
    assert attempt("β(1 - p) = β - βp").statuses == ["proved"]


def test_a_root_of_an_inequalitys_two_sides_does_not_meet_it():
    s = Notation(real="m", positive="phi S")
    for factor in range(1, 30):
        lines = f"m^2 S + {factor} phi < {factor + 1} phi", "m^2 < phi/S"
        assert s.attempt(*lines).statuses == ["proved"]
