"""The interactive figures on the site, by keyboard, mouse and touch."""

import numpy as np
import pytest

import gausslik as gl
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


def open_figure(visit, name, **options):
    page = visit(f"book/{name}.html", **options).page
    page.locator("iframe.explorer").evaluate("e => e.scrollIntoView({behavior: 'instant'})")
    return page, page.frame_locator("iframe.explorer")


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


def test_a_touch_moves_the_outlier_and_the_figure_fits_a_phone(visit):
    page, figure = open_figure(visit, "12-other-noise", phone=True)
    figure.locator(".drag").tap(position={"x": 100, "y": 2})
    assert readings(figure) == list(explore.outlier().draw(16).readings.values())
    spill = "e => [e.scrollWidth - innerWidth, e.scrollHeight - innerHeight]"
    assert max(figure.locator("html").evaluate(spill)) <= 0


def test_the_button_draws_one_more_sample(visit):
    _, figure = open_figure(visit, "08-uncertainty")
    figure.get_by_role("button").click()
    assert readings(figure)[-1].endswith("of 26")
