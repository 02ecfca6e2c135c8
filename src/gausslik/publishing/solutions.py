"""Decide what a build shows of the solutions."""

import ast
import re

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx_exercise.nodes import solution_node

from gausslik.algebra.decision import with_and
from gausslik.publishing.outputs import question
from gausslik.publishing.structure import is_cell


def are_shown(app: Sphinx, docname: str) -> bool:
    return app.config.gausslik_solutions and docname not in app.config.gausslik_withheld


def _drop(parent: nodes.Element, docname: str, app: Sphinx) -> None:
    shown = are_shown(app, docname)
    other = "without-solutions" if shown else "with-solutions"
    for node in [child for child in parent.children if isinstance(child, nodes.Element)]:
        if other in node["classes"] or (isinstance(node, solution_node) and not shown):
            parent.remove(node)
        elif isinstance(node, question) and not shown:
            node["data"] = {"starter": node["data"]["starter"]}
        else:  # for the PDF, all the pages are in one document
            is_page = isinstance(node, addnodes.start_of_file)
            _drop(node, node["docname"] if is_page else docname, app)


def drop_solutions(app: Sphinx, document: nodes.document) -> None:
    """Remove every solution and expected value from the pages that are to have none.

    A block of the class ``without-solutions`` stands on those pages alone, and one of the class
    ``with-solutions`` on the others.
    """
    _drop(document, app.env.docname, app)


def without_check(code: str) -> tuple[str, str] | None:
    r"""Return code without its closing ``check(...)``, and any letters that the call chose.

    >>> without_check('rss = 3**2\ncheck("ex-a", rss / 2)')
    ('rss = 3**2\nanswer = rss / 2', '')
    >>> without_check('check("ex-b", ["A", "C", "E"])')
    ('', 'A, C and E')
    """
    try:
        last = ast.parse(code).body[-1]
    except (SyntaxError, IndexError):  # one of IPython's own commands, or no code
        return None
    match last:
        case ast.Expr(ast.Call(ast.Name("check"), [_, answer])) if last.col_offset == 0:
            before = "".join(code.splitlines(keepends=True)[: last.lineno - 1])
            typed = ast.get_source_segment(code, answer) or ""
        case _:
            return None
    if re.fullmatch(r"""[\[({]?(["'][A-Z]["'],?\s*)+[\])}]?""", typed):
        return before.rstrip(), with_and(re.findall("[A-Z]", typed))
    if isinstance(answer, ast.Name):
        return before.rstrip(), ""
    is_broken = "\n" in typed and typed[-1] not in ")]}"
    return before + (f"answer = ({typed})" if is_broken else f"answer = {typed}"), ""


def _hide_check(cell: nodes.Element) -> None:
    source, outputs = cell[0], cell[-1]
    code = source.next_node(nodes.literal_block)
    found = code is not None and len(cell) == 2 and without_check(code.astext())
    if not (found and len(outputs) and outputs[-1].astext().startswith("Correct")):
        return
    rest, letters = found
    outputs.pop()
    if not len(outputs):
        cell.remove(outputs)
    if rest:
        code.rawsource, code[:] = rest, [nodes.Text(rest)]
    else:
        cell.remove(source)
        cell.attributes.pop("hide_mode", None)
    if letters:
        cell += nodes.paragraph("", "The answer is ", nodes.strong(text=letters), nodes.Text("."))


def hide_checks(app: Sphinx, document: nodes.document) -> None:
    """Hide the call that tests a solution, and its "Correct.", which a reader takes as theirs.

    The cell stays, however empty, so the notebook of solutions still has the call.
    """
    for solution in document.findall(solution_node):
        for cell in list(solution.findall(is_cell)):
            _hide_check(cell)
