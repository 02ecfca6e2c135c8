"""Write each question as a form. The scripts in ``static/work`` check and remember its answer."""

from html import escape

from docutils import nodes
from sphinx.writers.html5 import HTML5Translator

from gausslik.publishing.outputs import question
from gausslik.publishing.web.pages import notebook_url
from gausslik.publishing.web.problems import attribute, question_problem

_AS_TYPED = 'name="answer" autocomplete="off" autocapitalize="off" autocorrect="off"'
_AS_TYPED += ' spellcheck="false"'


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
    data = node["data"]
    writer.body.append(
        f'<form class="question {data["type"]}" {attribute(question_problem(node))}>'
    )
    wanted = f"Your answer: {escape(data['wanted'])}"
    box = f"<input {_AS_TYPED}>"  # not type="number", which refuses fractions and lists
    if data["type"] == "function":
        wanted += ", in Python, with NumPy as np"
        box = f'<textarea {_AS_TYPED} rows="4">{escape(data["starter"].rstrip("."))}</textarea>'
    if data["type"] == "choice":
        _write_options(writer, node)
    else:
        writer.body.append(f'<label><span class="wanted">{wanted}</span>{box}</label>')
    writer.body.append('<button>Check</button><p class="verdict" role="status"></p></form>')


def visit_question(writer: HTML5Translator, node: question) -> None:
    data = node["data"]
    if "type" not in data:
        return  # the edition without solutions shows the options alone
    if "export" not in data:  # its probes are objects that only a notebook can make
        link = notebook_url(writer.builder, writer.builder.current_docname)
        writer.body.append(
            f'<p class="wanted">Check it in <a href="{link}" download>the notebook</a>.</p>'
        )
    elif data["type"] == "derivation":
        problem = attribute(question_problem(node))
        writer.body.append(f'<button class="start-working" {problem}>Write your working</button>')
    else:
        _write_form(writer, node)
    raise nodes.SkipNode
