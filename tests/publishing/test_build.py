import shutil

import minibook
import nbformat
import pytest
from bs4 import BeautifulSoup

pytestmark = pytest.mark.built


def build(folder, *options):
    done = minibook.run(folder, "gausslik", "build", *options)
    assert done.returncode == 0, done.stderr
    assert "WARNING" not in done.stderr


def page(folder, name):
    html = (folder / "_build/html/book" / f"{name}.html").read_text(encoding="utf-8")
    return BeautifulSoup(html, "html.parser").article


def notebook_text(path):
    return "\n".join(cell.source for cell in nbformat.read(path, as_version=4).cells)


def files_with(folder, text):
    return [p.name for p in folder.rglob("*.*") if p.is_file() and text.encode() in p.read_bytes()]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = minibook.write(tmp_path_factory.mktemp("mini"))
    build(folder)
    return folder


def test_a_derivation_is_numbered_and_cited(built):
    assert "(1.1)" in page(built, "01-first").find(id="equation-eq-shift").text
    assert "See Theorem 1.1, (1.1) and Exercise 1.1." in page(built, "02-second").text


def test_the_tally_counts_what_was_proved(built):
    last_row = page(built, "02-second").select("table tr")[-1]
    assert last_row.text.split() == ["Whole", "book", "1", "0", "0", "0", "0", "0"]


def test_a_notebook_has_results_and_an_answer_cell_but_no_solution(built):
    text = notebook_text(built / "_build/html/notebooks/01-first.ipynb")
    assert r"The RSS is 0.500, for 5 \* 2 \<b and $a_1 * b_1$." in text
    assert "**Theorem 1.1 (Shifting)**" in text
    assert "answer = ..." in text and 'check("ex-multiply", answer)' in text
    assert "85907" not in text and "You added" not in text
    assert "85907" in notebook_text(built / "_build/html/notebooks/solutions/01-first.ipynb")


def test_a_notebook_links_to_the_nearest_heading(built):
    text = notebook_text(built / "_build/html/notebooks/02-second.ipynb")
    assert "[Theorem 1.1](01-first.ipynb#cell-id=Its-a-sum-or-)" in text
    first = notebook_text(built / "_build/html/notebooks/01-first.ipynb")
    assert '<a id="cell-id=Its-a-sum-or-"></a>' in first
    cells = nbformat.read(built / "_build/html/notebooks/01-first.ipynb", as_version=4).cells
    assert {cell.id: cell.source for cell in cells}["Its-a-sum-or-"].startswith("## It's a sum")
    assert "(solutions/01-first.ipynb#cell-id=Its-a-sum-or-)" in first


def test_an_exercise_says_what_it_needs_and_how_hard_it_is(built):
    assert page(built, "01-first").select_one(".tool").text.strip() == "pen and paper · easy"
    assert "*pen and paper · easy*" in notebook_text(built / "_build/html/notebooks/01-first.ipynb")


def test_a_solution_shows_its_answer_and_only_its_notebook_the_check(built):
    text = page(built, "01-first").select_one(".solution").text
    assert "answer = 85907" in text and "check" not in text and "Correct" not in text
    solutions = notebook_text(built / "_build/html/notebooks/solutions/01-first.ipynb")
    assert 'check("ex-multiply", 85907)' in solutions


def test_no_solution_survives_even_over_a_site_that_had_them(built):
    secrets = ["85907", "zigzag", "You added", "Solutions are folded"]
    build(built, "--out", "public")
    assert all(files_with(built / "public", secret) for secret in secrets)
    assert not files_with(built / "public", "Ask your instructor")
    build(built, "--out", "public", "--no-solutions")
    for secret in [*secrets, 'check(\\"ex-']:
        assert files_with(built / "public", secret) == []
    assert files_with(built / "public", "Ask your instructor")


def test_a_false_step_stops_every_build_and_says_where(tmp_path):
    build(minibook.write(tmp_path))
    minibook.edit(tmp_path / "book/01-first.md", "+ n*c", "+ 1*c")
    for _ in range(2):  # the second build must not take the page for done
        done = minibook.run(tmp_path, "gausslik", "build")
        assert done.returncode == 1
        for part in ("01-first", "eq-shift", "step 1", "n = 2"):
            assert part in done.stderr.lower()
    minibook.edit(tmp_path / "book/01-first.md", "+ 1*c", "+ n*c")
    done = minibook.run(tmp_path, "gausslik", "build")
    assert done.returncode == 0
    assert "01-first" in done.stdout and "02-second" not in done.stdout


def test_a_bad_formula_stops_every_build_and_says_where(tmp_path):
    minibook.edit(minibook.write(tmp_path) / "book/02-second.md", "See", r"$\nosuch$")
    for _ in range(2):
        done = minibook.run(tmp_path, "gausslik", "build")
        assert done.returncode == 1
        assert r"02-second: Undefined control sequence \nosuch" in done.stderr


def test_a_rebuild_shows_nothing_stale(tmp_path):
    minibook.write(tmp_path)
    shutil.copytree(minibook.ROOT / "src", tmp_path / "src")
    build(tmp_path)
    minibook.edit(tmp_path / "src/gausslik/publishing/web/blocks.py", '"Solution"', '"The way"')
    assert "01-first" not in minibook.run(tmp_path, "gausslik", "build").stdout  # nothing ran
    assert "The way" in page(tmp_path, "01-first").text

    with (tmp_path / "src/gausslik/likelihood.py").open("a") as source:
        source.write("\n\ndef rss(y, mean):\n    return 7.125\n")
    earlier = ":::{prf:theorem} Earlier\nTrue.\n:::\n\n:::{prf:theorem} Shifting"
    build(tmp_path, "--no-solutions")  # this edition runs the page; the other must notice
    build(tmp_path)
    assert "The RSS is 7.125" in page(tmp_path, "01-first").text

    minibook.edit(tmp_path / "book/01-first.md", ":::{prf:theorem} Shifting", earlier)
    minibook.edit(tmp_path / "book/02-second.md", "```{checks}\n```", "")
    build(tmp_path)
    minibook.edit(tmp_path / "book/01-first.md", ":::{prf:theorem} Shifting", earlier)
    build(tmp_path)
    assert "See Theorem 1.3" in page(tmp_path, "02-second").text


def test_a_deck_follows_its_plan_and_its_chapter(tmp_path):
    folder = minibook.write(tmp_path)
    plan, deck = folder / "book/lectures/01-first.md", folder / "_build/html/slides/01-first.md"
    second = folder / "_build/html/book/02-second.html"
    build(folder)
    for part in ("# 1. First", "Theorem 1.1 (Shifting)", "RSS is 0.500.", "+ n c$$", "zigzag"):
        assert part in deck.read_text("utf-8")
    assert "slides/02-second.html" not in second.read_text("utf-8")

    plan.with_name("02-second.md").write_text("## Recall\n\nIt was {{ num-rss }}.")
    build(folder)
    assert "slides/02-second.html" in second.read_text("utf-8")
    minibook.edit(folder / "book/01-first.md", "[1, 2], 1.5", "[1, 2], 1")
    build(folder)
    assert "It was 1.000." in deck.with_name("02-second.md").read_text("utf-8")

    minibook.edit(plan, "num-rss", "num-rs")
    done = minibook.run(folder, "gausslik", "build")
    assert done.returncode == 1
    assert "01-first.md" in done.stderr and "{{ num-rs }} cannot be shown" in done.stderr
