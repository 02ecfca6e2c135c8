"""A verdict is about what the writer meant, and working is read as a small document."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gausslik.algebra import Notation, NotationError, attempt
from gausslik.questions import Derivation


def verdicts(working, assumed=()):
    """Return each step's status, or "missing" if the reply names what the step lacks."""
    checked = attempt(working.replace(" ; ", "\n"), given=assumed)
    pairs = zip(checked.statuses, checked.missing, strict=True)
    return " ".join("missing" if lacks else status for status, lacks in pairs)


SOUND = [
    ("y_t = a y_{t-1} + e_t ; = a(a y_{t-2} + e_{t-1}) + e_t", "y_{t-1} = a y_{t-2} + e_{t-1}"),
    ("y_t ; = a^3 y_{t-3} + a^2 e_{t-2} + a e_{t-1} + e_t", "y_t = a y_{t-1} + e_t"),
    ("y_t - y_{t-1} ; = b(x_t - x_{t-1})", "y_t = a + b x_t"),
    ("h = a x ; out = b h ; out = a b x", ""),
    ("diff(integral(exp(t),t,0,x),x) = exp(x)", ""),
    (r"d/dx \int_{-\infty}^x exp(-t^2/2) dt = exp(-x^2/2)", ""),
    ("integral(f(t),t,0,2) = integral(f(t),t,0,1) + integral(f(t),t,1,2)", ""),
    ("k binomial(n,k) = n binomial(n-1,k-1)", ""),
    ("Gamma(a + 1) = a Gamma(a)", "a > 0"),
    ("d/dp (k log p + m log q) = k/p - m/q", "q = 1 - p"),
    ("diff(e'e, beta) = -2X'e", "e = y - X beta"),
    ("f(2) = 4", "f(x) = x^2"),
    ("sum(w_t,t,1,n) > 0", "w_t > 0"),
    ("x_1 + x_2 > 0", "x_i > 0"),
    ("Var(Xbar) = s^2/n", "Var(X_i) = s^2, Cov(X_i,X_j) = 0"),
    ("E[aX] ; = aE[X]", ""),
    ("Var(X) = EX^2 - (EX)^2", ""),
    (r"\mathbb{E}_\theta[X+c] = \mathbb{E}_\theta[X] + c", ""),
    (r"\sum_{i=1}^n (X_i - \bar{X}_n) = 0", ""),
    ("a/b = c ; a = b c", ""),
    ("d/dλ (-nλ + Σx_i ln λ) = 0 ; -n + Σx_i/λ = 0 ; λ = Σx_i/n ; λ̂ = x̄", ""),
    ("Var(Xbar) = σ^2/n", "X_i ~ N(mu, σ^2), X_i independent"),
    ("Var(Xbar) = Var(X_1)/n", "X_i iid"),
    ("Var(sum(X_i)) = sum(Var(X_i))", "X_1, ..., X_n independent"),
    ("log L1 = -a^2 ; log L0 = -b^2 ; gain = log L1 - log L0 ; = (b - a)(b + a)", ""),
    ("Σ(e_i - 1) ; = Σe_i - n ; since Σe_i = n ebar ; = n ebar - n", ""),
    ("(a + b)^2 ; = a^2 + 2ab + b^2 ;  ; (a - b)^2 ; = a^2 - 2ab + b^2", ""),
    ("l(λ) = s ln λ - nλ ; dl/dλ = s/λ - n ; l''(λ) = -s/λ^2", ""),
    ("l(m) = -(y - m)^2/2 - log(2pi)/2 ; = m y - m^2/2 + const", ""),
    ("L(p) = binomial(n, k) p^k (1-p)^(n-k) ; ∝ p^k (1-p)^(n-k)", "0 < p < 1"),
    (r"a\cdot\bar{x} + \log\mathrm{RSS} = \log\mathrm{RSS} + \bar{x} a", ""),
    (r"{n \choose k} = \lbrack binomial(n, k) \rbrack", ""),
    (r"\nabla_\theta \theta^2 = 2\theta", ""),
    ("f(x) = x^3 ; f'(x) = 3x^2", ""),
    ("z = w x ; p = z^2 ; ∂p/∂z = 2z ; ∂p/∂w = 2zx", ""),
    ("x^2 = 4 ; x = ±2", ""),
    ("3x = 1 ; x = 0.333", ""),
    ("m/2 = 0.5 m", ""),
    ("rate/2 = 0.5 rate", ""),
    ("v = 1500/2 = 750 m/s = 0.75 km/s", ""),
    ("integral(1/(pi*(1 + x^2)), x, -oo, oo) = 1", ""),
    (r"\beta\frac{a}{c} ; = a β/c", ""),
    ("log-odds = x^2 - (x - a)^2 ; = 2ax - a^2", ""),
    ("x½ ; = x/2", ""),
    ("R2_r + 1 ; = 1 + R2_r", ""),
    ("Cov(X + Y, X - Y) ; = 0", "X and Y have the same variance"),
    ("m g - M g ; = g(m - M)", ""),
    ("(X'X)^{-1}X'(Xβ + u) ; = β + (X'X)^{-1}X'u", "X is n by k"),
    ("log(a b) ; = log a + log b (log of product = sum of logs)", "a, b > 0"),
    ("(a - b)^2 = ; a^2 ;     - 2ab + b^2 = ; b^2 - 2ab + a^2", ""),
    ("(a - b)^2 ; a^2 + b^2 ;     - 2ab", ""),
    ("S = Σ(y_i - m)^2 ; Σ(y_i - m) = 0 ; m = ybar", ""),
]
SLIPS = [
    ("y_t ; = a(a y_{t-2} + e_t) + e_t", "y_t = a y_{t-1} + e_t"),
    ("y_t = a y_{t-1} + e_t ; = a(a y_{t-2} + e_t) + e_t", ""),
    ("h = a x ; out = b h ; out = a x + b", ""),
    ("A B x ; = B A x", "A, B are d by d matrices"),
    ("A B x ; = B A x", "A, B ∈ ℝ^{n×n}"),
    ("A B x ; = B A x", "A, B square matrices of the same size"),
    ("integral(1/x, x, 1, 2) = 1", ""),
    ("Cov(X + Y, X - Y) ; = 0", "X and Y have the same mean"),
    ("f(x + y) ; = f(x) + f(y)", ""),
    ("diff(integral(exp(t),t,0,x),x) = 0", ""),
    ("d/dp (k log p + m log q) = k/p", "q = 1 - p"),
    ("diff(e'e, beta) = 0", "e = y - X beta"),
    ("f(2) = 5", "f(x) = x^2"),
    ("Var(Xbar) = 0", "Var(X_i) = s^2, Cov(X_i,X_j) = 0"),
    (r"\overline{x^2} - \bar{x}^2 = 0", ""),
    (r"\mathbf{A}\mathbf{B} = \mathbf{B}\mathbf{A}", ""),
    ("L(2 theta) = 2 L(theta)", ""),
    ("log(x^2) = log(4) ; 2log(x) = log(4)", ""),
    ("x/(x - 1) = 1/(x - 1) ; x = 1", ""),
    ("x^2 = x ; x = 1", ""),
    ("V(2X) = 2 V(X)", ""),
    ("l(m) = -(y - m)^2/2 ; = m y - m^2 + const", ""),
    ("L(p) = p^k (1-p)^(n-k) ; ∝ p^k", "0 < p < 1"),
    ("3x = 1 ; x = 0.35", ""),
    ("Var(X) - 2Cov(X, Y) = 0.04 - 0.03", "Var(X) = 0.04, Cov(X, Y) = -0.015"),
    ("v = 1500/2 = 750 m/s = 7.5 km/s", ""),
    ("y = 2x + 1 ; y - 1 = 3x ; x = (y - 1)/3", ""),
]


@pytest.mark.parametrize(("working", "assumed"), SOUND)
def test_sound_working_is_proved(working, assumed):
    assert set(verdicts(working, assumed).split()) == {"proved"}


@pytest.mark.parametrize(("working", "assumed"), SLIPS)
def test_a_slip_is_refuted(working, assumed):
    assert "refuted" in attempt(working.replace(" ; ", "\n"), given=assumed).statuses


@pytest.mark.parametrize(
    ("working", "missing"),
    [
        ("sqrt(x^2) = x", "x > 0"),
        ("σ sqrt(2π) = sqrt(2πσ^2)", "sigma > 0"),
        ("Var(X + Y) = Var(X) + Var(Y)", "X, Y independent"),
        ("Var(Xbar)\n= (1/n^2) sum(Var(X_i))", "X_i independent"),
        ("p - p^2 = p q", "q = 1 - p"),
    ],
)
def test_what_is_missing_comes_first_and_can_be_typed_back(working, missing):
    checked = attempt(working)
    assert (checked.statuses, checked.missing) == (["refuted"], ((missing,),))
    assert checked.rows[-1].counterexample.startswith(f"It follows if you assume `{missing}`")
    assert attempt(working, given=missing).statuses == ["proved"]


def test_a_name_that_nothing_defines_is_named():
    assert attempt("(a + b)^2\n= a^2 + r").missing == (("r = …",),)


@pytest.mark.parametrize(
    ("working", "assumed"),
    [
        ("sum (e_i - d)^2\n= sum(e_i^2) - 2d sum(e_i) + n d^2", ""),
        ("Var(X) = E(X - mu)^2", "mu = E(X)"),
        ("2e+3e = 5e", ""),
    ],
)
def test_two_ordinary_readings_get_a_question(working, assumed):
    [row] = attempt(working, given=assumed).rows
    assert row.status == "undecided" and row.counterexample.count("$") == 4


def test_a_line_with_one_possible_reading_gets_it():
    assert verdicts("4500 = 4.5 x 10^3") in ("proved", "undecided")
    assert verdicts("k = exp(-E/RT) ; ln k = -E/(R T)") == "proved"
    with pytest.raises(NotationError, match="Do you mean"):
        attempt("k = exp(-E/RT)\nln k = -E T/R")


@pytest.mark.parametrize("working", ["Cov(X, c) = 0", "E(x w) = E(x) w"])
def test_a_guessed_constant_is_the_first_thing_said(working):
    checked = attempt(working)
    assert checked.statuses == ["proved"] and checked.note.startswith("If $")


@pytest.mark.parametrize("working", ["Cov(X, u) = 0", "E(x w) = E(x) E(w)"])
def test_a_guess_gives_no_plain_proof(working):
    checked = attempt(working)
    assert checked.statuses != ["proved"] or checked.note.startswith("If $")


@pytest.mark.parametrize(
    ("working", "assumed"),
    [
        (
            "Var((U+V)/2) ; = phi(1 + rho)/2 ; <= phi",
            "Var(U) = phi, Var(V) = phi, Cov(U,V) = rho phi",
        ),
        ("a'S a >= 0", "Var(e) = S"),
        ("E(X^3) = λ^3 + 3λ^2 + λ", "X ~ Poisson(λ)"),
    ],
)
def test_a_counterexample_uses_nothing_that_the_writer_excluded(working, assumed):
    assert "refuted" not in attempt(working.replace(" ; ", "\n"), given=assumed).statuses


@pytest.mark.parametrize(
    ("working", "words"),
    [
        ("x_{(1)} - x_1 = 0", "order statistic"),
        (r"\log_{(2)}(q) = 1", "in brackets"),
        ("x^{(i)} x^{(j)} = x^{i+j}", "x is a sequence"),
        ("E(Y | X) = E(Y)", "Conditional"),
        ("1 - P(X > 1)\n= P(X <= 1)", "probabilities of events"),
    ],
)
def test_what_stays_out_is_refused_by_name(working, words):
    with pytest.raises(NotationError, match=words):
        attempt(working)


def test_the_note_says_what_was_taken_on_trust():
    checked = attempt("let d = a - b\nnow square it\nd^2 = a^2 - 2ab + b^2")
    assert [row.status for row in checked.rows] == ["defined", "remark", "proved"]
    assert "Line 1 is taken as a definition. Line 2 is taken as a remark." in checked.note


def test_sigma_squared_is_read_as_phi():
    names = Notation(real="y", positive="phi")
    assert names.attempt("y/(2φ)\n= y/(2σ²)\n= y/σ^2").statuses == ["proved", "refuted"]


def test_a_derivative_is_read_where_d_is_a_name():
    assert Notation(real="d beta").attempt("d/dβ β^2\n= 2β").statuses == ["proved"]


def test_a_rounded_step_is_not_said_to_be_proved_symbolically():
    assert attempt("2σ sqrt(2 ln(2))\n= 2.355σ").note.startswith("Checked numerically.")


@pytest.mark.parametrize(
    "text",
    [
        "sqrt(2) x^2/y\n= 1.274 x + 0y",  # as x/y is 0.901 wherever the names grow together
        "3y = x^2/z\ny = 0.3x + 0z",
        "sqrt(2) max(x, y)\n= 1.414y + 0x",
    ],
)
def test_a_rounded_step_must_hold_as_each_name_moves_alone(text):
    assert attempt(text).statuses == ["refuted"]


@pytest.mark.parametrize("text", ["sqrt(2x^2)\n= 1.414x", "3y = sqrt(x^2)\ny = 0.333x"])
def test_rounding_does_not_hide_a_lost_sign(text):
    assert attempt(text).statuses == ["undecided"] and attempt(text).missing == (("x > 0",),)
    assert attempt(text, given="x > 0").statuses == ["proved"]
    assert attempt(f"assume x > 0\n{text}").statuses == ["proved"]


def square():
    answer = ["a(a + b) + b(a + b)", "a^2 + 2ab + b^2"]
    return Derivation("square", notation=Notation(real="a b"), start="(a + b)^2", answer=answer)


@pytest.mark.parametrize(
    ("working", "correct"),
    [
        ("let s = a + b\n(a + b)^2 = a s + b s\n= a^2 + 2ab + b^2", True),
        ("top = a(a + b)\n= a^2 + ab\n(a + b)^2 = top + b(a + b)\n= a^2 + 2ab + b^2", True),
        ("Multiply out the brackets.\n= a(a + b) + b(a + b)\n= a^2 + 2ab + b^2", True),
        ("top = a(a + b)\n= a^2 + b\n(a + b)^2 = top + b(a + b)\n= a^2 + 2ab + b^2", False),
        ("assume a = 0\n= b(a + b)\n= a^2 + 2ab + b^2", False),
        ("given ab = 0\n= a^2 + b^2\n= a^2 + 2ab + b^2", False),
        ("= a^2 + b^2 + const\n= a^2 + 2ab + b^2", False),
    ],
)
def test_an_exercise_reads_a_document_but_takes_nothing_on_trust(working, correct):
    verdict = square().check(working)
    assert (verdict.correct, verdict.credit == 1) == (correct, correct), verdict


def test_an_exercise_takes_the_reading_that_is_sound():
    question = Derivation(
        "spread",
        notation=Notation(real="d", sequences="e"),
        start="sum((d - e[i])^2, i)",
        answer=["sum((e[i] - d)^2, i)", "sum(e[i]^2, i) - 2d sum(e[i], i) + n d^2"],
        steps=1,
    )
    assert question.check("= sum (e_i - d)^2\n= Σe_i^2 - 2dΣe_i + n d^2").correct


WRAPPINGS = ["{}", "so {}", "Hence {}.", "${}$", "{}   (expanding)", "{}  # why", "=> {}"]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(2, 9), st.integers(1, 9), st.integers(0, 1), st.sampled_from(WRAPPINGS))
def test_words_round_a_line_never_change_its_verdict(slope, root, slip, wrapping):
    last = wrapping.format(f"x = {root + slip}")
    assert verdicts(f"{slope}x - {slope * root} = 0 ; {last}") == ("refuted" if slip else "proved")


def test_a_restriction_that_is_put_into_the_equation_above_is_asked_about():
    assert verdicts("2y = a x + b z ; a + b = 1 ; 2y = a x + (1 - a) z") == "undecided proved"
    assert verdicts("2y = a x + b z ; a + b = 1 ; 2y = a x + (1 + a) z") == "refuted refuted"


def test_word_of_matrices_is_never_set_aside():
    with pytest.raises(NotationError, match="Cannot read the assumption"):
        verdicts("A B ; = B A", "A, B whichever matrices you like")
