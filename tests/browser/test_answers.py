"""On numbers and choices, the page gives the package's verdicts, with or without the checker."""

import random
from itertools import combinations

import numpy as np
import pytest
from playwright.sync_api import expect
from questions.spellings import NAMES, READ, REFUSED

from gausslik import book
from gausslik.publishing.web.problems import attribute
from gausslik.questions import Choice, Mistake, Number
from gausslik.questions.exercises import find
from gausslik.questions.typed_numbers import readings

CHAPTER = "book/03-loglik-rss.html"
WITH_QUESTIONS = [p.stem for p in book.pages() if ":tags: [question]" in p.read_text("utf-8")]

# Fills in and submits one form for each answer. Real typing is tested below, and is much slower.
SUBMIT = """async (form, answers) => { const replies = []; for (const answer of answers) {
  for (const box of form.querySelectorAll("input")) {
    if (box.type === "text") box.value = answer.join(", ");
    else box.checked = answer.includes(box.value);
  }
  const judged = new Promise(done => document.addEventListener("remembered", done, { once: true }));
  form.requestSubmit();
  await judged;
  const verdict = form.querySelector(".verdict");
  const link = verdict.querySelector("a")?.getAttribute("href");
  replies.push([verdict.textContent, verdict.matches(".right"), link]);
} return replies; }"""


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


SHOW = """async html => {
  document.querySelector("article").innerHTML = html;
  await loadScript("../_static/work/answers.js");
}"""


def form_of(question):
    data = question._repr_mimebundle_()[book.MIME]
    problem = {key: data[key] for key in ("label", "type", "cases", "otherwise")}
    problem = attribute(problem | {"source": data["export"]})
    return f'<form class="question" {problem}><input name="answer"><p class="verdict"></p></form>'


def test_page_and_notebook_agree_on_each_spelling(visit):
    typed = [(text, values, []) for text, values in READ.items()]
    typed += [(text, [7] * count, []) for text, count in REFUSED]
    typed += [("2,647", [x], []) for x in (2.647, 2647, 5)] + [("...", [1], [])]
    typed += [("2,647", [2647], [Mistake(2.647, "Known.")])]
    questions = [
        Number("x", answer=values, names=NAMES * (len(values) == 2), mistakes=mistakes)
        for _, values, mistakes in typed
    ]
    opened = visit(CHAPTER, source="server")
    opened.page.evaluate(SHOW, "".join(map(form_of, questions)))
    forms = opened.page.locator("article form").all()
    for form, question, (text, *_) in zip(forms, questions, typed, strict=True):
        verdict = question.check(text)
        assert form.evaluate(SUBMIT, [[text]]) == [[verdict.message, verdict.correct, None]], text
    assert opened.errors == []


def near_plain(choose):
    """Return a text that is mostly plain numbers, with now and then a stray character."""

    def decimal():
        digits = choose(["1", "0", "12", "007", "345", "647", "2.", ".5", "0.125", "3.000"])
        return choose(["", "", "", "-", "−", "+"]) + digits + choose([""] * 8 + ["e3", "E-2"])

    def number():
        return decimal() + choose(["", "", choose(["/", " / ", "/ "]) + decimal()])

    gaps = [",", ",", ", ", " ", " ", "  ", ";", " ; ", " ,"]
    text = number() + "".join(choose(gaps) + number() for _ in range(choose(range(3))))
    text = choose(["{}", "{}", " {} ", "[{}]", "( {} )"]).format(text)
    at = choose(range(len(text) + 1))
    return text[:at] + choose([""] * 20 + [*" ,.-+/()[]e0;"]) + text[at:]


def test_whenever_the_page_reads_numbers_by_itself_python_reads_them_alike(visit):
    choose = random.Random(0).choice
    tasks = [(near_plain(choose), count) for _ in range(4000) for count in (1, 2, 3)]
    quick = visit(CHAPTER).page.evaluate("all => all.map(task => plainNumbers(...task))", tasks)
    answered = {task: values for task, values in zip(tasks, quick, strict=True) if values}
    assert len(answered) > 2000
    for task, values in answered.items():
        # Python divides exactly, and the page in floating point.
        assert readings(*task) == [pytest.approx(values, rel=1e-15, abs=0)], task


def test_plain_numbers_need_no_download_and_in_a_folder_others_are_asked_for_plainly(visit):
    def reply(opened, text):
        return opened.page.locator("#ex-one-share form").evaluate(SUBMIT, [[text]])[0][0]

    served, in_folder = visit(CHAPTER, source="server"), visit(CHAPTER)
    assert reply(served, "−2/2") == "Correct."
    assert not [url for url in served.requests if "runtime" in url]
    assert reply(served, "-sqrt(1)") == "Correct."
    assert reply(in_folder, "-sqrt(1)").startswith("Not checked. Type one decimal or fraction")


def test_names_are_taken_from_the_wording_and_so_cannot_hide_a_swap(visit):
    page = visit("book/04-least-squares.html", source="server").page
    exercise = page.locator("#ex-four-point-line")
    b, m = find("ex-four-point-line").answer
    for text, tone in [(f"m={m}, b={b}", "right"), (f"m={b}, b={m}", "wrong")]:
        exercise.get_by_role("textbox").fill(text)
        exercise.get_by_role("button", name="Check").click()
        expect(exercise.get_by_role("status")).to_have_class(f"verdict {tone}")
