"""Lecture slides: a `plan` is filled with a chapter's `excerpts`, and set as a `deck`."""

import os
import pickle
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from gausslik import book
from gausslik.edits import Delivery, deliver
from gausslik.publishing import site
from gausslik.publishing.extension import add_post_transform
from gausslik.publishing.numbering import chapter_prefix
from gausslik.publishing.slides.deck import write_decks
from gausslik.publishing.slides.excerpts import Chapter, Excerpt
from gausslik.publishing.slides.plan import fill

logger = logging.getLogger(__name__)

FOLDER = "slides"
PLANS = "lectures"  # the folder beside the chapters
HERE = Path(__file__).parent


def write_slides(folder: Path) -> Delivery:
    """Bring a lecturer's folder up to date, making each deck from the source that is there."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as name:
        stage = copytree(site.run_sphinx() / FOLDER, Path(name, FOLDER))
        deliver(stage, folder)
        write_decks(folder, stage)
        return deliver(stage, folder)


def plan_of(app: Sphinx, docname: str) -> Path | None:
    """Return the plan of a page's lecture, if it has one and the course teaches it."""
    page = Path(app.env.doc2path(docname))
    plan = page.parent / PLANS / page.name
    return plan if plan.is_file() and docname not in app.config.gausslik_further else None


def _kept(app: Sphinx, docname: str) -> Path:
    """Say where a chapter's excerpts are kept, since a rebuild reads only what has changed."""
    return Path(app.doctreedir, f"{Path(app.outdir).name}-excerpts", f"{docname}.pickle")


def keep_excerpts(app: Sphinx, document: nodes.document) -> None:
    docname = app.env.docname
    if prefix := chapter_prefix(app.env, docname):
        chapter = Chapter(app.env, docname, Path(app.outdir, FOLDER))
        title = prefix + chapter.words.spans(document.next_node(nodes.title))
        project = chapter.words.span(nodes.Text(app.config.project))
        opening = f"# {title}\n\n*{project}*\n\n---\n\n"
        _kept(app, docname).parent.mkdir(parents=True, exist_ok=True)
        _kept(app, docname).write_bytes(pickle.dumps((opening, chapter.excerpts(document))))


def write_sources(app: Sphinx, error: Exception | None) -> None:
    if error is not None or app.builder.format != "html":
        return
    openings: dict[str, str] = {}
    excerpts: dict[str, Excerpt] = {}
    for docname in sorted(app.env.found_docs):
        if chapter_prefix(app.env, docname):
            openings[docname], own = pickle.loads(_kept(app, docname).read_bytes())
            excerpts |= own
    folder = Path(app.outdir, FOLDER)
    folder.mkdir(exist_ok=True)
    for old in [*folder.glob("*.md"), *folder.glob("*.html")]:
        old.unlink()
    for docname, opening in openings.items():
        if plan := plan_of(app, docname):
            try:
                source = opening + fill(book.body(plan).lstrip(), excerpts)
                (folder / plan.name).write_text(source, encoding="utf-8")
            except ValueError as fault:
                logger.warning("%s: %s", plan, fault)


def finish(app: Sphinx, error: Exception | None) -> None:
    folder = Path(app.outdir, FOLDER)
    if error is None and folder.is_dir():
        copytree(HERE / "lib", folder / "lib", dirs_exist_ok=True)
        copytree(HERE.parent / "static" / "mathjax", folder / "lib" / "mathjax", dirs_exist_ok=True)
        write_decks(folder, folder)


def link_to_deck(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    if page in app.env.found_docs and (plan := plan_of(app, page)):
        context["deck"] = f"../{FOLDER}/{plan.stem}.html"


def depend_on_plans(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Write a chapter again if it has gained or lost a plan, and so its link."""
    folder = Path(app.outdir, FOLDER)
    return [
        docname
        for docname in env.found_docs
        if chapter_prefix(env, docname)
        and bool(plan_of(app, docname)) != (folder / f"{Path(docname).name}.md").exists()
    ]


def setup(app: Sphinx) -> dict[str, Any]:
    os.environ["PYTHONSTARTUP"] = str(HERE / "vectors.py")  # each chapter's kernel runs it first
    add_post_transform(app, keep_excerpts, 190, "html")  # beside the notebooks
    app.connect("env-get-updated", depend_on_plans, priority=900)  # after the numbering
    app.connect("html-page-context", link_to_deck)
    app.connect("build-finished", write_sources, priority=300)
    app.connect("build-finished", finish)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
