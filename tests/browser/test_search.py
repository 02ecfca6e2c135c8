"""Search, with questions typed as learners type them."""

import pytest
from playwright.sync_api import expect

QUESTIONS = {
    "faq-positive": ["Why is my log-likelihood positive?", "positive loglikelihood"],
    "faq-negative-loss": ["why is my loss negative", "negative NLL loss"],
    "faq-two-pi": ["Where did the 2π go?", "where did the 2pi go", "missing 2 pi"],
    "faq-sigma": ["Is it σ or σ²?", "sigma or sigma squared", "sigma or sigma^2"],
    "faq-n-minus-p": ["Why n here and n − p there?", "n or n-p", "why divide by n minus p"],
    "faq-normal": ["Must y be normal, or only the noise?", "does y have to be normal"],
    "faq-not-normal": [
        "Is least squares wrong when the noise is not normal?",
        "least squares with non-gaussian noise",
    ],
    "faq-units": ["Why does ℓ change with the units?", "log likelihood changes with units"],
    "faq-log-y": ["May I compare the AIC of y with that of log y?", "compare aic y vs log(y)"],
    "faq-aic": ["Why does my program give another AIC?", "different AIC in my program"],
}


def results(page, query):
    page.get_by_role("searchbox").fill(query)
    return page.locator("#results a").evaluate_all("links => links.map(link => link.href)")


@pytest.mark.parametrize("label", QUESTIONS)
def test_answer_is_first_for_the_question_and_near_for_other_words(visit, label):
    page = visit("search.html").page
    question, *others = QUESTIONS[label]
    assert results(page, question)[0].endswith(f"#{label}")
    for query in others:
        assert any(link.endswith(f"#{label}") for link in results(page, query)[:3]), query


@pytest.mark.parametrize("source", ["folder", "server"])
def test_search_leads_from_any_page_to_the_section(visit, source):
    opened = visit("book/notation.html", source=source)
    page = opened.page
    page.get_by_role("searchbox").fill("my log liklihood is positve")
    page.keyboard.press("Enter")
    expect(page.locator("#results mark").first).to_be_visible()
    page.locator("#results a").first.click()
    page.wait_for_url("**#faq-positive")
    opened.wait()
    expect(page.get_by_role("heading", name="log-likelihood positive")).to_be_in_viewport()
    assert opened.errors == []


def test_every_passage_has_its_anchor(visit):
    opened = visit("search.html")
    links = [opened.base + passage["id"] for passage in opened.page.evaluate("passages")]
    assert links
    assert list(filter(opened.is_broken, links)) == []


def test_a_query_stays_text_and_no_match_says_so(visit):
    opened = visit("search.html?q=<xqzv>zzyzx</xqzv>")
    expect(opened.page.get_by_role("status")).to_contain_text("Nothing matches")
    assert opened.page.locator("xqzv").count() == 0
    assert opened.errors == []
