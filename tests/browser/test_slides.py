"""Every deck, as a lecture room sees it."""

import re
import shutil
from pathlib import Path
from statistics import median

import pytest

from gausslik import book
from gausslik.publishing.slides.deck import write_decks

CHAPTERS = [page for page in book.pages() if page.stem[0].isdigit()]
FAULTS = r"""() => {
  document.querySelector(".reveal").classList.add("measuring");
  const faults = [];
  for (const [k, slide] of [...document.querySelectorAll("section")].entries()) {
    const frame = slide.getBoundingClientRect();
    const note = (fault, e) => faults.push(`slide ${k}: ${fault}: ${e.textContent.slice(0, 50)}`);
    for (const e of slide.querySelectorAll(":not(aside, aside *, mjx-container *)")) {
      const { width, right, bottom, left } = e.getBoundingClientRect();
      if (!width) continue;
      if (right > frame.right || bottom > frame.bottom || left < frame.left) note("overflows", e);
      if (parseFloat(getComputedStyle(e).fontSize) < 20) note("too small", e);
      if (e.matches("img") && !e.naturalWidth) note("no picture", e);
      if (e.matches("p, .reason") && /\\[a-z(]|\$|\*\*/.test(e.innerText)) note("markup", e);
    }
    for (const e of slide.querySelectorAll("mjx-merror, merror")) note("bad mathematics", e);
    if (slide.children.length < 3) note("empty", slide);
    if (slide.children[1].textContent.startsWith("Proved")) note("a mark with no steps", slide);
  }
  return faults;
}"""
# All that a slide shows is counted, its title too. A formula or a number is one word.
WORDS = r"""() => [...document.querySelectorAll("section")].map((slide) => {
  const shown = slide.cloneNode(true);
  shown.querySelectorAll("aside").forEach((e) => e.remove());
  shown.querySelectorAll(".row > :first-child").forEach((e) => e.remove());
  shown.querySelectorAll(".math").forEach((e) => e.replaceWith(e.closest(".row") ? " x " : "x"));
  shown.querySelectorAll("td, th").forEach((e) => e.append(" "));
  return shown.textContent.split(/\s+/).filter((word) => /[\p{L}\d]/u.test(word)).length;
})"""
JUST_BEFORE = """e => Reveal.slide(
  Reveal.getSlides().indexOf(e.closest("section")), 0, e.dataset.fragmentIndex - 1)"""


@pytest.fixture(scope="module")
def show(chromium):
    page = chromium.new_page(viewport={"width": 1280, "height": 720})
    troubles = []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("request", lambda r: r.url.startswith("http") and troubles.append(r.url))

    def open_deck(path, query=""):
        page.goto(path.as_uri() + query)
        page.wait_for_selector("html[data-ready]", state="attached", timeout=120_000)
        assert troubles == []
        return page

    yield open_deck
    page.close()


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda page: page.stem)
def test_a_deck_fits_a_screen_and_a_lecture(show, site, chapter):
    deck = site / "slides" / f"{chapter.stem}.html"
    page = show(deck)
    assert page.evaluate(FAULTS) == []
    for frame in page.frames[1:]:
        assert frame.evaluate("document.body.offsetHeight <= innerHeight"), frame.url
    _, *words = page.evaluate(WORDS)
    planned = deck.with_suffix(".md").read_text(encoding="utf-8").count("\n---\n")
    assert len(words) == planned < 25  # so none was split, and the title makes 25 at most
    assert median(words) <= 30


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda page: page.stem)
def test_a_chapter_and_its_deck_link_to_each_other(site, chapter):
    name = f"{chapter.stem}.html"
    assert f'href="../slides/{name}"' in (site / "book" / name).read_text(encoding="utf-8")
    assert f'href="../book/{name}"' in (site / "slides" / name).read_text(encoding="utf-8")


def test_the_words_of_a_slide_are_counted(show, site, tmp_path):
    shutil.copytree(site / "slides/lib", tmp_path / "lib")
    table, steps = "| a b | c |\n|-|-|\n| 1 | 2 |", "```steps\nx & = y & so it is\n```"
    (tmp_path / "a.md").write_text(f"## A title\nSee $x + y$.\n\n{table}\n\n{steps}\nNote:\nHush.")
    write_decks(tmp_path, tmp_path)
    assert show(tmp_path / "a.html").evaluate(WORDS) == [2 + 2 + 5 + 4]


def test_each_fault_is_found_when_planted(show, site, tmp_path):
    shutil.copytree(site / "slides/lib", tmp_path / "lib")
    slides = ["$\\nosuch$", "word " * 400, "<p style='font-size:9px'>x</p>", "![a](none.svg)"]
    (tmp_path / "bad.md").write_text("\n---\n".join(f"## T\n{text}" for text in slides))
    write_decks(tmp_path, tmp_path)
    found = " ".join(show(tmp_path / "bad.html").evaluate(FAULTS))
    for fault in ("bad mathematics", "overflows", "too small", "no picture"):
        assert fault in found


def test_steps_and_answers_wait_for_a_click(show, site):
    page = show(site / "slides/03-loglik-rss.html")
    for hidden in (".steps .row:nth-child(2)", "blockquote:has-text('The answer is')"):
        part = page.locator(hidden).first
        part.evaluate(JUST_BEFORE)
        assert not part.is_visible()
        page.keyboard.press("Space")
        part.wait_for(state="visible")
    assert page.evaluate("Reveal.getSlideNotes()").strip()


def test_an_interactive_figure_works(show, site):
    page = show(site / "slides/04-least-squares.html")
    frame = page.locator("iframe").first
    frame.evaluate("e => Reveal.slide(Reveal.getSlides().indexOf(e.closest('section')))")
    figure = frame.content_frame
    before = figure.locator("output").all_inner_texts()
    figure.locator("input[type=range]").first.press("ArrowLeft")
    assert figure.locator("output").all_inner_texts() != before


def test_a_clicker_works_after_a_slider_is_touched(show, site):
    page = show(site / "slides/04-least-squares.html")
    frame = page.locator("iframe").first
    slider = frame.content_frame.locator("input[type=range]").first

    def go_to_the_figure():
        frame.evaluate("e => Reveal.slide(Reveal.getSlides().indexOf(e.closest('section')), 0, 99)")
        return f"Reveal.getIndices().h == {page.evaluate('Reveal.getIndices().h') + 1}"

    has_moved_on, before = go_to_the_figure(), slider.input_value()
    # Playwright's own click misses, as it takes no account of the frame's zoom.
    place = "e => { const b = e.getBoundingClientRect(); return [b.x, b.y, b.width, b.height] }"
    (left, top, width, _), (x, y, _, height) = frame.evaluate(place), slider.evaluate(place)
    zoom = width / slider.evaluate("innerWidth")
    page.mouse.click(left + zoom * (x + 50), top + zoom * (y + height / 2))
    assert slider.input_value() != before
    page.wait_for_function("!document.activeElement.matches('iframe')")
    page.keyboard.press("ArrowRight")
    page.wait_for_function(has_moved_on)

    has_moved_on = go_to_the_figure()
    slider.press("PageDown")  # for one who reached the slider by the Tab key
    page.wait_for_function(has_moved_on)


def test_the_notes_keep_a_formula_in_its_sentence(show, site):
    page = show(site / "slides/03-loglik-rss.html")
    assert page.locator("aside span.math math").count() > 0
    assert page.locator("aside span.math math[display=block]").count() == 0


def test_a_handout_has_a_page_for_each_slide(show, site):
    page = show(site / "slides/03-loglik-rss.html", "?print-pdf")
    page.wait_for_selector(".pdf-page")
    pages = len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True)))
    assert pages == page.locator("section").count() > 10
    sheet, slide = (page.locator(part).nth(1).bounding_box() for part in (".pdf-page", "section"))
    assert slide["x"] - sheet["x"] > 30 and slide["y"] - sheet["y"] > 30


def test_a_lecturers_edits_are_kept_and_rebuilt(gausslik_in_checkout, tmp_path):
    gausslik_in_checkout("slides", tmp_path)
    source, deck = tmp_path / "03-loglik-rss.md", tmp_path / "04-least-squares.html"
    edited = source.read_bytes() + "\r\n---\r\n## Zoë's aside\r\n".encode()
    source.write_bytes(edited)
    deck.write_text("mine")
    (tmp_path / "week 9.md").write_text("# My own\nText")
    gausslik_in_checkout("slides", tmp_path)
    assert source.read_bytes() == edited and deck.read_text() == "mine"
    assert "<h2>Zoë's aside</h2>" in source.with_suffix(".html").read_text(encoding="utf-8")
    assert 'href="week%209.html"' in (tmp_path / "index.html").read_text(encoding="utf-8")


def test_a_source_that_was_edited_under_an_earlier_release_still_builds(
    show, gausslik_in_checkout, tmp_path
):
    stored = book.root() / "tests/publishing/slides-of-0.2.0"
    source = Path(shutil.copy(stored / "04-least-squares.md", tmp_path))
    gausslik_in_checkout("slides", tmp_path)
    assert source.read_bytes() == (stored / source.name).read_bytes()
    page = show(source.with_suffix(".html"))
    assert page.evaluate(FAULTS) == [] and page.locator("section").count() > 25
    assert page.locator("nav a[href*='book/']").count() == 0  # this folder has no book beside it
    # Any of the figures that those sources showed may still be wanted.
    for name in (stored / "figures.txt").read_text(encoding="utf-8").split():
        assert (tmp_path / "figures" / name).is_file()
