"""The book on a small screen and on paper, and its pages for looking things up."""

import re

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

CHAPTER = "book/03-loglik-rss.html"


def pages(site):
    for path in sorted((site / "book").glob("*.html")):
        html = re.sub(r"<mjx-container.*?</mjx-container>", "", path.read_text(encoding="utf-8"))
        yield path.stem, html


def test_two_panels_stand_one_over_the_other_on_a_phone_alone(visit):
    page = visit(CHAPTER, phone=True).page
    picture = page.locator("figure img").first
    assert picture.bounding_box()["height"] > picture.bounding_box()["width"] > 300
    page.set_viewport_size({"width": 1280, "height": 800})
    page.wait_for_function("(img) => img.width > 1.8 * img.height", arg=picture.element_handle())


def test_a_table_of_sentences_is_a_list_on_a_phone(visit):
    page = visit("book/notation.html", phone=True).page
    cell = page.locator(".wordy td:nth-child(2)").first
    assert cell.bounding_box()["width"] > 300
    expect(cell.locator(".column")).to_be_visible()


def test_print_has_no_controls_and_only_the_solutions_that_are_open(visit):
    page = visit(CHAPTER).page
    page.locator(".solution > summary").first.click()
    controls = page.locator("button, textarea, input:not([type=radio], [type=checkbox])")
    assert controls.locator("visible=true").count() > 3
    page.emulate_media(media="print")
    assert controls.locator("visible=true").count() == 0
    assert page.locator(".solution:visible").count() == 1
    expect(page.locator(".option").first).to_be_visible()


def test_the_glossary_has_letters_and_an_anchor_for_each_entry(visit):
    page = visit("book/glossary.html").page
    assert page.locator("dt[id]").count() == page.locator("dt").count() > 100
    letters = page.locator(".letters a").all_inner_texts()
    assert letters == sorted(letters)
    page.get_by_role("link", name="W", exact=True).click()
    expect(page.locator("#term-wald-interval")).to_be_in_viewport()


def test_the_contents_list_the_packages_functions(visit):
    page = visit("book/api.html").page
    page.locator("#contents").get_by_role("link", name="fit_curve()").click()
    expect(page.locator('[id="gausslik.fit_curve"]')).to_be_in_viewport()


@pytest.mark.parametrize("kind", ["Figure", "Definition", "Exercise"])
def test_every_page_counts_from_one(site, kind):
    counts = {
        name: re.findall(rf'caption-number">{kind} (?:\d+\.)?(\d+)', html)
        for name, html in pages(site)
    }
    assert any(counts.values())
    assert {name: found for name, found in counts.items() if found[:1] not in ([], ["1"])} == {}


def test_no_solution_shows_its_check(site):
    shown = [
        (name, solution.get_text())
        for name, html in pages(site)
        for solution in BeautifulSoup(html, "html.parser").select(".solution")
    ]
    assert len(shown) > 100
    assert [name for name, text in shown if re.search(r'check\(\s*"ex-|\bCorrect\.', text)] == []
