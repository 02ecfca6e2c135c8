"""Nothing in one submission stops a class from being graded."""

import json

import pytest
from coursework.classroom import cell_of, rerecord

from gausslik.coursework.grading.exports.autograder import results_for
from gausslik.coursework.grading.intake import submission
from gausslik.coursework.grading.scoring import answers, error_carried_forward, files

pytestmark = pytest.mark.parametrize("error", [MemoryError, RecursionError, ZeroDivisionError])


def fail_for_bob(monkeypatch, module, name, error, also=""):
    """Make a function raise whenever its arguments hold Bob's id, and `also`."""
    real = getattr(module, name)

    def failing(*arguments):
        if "bob" in repr(arguments) and also in repr(arguments):
            raise error("the key is 42")
        return real(*arguments)

    monkeypatch.setattr(module, name, failing)


def test_an_answer_that_cannot_be_judged_goes_to_review_alone(room, monkeypatch, error):
    room.solved_by("ann", "bob", "cyd")
    fail_for_bob(monkeypatch, error_carried_forward, "judge", error, "question='constant'")
    rows = room.grade()
    assert [(row["status"], row["auto"]) for row in rows.values()] == [
        ("graded", "6"),
        ("review", "5"),
        ("graded", "6"),
    ]
    assert rows["bob"]["note"] == f"constant: could not be marked ({error.__name__})."
    assert "the key is" not in room.feedback("bob")
    room.enter("bob", {"constant override": "1", "why mark": "4"})
    assert room.grade()["bob"]["total"] == "10"


def test_a_wrong_answer_that_builds_on_it_is_no_plain_zero(room, monkeypatch, error):
    notebook = room.answered("bob")
    rerecord(cell_of(notebook, "exponent"), values=[1.5])
    room.hand_in("bob.ipynb", notebook)
    fail_for_bob(monkeypatch, error_carried_forward, "judge", error, "question='rss'")
    assert "exponent: may follow from the answer to rss" in room.grade()["bob"]["note"]


def test_a_written_answer_that_cannot_be_read_goes_to_review(room, monkeypatch, error):
    room.solved_by("bob")
    fail_for_bob(monkeypatch, answers, "_by_hand", error)
    row = room.grade()["bob"]
    assert row["auto"] == "6" and row["note"] == f"why: could not be marked ({error.__name__})."


@pytest.mark.parametrize(
    ("module", "name"),
    [(files, "read_submission"), (files, "score_answers")],
    ids=["read", "score"],
)
def test_a_file_that_fails_goes_to_review_alone(room, monkeypatch, error, module, name):
    room.solved_by("ann", "bob", "cyd")
    fail_for_bob(monkeypatch, module, name, error)
    rows = room.grade()
    assert [row["status"] for row in rows.values()] == ["graded", "review", "graded"]
    assert error.__name__ in rows["bob"]["note"] and rows["bob"]["auto"] == ""


def test_a_notebook_that_fails_as_it_is_parsed_is_named_with_the_cause(monkeypatch, room, error):
    room.solved_by("ann", "bob")
    fail_for_bob(monkeypatch, submission, "read_notebook", error)
    rows = room.grade()
    assert rows["ann"]["auto"] == "6" and error.__name__ in rows["bob"]["note"]


def test_the_autograder_scores_the_other_answers(room, monkeypatch, error):
    room.solved_by("bob")
    fail_for_bob(monkeypatch, error_carried_forward, "judge", error, "question='constant'")
    results = results_for(room.course, room.inbox, [])
    assert results["score"] == 5 and "NEEDS REVIEW" in json.dumps(results)
