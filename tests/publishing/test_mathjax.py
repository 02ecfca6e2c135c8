"""Formulas that are set as the book is built."""

import re
from html import escape

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from gausslik.publishing.web.mathjax import FONTS, set_formulas, stylesheet
from gausslik.publishing.web.maths import displayed, pieces


def span(latex, tail=""):
    return rf'<span class="math">\({escape(latex)}\){tail}</span>'


def test_a_formula_is_drawn_and_has_mathml_for_a_screen_reader():
    html = set_formulas(span(r"\sqrt{\frac{s^2}{S_{xx}}} < \boldsymbol{\beta}", "),"))
    page = BeautifulSoup(html, "html.parser")
    assert page.select_one("mjx-math[aria-hidden=true] mjx-sqrt mjx-frac")
    assert page.select_one("mjx-assistive-mml math msqrt > mfrac").text == "s2Sxx"
    assert page.select_one("math").text.endswith("<β")
    assert html.endswith("</mjx-container>),</span>")


def test_what_only_looks_like_a_formula_is_left_alone():
    html = r"<pre>\(x\)</pre><p>$y$</p>"
    assert set_formulas(html) == html


@pytest.mark.parametrize("latex", [r"\nosuch x", r"\frac{1}{", r"\href{a}{b}", r"\def\x{y}"])
def test_a_bad_formula_is_refused_and_quoted(latex):
    with pytest.raises(ValueError, match=re.escape(f"${latex}$")):
        set_formulas(span("x") + span(latex))


def test_the_stylesheet_has_the_characters_in_use_and_fonts_that_exist():
    css = stylesheet(set_formulas(displayed(r"\sum_i \phi")), fonts="here")
    assert ".mjx-c1D719" in css and ".mjx-c2211" in css  # φ and Σ
    assert ".mjx-c1D70E" not in css  # σ
    fonts = re.findall(r'url\("([^"]*)"', css)
    assert fonts and all((FONTS / font.removeprefix("here/")).is_file() for font in fonts)


@settings(derandomize=True)
@given(st.lists(st.sampled_from(["x", "+", "-", "=", "(a - b)", r"\frac{a + b}{c}", "^{-1}"])))
def test_pieces_lose_nothing_and_split_no_bracket(parts):
    found = pieces("".join(parts))
    assert "".join(piece.removeprefix("{}") for piece in found) == "".join(parts)
    assert all(p.count("(") == p.count(")") and p.count("{") == p.count("}") for p in found)
