"""The real book's notebooks, as a reader gets them."""

import re
from urllib.parse import quote

import alone
import nbformat
import pytest
from docutils import nodes
from markdown_it import MarkdownIt

from gausslik import book
from gausslik.publishing.markdown import Markdown

PAGES = [page.stem for page in book.pages()]
CODE = re.compile(r"`[^`]*`|\$\$.*?\$\$|\$[^$]*\$", re.DOTALL)


@pytest.fixture(scope="module")
def folder(gausslik_in_checkout, tmp_path_factory):
    out = tmp_path_factory.mktemp("notebooks")
    gausslik_in_checkout("notebooks", out)
    return out


def prose(path):
    cells = nbformat.read(path, as_version=4).cells
    text = "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    return re.sub(r"~~~.*?~~~", "", text, flags=re.DOTALL)


def test_every_page_is_a_valid_notebook_with_no_raw_markup(folder):
    assert sorted(path.stem for path in folder.glob("*.ipynb")) == PAGES
    for path in folder.rglob("*.ipynb"):
        nbformat.validate(nbformat.read(path, as_version=4))
        markup = r"(?m)(?<!_)\{[a-z:-]+\}`|```\{|:::|^\([\w-]+\)="  # S_{xx} is no role
        assert not re.search(markup, prose(path)), path.name


def test_every_link_leads_to_a_heading(folder):
    headings = {
        path: {line.replace(" ", "-") for line in re.findall(r"^#+ (.+)$", prose(path), re.M)}
        | set(re.findall(r'<a id="(.*?)">', prose(path)))
        for path in folder.rglob("*.ipynb")
    }
    links = [
        (path, link)
        for path in headings
        for link in re.findall(r"(?<!\\)\]\(((?!https?:)[^)]*)\)", CODE.sub("", prose(path)))
    ]
    assert len(links) > 50
    for path, link in links:
        name, _, heading = link.partition("#")
        target = (path.parent / name).resolve() if name else path
        assert target in headings, (path.name, link)
        # JupyterLab compares the link as a browser spells it, escapes and all.
        assert not heading or quote(heading, "?,:!=") in headings[target], (path.name, link)


@pytest.mark.parametrize("name", [name for name in PAGES if name[0].isdigit()])
def test_a_chapter_runs_by_itself_and_passes_no_empty_answer(folder, name):
    answers = alone.examine(folder / f"{name}.ipynb")
    source = (book.root() / "book" / f"{name}.md").read_text(encoding="utf-8")
    assert len(answers) == source.count("{solution-start}")


def test_a_changed_notebook_is_kept(folder, gausslik_in_checkout, tmp_path):
    gausslik_in_checkout("notebooks", tmp_path)
    mine, lost = tmp_path / "03-loglik-rss.ipynb", tmp_path / "01-lines.ipynb"
    mine.write_bytes(mine.read_bytes().replace(b"answer = ...", b"answer = 42"))
    before = mine.read_bytes()
    lost.unlink()
    gausslik_in_checkout("notebooks", tmp_path)
    assert mine.read_bytes() == before != (folder / mine.name).read_bytes()
    assert lost.read_bytes() == (folder / lost.name).read_bytes()


def test_code_that_holds_a_backquote_stays_one_span():
    written = Markdown(None, "").span(nodes.literal(text="y ~ `Height (cm)`"))
    assert MarkdownIt().renderInline(written) == "<code>y ~ `Height (cm)`</code>"
