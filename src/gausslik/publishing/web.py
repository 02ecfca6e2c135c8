"""Write derivations, proofs and folded blocks as HTML."""

import re
from html import escape
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util.math import get_node_equation_number
from sphinx.writers.html5 import HTML5Translator
from sphinx_exercise.nodes import solution_node

from gausslik.publishing.outputs import derivation, mark, question, step
from gausslik.publishing.structure import is_cell, proof

_TOKEN = re.compile(r"\\left\b|\\right\b|\\[a-zA-Z]+|\\.|.", re.DOTALL)
_OPENERS = {"{", "(", "[", r"\left", r"\{", r"\lvert", r"\lVert"}
_CLOSERS = {"}", ")", "]", r"\right", r"\}", r"\rvert", r"\rVert"}

# A longer left side takes a line of its own, which leaves room for the steps.
_SHORT_LEFT = 16


def terms(latex: str) -> list[str]:
    """Split a formula before each outermost + or -, where a narrow page may break it.

    >>> terms("-a + (b - c) - d^{-1}")
    ['-a ', '{}+ (b - c) ', '{}- d^{-1}']
    """
    parts, depth = [""], 0
    for token in _TOKEN.findall(latex):
        depth += (token in _OPENERS) - (token in _CLOSERS)
        if token in ("+", "-") and depth == 0 and parts[-1].strip():
            parts.append("{}")
        parts[-1] += token
    return parts


def is_long(latex: str) -> bool:
    """Say roughly whether a formula is too wide to stand left of the relation."""
    glyphs = re.sub(r"\\(left|right|operatorname|mathrm|hat|bar|frac)\b|[{}_^ ]", "", latex)
    return len(_TOKEN.findall(glyphs)) > _SHORT_LEFT


def _math(latex: str, relation: str = "") -> str:
    first, *rest = terms(latex)
    parts = [f"{{}}{relation} {first}" if relation else first, *rest]
    return "<wbr>".join(rf'<span class="math">\(\displaystyle {escape(p)}\)</span>' for p in parts)


def _visit_derivation(writer: HTML5Translator, node: derivation) -> None:
    equation = node.next_node(nodes.math_block)
    steps = list(node.findall(step))
    stacked = " stacked" if is_long(steps[0]["left"]) and not steps[-1]["left"] else ""
    kind = node["method"].replace(" ", "-")
    anchor = f' id="{equation["ids"][0]}"' if equation["ids"] else ""
    writer.body.append(f'<div class="derivation by-{kind}"{anchor}><div class="steps{stacked}">')
    for line in steps:
        writer.body.append(f'<div class="step {line["status"]}">')
        if line["left"]:
            writer.body.append(f'<div class="left">{_math(line["left"])}</div>')
        right = _math(line["right"], line["relation"])
        writer.body.append(f'<div class="rest"><div class="right">{right}</div>')
        for remark in line.children:
            remark.walkabout(writer)
        writer.body.append("</div></div>")
    writer.body.append("</div>")
    if equation["number"]:
        number = get_node_equation_number(writer, equation)
        writer.body.append(f'<a class="number" href="#{equation["ids"][0]}">({number})</a>')
    writer.body.append("</div>")
    raise nodes.SkipNode


class fold(nodes.General, nodes.Element):
    """A block that opens on a click. Its first child is the summary."""


class summary(nodes.General, nodes.TextElement):
    """What shows of a closed fold."""


class Fold(SphinxPostTransform):
    """Fold solutions, and put hidden code behind the mark or line under its output."""

    default_priority = 198  # just before MyST-NB would fold the cells
    formats = ("html",)

    def run(self, **kwargs: Any) -> None:
        for cell in self.document.findall(is_cell):
            if cell.get("hide_mode") not in ("input", "all"):
                continue
            del cell["hide_mode"]
            code = cell.pop(0)
            marks = list(cell.findall(mark))
            label = summary("", cell["cell_metadata"].get("summary", "Show the code"))
            if marks:
                marks[-1].parent.remove(marks[-1])
                label = summary("", "", marks[-1])
            cell += fold("", label, code, classes=["code"])

        for solution in list(self.document.findall(solution_node)):
            body = solution.children[-1].children
            solution.replace_self(fold("", summary("", "Solution"), *body))


def _tag(name: str, css_class: str = "") -> tuple[Any, Any]:
    def visit(writer: HTML5Translator, node: nodes.Element) -> None:
        classes = [css_class, *([f"by-{node['method']}"] if "method" in node else [])]
        names = " ".join(name.replace(" ", "-") for name in classes)
        writer.body.append(writer.starttag(node, name, "", CLASS=names))

    def depart(writer: HTML5Translator, node: nodes.Element) -> None:
        writer.body.append(f"</{name}>")

    return visit, depart


def setup(app: Sphinx) -> None:
    app.add_node(derivation, html=(_visit_derivation, None))
    app.add_node(mark, html=_tag("span", "checked-mark"))
    app.add_node(proof, html=_tag("div", "gated-proof"))
    app.add_node(question, html=_tag("div", "question"))
    app.add_node(fold, html=_tag("details", "fold"))
    app.add_node(summary, html=_tag("summary"))
    app.add_post_transform(Fold)
