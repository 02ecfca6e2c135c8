"""Write folds, proofs, boxes and tables."""

import re
from typing import Any

from docutils import nodes
from sphinx.writers.html5 import HTML5Translator
from sphinx_exercise.nodes import solution_node

from gausslik.publishing import numbering
from gausslik.publishing.outputs import mark
from gausslik.publishing.structure import is_cell

_TUPLE = re.compile(r"\([^()]{,24},[^()]{,24}\)")
_JOINT = re.compile(r"(?<=\w{3})(?=\[)|(?<=\S:)(?=[^\W\d])|(?<=\w{4}_)")
_SENTENCE = 8  # words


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


def _choose_breaks(table: nodes.table) -> None:
    """Keep a short list such as (1, 2, 2) whole, and break a name such as a[b]:c at its joints."""
    for text in list(table.findall(nodes.Text)):
        if isinstance(text.parent, nodes.paragraph):
            whole = _TUPLE.sub(lambda found: found[0].replace(", ", ",\N{NO-BREAK SPACE}"), text)
            parts: list[nodes.Node] = []
            for part in _JOINT.split(whole):
                parts += [nodes.raw("", "<wbr>", format="html"), nodes.Text(part)]
            text.parent.replace(text, parts[1:])


def _label_cells(table: nodes.table) -> None:
    """Sentences cannot share a phone's width among three columns, so there each row is a list."""
    head, body = table.next_node(nodes.thead), table.next_node(nodes.tbody)
    if head is None or body is None or len(head[0]) < 3:
        return
    prose = [text for text in body.findall(nodes.Text) if isinstance(text.parent, nodes.paragraph)]
    if any(len(text.split()) >= _SENTENCE for text in prose):
        table["classes"].append("wordy")
        for row in body.children:
            for title, entry in zip(head[0][1:], row[1:], strict=False):
                if title.astext() and entry.astext() and isinstance(entry[0], nodes.paragraph):
                    entry[0].insert(
                        0, nodes.inline("", "", *title[0].deepcopy(), classes=["column"])
                    )


def arrange_blocks(document: nodes.document) -> None:
    """Fold solutions and hidden code, and finish the boxes and tables."""
    for cell in list(document.findall(is_cell)):
        if cell.get("hide_mode") in ("input", "all"):
            _fold_code(cell)

    for solution in list(document.findall(solution_node)):
        body = solution.children[-1].children
        solution.replace_self(fold("", summary("", "Solution"), *body))

    for box in document.findall(lambda node: isinstance(node, nodes.Admonition)):
        if tags := numbering.tags(box):
            box[0] += nodes.inline("", f" {tags}", classes=["tool"])

    for section in document.findall(nodes.section):
        if isinstance(section.parent, nodes.Admonition):
            section["ids"] = []  # every box's body is given the same one

    for table in list(document.findall(nodes.table)):
        frame = nodes.container(classes=["table-frame"])
        table.parent[table.parent.index(table)] = frame
        frame += table
        _label_cells(table)
        _choose_breaks(table)


def element(name: str, css_class: str = "") -> tuple[Any, Any]:
    """Return the visitors that write a node as this HTML element."""

    def visit(writer: HTML5Translator, node: nodes.Element) -> None:
        writer.body.append(writer.starttag(node, name, "", CLASS=css_class))

    def depart(writer: HTML5Translator, node: nodes.Element) -> None:
        writer.body.append(f"</{name}>")

    return visit, depart
