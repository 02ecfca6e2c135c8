"""Changes to Sphinx 7.4, and to its extensions sphinx-proof 0.4 and multitoc-numbering 0.1."""

from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from docutils import nodes
from sphinx.application import ENV_PICKLE_FILENAME, Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.images import get_image_size
from sphinx.writers.html5 import HTML5Translator
from sphinx_proof.domain import ProofDomain


def share_out_chapters(app: Sphinx, env: BuildEnvironment, names: list[str]) -> None:
    """Let the chapters run side by side."""
    # Neither of these two keeps anything that needs merging, but they do not declare so.
    app.extensions["sphinx_multitoc_numbering"].parallel_read_safe = True
    ProofDomain.merge_domaindata = lambda *_: None
    # Deal the pages out, or the first worker would get most of the chapters.
    workers = max(app.parallel, 1)
    names[:] = [name for start in range(workers) for name in names[start::workers]]


def keep_environment(app: Sphinx) -> None:
    """After a failure Sphinx deletes what it knew, so one slip would run every chapter again."""
    saved = Path(app.doctreedir, ENV_PICKLE_FILENAME)
    if saved.exists():
        before = saved.read_bytes()
        app.connect("build-finished", lambda _, error: error and saved.write_bytes(before))


def _visit_image(writer: HTML5Translator, node: nodes.image) -> None:
    """Load a picture only when it is near, and keep its place until then."""
    builder = writer.builder
    width, height = get_image_size(str(Path(builder.srcdir, node["uri"]))) or (0, 0)
    shown = int(node["width"]) if str(node.get("width")).isdigit() else width
    size = f' width="{shown}" height="{round(height * shown / width)}"' if width else ""
    source = f"{builder.imgpath}/{quote(builder.images[node['uri']])}"
    alt = escape(node.get("alt", ""))
    writer.body.append(f'<img src="{source}" alt="{alt}"{size} loading="lazy">')
    raise nodes.SkipNode


def mend_roles(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    """Docutils still writes a role that ARIA has withdrawn."""
    context["body"] = context.get("body", "").replace('role="doc-biblioentry"', 'role="listitem"')


def setup(app: Sphinx) -> None:
    app.connect("env-before-read-docs", share_out_chapters)
    app.connect("builder-inited", keep_environment)
    app.connect("html-page-context", mend_roles)
    app.add_node(nodes.image, override=True, html=(_visit_image, None))
