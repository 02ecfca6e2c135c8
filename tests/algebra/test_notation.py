import json
import re

import numpy as np
import pytest

from gausslik.algebra import (
    DerivationError,
    EvidenceError,
    Notation,
    NotationError,
    argued,
    computed,
    simulated,
)
from gausslik.book import MIME


@pytest.fixture
def s():
    notation = Notation(real="m b c", positive="phi sigma", nonnegative="lam", sequences="x y")
    notation.define("e[i]", "y[i] - m*x[i] - b")
    notation.define("RSS(m, b)", "sum(e[i]**2, i)")
    return notation


def test_the_display_holds_the_steps_and_what_was_assumed(s):
    shown = s.derive(
        "-RSS/(2*phi)", ("<", "c", "as $c$ is positive"), "c + 0", label="eq-a", given="c > 0"
    )._repr_mimebundle_(include=None, exclude=None)
    row = {"left": "", "relation": "=", "reason": "", "status": "proved", "counterexample": ""}
    note = r"Proved symbolically for every $n$, given $\phi > 0$ and $c > 0$."
    first = {"left": r"-\frac{\mathrm{RSS}}{2 \phi}", "relation": "<", "right": "c"}
    assert json.loads(json.dumps(shown[MIME])) == {
        "kind": "derivation",
        "label": "eq-a",
        "method": "proved",
        "note": note,
        "notation": s.export(),
        "given": ["c > 0"],
        "lines": ["-RSS/(2*phi)", "< c", "c + 0"],
        "rows": [row | first | {"reason": "as $c$ is positive"}, row | {"right": "c + 0"}],
    }
    assert r"&< c && \text{as }{c}\text{ is positive} \\" in shown["text/markdown"]
    assert shown["text/markdown"].endswith(f"$$\n\n{note}")
    assert "eq-a" not in shown["text/markdown"]
    assert shown["text/plain"].splitlines()[:2] == ["-RSS/(2*phi)", "  < c    [as $c$ is positive]"]


def test_a_false_step_is_reported_with_its_place_and_a_counterexample(s):
    with pytest.raises(DerivationError) as raised:
        s.derive("c/(2*phi)", "c/2/phi", "c/phi", label="eq-slip")
    assert str(raised.value).startswith(
        "Step 2 of eq-slip is false.\n    c/2/phi\n  = c/phi\nAt $c ="
    )


def test_an_undecided_step_does_not_build_but_may_be_attempted(s):
    with pytest.raises(DerivationError, match="Step 1 is undecided"):
        s.derive("erf(m)**2", ("<", "1 + m**2"))
    tried = s.attempt("erf(m)**2", ("<", "1 + m**2"), "m**2 + 1", "m**2")
    assert (tried.method, tried.statuses) == ("attempt", ["undecided", "proved", "refuted"])


def test_a_lone_step_is_given_no_number(s):
    shown = s.derive("1", "2", flawed_at=[1])
    assert repr(shown).splitlines()[2:] == [
        "Refuted by a counterexample.",
        "This is false. Here the left side is $1$ and the right is $2$.",
    ]


DENSITY = "1/(sigma*sqrt(2*pi))*exp({}e[i]**2/(2*sigma**2))"
WRONG_ROAD = [
    f"argmax(prod({DENSITY.format('-')}, i), m, b)",
    f"argmax(log(prod({DENSITY.format('-')}, i)), m, b)",
    f"argmax(sum(log({DENSITY.format('-')}), i), m, b)",
    f"argmax(sum(log({DENSITY.format('')}), i), m, b)",
    "argmin(sum(log(exp(e[i]**2/(2*sigma**2))), i), m, b)",
    "argmin(sum(e[i]**2/(2*sigma**2), i), m, b)",
    "argmin(RSS(m, b), m, b)",
]


def test_two_wrong_steps_that_cancel_are_each_refuted(s):
    assert s.optimise(WRONG_ROAD[0], WRONG_ROAD[-1]).method == "proved"
    flawed = s.optimise(*WRONG_ROAD, flawed_at=[3, 4])
    assert flawed.method == "flawed"
    assert flawed.statuses == ["proved", "proved", "refuted", "refuted", "proved", "proved"]
    assert all("prefers the second" in row.counterexample for row in flawed.rows[2:4])


@pytest.mark.parametrize(
    ("marked", "words"),
    [([3], "Step 4 is false"), ([2, 3, 4], "Step 2 is marked as flawed, but it holds")],
)
def test_the_marked_steps_must_be_exactly_the_wrong_ones(s, marked, words):
    with pytest.raises(DerivationError, match=words):
        s.optimise(*WRONG_ROAD, flawed_at=marked)


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("2*m + b = 0", "m = -b/2", "proved"),
        ("sigma**2 = phi", "sigma = sqrt(phi)", "proved"),
        ("log(phi) = c", "phi = exp(c)", "proved"),
        ("-m/phi < -b/phi", "m > b", "proved"),
        ("-m/phi < -b/phi", "m < b", "refuted"),
        ("n*log(1 + m**2/phi) <= c", "m**2 <= phi*(exp(c/n) - 1)", "proved"),
        ("m < b", "m <= b", "refuted"),
        ("m*c = b*c", "m = b", "refuted"),
        ("m**2 = 4", "m = 2", "refuted"),
        ("m = b", "m**2 = b**2", "refuted"),
        ("diff(RSS, b) = 0", "b = sum(y[i] - m*x[i])/n", "proved"),
        ("diff(RSS, b) = 0", "b = sum(y[i] - m*x[i])", "refuted"),
    ],
)
def test_equations_must_have_the_same_solutions(s, old, new, status):
    assert s.attempt(old, new).statuses == [status]


def test_an_optimum_must_lie_in_the_variables_range(s):
    assert not s.check("argmin((lam + 1)**2, lam) = -1")
    assert not s.check("argmin((phi - c)**2, phi) = c")
    assert not s.check("argmin(m**2, m) = 0", given="m > 1")


def test_a_definition_captures_no_index(s):
    s.define("shifted(t)", "sum(t*x[i], i)")
    assert s.check("sum(shifted(y[i]), i) = sum(x[i])*sum(y[i])")
    s.define("slope[i]", "diff(RSS, y[i])")
    s.define("centred[i]", "x[i] - sum(x[i], i)/n")
    assert s.check("at(slope[k], y=centred) = 2*(centred[k] - m*x[k] - b)")


def test_a_claim_is_proved_before_it_is_set(s):
    assert s.claim("RSS >= 0").latex == r"\mathrm{RSS} \ge 0"
    with pytest.raises(DerivationError, match="The claim is false"):
        s.claim("RSS > 0")


def test_contradictory_assumptions_are_refused(s):
    with pytest.raises(NotationError, match="cannot all be true"):
        s.derive("m", "m", given=["m > b", "b > m"])


def test_a_circular_definition_is_refused_and_the_old_one_kept(s):
    with pytest.raises(NotationError, match="in terms of itself"):
        s.define("e[i]", "RSS")
    assert s.check("e[1] = y[1] - m*x[1] - b")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("phy", "phy is not declared. Did you mean phi"),
        ("x", r"Pick an entry, as in x\[i\]"),
        ("m[i]", "m is not a sequence"),
        ("x[m]", "must be a whole number"),
        ("sum(m, b)", "Give the limits of b"),
        ("RSS(m)", r"RSS takes \(m, b\)"),
        ("m # b", "Cannot read '#'"),
        ("m // b", "Cannot read"),
        ("m.real", "Cannot read"),
        ("True", "not declared"),
        ("__import__('os')", "not declared"),
        ("", "Cannot read"),
        ("9**9**9", "more than 50000 digits"),
        ("exp(10**12*log(10))", "more than 50000 digits"),
        ("-" * 200 + "m", "nested too deeply"),
        ("m + " * 2000 + "m", "may have 4000 characters"),
        ("1 + argmax(m, m)", "only be a whole line"),
        ("argmin(RSS, 2)", "not a declared variable"),
        ("m@b", "needs matrices"),
    ],
    ids=lambda value: value[:24],
)
def test_a_line_that_cannot_be_read_says_why(s, line, words):
    with pytest.raises(NotationError, match=words):
        s.attempt("m", line)


@pytest.mark.parametrize(
    "names",
    [{"real": "pi"}, {"real": "a", "positive": "a"}, {"matrices": {"X": "n"}}, {"symmetric": "X"}],
)
def test_a_bad_declaration_is_refused(names):
    with pytest.raises(NotationError):
        Notation(**names)


def test_a_simulation_states_its_error_and_can_fail():
    facts = {"expected": 0.95, "se": 0.002, "draws": 10_000}
    assert simulated("It covers", estimate=0.9512, **facts)._repr_mimebundle_()[MIME] == {
        "kind": "evidence",
        "heading": "Checked by simulation",
        "method": "simulation",
        "claim": "It covers",
        "how": "10,000 draws gave 0.9512 (Monte Carlo standard error 0.0020), "
        "within 4 standard errors of 0.95.",
    }
    with pytest.raises(EvidenceError, match="5.0 standard errors"):
        simulated("It covers", estimate=0.94, **facts)
    with pytest.raises(ValueError, match="finite"):
        simulated("It covers", estimate=np.nan, **facts)


def test_a_computation_must_hold_throughout_and_be_a_comparison():
    assert computed("Both are positive", np.array([1, 2]) > 0, "Directly").method == "computation"
    with pytest.raises(EvidenceError):
        computed("Both are positive", np.array([1, -2]) > 0, "Directly")
    for careless in (0.3, "yes", np.array([]) > 0):
        with pytest.raises(ValueError, match="comparison"):
            computed("It holds", careless, "Directly")


def test_an_argument_says_that_no_machine_checked_it():
    assert repr(argued("It holds", "By symmetry")).startswith("Argued, not checked by machine")


@pytest.mark.parametrize(
    ("names", "first", "second"),
    [
        ({"real": "m b"}, "diff(at(m*b, b=m), m)", "at(diff(m*b, m), b=m)"),
        ({"real": "m b"}, "b*at(m*b, b=m)", "at(b*m*b, b=m)"),
        ({"real": "m b"}, "sum(at(m*k, k=1), k)", "at(sum(m*k, k), k=1)"),
        ({"real": "m"}, "f*(m + 1)", "f(m + 1)"),
        ({"real": "m", "functions": "f"}, "2*f*(m + 1)", "2*f(m + 1)"),
        ({"real": "beta0", "sequences": "beta"}, "beta0", "beta[0]"),
        ({"real": "x_i", "sequences": "x"}, "x_i", "x[i]"),
        ({"real": "mhat m_hat"}, "mhat", "m_hat"),
        ({"real": "eps epsilon"}, "eps", "epsilon"),
        ({"positive": "sigma sigma2"}, "sigma**2", "sigma2"),
        ({"sequences": "X"}, "X[i*j]", "X[i, j]"),
        ({"real": "I_n"}, "I_n", "eye(n)"),
        ({"positive": "sigma"}, "diff(f, sigma**2, 2)", "diff(f, sigma, 4)"),
    ],
)
def test_two_meanings_have_two_pictures(names, first, second):
    # Spaces and braces do not show, and nor does the empty bracket before a value at a point.
    pictures = [re.sub(r"\\left\.|[ {}]", "", Notation(**names).latex(x)) for x in (first, second)]
    assert pictures[0] != pictures[1]


def test_sigma2_is_a_variance_unless_there_is_a_sigma1():
    assert Notation(positive="sigma2").latex("sigma2**2") == r"(\sigma^{2})^{2}"
    assert Notation(positive="sigma1 sigma2").latex("sigma2") == r"\sigma_{2}"


def test_a_line_is_never_taken_for_a_reason(s):
    lines = ["m**2 + 2*m*b + b**2", "m**2 + b**2"]
    assert s.attempt("(m + b)**2", lines).statuses == ["proved", "refuted"]
    for step in (tuple(lines), (lines[0], "m**2 + q**2"), (lines[0], "<= 3")):
        with pytest.raises(NotationError, match="where the reason goes"):
            s.attempt("(m + b)**2", step)
    with pytest.raises(NotationError, match="where the reason goes"):
        s.attempt("2*m = b", ("m = b/2", "m = b"))
    for reason in ("expand", "$m^2 + b^2$", "m > 0", "Cauchy-Schwarz", "RSS", "by (3.2)", "+ b"):
        assert s.attempt("(m + b)**2", (lines[0], reason)).rows[0].reason == reason


def test_the_advice_on_an_expectation_leads_to_a_proof():
    with pytest.raises(NotationError, match="X random"):
        Notation(real="a b X").attempt("Var(a*X + b)", "a*Var(X)")
    random = Notation(real="a b X", random="X")
    assert Notation(real="a X").check("E(a*X) = a*E(X)", given="X random")
    assert random.attempt("E(a*X + b)", "a*E(X) + b").statuses == ["proved"]
    assert random.attempt("Var(a*X + b)", "a**2*Var(X)", "a*Var(X)").statuses[1:] == ["refuted"]
    assert random.check("factorial(n + 1) = (n + 1) n!")
    mine = Notation(real="a b X", functions="E").attempt("E(a*X + b)", "a*E(X) + b")
    assert "leave it out" in mine.rows[0].counterexample


def test_an_author_may_keep_a_name_that_is_now_built_in():
    mine = Notation(real="E tan", sequences="y w", latex={"E": r"\mathcal{E}"})
    mine.define("Var(y)", "sum(w[i]*y[i]**2, i) + E")
    assert mine.derive("Var(y) - E + tan", "tan + sum(w[i]*y[i]**2)").statuses == ["proved"]
    assert mine.latex("E + Var(y)") == r"\mathcal{E} + \mathrm{Var}(y)"


def test_a_notation_comes_back_from_its_export(s):
    s.declare(sequences="Y", independent="Y", moments="E(Y[i]) = c", latex={"c": r"\kappa"})
    again = Notation.load(json.loads(json.dumps(s.export())))
    assert again.latex("RSS + c") == r"\mathrm{RSS} + \kappa"
    assert again.check("RSS = sum((y[i] - m*x[i] - b)**2)")
    assert again.vocabulary.independent == again.vocabulary.random == {"Y"}


def test_a_failed_declaration_changes_nothing(s):
    before = s.export(), s.vocabulary
    with pytest.raises(NotationError, match="states a moment"):
        s.declare(real="x", moments=["m = 1"])
    assert (s.export(), s.vocabulary) == before


def test_a_condition_is_shown_at_the_step_that_needs_it():
    shown = Notation(real="a b x").derive("a*x - b = 0", "a*x = b", "x = b/a")
    assert shown.conditions == ((), (r"a \ne 0",))
    assert shown.note.endswith(r"Step 2 needs $a \ne 0$.")


def test_only_the_moments_of_what_is_averaged_are_shown():
    r = Notation(real="a b", independent="X Y Z", moments=["E(X) = a", "E(Y) = b", "E(Z) = 1"])
    note = r.derive("E(X*Y)", "a*b").note
    assert note.endswith(r"$\operatorname{E}(Y) = b$ and independent $X, Y$.")
    assert "Z" not in note and "E" not in r.derive("X + X", "2*X").note


@pytest.mark.parametrize("sign", "≈∝")
def test_a_derivation_refuses_a_loose_step(sign):
    with pytest.raises(NotationError, match="Step 1: .* exact"):
        Notation(real="a").derive("a", (sign, "2*a", "why"))
