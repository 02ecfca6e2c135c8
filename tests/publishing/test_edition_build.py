"""An edition of a small book, made with the wheel alone, in every format."""

import os
import re
import shutil
import subprocess
import sys
import zipfile

import minibook
import pytest
from bs4 import BeautifulSoup
from hatchling.builders.wheel import WheelBuilder
from PIL import Image

pytestmark = pytest.mark.built

TOC = """format: jb-book
root: book/index
parts:
  - caption: "Part I. Basics"
    numbered: 2
    chapters: [{file: book/01-first}, {file: book/02-likelihood}, {file: book/03-left-out}]
  - caption: Using the book
    chapters: [{file: book/running}]
"""
BOOK = {
    "../_toc.yml": TOC,
    "prerequisites.yml": "{01-first: [], 02-likelihood: [01-first], 03-left-out: []}",
    "references.bib": "",
    "01-first.md": minibook.HEADER + minibook.FIRST,
    "lectures/01-first.md": minibook.PLAN,
    "lectures/02-likelihood.md": "## Recall\n\n{{ thm-far }}\n",
    "02-likelihood.md": "(ch-likelihood)=\n# Likelihood\n\nPart I has {prf:ref}`thm-shift`, "
    "{prf:ref}`thm-far` and {numref}`Chapter %s <ch-far>`.\n",
    "03-left-out.md": "(ch-far)=\n# Afar\n\n:::{prf:theorem} Distant\n:label: thm-far\n\nYes.\n:::",
    "running.md": "(running)=\n# Running\n",
}
EDITION = """title: "R&D <b> 100% *sure*"
front: welcome.md
chapters: [02-likelihood, example.md, 01-first]
solutions: [example.md]
slides: [revision.md]
"""
# A second exercise for the starter's chapter, whose solution has files of its own.
MORE = """
![A red square](square.png)

```{code-cell} ipython3
---
mystnb: {figure: {name: fig-blue, caption: A square that is not a plot.}}
---
from PIL import Image

Image.new("RGB", (40, 40), "blue")
```

:::{exercise} More
:label: ex-more

And then? Compare [the likelihood](02-likelihood.md).
:::

```{solution-start} ex-more
```

See [the working](working.txt).

```{code-cell} ipython3
print(len(gl.datasets.read_csv("key.csv")))
```

```{solution-end}
```
"""
OWN_SECRETS = ["twelve minutes", "That is the mean wait", "marmalade", "gooseberry"]
BOOK_SECRETS = ["85907", "zigzag", "You added"]


class Lecturer:
    def __init__(self, home):
        self.home, self.folder = home, home / "my course"
        self.site = self.folder / "_build/html"

    def run(self, *words, status=0):
        cache = {"XDG_CACHE_HOME": str(self.home / "cache"), "PYTHONUTF8": "1"}
        env = os.environ | cache | {"PYTHONPATH": str(self.home / "installed")}
        env.pop("GAUSSLIK_BOOK", None)
        option = [] if words[0] == "edition" else ["--edition"]
        command = [sys.executable, "-m", "gausslik", *words, *option, self.folder.name]
        done = subprocess.run(command, cwd=self.home, env=env, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done

    def text(self, name):
        html = (self.site / "book" / f"{name}.html").read_text(encoding="utf-8")
        return " ".join(BeautifulSoup(html, "html.parser").article.text.split())

    def published(self, phrases):
        files = [path.read_bytes() for path in self.site.rglob("*.*") if path.is_file()]
        return [phrase for phrase in phrases if any(phrase.encode() in file for file in files)]


@pytest.fixture(scope="module")
def lecturer(tmp_path_factory):
    her = Lecturer(tmp_path_factory.mktemp("lecturer"))
    (wheel,) = WheelBuilder(str(minibook.ROOT)).build(directory=her.home, versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(her.home / "installed")
    pages = her.home / "installed/gausslik/_book/book"
    assert (pages / "prerequisites.yml").is_file()
    shutil.rmtree(pages)
    (pages / "lectures").mkdir(parents=True)
    for name, text in BOOK.items():
        (pages / name).write_text(text, encoding="utf-8")

    her.run("edition")
    own = {
        "edition.yml": EDITION,
        "example.md": (her.folder / "example.md").read_text(encoding="utf-8") + MORE,
        "lectures/example.md": (her.folder / "lectures/example.md").read_text("utf-8")
        + "\n---\n## Blue\n\n{{ fig-blue }}\n",
        "revision.md": "# Revision\n",
        "key.csv": "marmalade\n1\n2\n",
        "working.txt": "gooseberry",
    }
    for name, text in own.items():
        (her.folder / name).write_text(text, encoding="utf-8")
    Image.new("RGB", (40, 40), "red").save(her.folder / "square.png")
    her.first = her.run("build")
    return her


def test_the_numbers_follow_the_edition(lecturer):
    assert "02-likelihood comes before 01-first" in lecturer.first.stderr
    text = lecturer.text("02-likelihood")
    assert "The part “Basics” has Theorem 3.1, Theorem 4.1 and Chapter 4." in text
    front = lecturer.text("index")
    assert front.startswith("R&D <b> 100% *sure*") and "Welcome to the course" in front
    assert "Further reading# The course leaves" in front


def test_a_chapter_of_ones_own_has_its_data_pictures_and_slides(lecturer):
    assert "The data: key.csv, waits.csv" in lecturer.text("example")
    assert (lecturer.site / "notebooks/waits.csv").is_file()
    notebook = (lecturer.site / "notebooks/example.ipynb").read_text("utf-8")
    assert "![A red square](data:image/png" in notebook
    deck = (lecturer.site / "slides/example.md").read_text("utf-8")
    assert deck.startswith("# 2. Waiting for a bus") and "(figures/example-waits.svg)" in deck
    assert re.search(r"average \d\.\d minutes", deck) and "(data:image/png" in deck
    listed = (lecturer.site / "slides/index.html").read_text(encoding="utf-8")
    decks = re.findall(r'<li><a href="([\w-]+)', listed)
    assert decks == ["02-likelihood", "example", "01-first", "revision"]
    assert not lecturer.published(["A line that starts with a percent sign"])


def test_print_cites_by_title_and_has_only_what_is_released(lecturer):
    if not (shutil.which("xelatex") and shutil.which("pdftotext")) and "CI" not in os.environ:
        pytest.skip("XeLaTeX and pdftotext are not both installed.")
    lecturer.run("build", "--pdf")
    (pdf,) = lecturer.folder.glob("_build/pdf/*.pdf")
    text = " ".join(subprocess.check_output(["pdftotext", pdf, "-"]).decode().split())
    assert text.startswith("R&D <b> 100% *sure* With the solutions released so far")
    assert "Theorem 3.1, Theorem 4.1 of “Afar” and Chapter “Afar”." in text
    assert "twelve minutes" in text and "zigzag" not in text and "Distant" not in text
    (log,) = lecturer.home.glob("cache/*/*/_build/latex/*.log")
    assert "undefined" not in log.read_text(errors="replace")


def test_a_solution_is_published_only_while_it_is_released(lecturer):
    assert lecturer.published(OWN_SECRETS + BOOK_SECRETS) == OWN_SECRETS
    minibook.edit(lecturer.folder / "edition.yml", "[example.md]", "[01-first]")
    assert "example.md" not in lecturer.run("build").stdout  # it need not run again
    assert lecturer.published(OWN_SECRETS + BOOK_SECRETS) == BOOK_SECRETS
    assert not (lecturer.site / "objects.inv").exists()
    minibook.edit(lecturer.folder / "edition.yml", "[01-first]", "[example.md]")


def test_practice_gives_away_only_its_own_answers_of_an_unreleased_chapter(lecturer):
    def given_away(name, *what):
        lecturer.run("practice", *what, "--out", name)
        files = [path.read_bytes() for path in (lecturer.home / name).rglob("*.html")]
        return [phrase for phrase in OWN_SECRETS if any(phrase.encode() in x for x in files)]

    assert given_away("out", "ex-example-rate") == ["twelve minutes", "That is the mean wait"]
    minibook.edit(lecturer.folder / "edition.yml", "[example.md]", "false")
    assert given_away("held", "ex-example-rate") == ["That is the mean wait"]
    assert given_away("other", "eq-example-loglik") == []
    lecturer.run("build")
    assert lecturer.published(OWN_SECRETS + BOOK_SECRETS) == []
    minibook.edit(lecturer.folder / "edition.yml", "solutions: false", "solutions: [example.md]")
    lecturer.run("build")


def test_a_new_order_renumbers_and_runs_no_chapter(lecturer):
    file, before = lecturer.folder / "edition.yml", "[02-likelihood, example.md, 01-first]"
    minibook.edit(file, before, "[01-first, 03-left-out, example.md]")
    assert re.findall(r"(?m)^ *read (\S+)", lecturer.run("build").stdout) == ["index.md"]
    assert "has Theorem 1.1, Theorem 2.1 and Chapter 2." in lecturer.text("02-likelihood")
    assert "Chapter 4 scored" in lecturer.text("example")
    assert not (lecturer.site / "slides/02-likelihood.html").exists()
    file.write_text(EDITION, encoding="utf-8")


def test_new_data_run_their_chapter_alone_and_an_error_names_the_lecturers_file(lecturer):
    minibook.edit(lecturer.folder / "waits.csv", "7.9", "17.9")
    assert "01-first" not in lecturer.run("build").stdout
    assert "The mean wait is 4.0 minutes" in lecturer.text("example")
    minibook.edit(lecturer.folder / "example.md", "<ch-likelihood>", "<ch-nowhere>")
    report = lecturer.run("build", status=1).stderr
    assert f"{os.path.join('my course', 'example.md')}:13" in report and "cache" not in report
    minibook.edit(lecturer.folder / "example.md", "<ch-nowhere>", "<ch-likelihood>")


def test_a_warning_that_stops_the_build_is_shown(lecturer):
    page, warn = lecturer.folder / "example.md", "import warnings; warnings.warn('Too ' + 'few')\n"
    minibook.edit(page, "waits = ", warn + "waits = ")
    assert "Too few" in lecturer.run("build", status=1).stderr
    minibook.edit(page, warn, "")
