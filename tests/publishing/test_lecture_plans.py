"""A lecture's plan calls in the book's work by label."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gausslik import book
from gausslik.publishing.slides.excerpts import Excerpt
from gausslik.publishing.slides.plan import fill
from gausslik.publishing.slides.steps import Step, Steps

CHAIN = Steps([Step("a", "=", "b", "one"), Step("", r"\ge", "c", "two"), Step("", ">", "d")], "3.1")
SOLVED = Steps([Step("2x", "=", "2"), Step(r"\iff x", "=", "1", "halve")])
FLAWED = Steps([Step("a", "=", "a + 0"), Step("", "=", "-a", "**False.**"), Step("", "=", "0 - a")])
TURNED = Steps([Step("a", "<", "a + 1"), Step("", ">", "a - 1"), Step("", "=", "-1 + a")])
TABLE = "| x | $\\|y\\|$ | z |\n| :-- | :-- | :-- |\n| 1 | 2 | 3 |\n| 4 | 5 | 6 |"
DEFINED = [Steps([Step(name, "=", "1")], is_definition=True) for name in "uv"]
EXCERPTS = {
    "eq-chain": Excerpt([CHAIN]),
    "eq-solved": Excerpt([SOLVED]),
    "eq-flawed": Excerpt([FLAWED]),
    "eq-turned": Excerpt([TURNED]),
    "out-table": Excerpt([TABLE], {"code": "table(...)"}),
    "out-both": Excerpt([TABLE, SOLVED]),
    "out-defined": Excerpt(list(DEFINED)),
    "out-silent": Excerpt([], {"code": "x = 1"}),
}


@pytest.mark.parametrize(
    ("call", "shown"),
    [
        ("eq-chain", "```steps\na & = b & one\n& \\ge c & two\n& > d & (3.1)\n```"),
        ("eq-chain | steps 1", "```steps\na & = b & one\n```"),
        ("eq-chain | steps 3", "```steps\na & \\ge c & so far\n& > d & (3.1)\n```"),
        ("eq-chain | result", "$$a > d$$"),
        ("eq-chain | steps 1-2 | inline", "$a \\ge c$"),
        ("eq-solved | result", "$$x = 1$$"),
        ("eq-flawed | steps 2", "```steps\na & = a + 0 & so far\n& = -a & **False.**\n```"),
        ("out-table | rows 2 | columns 2-3", "| $\\|y\\|$ | z |\n| :-- | :-- |\n| 5 | 6 |"),
        ("out-table | code", "table(...)"),
        ("out-both | output 2 | inline", "$x = 1$"),
        ("out-defined", "```definitions\nu & = 1 &\nv & = 1 &\n```"),
    ],
)
def test_a_call_shows_what_it_names(call, shown):
    assert fill("{{ " + call + " }}", EXCERPTS) == shown


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("eq-chian", "no chapter has that label"),
        ("eq-chain | steps 2-4", "from 1 to 3"),
        ("eq-chain | steps 1,3", "must follow one another"),
        ("eq-chain | steps 3-2", "give numbers from 1"),
        ("eq-chain | caption", "no part called 'caption'"),
        ("eq-chain | rows 1", "not a table"),
        ("eq-flawed | result", "false step"),
        ("eq-flawed | steps 3", "false step"),
        ("eq-turned | result", "do not relate"),
        ("eq-turned | steps 3", "do not relate"),
        ("out-table | result", "not a derivation"),
        ("out-table | columns 4", "only 3"),
        ("out-silent", "no output"),
    ],
)
def test_a_call_that_cannot_be_answered_says_why(call, cause):
    with pytest.raises(ValueError, match=re.escape(call) + ".*" + re.escape(cause)):
        fill("{{ " + call + " }}", EXCERPTS)


def test_spaces_in_a_call_do_not_matter_and_latex_is_no_call():
    assert fill("{{eq-solved|result}} $x^{{2}} {{n}}$", EXCERPTS) == "$$x = 1$$ $x^{{2}} {{n}}$"


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.sampled_from(["=", r"\le", "<"]), min_size=1, max_size=6), st.data())
def test_a_chain_has_the_same_result_from_whichever_step_it_is_taken_up(signs, data):
    chain = Steps([Step("" if k else "a", sign, f"b_{k}") for k, sign in enumerate(signs)])
    strongest = next(sign for sign in ("<", r"\le", "=") if sign in signs)
    rest = chain.between(data.draw(st.integers(1, len(signs))), len(signs))
    assert rest.result() == chain.result() == f"a {strongest} b_{len(signs) - 1}"


def test_each_chapter_has_a_plan_and_each_plan_a_chapter():
    plans = sorted((book.root() / "book/lectures").glob("*.md"))
    assert [plan.name for plan in plans] == [p.name for p in book.pages() if p.name[0].isdigit()]
    assert all(plan.read_text("utf-8").startswith("---\nvariance: phi\n---\n") for plan in plans)
