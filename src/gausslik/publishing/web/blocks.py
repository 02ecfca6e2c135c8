"""Write folds, proofs, boxes, tables and pictures."""

import re
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.writers.html5 import HTML5Translator
from sphinx_exercise.nodes import solution_node

from gausslik.publishing import numbering
from gausslik.publishing.outputs import mark
from gausslik.publishing.structure import is_cell, proof
from gausslik.publishing.web import glossary, pictures

_TUPLE = re.compile(r"\([^()]{,24},[^()]{,24}\)")


class fold(nodes.General, nodes.Element):
    """A block that opens on a click. Its first child is the summary."""


class summary(nodes.General, nodes.TextElement):
    """What shows of a closed fold."""


def _fold_code(cell: nodes.Element) -> None:
    """Put a cell's code under its output, behind the output's mark if it ends in one."""
    hidden = cell.children[:1] if cell.attributes.pop("hide_mode") == "input" else cell.children[:]
    del cell[: len(hidden)]
    usual = "Show the code" if len(cell) else "Show the code behind the text"
    words = cell["cell_metadata"].get("summary", usual)
    label = summary("", "", nodes.inline("", words, classes=["opener"]))
    last = cell[-1][-1] if len(cell) and len(cell[-1]) else None
    # A summary is a button, so it cannot hold a link.
    if isinstance(last, mark) and last.next_node(nodes.reference) is None:
        last.parent.remove(last)
        last += [nodes.Text(" "), label[0]]
        label = summary("", "", last)
    cell += fold("", label, *hidden, classes=["code"])


def _keep_tuples(table: nodes.table) -> None:
    """Keep a narrow column from breaking a short list such as (1, 2, 2)."""
    for text in list(table.findall(nodes.Text)):
        if isinstance(text.parent, nodes.paragraph):
            whole = _TUPLE.sub(lambda found: found[0].replace(", ", ",\N{NO-BREAK SPACE}"), text)
            text.parent.replace(text, nodes.Text(whole))


class ArrangeWeb(SphinxPostTransform):
    """Fold solutions and hidden code, and finish the boxes and tables."""

    default_priority = 198  # just before MyST-NB would fold the cells
    formats = ("html",)

    def run(self, **kwargs: Any) -> None:
        for cell in list(self.document.findall(is_cell)):
            if cell.get("hide_mode") in ("input", "all"):
                _fold_code(cell)

        for solution in list(self.document.findall(solution_node)):
            body = solution.children[-1].children
            solution.replace_self(fold("", summary("", "Solution"), *body))

        for box in self.document.findall(lambda node: isinstance(node, nodes.Admonition)):
            if tags := numbering.tags(box):
                box[0] += nodes.inline("", f" {tags}", classes=["tool"])

        for section in self.document.findall(nodes.section):
            if isinstance(section.parent, nodes.Admonition):
                section["ids"] = []  # every box's body is given the same one

        for table in list(self.document.findall(nodes.table)):
            frame = nodes.container(classes=["table-frame"])
            table.parent[table.parent.index(table)] = frame
            frame += table
            _keep_tuples(table)


def _tag(name: str, css_class: str = "") -> tuple[Any, Any]:
    def visit(writer: HTML5Translator, node: nodes.Element) -> None:
        writer.body.append(writer.starttag(node, name, "", CLASS=css_class))

    def depart(writer: HTML5Translator, node: nodes.Element) -> None:
        writer.body.append(f"</{name}>")

    return visit, depart


def setup(app: Sphinx) -> None:
    app.add_node(proof, html=_tag("div", "gated-proof"))
    app.add_node(fold, html=_tag("details", "fold"))
    app.add_node(summary, html=_tag("summary"))
    app.add_post_transform(ArrangeWeb)
    app.add_post_transform(glossary.IndexGlossary)
    pictures.setup(app)
