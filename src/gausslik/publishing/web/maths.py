"""Write formulas in pieces, between which a narrow page may break them. MathJax 3 cannot."""

import re
from collections.abc import Iterator
from html import escape

from docutils import nodes
from sphinx.util.math import get_node_equation_number
from sphinx.writers.html5 import HTML5Translator

_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|.", re.DOTALL)
_OPENERS = {"{", "(", "[", r"\left", r"\{", r"\lvert", r"\lVert", r"\begin"}
_CLOSERS = {"}", ")", "]", r"\right", r"\}", r"\rvert", r"\rVert", r"\end"}
_SIGNS = {"+", "-", "=", "<", ">", r"\le", r"\ge", r"\approx"}
_GAPS = {r"\quad", r"\qquad"}
# A sign that follows one of these belongs to the next term, and does not join two.
_LEADS = _SIGNS | _GAPS | {"", ",", ":", "^", "_", "/", r"\cdot", r"\times", r"\to", r"\not"}

_HEAD, _TAIL = re.compile(r"[(“]+\Z"), re.compile(r"\A[.,;:?!)’”]+")

# A formula in a sentence stays whole up to this many characters of LaTeX.
_SHORT = 36


def _tokens(latex: str) -> Iterator[tuple[str, bool]]:
    """Give each token, and whether it stands outside every bracket."""
    depth = 0
    for token in _TOKEN.findall(latex):
        yield token, depth == 0
        depth += (token in _OPENERS) - (token in _CLOSERS)


def pieces(latex: str) -> list[str]:
    """Split a formula before each outermost sign.

    >>> pieces("x = -a + (b - c) - d^{-1}")
    ['x ', '{}= -a ', '{}+ (b - c) ', '{}- d^{-1}']
    """
    parts, previous = [""], ""
    for token, outermost in _tokens(latex):
        if outermost and token in _SIGNS and previous not in _LEADS:
            parts.append("{}")
        parts[-1] += token
        previous = token.strip() or previous
    return parts


def _clauses(latex: str) -> list[str]:
    """Split a display at its wide gaps, which are the best places to break it."""
    parts = [""]
    for token, outermost in _tokens(latex):
        if outermost and token in _GAPS:
            parts.append("")
        else:
            parts[-1] += token
    return parts


def _spans(parts: list[str], head: str = "", tail: str = "") -> str:
    # TeX would leave a gap in RSS/n, as it does in log n.
    parts = [re.sub(r"\\operatorname(?={\w+}\s*/)", r"\\mathrm", part) for part in parts]
    inside = '</span><wbr><span class="math">'.join(rf"\({escape(part)}\)" for part in parts)
    return f'<span class="math">{head}{inside}{tail}</span>'


def displayed(latex: str, relation: str = "") -> str:
    """Return the HTML of a formula at full size, led by its relation if it has one."""
    first, *rest = pieces(latex)
    parts = [f"{{}}{relation} {first}" if relation else first, *rest]
    return _spans([rf"\displaystyle {part}" for part in parts])


def equation_number(writer: HTML5Translator, equation: nodes.math_block) -> str:
    """Return the HTML of an equation's number, which links to the equation."""
    if not equation.get("number"):
        return ""
    text = get_node_equation_number(writer, equation)
    return f'<a class="number" href="#{equation["ids"][0]}">({text})</a>'


def visit_inline(writer: HTML5Translator, node: nodes.math) -> None:
    latex = node.astext()
    parts = pieces(latex) if len(latex) > _SHORT else [latex]
    writer.body.append(_spans(parts, node.get("head", ""), node.get("tail", "")))
    raise nodes.SkipNode


def aligned(node: nodes.math_block) -> str:
    """Return a display's LaTeX, in the environment that its rows need if it has several."""
    latex = node.astext()
    if re.search(r"&|\\\\", latex) and not node.get("nowrap"):
        return rf"\begin{{aligned}}{latex}\end{{aligned}}"
    return latex


def visit_block(writer: HTML5Translator, node: nodes.math_block) -> None:
    latex = aligned(node)
    clauses = "".join(f'<span class="clause">{displayed(part)}</span>' for part in _clauses(latex))
    writer.body.append(writer.starttag(node, "div", CLASS="equation"))
    writer.body.append(f'<div class="line">{clauses}</div>{equation_number(writer, node)}</div>')
    raise nodes.SkipNode


def keep_punctuation(document: nodes.document) -> None:
    """Tie brackets and stops to the formula that they touch, or a line could break between."""
    for formula in list(document.findall(nodes.math)):
        siblings, place = formula.parent, formula.parent.index(formula)
        for side, k, pattern in [("head", place - 1, _HEAD), ("tail", place + 1, _TAIL)]:
            text = siblings[k] if 0 <= k < len(siblings) else None
            if isinstance(text, nodes.Text) and (found := pattern.search(text)):
                formula[side] = found[0]
                siblings[k] = nodes.Text(pattern.sub("", text))
