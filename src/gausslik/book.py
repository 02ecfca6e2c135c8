"""Find the book's source files and read their cells and section titles."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

# Cell outputs of this type hold plain data, which the site and the PDF typeset themselves.
MIME = "application/vnd.gausslik+json"

# A build names its own copy of the book here, so that its kernels read that copy.
ROOT_VARIABLE = "GAUSSLIK_BOOK"

_HEADING = re.compile(r"^\((?P<label>[\w-]+)\)=\n+#+ (?P<title>.+)$", re.MULTILINE)


def root() -> Path:
    """Return the folder that holds ``_config.yml`` and ``book/``."""
    if ROOT_VARIABLE in os.environ:
        return Path(os.environ[ROOT_VARIABLE])
    package = Path(__file__).parent
    return package / "_book" if (package / "_book").is_dir() else package.parents[1]


def pages() -> list[Path]:
    """Return every page of the book."""
    return sorted((root() / "book").glob("*.md"))


def cells(page: Path) -> list[Any]:
    """Return a MyST file's notebook cells."""
    from jupytext.myst import myst_to_notebook

    return myst_to_notebook(page.read_text(encoding="utf-8")).cells


def notebook_link(page: str, heading: str) -> str:
    """Return the link to a heading in an exported notebook, as JupyterLab spells it."""
    return f"{page}.ipynb#{quote(heading.replace(' ', '-'))}"


@dataclass(frozen=True)
class Section:
    """A labelled heading of the book."""

    label: str
    page: str
    title: str

    def __str__(self) -> str:
        number = self.page.partition("-")[0]
        chapter = f"chapter {int(number)}, " if number.isdigit() else ""
        return f"{chapter}“{self.title}”"

    @property
    def notebook_link(self) -> str:
        return notebook_link(self.page, self.title)

    @property
    def site_link(self) -> str:
        return f"{self.page}.html#{self.label}"


def section(label: str) -> Section:
    """Return the heading that stands under ``(label)=``."""
    for page in pages():
        for heading in _HEADING.finditer(page.read_text(encoding="utf-8")):
            if heading["label"] == label:
                return Section(label, page.stem, heading["title"].strip())
    raise ValueError(f"No heading of the book has the label ({label})= above it.")
