"""Write each question as a form, with the verdicts that ``answers.js`` chooses from."""

import json
from html import escape
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.writers.html5 import HTML5Translator

from gausslik import book
from gausslik.publishing.outputs import question
from gausslik.publishing.web.pages import notebook_link

logger = logging.getLogger(__name__)


def _verdicts(node: question) -> dict[str, Any]:
    """Return a question's cases, with a link in place of each section's label."""
    cases, links = node["data"]["cases"], {}
    for label in {case["see"] for case in cases} - {None}:
        try:
            section = book.section(label)
        except ValueError:
            logger.warning("undefined label: %r", label, location=node)
        else:
            links[label] = {"href": section.site_link, "text": str(section)}
    return {
        "cases": [case | {"see": links.get(case["see"])} for case in cases],
        "otherwise": node["data"]["otherwise"],
    }


def _write_options(writer: HTML5Translator, node: question) -> None:
    kind = "checkbox" if node["data"]["several"] else "radio"
    legend = "Choose all that apply." if node["data"]["several"] else "Choose one."
    writer.body.append(f"<fieldset><legend>{legend}</legend>")
    for option in node.findall(nodes.paragraph):
        box = f'<input type="{kind}" name="answer" value="{option["letter"]}">'
        writer.body.append(f'<label class="option">{box}<span>')
        for child in option.children:
            child.walkabout(writer)
        writer.body.append("</span></label>")
    writer.body.append("</fieldset>")


def _write_form(writer: HTML5Translator, node: question) -> None:
    data, verdicts = node["data"], escape(json.dumps(_verdicts(node), ensure_ascii=False))
    writer.body.append(f'<form class="question {data["type"]}" data-verdicts="{verdicts}">')
    if data["type"] == "choice":
        _write_options(writer, node)
    else:
        # Not type="number", which refuses fractions and lists.
        writer.body.append(
            f'<label><span class="wanted">Your answer: {escape(data["wanted"])}</span>'
            '<input name="answer" autocomplete="off" autocapitalize="off" spellcheck="false">'
            "</label>"
        )
    writer.body.append('<button>Check</button><p class="verdict" role="status"></p></form>')


def _visit_question(writer: HTML5Translator, node: question) -> None:
    data = node["data"]
    if "type" not in data:
        return  # the edition without solutions shows the options alone
    if "cases" in data:
        _write_form(writer, node)
    else:
        link = notebook_link(writer.builder, writer.builder.current_docname)
        kind = "function" if data["type"] == "function" else "formula"
        writer.body.append(
            f'<p class="in-notebook">Check your {kind} in '
            f'<a href="{link}" download>this chapter’s notebook</a>.</p>'
        )
    raise nodes.SkipNode


def setup(app: Sphinx) -> None:
    app.add_node(question, html=(_visit_question, lambda writer, node: None))
