"""Turn the data that derivations, checks and questions display into document nodes."""

from string import ascii_uppercase
from typing import Any, ClassVar

from docutils import nodes
from myst_nb.core.render import MimeData, NbElementRenderer

from gausslik.book import MIME


class derivation(nodes.General, nodes.Element):
    """Holds an equation that carries the number, then one ``step`` for each row."""


class step(nodes.General, nodes.Element):
    """One row of a derivation. Its children are the reason and any counterexample."""


class mark(nodes.General, nodes.TextElement):
    """The line that says how a claim was checked."""


class question(nodes.General, nodes.Element):
    """A self-checking question. Its children list the options, if it has any."""


def _inline(renderer: NbElementRenderer, markdown: str) -> list[nodes.Element]:
    return renderer.render_markdown_inline(MimeData("text/markdown", markdown))


def _derivation(renderer: NbElementRenderer, data: dict[str, Any]) -> list[nodes.Element]:
    rows = [f"{row['left']} &{row['relation']} {row['right']}" for row in data["rows"]]
    latex = r" \\ ".join(rows)
    equation = nodes.math_block(latex, latex, nowrap=False, number=None, label=data["label"])
    node = derivation(method=data["method"], data=data)
    if data["label"]:
        node += renderer.renderer.add_math_target(equation)
    node += equation
    for row in data["rows"]:
        line = step(**{key: row[key] for key in ("left", "relation", "right", "status")})
        for part in ("reason", "counterexample"):
            if row[part]:
                line += nodes.inline("", "", *_inline(renderer, row[part]), classes=[part])
        node += line
    if data["method"] == "definition":
        return [node]
    statuses = [row["status"] for row in data["rows"]]
    note = _inline(renderer, data["note"])
    return [node, mark("", "", *note, method=data["method"], statuses=statuses)]


def _evidence(renderer: NbElementRenderer, data: dict[str, Any]) -> list[nodes.Element]:
    claim = nodes.paragraph("", "", *_inline(renderer, data["claim"]), classes=["claim"])
    how = _inline(renderer, f"**{data['heading']}.** {data['how']}")
    return [claim, mark("", "", *how, method=data["method"])]


def _question(renderer: NbElementRenderer, data: dict[str, Any]) -> list[nodes.Element]:
    node = question(data=data)
    for letter, option in zip(ascii_uppercase, data.get("options") or [], strict=False):
        text = _inline(renderer, f"**{letter}.** {option}")
        node += nodes.paragraph("", "", *text, classes=["option"], letter=letter)
    return [node]


KINDS = {"derivation": _derivation, "evidence": _evidence, "question": _question}


class Renderer:
    """The MyST-NB plug-in for ``gausslik.book.MIME``."""

    # Markdown goes before HTML because it becomes real tables, in the PDF too.
    mime_priority_overrides: ClassVar = [("*", MIME, 1), ("*", "text/markdown", 2)]

    @staticmethod
    def handle_mime(
        renderer: NbElementRenderer, data: MimeData, inline: bool
    ) -> list[nodes.Element] | None:
        if data.mime_type != MIME:
            return None
        content: Any = data.content
        return KINDS[content["kind"]](renderer, content)
