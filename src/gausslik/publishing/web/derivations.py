"""Write derivations as grids of steps, and the marks that say how claims were checked."""

from itertools import takewhile

from docutils import nodes
from sphinx.writers.html5 import HTML5Translator

from gausslik.publishing.outputs import derivation, mark, step
from gausslik.publishing.web.maths import displayed, equation_number
from gausslik.publishing.web.problems import attribute, derivation_name, derivation_problem

_IFF = r"\iff"
_FAULTS = {"refuted": "This step is false.", "undecided": "This step is undecided."}


def _is_definition(node: nodes.Node | None) -> bool:
    return isinstance(node, derivation) and node["method"] == "definition"


def join_definitions(document: nodes.document) -> None:
    """Set definitions that follow each other in one grid, so that their signs line up."""
    for node in list(document.findall(_is_definition)):
        before = node.parent.children[: node.parent.index(node)]
        shown = [other for other in before if not isinstance(other, nodes.target)]
        if shown and _is_definition(shown[-1]):
            node.parent.remove(node)
            shown[-1].extend(node.children)


def _write_step(writer: HTML5Translator, row: step, equation: nodes.math_block) -> None:
    """Write one row. An equation's first row carries its anchor, and its last its number."""
    anchors = equation["ids"] if row.previous_sibling() is equation else []
    is_last = not isinstance(row.next_node(descend=False, siblings=True), step)
    anchor = "".join(f' id="{name}"' for name in anchors[:1])
    writer.body.append(f'<div class="step {row["status"]}"{anchor}><div class="line">')
    if row["left"].startswith(_IFF):
        writer.body.append(f'<span class="iff">{displayed(_IFF)}</span>')
    if left := row["left"].removeprefix(_IFF):
        writer.body.append(f'<span class="left">{displayed(left)}</span>')
    right = displayed(row["right"], row["relation"])
    writer.body.append(f'<span class="right">{right}</span></div>')
    remarks = {r["classes"][0]: r for r in row.findall(nodes.inline) if r.parent is row}
    if "reason" in remarks:
        remarks["reason"].walkabout(writer)
    if is_last:
        writer.body.append(equation_number(writer, equation))
    if row["status"] in _FAULTS:
        writer.body.append(f'<div class="fault"><strong>{_FAULTS[row["status"]]}</strong> ')
        if "counterexample" in remarks:
            remarks["counterexample"].walkabout(writer)
        writer.body.append("</div>")
    writer.body.append("</div>")


def _namesakes(node: derivation) -> int:
    """Count the derivations above this one that have the same name, and so need another."""
    above = takewhile(lambda other: other is not node, node.document.findall(derivation))
    names = [derivation_name(other["data"]) for other in above if not _is_definition(other)]
    return names.count(derivation_name(node["data"]))


def visit_derivation(writer: HTML5Translator, node: derivation) -> None:
    # In a list of equations every row has a left side. Otherwise only the first has.
    form = "equations" if all(row["left"] for row in node.findall(step)) else "chain"
    writer.body.append(f'<div class="derivation {form}">')
    for child in node.children:
        if isinstance(child, nodes.math_block):
            equation = child
        elif isinstance(child, step):
            _write_step(writer, child, equation)
    writer.body.append("</div>")
    if not _is_definition(node):
        problem = attribute(derivation_problem(node["data"], _namesakes(node)))
        writer.body.append(f'<button class="work-it icon" {problem}>Work it yourself</button>')
    raise nodes.SkipNode


def visit_mark(writer: HTML5Translator, node: mark) -> None:
    # A derivation is marked by its weakest step.
    weakest = [s for s in ("refuted", "undecided", "checked") if s in node.get("statuses", [])]
    kind = [*weakest, "proved"][0] if "statuses" in node else node["method"]
    writer.body.append(f'<span class="mark {kind}">')


def depart_mark(writer: HTML5Translator, node: mark) -> None:
    writer.body.append("</span>")
