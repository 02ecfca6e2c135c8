"""On numbers and choices, which need no checker, the page gives the package's verdicts."""

from itertools import combinations

import numpy as np
import pytest
from playwright.sync_api import expect

from gausslik import book
from gausslik.questions import Choice, Number
from gausslik.questions.exercises import find

CHAPTER = "book/03-loglik-rss.html"
WITH_QUESTIONS = [p.stem for p in book.pages() if ":tags: [question]" in p.read_text("utf-8")]

# Fills in and submits one form for each answer. Real typing is tested below, and is much slower.
SUBMIT = """(form, answers) => answers.map(answer => {
  for (const box of form.querySelectorAll("input")) {
    if (box.type === "text") box.value = answer.join(", ");
    else box.checked = answer.includes(box.value);
  }
  form.requestSubmit();
  const verdict = form.querySelector(".verdict");
  const link = verdict.querySelector("a")?.getAttribute("href");
  return [verdict.textContent, verdict.matches(".right"), link];
})"""


def trials(question):
    """Return every choice, or each known number with others just inside and outside its range."""
    if isinstance(question, Choice):
        letters = question.form.letters
        sizes = range(1, len(letters) + 1) if question.form.several else [1]
        return [list(chosen) for size in sizes for chosen in combinations(letters, size)]
    near = [
        (np.array(case.values) + share * np.array(case.tolerance)).tolist()
        for case in question.cases
        for share in (0, 0.99, -0.99, 1.01, -1.01)
    ]
    return [*near, [-98765.4321] * len(near[0])]


@pytest.mark.parametrize("name", WITH_QUESTIONS)
def test_page_and_package_agree(visit, name):
    opened = visit(f"book/{name}.html")
    exercises = opened.page.locator(".exercise:has(.question, .start-working)").all()
    cells = book.cells(book.root() / f"book/{name}.md")
    assert len(exercises) == sum("question" in cell.metadata.get("tags", []) for cell in cells)
    for exercise in exercises:
        question = find(exercise.get_attribute("id"))
        if not isinstance(question, Number | Choice):
            continue  # see test_every_problem.py
        answers = trials(question)
        expected = [
            [repr(v).replace("`", ""), v.correct, v.see and book.section(v.see).site_link]
            for v in map(question.check, answers)
        ]
        assert exercise.locator("form").evaluate(SUBMIT, answers) == expected, question
    assert opened.errors == []


def test_a_reader_is_told_the_mistake_and_led_to_the_section(visit):
    opened = visit(CHAPTER, phone=True)
    number, choice = map(opened.page.locator, ["#ex-one-share", "#ex-what-cancels"])
    number.get_by_role("button", name="Check").tap()
    expect(number.get_by_role("status")).to_contain_text("not answered yet")
    number.get_by_role("textbox").fill("−2/2")
    number.get_by_role("textbox").press("Enter")
    expect(number.get_by_role("status")).to_have_text("Correct.")

    choice.get_by_text("differ by 10").tap()
    choice.get_by_role("button", name="Check").tap()
    expect(choice.get_by_role("status")).to_contain_text("Not right. That is so only if φ = 1.")
    assert opened.violations() == []
    choice.get_by_role("link").tap()
    expect(opened.page.locator("#sec-gap-needs-scale")).to_be_in_viewport()

    number.get_by_role("textbox").fill("3")
    expect(number.get_by_role("status")).to_be_empty()  # the old verdict is not this answer's


READ = {
    "−1.5": [-1.5],
    " - 1.5 ": [-1.5],
    "+.5": [0.5],
    "2.": [2],
    "-3 / 4": [-0.75],
    "3/-4": [-0.75],
    "1,5": [1.5],
    "0,125": [0.125],
    "-2,0879": [-2.0879],
    "11,353.5": [11353.5],
    "1,234,567": [1234567],
    "11 354": [11354],
    "1.2E-3": [0.0012],
    "1.2 × 10^−3": [0.0012],
    "[1, -2]": [1, -2],
    "(7/6, 1/2)": [7 / 6, 0.5],
    "1,2": [1, 2],
    "100,200": [100, 200],
    "1 -2": [1, -2],
    "1, − 2": [1, -2],
    "1 and 2": [1, 2],
    "1,5; 2,5": [1.5, 2.5],
    "1,5 2,5": [1.5, 2.5],
    "[[1, 2], [3, 4]]": [1, 2, 3, 4],
    "-(1/2)": [-0.5],
    "−(−3)": [3],
    "(-1)/(4)": [-0.25],
    "(1, -(1/2))": [1, -0.5],
    "φ = 2.5": [2.5],
    "b=1, m=1.5": [1, 1.5],
    "m = 1.5 and b = -1": [-1, 1.5],
}
REFUSED = {
    ("a=1, c=2", 2): "without names, in the order b, m",
    ("m=1, 2", 2): "without names",
    ("m=1, m=2", 2): "without names",
    ("12 ft", 2): "“12 ft” cannot be read as a list of 2 numbers",
    ("8/(4/2)", 1): "cannot be read",
    ("2(3)", 1): "cannot be read",
    ("1-(1/2)", 1): "cannot be read",
    ("(2)(3)", 1): "is a list of 2 numbers",
    ("1, 2", 1): "is a list of 2 numbers, but the question asks for a single number",
    ("1 1/2", 1): "is a list of 2 numbers",
    ("1", 2): "is a single number, but the question asks for a list of 2 numbers",
    ("1,2,3", 2): "is a list of 3 numbers",
    ("1/0", 1): "cannot be read",
    ("1/2/3", 1): "cannot be read",
    ("2 - 1", 1): "cannot be read",
    ("sqrt(2)", 1): "cannot be read",
    ("95%", 1): "per cent",
    ("12 ft", 1): "no units",
    ("0x10", 1): "cannot be read",
    ("10²", 1): "cannot be read",
    ("1e999", 1): "cannot be read",
    ("...", 1): "cannot be read",
}


def test_numbers_are_read_as_people_type_them_or_refused_with_the_cause(visit):
    page = visit(CHAPTER).page

    def read(text, count):
        script = "given => { try { return readNumbers(...given) } catch (e) { return e.message } }"
        return page.evaluate(script, [text, count, ["b", "m"]])

    assert {text: read(text, len(values)) for text, values in READ.items()} == READ
    assert [given for given, cause in REFUSED.items() if cause not in str(read(*given))] == []


def test_a_comma_that_could_be_either_is_settled_by_the_known_answers(visit):
    page = visit(CHAPTER).page

    def reply(text, *known):
        cases = [{"value": [x], "tolerance": [1e-4], "message": "Known."} for x in known]
        problem = {"type": "number", "cases": cases, "otherwise": "Not right."}
        return page.evaluate("given => lookUpVerdict(...given).message", [problem, [text]])

    assert reply("2,647", 2.647) == "Known. It was read as 2.647."
    assert reply("2,647", 2647) == "Known. It was read as 2647."
    assert reply("2,647", 5) == "Not right. It was read as 2.647, and also as 2647."
    assert "could be 2.647 or 2647" in reply("2,647", 2647, 2.647)


def test_names_are_taken_from_the_wording_and_so_cannot_hide_a_swap(visit):
    exercise = visit("book/04-least-squares.html").page.locator("#ex-four-point-line")
    b, m = find("ex-four-point-line").answer
    for text, tone in [(f"m={m}, b={b}", "right"), (f"m={b}, b={m}", "wrong")]:
        exercise.get_by_role("textbox").fill(text)
        exercise.get_by_role("button", name="Check").click()
        expect(exercise.get_by_role("status")).to_have_class(f"verdict {tone}")
