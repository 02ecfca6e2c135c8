"""The interactive figures on the site, by keyboard, mouse and touch."""

from itertools import product

import numpy as np
import pytest
from playwright.sync_api import expect

import gausslik as gl
from gausslik import book
from gausslik.figures import explore
from gausslik.prose import num

FIGURES = {
    "01-lines": explore.squares,
    "02-likelihood": explore.bell,
    "04-least-squares": explore.line_and_surface,
    "05-misreadings": explore.two_terms,
    "08-uncertainty": explore.coverage,
    "12-other-noise": explore.outlier,
}
OUTPUTS = sorted((book.root() / "tests" / "outputs").glob("*.json"))
PAGES = [path.stem for path in OUTPUTS if b"Interactive figure" in path.read_bytes()]


def open_figure(visit, name, **options):
    page = visit(f"book/{name}.html", **options).page
    frame = page.locator("iframe.explorer").first
    frame.evaluate("e => e.scrollIntoView()")
    return page, frame.content_frame


def readings(figure):
    return figure.locator(".reading").all_inner_texts()


def drawing(figure):
    return figure.locator(".panel").evaluate_all("panels => panels.map(p => p.innerHTML)")


@pytest.mark.parametrize("name", FIGURES)
def test_the_keyboard_moves_each_slider_and_the_numbers_are_the_packages(visit, name):
    _, figure = open_figure(visit, name)
    source = FIGURES[name]()
    values = [slider.values[slider.first] for slider in source.sliders]
    for k, slider in enumerate(source.sliders):
        for key, position in [("End", -1), ("ArrowLeft", -2), ("Home", 0)]:
            before = drawing(figure)
            figure.get_by_label(slider.label, exact=True).press(key)
            values[k] = slider.values[position]
            assert readings(figure) == list(source.draw(*values).readings.values())
            assert drawing(figure) != before


def test_dragging_to_the_summit_gives_the_least_squares_line(visit):
    page, figure = open_figure(visit, "04-least-squares")
    box = figure.locator(".drag").bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + 5)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    best = gl.fit_linear(np.column_stack([np.ones(4), explore.X]), explore.Y)
    ell = gl.loglik(explore.Y, best.fitted, variance=1.5)
    assert readings(figure) == [num(best.rss), num(ell, 4)]


def test_a_touch_moves_the_outlier(visit):
    page, figure = open_figure(visit, "12-other-noise", phone=True)
    figure.locator(".drag").tap(position={"x": 100, "y": 2})
    assert readings(figure) == list(explore.outlier().draw(16).readings.values())


@pytest.mark.parametrize("name", PAGES)
def test_each_figure_fits_one_screen_of_a_phone_and_answers_its_sliders(visit, name):
    page = visit(f"book/{name}.html", phone=True).page
    room = page.viewport_size["height"] - page.locator(".bar").bounding_box()["height"]
    for frame in page.locator("iframe.explorer").all():
        figure = frame.content_frame
        assert frame.bounding_box()["height"] <= room
        spill = "e => [e.scrollWidth - innerWidth, e.scrollHeight - innerHeight]"
        assert max(figure.locator("html").evaluate(spill)) <= 0
        for slider in figure.get_by_role("slider").all():
            slider.press("Home")
            before = drawing(figure), readings(figure)
            slider.press("End")
            assert (drawing(figure), readings(figure)) != before


def swipe(page, target, across, down):
    """Put a finger on the middle of ``target``, move it, and lift it."""
    box, device = target.bounding_box(), page.context.new_cdp_session(page)
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    for k in range(9):
        point = {"x": x + across * k / 8, "y": y + down * k / 8}
        kind = "touchMove" if k else "touchStart"
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


@pytest.mark.parametrize("name", ["02-likelihood", "12-other-noise"])
def test_a_swipe_up_scrolls_the_page_and_leaves_the_figure(visit, name):
    page, figure = open_figure(visit, name, phone=True)
    before, place = readings(figure), page.evaluate("scrollY")
    swipe(page, figure.locator(".drag"), 0, -100)
    page.wait_for_function(f"scrollY > {place} + 50")
    assert readings(figure) == before


@pytest.mark.parametrize(
    ("name", "start", "way"),
    [("02-likelihood", ".drag", (90, 0)), ("12-other-noise", ".panel .handle", (0, -100))],
)
def test_a_finger_drags_sideways_or_by_the_handle(visit, name, start, way):
    page, figure = open_figure(visit, name, phone=True)
    before, place = readings(figure), page.evaluate("scrollY")
    swipe(page, figure.locator(start), *way)
    expect(figure.locator(".reading").first).not_to_have_text(before[0])
    assert page.evaluate("scrollY") == place


def test_the_button_draws_one_more_sample_and_says_when_there_are_no_more(visit):
    _, figure = open_figure(visit, "08-uncertainty")
    figure.get_by_role("button", name="Draw a new sample").click()
    assert readings(figure)[-1].endswith("of 26")
    figure.get_by_role("slider").press("End")
    figure.get_by_role("button", name="Start again").click()
    assert readings(figure)[-1].endswith("of 1")


def test_a_figure_follows_the_sites_theme_and_not_the_systems(visit):
    page, figure = open_figure(visit, "04-least-squares", theme="dark")
    expect(figure.locator("body")).not_to_have_css("filter", "none")
    page.get_by_role("button", name="Dark theme").click()
    expect(figure.locator("body")).to_have_css("filter", "none")
    expect(figure.locator("body")).to_contain_text("φ = 1.5")


def test_no_likelihood_is_shown_as_zero():
    figure = explore.bell()
    for mean, sd in product(*(slider.values for slider in figure.sliders)):
        shown = figure.draw(mean, sd).readings["likelihood"].replace(" × 10", "e")
        value = float(shown.translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")))
        assert value == pytest.approx(np.exp(gl.loglik(explore.Y, mean, sd=sd)), rel=0.01, abs=0)
