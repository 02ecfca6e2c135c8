"""Cut from a chapter the code that a reader would paste into an exercise's box."""

import ast

import numpy as np

from gausslik import book
from gausslik.questions import forms


def _bound(statement):
    """Give each name that a statement binds, with the code that binds it alone."""
    if isinstance(statement, ast.Import | ast.ImportFrom):
        for alias in statement.names:
            alone = type(statement)(**vars(statement) | {"names": [alias]})
            yield alias.asname or alias.name.partition(".")[0], alone
    elif isinstance(statement, ast.FunctionDef):
        yield statement.name, statement
    elif isinstance(statement, ast.Assign):
        for target in statement.targets:
            yield from ((n.id, statement) for n in ast.walk(target) if isinstance(n, ast.Name))


def _free(tree):
    """Return the names that some code takes from around it."""
    if isinstance(tree, ast.Name):
        return {tree.id} if isinstance(tree.ctx, ast.Load) else set()
    names = set().union(*map(_free, ast.iter_child_nodes(tree)))
    if isinstance(tree, ast.FunctionDef | ast.Lambda | ast.ListComp | ast.GeneratorExp):
        nodes = list(ast.walk(tree))
        names -= {node.arg for node in nodes if isinstance(node, ast.arg)}
        names -= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return names


def _with_what_it_uses(code, earlier):
    wanted, kept = _free(ast.parse(code)), []
    for statement in reversed(earlier):
        for name, binding in _bound(statement):
            if name in wanted:
                wanted = (wanted - {name}) | _free(binding)
                kept.insert(0, ast.unparse(binding))
    return "\n".join([*kept, code])


def _call(name, function, label):
    """Return a page's call of ``function`` with this label, and the statements before it."""
    cells = [c for c in book.cells(book.root() / f"book/{name}.md") if c.cell_type == "code"]
    statements = [statement for cell in cells for statement in ast.parse(cell.source).body]
    for place, statement in enumerate(statements):
        for node in ast.walk(statement):
            if isinstance(node, ast.Call) and ast.unparse(node).startswith(f"{function}({label!r}"):
                return node, statements[:place]
    raise LookupError(f"{name} has no call {function}({label!r}, ...).")


def solution(name, label):
    """Return the function of the exercise's worked solution."""
    call, earlier = _call(name, "check", label)
    return _with_what_it_uses(f"answer = {ast.unparse(call.args[1])}", earlier)


def mistake(name, question, number):
    """Return the function of one of the exercise's known mistakes."""
    call, earlier = _call(name, "Function", question.label)
    (mistakes,) = (keyword.value for keyword in call.keywords if keyword.arg == "mistakes")
    code = _with_what_it_uses(f"answer = ({ast.unparse(mistakes)})[{number}].answer", earlier)
    if "gl.fit" not in code:
        return code
    # The page cannot fit, so give back in turn what this function returns here.
    function, probes = question.mistakes[number].answer, question.form.probes
    results = [np.asarray(forms.call(function, probe)).tolist() for probe in probes]
    return f"results = iter({results})\nanswer = lambda *_: next(results)"
