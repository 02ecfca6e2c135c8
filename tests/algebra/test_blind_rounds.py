"""Workings by writers who had seen neither the manual nor the code, and published proof steps.

The writers were models, and so the labels in blind_rounds.jsonl are model-labelled. Each was given
before anything was run. ``outcome`` is what the checker says today, so that none gets worse.
"""

import json
from pathlib import Path

import pytest
import references

from gausslik.algebra import NotationError, attempt

LINES = Path(__file__).with_name("blind_rounds.jsonl").read_text(encoding="utf-8").splitlines()
CASES = list(map(json.loads, LINES))
RIGHT = {"sound": "follows", "slip": "false"}


def outcome(working, given=()):
    try:
        checked = attempt(working, given=given)
    except NotationError:
        return "refused"
    pairs = zip(checked.statuses, checked.missing, strict=True)
    statuses = {"missing" if lacks else status for status, lacks in pairs}
    if "refuted" in statuses:
        return "false"
    return "follows" if statuses == {"proved"} else "open"


@pytest.mark.parametrize(
    "case",
    [x if x["round"] > 11 else pytest.param(x, marks=pytest.mark.built) for x in CASES],
    ids=lambda case: case["id"],
)
def test_a_blind_working_is_judged_no_worse_than_it_was(case):
    found = outcome(case["working"], case["assume"])
    assert found in (RIGHT[case["label"]], case["outcome"])


def test_the_only_wrong_outcome_on_record_is_a_slip_in_a_definition():
    wrong = [x for x in CASES if x["outcome"] in set(RIGHT.values()) - {RIGHT[x["label"]]}]
    assert [case["id"] for case in wrong] == ["r5-44"]


@pytest.mark.built
@pytest.mark.skipif(not references.FOLDER.exists(), reason=references.ABSENT)
def test_a_third_of_some_published_steps_are_proved_as_they_were_printed():
    steps = references.load_json("proof-steps.json")["steps"]
    texts = ("\n= ".join(" ".join(step[k].split()) for k in ("from", "to")) for step in steps)
    assert [*map(outcome, texts)].count("follows") >= 195
