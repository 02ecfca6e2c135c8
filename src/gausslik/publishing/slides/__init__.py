"""Lecture slides: `outline` writes a chapter as Markdown, and `deck` turns that into a web page."""

import os
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory
from typing import Any

from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform

from gausslik.edits import Delivery, deliver
from gausslik.publishing import site
from gausslik.publishing.numbering import chapter_prefix
from gausslik.publishing.slides.deck import write_decks
from gausslik.publishing.slides.outline import Outline

FOLDER = "slides"
HERE = Path(__file__).parent


def write_slides(folder: Path) -> Delivery:
    """Bring a lecturer's folder up to date, making each deck from the source that is there."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as name:
        stage = copytree(site.run_sphinx() / FOLDER, Path(name, FOLDER))
        deliver(stage, folder)
        write_decks(folder, stage)
        return deliver(stage, folder)


class WriteOutline(SphinxPostTransform):
    default_priority = 190  # after the links are resolved, before anything is folded
    formats = ("html",)

    def run(self, **kwargs: Any) -> None:
        docname = self.env.docname
        is_whole_page = self.env.path2doc(self.document.get("source", "")) == docname
        if is_whole_page and chapter_prefix(self.env, docname):
            Outline(self.env, docname, Path(self.app.outdir, FOLDER)).write(self.document)


def finish(app: Sphinx, error: Exception | None) -> None:
    folder = Path(app.outdir, FOLDER)
    if error is None and folder.is_dir():
        copytree(HERE / "lib", folder / "lib", dirs_exist_ok=True)
        copytree(HERE.parent / "static" / "mathjax", folder / "lib" / "mathjax", dirs_exist_ok=True)
        write_decks(folder, folder)


def setup(app: Sphinx) -> dict[str, Any]:
    os.environ["PYTHONSTARTUP"] = str(HERE / "vectors.py")  # each chapter's kernel runs it first
    app.add_post_transform(WriteOutline)
    app.connect("build-finished", finish)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
