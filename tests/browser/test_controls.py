"""What a reader presses: the menu, the theme, folds and downloads."""

import nbformat
import pytest
from playwright.sync_api import expect

CHAPTER = "book/03-loglik-rss.html"


@pytest.mark.parametrize("source", ["folder", "server"])
def test_root_leads_to_the_idea_in_one_screen(visit, source):
    page = visit("index.html", source=source, phone=source == "server").page
    for part in ("h1", "h1 + p", "article img", ".derivation", ".mark.proved"):
        expect(page.locator(part).first).to_be_in_viewport(ratio=0.99)


def test_phone_menu_opens_closes_and_leads_on(visit):
    opened = visit("book/index.html", phone=True)
    page, contents = opened.page, opened.page.get_by_role("navigation", name="Contents")
    expect(contents).to_be_hidden()
    page.get_by_role("button", name="Contents").tap()
    expect(contents).to_be_visible()
    assert opened.violations() == []
    page.keyboard.press("Escape")
    expect(contents).to_be_hidden()

    page.get_by_role("button", name="Contents").press("Enter")
    contents.get_by_role("link", name="The log-likelihood and RSS").tap()
    page.wait_for_url(f"**/{CHAPTER}")
    opened.wait()
    page.get_by_role("button", name="Contents").tap()
    contents.get_by_role("link", name="Exercises").tap()
    expect(contents).to_be_hidden()
    expect(page.get_by_role("heading", name="Exercises")).to_be_in_viewport()
    assert opened.errors == []


def test_the_page_behind_the_phone_menu_takes_no_tap_and_no_focus(visit):
    page = visit("book/notation.html", phone=True).page
    menu, contents = page.get_by_role("button", name="Contents"), page.locator("#contents")
    page.locator("main").evaluate(
        """main => main.insertAdjacentHTML("afterbegin",
           '<a href="#tapped" style="position: fixed; inset: 60px 0 0">beneath</a>')"""
    )
    menu.tap()
    for key in ["Shift+Tab", "Tab", "Tab", "Shift+Tab", "Shift+Tab", "Shift+Tab"]:
        page.keyboard.press(key)
        assert page.locator("#contents :focus, .menu:focus").count() == 1
    page.touchscreen.tap(360, 400)
    expect(contents).to_be_hidden()
    assert "#tapped" not in page.url
    page.touchscreen.tap(360, 400)
    page.wait_for_url("**#tapped")


def test_theme_switches_and_is_remembered(visit):
    page = visit("book/notation.html").page

    def paper():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    light = paper()
    page.get_by_role("button", name="Dark theme").click()
    dark = paper()
    page.get_by_role("link", name="Why Least Squares?").first.click()
    expect(page.get_by_role("button", name="Dark theme", pressed=True)).to_be_visible()
    assert paper() == dark != light


def test_solutions_and_checking_code_are_folded_until_asked_for(visit):
    opened = visit(CHAPTER)
    page = opened.page
    assert page.locator(".solution").count() == page.locator(".exercise").count() > 0
    assert page.locator("details[open]").count() == 0

    solution = page.locator(".solution").first
    expect(solution.locator("p").first).to_be_hidden()
    solution.get_by_text("Solution", exact=True).press("Enter")
    expect(solution.locator("p").first).to_be_visible()

    cell = page.locator(".cell:has(#equation-eq-loglik)")
    expect(cell.locator("pre")).to_be_hidden()
    cell.locator(".mark.proved").click()
    expect(cell.locator("pre")).to_be_visible()
    expect(cell.locator("pre")).to_contain_text("s.derive(")
    assert opened.errors == []


def test_code_is_copied_as_it_stands(visit):
    page = visit("book/running.html", source="server").page
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").first.click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == page.inner_text("pre").strip()


def test_an_example_is_copied_without_its_prompts_and_output(visit):
    page = visit("book/api.html", source="server").page
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    example = page.locator(".highlight:has(.gp)").first
    shown = ">>> def f():\n...     return 1\n>>> f()\n1\n... and so on"
    example.locator("pre").evaluate("(pre, text) => pre.lastChild.after('\\n' + text)", shown)
    example.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.endswith("def f():\n    return 1\nf()")
    compile(copied, "copied", "exec")


@pytest.mark.parametrize("phone", [False, True])
def test_steps_line_up_with_reasons_beside_or_under(visit, phone):
    page = visit(f"{CHAPTER}#equation-eq-loglik", phone=phone).page
    expect(page.locator("#equation-eq-loglik")).to_be_in_viewport()
    derivation = page.locator(".derivation:has(#equation-eq-loglik)")
    steps, reasons = (
        [part.bounding_box() for part in derivation.locator(name).all()]
        for name in (".right", ".reason")
    )
    assert len({step["x"] for step in steps}) == 1
    for step, reason in zip(steps, reasons, strict=True):
        start, size = ("y", "height") if phone else ("x", "width")
        assert reason[start] >= step[start] + step[size] - 1


def test_a_false_step_says_so_in_words(visit):
    page = visit("book/05-misreadings.html").page
    faults = page.locator(".step.refuted .fault").all_text_contents()
    assert len(faults) == page.locator(".step.refuted").count() > 0
    assert all(text.removeprefix("This step is false. ") not in ("", text) for text in faults)


@pytest.mark.parametrize("source", ["folder", "server"])
def test_notebook_downloads(visit, site, source):
    page = visit(CHAPTER, source=source).page
    with page.expect_download() as started:
        page.get_by_role("link", name="Download the notebook").click()
    assert started.value.suggested_filename == "03-loglik-rss.ipynb"
    saved = nbformat.read(started.value.path(), as_version=4)
    built = nbformat.read(site / "notebooks/03-loglik-rss.ipynb", as_version=4)
    nbformat.validate(saved)
    assert [cell.source for cell in saved.cells] == [cell.source for cell in built.cells]
    assert saved.metadata == built.metadata


def test_each_page_with_code_offers_its_notebook(site):
    for path in (site / "book").glob("*.html"):
        html = path.read_text(encoding="utf-8")
        offered = f'class="download" href="../notebooks/{path.stem}.ipynb"' in html
        assert offered == ('class="cell ' in html), path.name
