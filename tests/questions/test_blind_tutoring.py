"""Working by writers who had seen only the questions: for hints, for slips and for marks.

The writers were models, so every label is model-labelled. Each was given before anything was run.
A case with ``missed`` is one that the tutor gets wrong today, or whose label is mistaken.
"""

import json
import re
from functools import cache
from pathlib import Path

import pytest

from gausslik.coursework.assignment import NAMES, Assignment, locate
from gausslik.questions import Derivation, load

FOLDER = Path(__file__).with_name("blind_rounds")
PROBLEMS = json.loads((FOLDER / "problems.json").read_text(encoding="utf-8"))


def cases(kind):
    lines = (FOLDER / f"{kind}.jsonl").read_text(encoding="utf-8").splitlines()
    return list(map(json.loads, lines))


def kept(kind):
    """The first round runs with the quick tests, and the others with the slow ones."""
    return [
        pytest.param(case, id=case["id"], marks=[pytest.mark.built] * (case["round"] > 1))
        for case in cases(kind)
        if not case.get("missed")
    ]


@cache
def problem(name):
    source = PROBLEMS[name]
    return Derivation.from_display(source) if "lines" in source else load(source)


@cache
def assigned():
    papers = (Assignment(locate(name)).paper("tests", "ann") for name in NAMES)
    return {label: question for paper in papers for label, question in paper.questions.items()}


def hinting(case):
    question = problem(case["problem"])
    if question.check(case["part"]).correct:
        return "done early"
    if not question.check(case["part"] + case["rest"]).correct:
        return "refused"
    ahead = [question.hints[number - 1][1] for number in case["ahead"]]
    return "right" if question.hint(case["part"]).line in ahead else "behind"


def highlighting(case):
    """Right means that at least half of the shorter mark is shared, and that ours is not vague."""
    steps = problem(case["problem"]).check([*case["before"], case["line"]]).steps
    step = next((step for step in steps if step["status"] != "proved"), None)
    if not step or not step["slip"] or step["line"] <= len(case["before"]):
        return "none"
    before, fault, after = ("".join(step["slip"][k].split()) for k in ("before", "fault", "after"))
    marked = case["marked"].replace("≤", "<=")  # as a slip writes the sign between two sides
    pieces = re.split("[⟦⟧]", "".join(marked.split()))
    is_marked = [k % 2 for k, piece in enumerate(pieces) for _ in piece]
    start = "".join(pieces).rfind(before + fault + after) + len(before)
    shared, theirs = sum(is_marked[start : start + len(fault)]), sum(is_marked)
    if start < len(before) or 2 * shared < min(len(fault), theirs):
        return "wrong"
    is_a_sign = theirs < 3 and "sign" in step["slip"]["kind"]  # we mark its term with it
    return "right" if is_a_sign or len(fault) <= 3 * theirs + 15 else "too wide"


def marking(case):
    verdict = assigned()[case["question"]].check(case["working"])
    if verdict.doubt:
        return "person"
    return "right" if case["low"] <= round(3 * verdict.credit, 6) <= case["high"] else "unfair"


@pytest.mark.parametrize("case", kept("hints"))
def test_a_working_ends_at_its_goal_and_its_hint_lies_ahead(case):
    assert hinting(case) == "right"


@pytest.mark.parametrize("case", kept("slips"))
def test_the_part_that_a_tutor_would_underline_is_highlighted(case):
    assert highlighting(case) == "right"


@pytest.mark.parametrize("case", kept("marks"))
def test_an_automatic_mark_is_one_that_a_fair_marker_would_give(case):
    assert marking(case) in ("right", case["outcome"]) and case["outcome"] != "unfair"
