"""What every chapter must have, and proof that the chapters' tests can fail."""

import json
import math
import re
import shutil

import minibook
import pytest
import yaml
from bs4 import BeautifulSoup

from gausslik import book
from gausslik.questions.exercises import find

ROOT = minibook.ROOT
CHAPTERS = [page for page in book.pages() if page.stem[0].isdigit()]
each_chapter = pytest.mark.parametrize("page", CHAPTERS, ids=lambda page: page.stem)


def test_every_page_is_in_the_contents():
    listed = re.findall(
        r"book/([\w-]+)", yaml.dump(yaml.safe_load((ROOT / "_toc.yml").read_bytes()))
    )
    assert sorted(listed) == [page.stem for page in book.pages()]


@each_chapter
def test_every_exercise_has_a_solution(page):
    text = page.read_text(encoding="utf-8")
    exercises = re.findall(r"\{exercise(?:-start)?\}.*\n:label: (\S+)", text)
    assert len(exercises) >= 6
    assert exercises == re.findall(r"\{solution-start\} (\S+)", text)


@each_chapter
def test_every_exercise_says_how_hard_it_is_and_one_asks_for_working(page):
    text = page.read_text(encoding="utf-8")
    levels = re.findall(r"^:class: (?:pen|keyboard) (?:easy|medium|hard)\b", text, re.MULTILINE)
    assert len(levels) == text.count("{solution-start}")
    assert "\nDerivation(" in text
    ends_a_part = int(page.stem[:2]) in (5, 9, 13, 16, 20)
    assert text.count(" hard project\n") == ends_a_part


@each_chapter
def test_figures_have_a_caption_and_a_sentence_of_alt_text(page):
    figures = [cell.metadata["mystnb"] for cell in book.cells(page) if "mystnb" in cell.metadata]
    assert len(figures) >= 2
    for figure in figures:
        assert figure["figure"]["caption"]
        alt = figure["image"]["alt"]
        assert len(alt.split()) >= 10 and alt.endswith(".")


@each_chapter
def test_each_solution_passes_its_check_and_each_mistake_has_its_section(page):
    questions = [cell for cell in book.cells(page) if "question" in cell.metadata.get("tags", [])]
    labels = [re.search(r'"(ex-[\w-]+)"', cell.source)[1] for cell in questions]
    cells = json.loads((ROOT / "tests/outputs" / f"{page.stem}.json").read_bytes())
    shown = [output.get("data", {}).get("text/plain", "") for cell in cells for output in cell]
    assert sum(text.startswith("Correct") for text in shown) >= len(labels) > 0
    for label in labels:
        for mistake in find(label).mistakes:
            assert mistake.see is None or book.section(mistake.see).title


# Worked out independently of the package, to ten decimals and then rounded.
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("03-loglik-rss", "0.5000 -2.0879 1.0000 -2.3379 -1.8379"),
        ("03-loglik-rss", "0.2500 -3.8590 0.8125 -3.9997 -3.7965 0.140625 7/6 1/6 -3.8382"),
        ("05-misreadings", "-3.8379 -3.7242 -3.5310"),
    ],
)
def test_the_worked_examples_stand_on_the_site(site, name, values):
    html = (site / "book" / f"{name}.html").read_text(encoding="utf-8")
    text = re.sub(r"<[^>]*>", "", html).replace("−", "-")  # in MathML a sign has a tag of its own
    assert [value for value in values.split() if value not in text] == []


def minutes_needed(html):
    """Give the times for reading and for the exercises, by the rule in docs/contributing.md."""
    article = BeautifulSoup(html, "html.parser").article
    exercises = article.find(id="exercises").extract()
    for hidden in article.select("details.code > :not(summary), script, style, iframe"):
        hidden.decompose()
    for formula in article.select("mjx-container"):
        formula.replace_with(" x ")
    reading = len(article.text.split()) / 60 + len(article.select(".step")) / 2
    each = {"easy": 5, "medium": 10, "hard": 20}
    working = sum(each[k] * len(exercises.select(f".exercise.{k}:not(.project)")) for k in each)
    return [10 * math.ceil(minutes / 10) for minutes in (reading, working)]


@each_chapter
def test_a_chapter_says_how_long_it_takes(site, page):
    reading, working = minutes_needed((site / "book" / f"{page.stem}.html").read_text("utf-8"))
    text = " ".join(page.read_text(encoding="utf-8").split())
    stated = re.search(r"Allow [^.]*\.", text)[0]
    assert stated == f"Allow {reading} minutes, and {working} for the exercises."


def test_the_guides_two_lectures_name_slides_that_exist_and_fill_a_lecture():
    plans = {
        re.search(r"\((ch-[\w-]+)\)=", page.read_text("utf-8"))[1]: page.parent
        / "lectures"
        / page.name
        for page in CHAPTERS
    }
    lectures = (ROOT / "book/instructors.md").read_text("utf-8").split("| Minutes | Lecture")[1:]
    assert len(lectures) == 2
    for lecture in lectures:
        count = 0
        for label, listed in re.findall(r"Deck %s <([\w-]+)>`: ([\d–, ]+) \|", lecture):
            spans = [[int(end) for end in part.split("–")] for part in listed.split(",")]
            assert spans[-1][-1] <= 1 + book.body(plans[label]).count("\n## ")
            count += sum(span[-1] - span[0] + 1 for span in spans)
        assert 18 <= count <= 25


CHAPTER = "book/03-loglik-rss.md"


@pytest.mark.parametrize(
    ("file", "old", "new", "report"),
    [
        (CHAPTER, '("C(phi) - RSS(beta)/(2*phi)"', '("C(phi) - RSS(beta)/phi"', "DerivationError"),
        (CHAPTER, "mean_b = 0.5 + 0.75 * x", "mean_b = 0.5 + 0.76 * x", "Cell outputs differ"),
        ("src/gausslik/likelihood.py", "- z * z / 2", "+ z * z / 2", "Cell outputs differ"),
    ],
    ids=["a false step", "a changed input", "a wrong sign in loglik"],
)
def test_a_slip_fails_the_chapter(tmp_path, file, old, new, report):
    for name in ("src", "book", "tests/outputs"):
        shutil.copytree(ROOT / name, tmp_path / name)
    for name in ("conftest.py", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    minibook.edit(tmp_path / file, old, new)
    done = minibook.run(tmp_path, "pytest", "-x", CHAPTER)
    assert done.returncode == 1
    assert report in done.stdout
