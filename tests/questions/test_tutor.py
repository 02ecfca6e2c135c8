"""The goal, the hints, the slips and the marks, on the book's own exercises and assignments."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from questions.test_blind_tutoring import assigned

from gausslik.algebra import Notation, attempt
from gausslik.algebra.language.multiplying_out import collected, regrouped, respelt
from gausslik.algebra.language.parsing import parse
from gausslik.questions import Derivation, Expression, Milestone, Number, check, hint
from gausslik.questions.exercises import find
from gausslik.questions.working.imitations import imitations

s = Notation(real="a b c m", positive="phi", sequences="x y")
s.define("xbar", "sum(x[i], i)/n")
SHORTCUT = Derivation(
    "shortcut",
    notation=s,
    start="sum((x[i] - xbar)*x[i], i)",
    answer=["sum(x[i]**2, i) - xbar*sum(x[i], i)", "sum(x[i]**2, i) - n*xbar**2"],
)
INTERCEPT = Derivation(
    "intercept",
    notation=s,
    start="diff(sum((y[i] - b - m*x[i])**2, i), b) = 0",
    answer=[
        ("-2*sum(y[i] - b - m*x[i], i) = 0", "differentiate each square"),
        ("sum(y[i], i) - n*b - m*sum(x[i], i) = 0", "split the sum"),
        "b = sum(y[i], i)/n - m*sum(x[i], i)/n",
    ],
)


@pytest.mark.parametrize(
    ("line", "is_goal"),
    [
        ("-n xbar xbar + Σx_j^2", True),
        ("n (Σx_i^2/n - xbar^2)", False),
        ("Σ(x_i - xbar)^2", False),
        ("Σx_i^2 - 2n xbar^2 + n xbar^2", False),
    ],
)
def test_the_goal_is_the_stated_line_and_nothing_that_resembles_it(line, is_goal):
    assert SHORTCUT.check(["Σx_i^2 - Σ x_i xbar", line]).correct is is_goal


def test_a_goal_may_be_regrouped_unless_that_was_the_task():
    assert INTERCEPT.check(["Σ(y_i - b - m x_i) = 0", "b = (Σy_i - m Σx_i)/n"])
    assert not check("ex-residual-maker", ["I - H - H + H H", "I - H - H + H"])
    factoring = Derivation("f", notation=s, start="a b + a c", answer="a (b + c)")
    assert factoring.check("(c + b) a") and not factoring.check("c a + b a")


def test_a_leap_is_no_trap():
    lines = ["phi/Q", "Var(Σ x_i y_i)/Q^2", "phi Σ x_i^2/Q^2", "phi/Q"]
    assert [bool(check("ex-origin-variance", lines[:k])) for k in (1, 2, 4)] == [False, False, True]
    assert hint("ex-origin-variance", lines[:1]).line == hint("ex-origin-variance").line


def test_a_hint_starts_from_where_the_reader_stands():
    assert repr(INTERCEPT.hint()).startswith("Differentiate each square. For the line")
    assert INTERCEPT.hint("Σ(b + m x_i - y_i) = 0").words == "Split the sum."
    last = INTERCEPT.hint("Σy_i - nb - mΣx_i = 0")
    assert last.words and last.line == "b = sum(y[i], i)/n - m*sum(x[i], i)/n"
    assert INTERCEPT.hint("Σy_i - b - mΣx_i = 0").words.startswith("First mend line 1.")
    assert INTERCEPT.hint(INTERCEPT.answer).line == ""
    with pytest.raises(ValueError, match="no hints"):
        hint("ex-one-share")


@pytest.mark.parametrize(
    ("working", "fault", "kind"),
    [
        ("(a - b)^2 ; = a^2 - 2ab - b^2", "- b^2", "sign"),
        ("a - (b - c + d) ; = a - b - c + d", "- c + d", "signs"),
        (r"(a + b)^2 ; = a^2 + \frac{ab}{2} + b^2", r"\frac{ab}{2}", "numerical factor"),
        ("sum(x_i + c, i) ; = Σx_i + c", "c", "factor is missing"),
        ("Var(aX) ; = a Var(X)", "a", "square is missing"),
        ("d/dx (x^3 + x) ; = 3x^3 + 1", "x^3", "power"),
        ("(a/b)/(c/d) ; = (b c)/(a d)", "(b c)/(a d)", "upside down"),
        ("(a + b)^2 ; = a^2 + b^2", "a^2 + b^2", "term is missing"),
        ("3x + 6 = 12 ; 3x = 18", "18", "number"),
        ("-2x < 6 ; x < -3", "<", "inequality"),
        ("(A B)' ; = A'B'", "A'B'", "order"),
    ],
)
def test_a_false_line_has_its_slip_found(working, fault, kind):
    given = "A: n by n; B: n by n" * ("A" in working)
    slip = attempt(working, given=given).rows[-1].slip
    assert slip.fault == fault and kind in slip.kind
    assert attempt(
        [working.partition(";")[0], "= " * ("; =" in working) + slip.mended], given=given
    ).statuses == ["proved"]


@pytest.mark.parametrize(
    ("before", "after"),
    [("(R - S)/(S/(n - p)) <= t^2", "R/S <= 1 + t^2*(n - p)"), ("R/(n - p)/S", "= R*(n - p)/S")],
)
def test_a_slip_that_is_hidden_where_n_less_p_is_1_is_found(before, after):
    t = Notation(positive="R S t", counts="p")
    slip = t.attempt(before, after, given="n > p").rows[-1].slip
    assert slip.fault == "(n - p)" and "wrong side of the fraction" in slip.kind


def test_a_slip_is_named_in_an_exercise_and_in_a_formula_but_not_mended_unasked():
    verdict = check("ex-origin-variance", ["Var(Σ x_i y_i)/Q^2", "φ Σx_i² / Q"])
    assert [step["fault"] for step in verdict.steps] == ["", "Q"]
    assert "Q^{2}" in verdict.steps[1]["slip"]["mended"] and "Q^" not in verdict.message
    formula = Expression(
        "f", answer="-log(2*pi*phi)/2 - e**2/(2*phi)", symbols={"e": "real", "phi": "positive"}
    )
    assert formula.check("-ln(2πφ) - e²/(2φ)").slip["fault"] == "-ln(2πφ)"
    assert formula.check("e + φ").slip is None


def test_a_counterexample_uses_the_names_that_were_typed():
    t = Notation(sequences="x eps", positive="phi", independent="eps", moments="Var(eps[i]) = phi")
    t.define("Q", "sum(x[i]**2, i)")
    t.define("mhat", "sum(x[i]*eps[i], i)/Q")
    words = t.check("Var(mhat) = phi + 1/Q").counterexample
    assert "Q = " in words and r"\phi = " in words and "eps" not in words and len(words) < 120


def test_a_number_to_two_figures_is_close():
    assert Number("x", answer=1.4567, decimals=2).check(1.5).message.startswith("Close.")


def test_a_wrong_derivative_with_the_right_root_is_not_full_working():
    verdict = check("ex-where-to-measure", "V/(K+x)^2 - V/(2x(K+x)) = 0 ; x = K")
    assert not verdict and "the derivative worked out" in verdict.message
    assert check("ex-where-to-measure", "V(K - x)/(K+x)^3 = 0 ; x = K")


POINTER = "sum(e_i^2 - (e_i - d)^2)/(2φ) ; sum(2 d e_i - d^2)/(2φ) ; n d (2 ebar - d)/(2φ)"
APART = """top = log(prod(exp(-(e_i - d)^2/(2φ)))) = -sum((e_i - d)^2)/(2φ)
bottom = log(prod(exp(-e_i^2/(2φ)))) = -sum(e_i^2)/(2φ)
gain = top - bottom = (2d Σe_i - n d^2)/(2φ) = n d (2 ebar - d)/(2φ)"""
LATE_PRODUCT = """log(prod(1/y_i) (2πφ)^(-n/2) exp(-RSS/(2φ)))
log(prod(1/y_i)) - n/2 log(2πφ) + log(exp(-RSS/(2φ)))
-Σ log(y_i) - n/2 log(2πφ) - RSS/(2φ)"""


@pytest.mark.parametrize(
    ("label", "working", "credit", "doubted"),
    [
        ("forecast", "phi(1+1/n) ; phi + phi/n", 0, False),
        ("second-reading", "phi/2 + rho phi/2 ; phi(1 + rho)/2", 0, False),
        ("two-results", "(u^2 - 2uv + v^2)/(a + b) ; (u - v)^2/(a + b)", 0, False),
        ("two-results", "u+v+a+b+a-a ; u+v+a+b", 0, False),
        ("forecast", "Var(Z) + Var(Y_1)/n ; phi + phi/n", 0, True),
        ("pointer", APART, 1, False),
        (
            "pointer",
            POINTER.replace("sum(e_i^2 - (e_i - d)^2)", "(sum e_i^2 - sum (e_i - d)^2)"),
            1,
            False,
        ),
        ("extra-term", LATE_PRODUCT, 1, False),
        (
            "forecast",
            "Var(Z - (Y_1 + … + Y_n)/n) ; Var(Z) + (Var(Y_1) + … + Var(Y_n))/n² ; φ + φ/n",
            1,
            False,
        ),
        (
            "second-reading",
            "(Var(U) + Var(V) + 2Cov(U,V))/4 ; (2φ + ρφ)/4 ; φ(2 + ρ)/2",
            1 / 3,
            True,
        ),
    ],
)
def test_the_assignments_mark_what_is_sure(label, working, credit, doubted):
    verdict = assigned()[label].check(working)
    assert (verdict.credit, bool(verdict.doubt)) == (pytest.approx(credit), doubted), verdict


def test_no_imitation_of_working_is_paid_in_any_assignment():
    questions = [x for x in assigned().values() if isinstance(x, Derivation)]
    assert len(questions) == 5
    for question in questions:
        for lines in imitations(question.scheme):
            verdict = question.check(lines)
            assert {step["status"] for step in verdict.steps} == {"proved"}, lines
            assert verdict.doubt or not verdict.credit, lines


def test_a_milestone_can_say_what_is_still_there():
    t = Notation(real="u v", random="U V")

    def is_met(line, **form):
        return Milestone("", **form).is_met(parse(line, t.vocabulary), t.vocabulary)

    assert is_met("Var(U) + Cov(U, V)", outside={"Var": "U V"})
    assert not is_met("Var(U + V)/4", outside={"Var": "U V"})
    assert is_met("(u - v) + (v - u)^2", twice="u - v") and not is_met("(u - v)^2", twice="u - v")


def test_each_exercise_gives_a_reason_of_its_own_for_every_step():
    labels = ["ex-flat-line-rss", "ex-origin-variance", "ex-complete-square"]
    assert all(line.reason for label in labels for line in find(label).scheme.model[1:])


FORMULAS = st.recursive(
    st.sampled_from(["a", "b", "phi", "2", "3", "sum(x[i], i)", "sum(a*x[i] + 1, i)"]),
    lambda part: (
        st.builds("({} {} {})".format, part, st.sampled_from("+-*/"), part)
        | st.builds("({})^{}".format, part, st.sampled_from(["2", "(-1)", "(1/2)"]))
    ),
    max_leaves=4,
)


@given(FORMULAS, FORMULAS, st.sampled_from([respelt, regrouped, collected]))
@settings(max_examples=300, derandomize=True, deadline=None)
def test_lines_that_multiply_out_alike_are_never_refuted(first, second, terms_of):
    for other in (second, f"({first}) * ({second}) / ({second})", f"({first})/2 + 0.5*({first})"):
        if terms_of(parse(first, s.vocabulary), s.vocabulary) == terms_of(
            parse(other, s.vocabulary), s.vocabulary
        ):
            assert s.check(f"{first} = {other}").status != "refuted"


PEAK = Derivation(
    "peak",
    notation=Notation(positive="phi RSS"),
    start="argmax(-n/2*log(phi) - RSS/phi, phi)",
    answer=["argmin(n*log(phi) + 2*RSS/phi, phi)", "2*RSS/n"],
)


@pytest.mark.parametrize(
    "working",
    [
        "diff(-n/2*log(phi) - RSS/phi, phi) = 0; -n/(2phi) + RSS/phi^2 = 0; phi = 2 RSS/n",
        "-n/(2phi) + RSS/phi^2 = 0; n phi = 2 RSS; so phi_hat = 2 RSS/n",
        "d/dphi (-n/2 log(phi) - RSS/phi) = -n/(2phi) + RSS/phi^2 = 0; phi = 2RSS/n",
        "d/dphi (-n/2 log(phi) - RSS/phi) = -n/(2phi) + RSS/phi^2; RSS/phi^2 = n/(2phi); 2RSS/n",
        "l = -n/2 log(phi) - RSS/phi; dl/dphi = -n/(2phi) + RSS/phi^2; dl/dphi = 0; phi = 2RSS/n",
        "argmin(n log(phi) + 2RSS/phi, phi); set n/phi - 2RSS/phi^2 = 0; phi = 2RSS/n; 2RSS/n",
    ],
)
def test_an_optimum_may_be_found_by_setting_the_slope_to_zero(working):
    assert PEAK.check(working.split("; ")).correct


@pytest.mark.parametrize(
    ("working", "line"),
    [
        ("-n/(2phi) - RSS/phi^2 = 0; phi = -2RSS/n", 1),
        ("-n/(2phi) + RSS/phi^2 = 0; phi = RSS/n", 2),
        ("d/dphi (-n/2 log(phi) - RSS/phi) = -n/phi + RSS/phi^2", 1),
    ],
)
def test_a_slip_in_setting_the_slope_to_zero_is_one_slip(working, line):
    reply = PEAK.check(working.split("; "))
    assert f"Line {line} is false" in reply.message and "another" not in reply.message


@pytest.mark.parametrize(
    ("notation", "start", "working"),
    [
        (
            Notation(real="a b"),
            "argmin((a - 1)**2 + (a + b)**2, a, b)",
            ["2(a - 1) + 2(a + b) = 0", "2(a + b) = 0", "b = -a", "a = 1", "(1, -1)"],
        ),
        (
            Notation(vectors={"y": "n", "b": "n"}),
            "argmin(norm(y - b)**2, b)",
            ["-2(y - b) = 0", "b = y"],
        ),
    ],
)
def test_each_slope_of_an_optimum_may_be_set_to_zero(notation, start, working):
    answer = working[-1].removeprefix("b = ")
    assert Derivation("d", notation=notation, start=start, answer=[answer]).check(working).correct


@pytest.mark.parametrize("label", ["double-dispersion", "origin-variance", "estimate-new-rss"])
def test_a_line_with_something_left_to_cancel_is_not_the_goal(label):
    scheme = find(f"ex-{label}").scheme
    met = [scheme.goal.is_met(line.tree, scheme.vocabulary) for line in scheme.model]
    assert met == [False] * (len(met) - 1) + [True]
