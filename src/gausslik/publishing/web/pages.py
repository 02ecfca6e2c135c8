"""Register the site's templates, and tell them what each page holds."""

import re
from pathlib import Path, PurePosixPath
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.builders import Builder
from sphinx.util.osutil import relative_uri

from gausslik.publishing.export import FOLDER
from gausslik.publishing.structure import is_cell


def notebook_link(builder: Builder, page: str) -> str:
    """Return the link from a page to its notebook."""
    notebook = f"{FOLDER}/{PurePosixPath(page).name}.ipynb"
    return relative_uri(builder.get_target_uri(page), notebook)


def describe_page(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    contents = context["toctree"](maxdepth=2, collapse=True, includehidden=True)
    context["contents"] = re.sub(r">(\d[\d.]*) ", r'><span class="hung">\1</span> ', contents)
    context["pages"] = sorted(app.env.found_docs)
    if doctree is not None and doctree.next_node(is_cell) is not None:
        context["notebook"] = notebook_link(app.builder, page)


def drop_inventory(app: Sphinx, error: Exception | None) -> None:
    """Remove Sphinx's list of labels and captions, which names those inside solutions too."""
    if not app.config.gausslik_solutions:
        Path(app.outdir, "objects.inv").unlink(missing_ok=True)


def setup(app: Sphinx) -> None:
    app.add_html_theme("gausslik", str(Path(__file__).parent / "theme"))
    app.connect("html-page-context", describe_page)
    app.connect("build-finished", drop_inventory)
