"""Formulas come set, nothing moves, and a formula that is typed looks like the book's."""

import pytest

CHAPTER = "book/03-loglik-rss.html"
# Note where every block stands in the first frame that shows the text.
FIRST_SIGHT = """
window.tops = () => [...document.querySelectorAll("article :is(p, .step, figure)")]
  .map((block) => Math.round(block.getBoundingClientRect().top + scrollY));
(function watch() {
  const main = document.querySelector("main");
  if (main?.checkVisibility({ opacityProperty: true })) window.firstSight = tops();
  else requestAnimationFrame(watch);
})();
window.setTimeout = () => {};  // so that a busy machine is not taken for a slow line
"""


@pytest.mark.parametrize("name", [CHAPTER, "book/04-least-squares.html"])
def test_nothing_moves_once_it_can_be_read(visit, name):
    opened = visit("book/references.html", source="server", phone=True)
    page = opened.page
    page.add_init_script(FIRST_SIGHT)
    page.goto(opened.base + name)
    opened.probe("loadPictures")
    assert page.evaluate("firstSight") == page.evaluate("tops()") != []
    assert not [url for url in opened.requests if url.endswith("tex-chtml.js")]


def test_a_screen_reader_gets_each_formula(visit):
    page = visit(CHAPTER).page
    tree = page.context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
    heard = sum(node.get("role", {}).get("value") == "MathMLMath" for node in tree)
    assert heard == page.locator("mjx-container:visible").count() > 100


def live(page, latex):
    script = """async (latex) => {
      const place = document.querySelector("article p");
      return setMaths(place, latex).then(() => place.querySelector("math").textContent, () => null);
    }"""
    return page.evaluate(script, latex)


@pytest.mark.parametrize("source", ["folder", "server"])
def test_a_typed_formula_is_set_and_breaks_to_fit(visit, source):
    opened = visit("book/references.html", source=source, phone=True)
    assert live(opened.page, r"\frac{\Xi}{\zeta}") == "Ξζ"
    assert opened.page.locator("mjx-c.mjx-c39E").bounding_box()["width"] > 5
    assert live(opened.page, " + ".join(["x_i y_i"] * 30)).count("+") == 29
    assert opened.probe("overflow") == []
    for latex in [r"\frac{", r"\href{a}{b}", r"\require{html}", r"\mmlToken{mi}[href=a]{b}"]:
        assert live(opened.page, latex) is None
    assert opened.errors == []


def test_formulas_in_a_message_are_set_and_the_rest_stays_text(visit):
    page = visit("book/references.html").page
    message = page.locator("article p").first
    message.evaluate(
        "(p, text) => ((p.textContent = text), setMathsIn(p))", r"<b> $a^2$ and $\nosuch$"
    )
    assert message.locator("math").all_text_contents() == ["a2"]
    assert message.text_content() == r"<b> a2 and $\nosuch$"
