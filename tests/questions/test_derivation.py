import json
import random
from dataclasses import asdict

import pytest

from gausslik.algebra import Decision, Notation
from gausslik.algebra.chains import Chain
from gausslik.book import MIME
from gausslik.questions import Derivation, Expression, Milestone, Mistake, load
from gausslik.questions.forms import Reading, TooLarge

s = Notation(real="a b m mu", positive="phi u", sequences="y")
s.define("RSS", "sum((y[i] - mu)**2, i)")
START = "log(prod(exp(-(y[i] - mu)**2/(2*phi))/sqrt(2*pi*phi), i))"
LOGS = "Σ log(exp(-(y_i - μ)²/(2φ))/√(2πφ))"
TERMS = "Σ(-(y_i - μ)²/(2φ) - ½ log(2πφ))"
END = "-n/2 log(2πφ) - RSS/(2φ)"
ONCE = "-RSS/(2φ) - ½ log(2πφ)"


def loglik(**changes):
    fields = {
        "answer": [LOGS, TERMS, END],
        "goal": Milestone("in terms of RSS", using="RSS", without="sum prod"),
        "milestones": [
            Milestone("no product left", without="prod"),
            Milestone("no exponential left", without="exp"),
        ],
        "mistakes": [Mistake(ONCE, "The constant comes n times.", "sec-x", 0.4)],
    }
    return Derivation("loglik", notation=s, start=START, **fields | changes)


LOGLIK = loglik()
SQUARE = Derivation(
    "square", notation=s, start="(a + b)^2", answer=["a(a + b) + b(a + b)", "a^2 + 2ab + b^2"]
)
SOLVE = Derivation(
    "solve", notation=s, start="Σ(y_i - μ) = 0", answer="Σy_i - nμ = 0\nμ = Σy_i / n"
)
BOUND = Derivation("bound", notation=s, start="a² + b² - 2ab", answer=["(a - b)²", ">= 0"])


@pytest.mark.parametrize(
    ("question", "working"),
    [
        (LOGLIK, [LOGS, TERMS, END]),
        (LOGLIK, [LOGS, "-RSS/(2φ) - n/2 log(2π) - n/2 log(φ)", END]),
        (LOGLIK, [LOGS, TERMS, END.replace("RSS", "rss")]),
        (LOGLIK, f"{START}\n= {TERMS}  # logs\n\n= -(RSS/φ + n ln(2πφ))/2\n"),
        (LOGLIK, f"ℓ = {LOGS}\r\nℓ = {TERMS} = {END}"),
        (LOGLIK, [(LOGS, "the log of a product"), ("=", TERMS, "simplify"), END]),
        (SQUARE, "(a+b)^2 = (a+b)(a+b) = a^2 + ab + ab + b^2 = b^2 + a^2 + 2ba"),
        (SQUARE, r"\begin{align} (a+b)^2 &= (a+b)(a+b) \\ &= a^2 + 2ab + b^2 \end{align}"),
        (SOLVE, "⇔ Σy_i = nμ\n⇒ ȳ = μ"),
        (SOLVE, "n ȳ - n μ = 0 => μ = (1/n) Σ y_j"),
        (BOUND, "= (b - a)²\n≥ 0"),
        (SQUARE, "Expand:\n1. (a + b)(a + b)\n2. a² + 2ab + b²\nQED"),
        (SQUARE, "= (a + b)(a + b)   (1)\n= a² + 2ab + b²   (2)  # collect"),
        (SQUARE, "a² + 2ab + b²\n= a(a + b) + b(a + b)\n= (a + b)²"),  # from the other side
        (SOLVE, "Σ(y_i - μ) = Σy_i - nμ = 0\nμ̂ = ȳ"),
    ],
)
def test_sound_working_passes_by_any_route(question, working):
    verdict = question.check(working)
    assert (verdict.correct, verdict.credit, verdict.doubt) == (True, 1, ""), verdict
    assert {step["status"] for step in verdict.steps} == {"proved"}


HALVED = TERMS.replace("(2φ) -", "φ -")


SURE, PERSON = False, True


@pytest.mark.parametrize(
    ("question", "working", "told", "credit", "doubted"),
    [
        # Nothing, or an answer alone.
        (LOGLIK, [END], "leaps", 0, SURE),
        (LOGLIK, [START, END + " + 0", END + " + 1 - 1", END], "leaps", 0, SURE),
        (LOGLIK, [END, "-(n log(2πφ) + RSS/φ)/2", END], "leaps", 0, SURE),
        (LOGLIK, [START], "line to start from", 0, SURE),
        (LOGLIK, ["-(RSS/φ + log(2πφ))/2"], "comes n times", 0, SURE),
        (SQUARE, "(b + a)^2\n(a + b)^2 * 1\na² + 2ab + b²", "leaps", 0, SURE),
        (SQUARE, "a² + 2ab + b²\na a + 2ab + b²", "leaps", 0, SURE),
        (SQUARE, "(a + b)² + m - m\n(a + b)² + 2m - 2m", "not reached", 0, SURE),
        (SQUARE, "a² + b²", "Look at `a² + b²`. A term is missing there.", 0, SURE),
        (SQUARE, 3j, "as text", 0, SURE),
        # One slip, carried through.
        (LOGLIK, [LOGS, TERMS, ONCE], "Line 3 is false", 0.4, SURE),
        (LOGLIK, [LOGS, HALVED, "-RSS/φ - n/2 log(2πφ)"], "steps after it are sound", 0.5, SURE),
        (SOLVE, "Σy_i - μ = 0\nμ = Σy_i", "Look at `μ`. A factor is missing", 0.5, SURE),
        # Anything else.
        (LOGLIK, [LOGS], "goal is not reached: in terms of RSS", 1 / 3, PERSON),
        (LOGLIK, [LOGS, TERMS], "goal is not reached", 1 / 2, PERSON),
        (LOGLIK, [LOGS, END], "before it show a line with: no exponential left", 1, PERSON),
        (LOGLIK, [LOGS, HALVED, END], "steps after it are sound", 1 / 2, PERSON),
        (LOGLIK, [LOGS, HALVED, "RSS + φ"], "another slip in line 3", 1 / 3, PERSON),
        (LOGLIK, [LOGS, TERMS, "-n/2 log(2πφ) - RSS/2φ²"], "Line 3: Do you mean", 1 / 2, PERSON),
        (LOGLIK, ["q + 1"], "q is not one of this question's names", 0, PERSON),
        (SQUARE, "(a + b)(a + b)\na(a + b) + b(a + b)", "not reached", 1 / 3, PERSON),
        (SQUARE, "(a + b)(a + b)\n<= a² + 2ab + b²", "do not show the relation", 1 / 3, PERSON),
        (SOLVE, "2 Σ(y_i - μ) = 0\n3 Σ(y_i - μ) = 0", "not reached", 0, PERSON),
        (SOLVE, "Σy_i - nμ̂ = μ - μ", "not one of this question's names", 0, PERSON),
        (SOLVE, "Σy_i - nμ", "needs both its sides", 0, PERSON),
        (BOUND, "(a - b)²\n>= -1", "Not there yet", 1 / 3, PERSON),
    ],
)
def test_other_working_is_told_why_and_marked_only_where_that_is_sure(
    question, working, told, credit, doubted
):
    verdict = question.check(working)
    assert not verdict.correct
    assert told in verdict.message
    assert (verdict.credit, bool(verdict.doubt)) == (pytest.approx(credit), doubted)


def test_a_known_mistake_is_named_and_linked():
    verdict = LOGLIK.check([LOGS, TERMS, "-(log(2πφ) + RSS/φ)/2"])
    assert (verdict.mistake, verdict.see) == ("The constant comes n times.", "sec-x")
    assert [step["status"] for step in verdict.steps] == ["proved", "proved", "refuted"]
    assert "- Line 3: $= " in verdict._repr_markdown_()


def test_a_leap_may_be_given_a_share():
    assert loglik(leap=0.25).check(END).credit == 0.25


def test_an_undecided_or_unread_step_goes_to_a_person(monkeypatch):
    assert LOGLIK.check([LOGS, "1/2a"]).doubt == "line 2 cannot be read"
    question, decide = load(SQUARE.export()), Chain.check
    monkeypatch.setattr(
        Chain,
        "check",
        lambda chain, before, relation, after, budget, starts: (
            Decision("undecided", reason="No rule applies.")
            if "exp" in chain.vocabulary.reached(before, after)
            else decide(chain, before, relation, after, budget)
        ),
    )
    verdict = question.check(["(a + b)² exp(0)", "a² + 2ab + b²"])
    assert (verdict.correct, verdict.credit) == (False, 1)
    assert verdict.doubt == "the checker cannot decide line 1"


def test_the_public_form_holds_no_solution_and_gives_no_verdict():
    fields = json.dumps(asdict(LOGLIK.form), ensure_ascii=False)
    assert not any(secret in fields for secret in (LOGS, TERMS, END, ONCE, "without"))
    form = type(LOGLIK.form)(**json.loads(fields))
    assert form.read(f"{LOGS}\n{ONCE}") == Reading([LOGS, ONCE])
    assert "at least 2 steps" in form.read(END).note
    assert form.read("1/2a").note.startswith("Line 1: Do you mean")
    assert form.preview("ℓ = 2φ") == form.preview("= 2φ  # why") == r"= 2 \phi"
    with pytest.raises(TooLarge):
        form.read("a\n" * 6000)
    names = {}
    exec(form.starter, names)
    assert "not answered yet" in LOGLIK.check(names["answer"]).message


def test_a_displayed_derivation_can_be_worked_again():
    shown = s.derive("a**2 + b**2 - 2*a*b + u", ("(a - b)**2 + u", "a square"), (">=", "u", "why"))
    question = Derivation.from_display(json.loads(json.dumps(shown._repr_mimebundle_()[MIME])))
    assert question.check("= (b - a)(b - a) + u\n= u + (b - a)²\n>= u")
    assert "not reached" in question.check("= u + (b - a)²").message


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"answer": [LOGS, ONCE]}, "does not pass"),
        ({"answer": [LOGS, END]}, "no exponential left"),
        ({"answer": ["1/2a"]}, "unusable"),
        ({"goal": Milestone("no sum", without="sum")}, "start already has"),
        ({"goal": Milestone("no q", without="q")}, "not declared"),
        ({"mistakes": [Mistake(END, "No.")]}, "is true"),
    ],
)
def test_a_question_that_cannot_work_is_the_authors_error(changes, words):
    with pytest.raises(ValueError, match=words):
        loglik(**changes)


def test_a_question_is_proved_once():
    assert loglik().known is LOGLIK.known


def test_any_mixture_of_lines_is_marked_the_same_after_export():
    again = load(json.loads(json.dumps(LOGLIK.export(), allow_nan=False)))
    pool, false = [START, LOGS, TERMS, END, ONCE, HALVED, "a +"], {ONCE, HALVED, "a +"}
    for seed in range(20):
        rng = random.Random(seed)
        working = rng.choices(pool, k=rng.randint(1, 4))
        verdict = LOGLIK.check(working)
        assert verdict == again.check(working)
        assert 0 <= verdict.credit <= 1
        assert not (verdict.credit == 1 and false & set(working))


def test_a_condition_is_shown_with_the_verdict():
    lines = ["a m = b", "m = b/a"]
    verdict = Derivation("x", notation=s, start="a m - b = 0", answer=lines).check(lines)
    assert verdict.message == r"Correct. It needs $a \ne 0$."


def test_steps_that_there_is_no_time_for_are_undecided_and_not_remembered(monkeypatch):
    question, reading = load(SQUARE.export()), Reading(["(a + b)(b + a)", "a² + 2ab + b²"])
    with monkeypatch.context() as patch:
        patch.setattr("gausslik.questions.derivation.WORK", 0)
        assert question.judge(reading).doubt == "the checker cannot decide line 1"
    assert question.judge(reading).correct


def test_an_abbreviation_may_be_typed_in_either_case_unless_both_are_names():
    assert LOGLIK.form.preview("rss/n") == LOGLIK.form.preview("RSS/n")
    assert Expression("one", answer="rss/n").check("RSS/n").correct
    assert not Expression("one", answer="rss/n").check("rss/N").correct
    assert not Expression("both", answer="rss - 2*RSS").check("RSS - 2*rss").correct
    assert Expression("call", answer="EXP*exp(EXP)").check("exp(EXP) EXP").correct


def test_a_formula_with_no_symbols_is_asked_for_as_a_number():
    assert Expression("none", answer="1/(2*pi)").form.wanted == "an exact number"


@pytest.mark.parametrize(
    ("question", "working"),
    [
        (
            SQUARE,
            "a(a + b) = a² + ab\nb(a + b) = ab + b²\nS = a(a + b) + b(a + b)\n= a² + 2ab + b²",
        ),
        (SQUARE, "= a(a + b) + b(a + b)\nso ab + ab = 2ab = 2ba  # twice\n= a² + 2ab + b²"),
        (SQUARE, "= a(a + b) + b(a + b)\n= a² + 2ab + b²\n(1 + 2)² = 1 + 4 + 4"),
        (SOLVE, "Σμ = nμ\nΣy_i - nμ = 0\nμ = ȳ"),
    ],
)
def test_a_true_side_calculation_costs_nothing(question, working):
    verdict = question.check(working)
    assert (verdict.correct, verdict.credit, verdict.doubt) == (True, 1, ""), verdict
    shown = {step["line"] for step in verdict.steps if step["status"] == "proved"}
    assert shown == set(range(1, working.count("\n") + 2))


@pytest.mark.parametrize(
    ("working", "doubt"),
    [
        ("a(a + b) = a² + b\n= a(a + b) + b(a + b)\n= a² + ab + b + b²", "several slips"),
        ("a(a + b) = a² + b\n(a + b)(a + b)\n= a² + 2ab + b²", "slip in a side calculation"),
        (
            "a² + 2ab + b²  # each term of the first bracket times each of the second",
            "only an answer",
        ),
    ],
)
def test_a_person_is_told_why_they_must_look(working, doubt):
    assert doubt in SQUARE.check(working).doubt


@pytest.mark.parametrize(
    "working", ["a² + b²\n= b² + a²", "= a² + b² = b² + a²", "(a + b)² = a² + b²", "S = a² + b²"]
)
def test_a_chain_that_never_comes_back_is_a_slip_and_no_side_calculation(working):
    assert "Line 1 is false" in SQUARE.check(working).message


def test_a_goal_may_ask_for_each_name_once():
    goal = Milestone("a and b once", once="a b")
    question = Derivation("once", notation=s, start="a² + 2ab + b²", answer="(a + b)²", goal=goal)
    assert question.check("|b + a|²") and not question.check("(a + b)(a + b)")


def test_a_false_equation_with_a_sound_arrow_is_no_side_calculation():
    verdict = SOLVE.check("Σy_i - μ = 0 => μ = Σy_i\nΣy_i - nμ = 0\nμ = ȳ")
    assert not verdict.correct and "Line 1 is false" in verdict.message
    assert verdict.steps[0]["status"] == "refuted"


def test_cross_terms_that_cancel_are_a_step_but_other_padding_is_not():
    question = Derivation(
        "sum-and-difference",
        notation=Notation(random="A B"),
        start="Cov(A + B, A - B)",
        answer=["Cov(A, A) - Cov(A, B) + Cov(B, A) - Cov(B, B)", "Var(A) - Var(B)"],
    )
    end = "Var(A) - Var(B)"
    assert question.check(["Var(A) - Cov(A, B) + Cov(A, B) - Var(B)", end]).correct
    assert not question.check(["Var(A) - E(A) + E(A) - Var(B)", end]).correct


def test_a_square_may_be_simplified_as_it_is_multiplied_out():
    names = Notation(matrices={"X": "n p"})
    names.define("H", "X@inv(X.T@X)@X.T")
    answer = ["eye(n) - 2*H + H@H", "eye(n) - H"]
    question = Derivation("maker", notation=names, start="(eye(n) - H)@(eye(n) - H)", answer=answer)
    assert question.check(["I - H - H + H", "I - H"]).correct


def test_a_square_may_have_its_difference_either_way_round():
    goal, names = Milestone("a square", like="(a - 4)**2 + 8"), Notation(real="a")
    answer = ["a**2 - 8*a + 16 + 8", "(a - 4)**2 + 8"]
    question = Derivation("turn", notation=names, start="a*(a - 8) + 24", answer=answer, goal=goal)
    assert question.check(["a^2 - 8a + 24", "(4 - a)^2 + 8"]).correct
