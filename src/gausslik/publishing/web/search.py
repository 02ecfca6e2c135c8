"""Write each page's passages for ``search.js``.

Sphinx's own search finds whole pages that hold every word of the query, reads the solutions,
and cannot quote a page from a folder. A learner types a question, and wants the section.
"""

import json
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.environment import BuildEnvironment

from gausslik.publishing import numbering
from gausslik.publishing.outputs import derivation, mark, question, step
from gausslik.publishing.web.blocks import fold
from gausslik.publishing.web.maths import aligned

_UNREAD = (fold, mark, question, nodes.Invisible, nodes.raw, nodes.literal_block)


def _formula(latex: str) -> str:
    """Bracket a formula, which the search page sets when it quotes it."""
    return f"⟦{latex}⟧"


def _words(node: nodes.Node) -> str:
    if isinstance(node, nodes.Text):
        return node.astext()
    if isinstance(node, nodes.math):
        return node.get("head", "") + _formula(node.astext()) + node.get("tail", "")
    if isinstance(node, nodes.math_block):
        return f"{_formula(aligned(node))} "
    if isinstance(node, derivation):
        return "… "
    if isinstance(node, (*_UNREAD, nodes.doctest_block)) or _stands_alone(node):
        return ""
    if isinstance(node, nodes.Element) and {"tool", "letters", "column"} & set(node["classes"]):
        return ""
    return "".join(map(_words, node.children)) + " " * (not isinstance(node, nodes.Inline))


def _text(parts: list[nodes.Node]) -> str:
    return " ".join("".join(map(_words, parts)).split())


def _stands_alone(node: nodes.Node) -> bool:
    """Say whether a node's words are a passage of their own, and no part of the one around it."""
    if isinstance(node, nodes.definition_list_item | addnodes.desc):
        return bool(node[0]["ids"])  # type: ignore[index]
    if isinstance(node, nodes.section):
        return bool(node["ids"])
    return isinstance(node, nodes.Element) and node.get("type") == "exercise"


def _section(env: BuildEnvironment, page: str, node: nodes.section) -> dict[str, Any]:
    is_page = isinstance(node.parent, nodes.document)
    numbers = env.toc_secnumbers.get(page, {}).get("" if is_page else f"#{node['ids'][0]}")
    return {
        "id": node["ids"][-1],
        "kind": "chapter" if is_page else "section",
        "number": ".".join(map(str, numbers or ())),
        "title": _text(node[0].children),
        "text": _text(node.children[1:]),
    }


def _term(page: str, node: nodes.definition_list_item) -> dict[str, Any]:
    """A glossary entry. Its names are those in its heading, and those that it puts in italics."""
    title, link = _text(node[0].children), node[0].next_node(nodes.reference)
    names = [*re.sub(r" \(.*?\)", "", title).split(", "), *re.findall(r"\((\w\w+)\)", title)]
    names += [name.astext() for name in node.findall(nodes.emphasis)]
    return {
        "id": node[0]["ids"][0],  # type: ignore[index]
        "kind": "term",
        "title": title,
        "text": _text(node.children[1:]),
        "names": names,
        "explained": link and posixpath.join(posixpath.dirname(page), link.get("refuri", "")),
    }


def _function(node: addnodes.desc) -> dict[str, Any]:
    signature: Any = node[0]
    return {
        "id": signature["ids"][0],
        "kind": "function",
        "title": signature.astext(),
        "name": signature["fullname"],
        "text": _text(node.children[1:]),
    }


def _numbered(node: nodes.Element, number: str) -> dict[str, Any] | None:
    """An exercise, theorem, figure or equation."""
    title = ""
    if isinstance(node, nodes.math_block):
        kind, text = "equation", _formula(aligned(node))
        if isinstance(node.parent, derivation):  # quote its first row
            row = node.next_node(step, descend=False, siblings=True)
            text = _formula(f"{row['left']} {row['relation']} {row['right']}")
    elif isinstance(node, nodes.figure):
        kind, text = "figure", _text(list(node.findall(nodes.caption)))
    elif kind := numbering.box_kind(node):
        found = re.search(r"\((.*)\)", _text(node[0].children))
        title, text = found[1] if found else "", _text(node.children[1:])
    else:
        return None
    return {"id": node["ids"][0], "kind": kind, "number": number, "title": title, "text": text}


def _passages(env: BuildEnvironment, page: str, parent: nodes.Element) -> Iterator[dict[str, Any]]:
    for node in parent.children:
        if isinstance(node, fold) or not isinstance(node, nodes.Element):
            continue
        if number := numbering.number(env, page, node):
            yield from filter(None, [_numbered(node, number)])
        elif _stands_alone(node):
            match node:
                case nodes.section():
                    yield _section(env, page, node)
                case nodes.definition_list_item():
                    yield _term(page, node)
                case addnodes.desc():
                    yield _function(node)
        yield from _passages(env, page, node)


def write_passages(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    if doctree is None:
        return
    address = app.builder.get_target_uri(page)
    title = numbering.chapter_prefix(app.env, page) + app.env.titles[page].astext()
    passages = [
        passage | {"id": f"{address}#{passage['id']}", "page": title}
        for passage in _passages(app.env, page, doctree)
    ]
    # A script, because a page that is opened from a folder may not fetch data.
    path = Path(app.outdir, "_search", f"{page}.js")
    path.parent.mkdir(parents=True, exist_ok=True)
    data = json.dumps(passages, ensure_ascii=False, separators=(",", ":"))
    path.write_text(f"passages.push(...{data});\n", encoding="utf-8")


def replace_sphinx_search(app: Sphinx) -> None:
    if isinstance(app.builder, StandaloneHTMLBuilder):
        app.builder.search = False
