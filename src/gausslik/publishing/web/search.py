"""Write each page's passages for ``search.js``.

Sphinx's own search finds whole pages that hold every word of the query, reads the solutions,
and cannot quote a page from a folder. A learner types a question, and wants the section.
"""

import json
import re
from pathlib import Path
from typing import Any

from docutils import nodes
from docutils.utils.math import tex2unichar
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder

from gausslik.publishing.numbering import chapter_prefix
from gausslik.publishing.outputs import derivation, mark, question
from gausslik.publishing.web.blocks import fold

_UNREAD = (fold, derivation, mark, question, nodes.Invisible, nodes.raw, nodes.literal_block)
_SYMBOLS = tex2unichar.mathalpha | tex2unichar.mathbin | tex2unichar.mathrel | tex2unichar.mathop
_SYMBOLS |= {"phi": "φ", "log": "log ", "exp": "exp", "sqrt": "√", "infty": "∞", "hat": "fitted "}


def plain(latex: str) -> str:
    r"""Spell a formula in plain characters, well enough to find it and to quote it.

    >>> plain(r"\frac{\operatorname{RSS}}{2\sigma^2}")
    '(RSS)/(2σ²)'
    """
    latex = re.sub(r"\\(?:operatorname|math\w\w|text){([^{}]*)}", r"\1", latex)
    latex = re.sub(r"\\[dt]?frac{([^{}]*)}{([^{}]*)}", r"(\1)/(\2)", latex)
    text = re.sub(r"\\([a-zA-Z]+|.)", lambda command: _SYMBOLS.get(command[1], ""), latex)
    return re.sub(r"[{}&]", "", text).replace("^2", "²").replace("-", "−")


def _words(node: nodes.Node) -> str:
    if isinstance(node, nodes.Text):
        return node.astext()
    if isinstance(node, nodes.math):
        return node.get("head", "") + plain(node.astext()) + node.get("tail", "")
    if isinstance(node, nodes.math_block):
        return f"{plain(node.astext())} "
    if isinstance(node, _UNREAD) or _anchor(node):
        return ""
    return "".join(map(_words, node.children)) + " " * (not isinstance(node, nodes.Inline))


def _anchor(node: nodes.Node) -> str | None:
    """Return the anchor of a section, glossary entry or function, each of which is a passage."""
    if isinstance(node, nodes.section):
        return next(reversed(node["ids"]), None)
    if isinstance(node, nodes.definition_list_item | addnodes.desc):
        return next(iter(node[0]["ids"]), None)  # type: ignore[index]
    return None


def write_passages(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    if doctree is None:
        return
    passages = [
        {
            "id": f"{app.builder.get_target_uri(page)}#{_anchor(node)}",
            "page": chapter_prefix(app.env, page) + app.env.titles[page].astext(),
            "title": _words(node[0]).strip(),
            "text": " ".join("".join(map(_words, node.children[1:])).split()),
        }
        for node in doctree.findall(lambda node: bool(_anchor(node)))
    ]
    # A script, because a page that is opened from a folder may not fetch data.
    path = Path(app.outdir, "_search", f"{page}.js")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"passages.push(...{json.dumps(passages)});\n", encoding="utf-8")


def replace_sphinx_search(app: Sphinx) -> None:
    if isinstance(app.builder, StandaloneHTMLBuilder):
        app.builder.search = False


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", replace_sphinx_search)
    app.connect("html-page-context", write_passages)
