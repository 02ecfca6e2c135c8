"""Typed numbers are read alike in a notebook and in an assignment."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from questions.spellings import NAMES, READ, REFUSED

from gausslik.coursework.student.records import dump_form, load_form
from gausslik.questions import Mistake, Number, check, load
from gausslik.questions.exercises import find
from gausslik.questions.forms import BadAnswer, TooLarge


def asking_for(values):
    return Number("x", answer=values, names=NAMES if len(values) == 2 else [])


def handed_out(question):
    return load_form(dump_form(question.form))


@pytest.mark.parametrize(("text", "values"), READ.items())
def test_a_spelling_is_read(text, values):
    question = asking_for(values)
    assert question.check(text).message == "Correct."
    assert handed_out(question).read(text).values == pytest.approx(values, rel=1e-14)


@pytest.mark.parametrize(("text", "count"), REFUSED)
def test_a_spelling_is_refused_with_the_cause(text, count):
    question = asking_for([1] * count)
    with pytest.raises(BadAnswer, match=REFUSED[text, count]) as refusal:
        handed_out(question).read(text)
    assert question.check(text).message == f"Not in the right form. {refusal.value}"


def test_a_number_that_is_too_large_is_left_to_a_person():
    with pytest.raises(TooLarge):
        asking_for([1]).form.read("9^9^9")


@pytest.mark.parametrize("text", ["", " ... "])
def test_dots_are_no_answer(text):
    assert "not answered yet" in asking_for([1]).check(text).message


def test_a_comma_that_could_be_either_is_settled_by_the_known_answers():
    def reply(answer, *mistakes):
        question = Number("x", answer=answer, mistakes=[Mistake(x, "Known.") for x in mistakes])
        return question.check("2,647").message

    assert reply(2.647) == "Correct. It was read as 2.647."
    assert reply(2647) == "Correct. It was read as 2647."
    assert reply(5, 2647) == "Not right. Known. It was read as 2647."
    assert reply(5).endswith("It was read as 2.647, and also as 2647.")
    assert "could be 2.647 or 2647" in reply(2647, 2.647)


def test_a_handout_knows_no_answer_and_so_asks_about_that_comma():
    with pytest.raises(BadAnswer, match="could be 2.647 or 2647. Type the one"):
        handed_out(Number("x", answer=2647)).read("2,647")


def test_names_come_from_the_wording_and_travel_with_the_question():
    question = find("ex-four-point-line")
    b, m = question.answer
    assert check(question.label, f"m={m}, b={b}")
    assert not check(question.label, f"m={b}, b={m}")
    assert load(question.export() | {"label": "elsewhere"}).check(f"m={m}, b={b}")


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*"0129,,;. -+/()[]=m½", "345", "e", "and", "\n"]), max_size=9))
def test_any_text_is_read_or_refused_in_words(parts):
    for count in (1, 2):
        assert "raised" not in asking_for([7] * count).check("".join(parts)).message
