"""Find a question that would charge a student again for a slip in an earlier one.

Each question cell and solution cell is run with one earlier answer changed, wherever the cell
names that answer or works it out afresh. If the cell's own answer then changes, it builds on the
earlier one, and the question must say so with `earlier`.
"""

import ast
import contextlib
import io
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from gausslik.coursework.assignment import Assignment, role
from gausslik.coursework.student import records
from gausslik.questions import Expression, Function, Number, Question
from gausslik.questions.exercises import run_cell

_WATCHED = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.BinOp, ast.UnaryOp)


def check(path: Path, seed: str) -> None:
    """Raise ValueError if a slip could cost twice. The cells run apart, so no plot opens."""
    command = [sys.executable, "-X", "utf8", "-m", __name__, str(path.absolute()), seed]
    environment = os.environ | {"MPLBACKEND": "Agg"}
    done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")
    if done.returncode or done.stdout:
        raise ValueError(f"In {path}, {done.stdout.strip() or done.stderr.strip()}")


def undeclared(assignment: Assignment, seed: str, student: str) -> set[tuple[str, str]]:
    """Return each question that builds on an earlier one without saying so, with that one."""
    paper, found = assignment.paper(seed, student), set()
    for kind in ("question", "solution"):
        namespace = {"rng": records.generator(seed, student)}
        namespace["earlier"] = paper.namespace["earlier"]
        questions, answers = iter(paper.questions.values()), dict[str, Any]()
        for cell in assignment.cells:
            if role(cell) == kind and isinstance(question := next(questions), Question):
                before, answer = dict(namespace), _answer(cell.source, namespace)
                for label in answers.keys() - paper.earlier(question.label):
                    changed = _answer(cell.source, dict(before), _slip_in(answers[label]))
                    if _differ(question, answer, changed):
                        found.add((question.label, label))
                if isinstance(question, Number | Function | Expression):
                    answers[question.label] = answer
            elif cell.cell_type == "code" and role(cell) in ("data", kind, ""):
                _answer(cell.source, namespace)
    return found


def _answer(source: str, namespace: dict[str, Any], watch: Callable | None = None) -> Any:
    """Return the answer that a cell sets or asks for, or None if the cell fails."""
    try:
        if watch:
            namespace["_watch"] = watch
            source = ast.unparse(_Watcher().visit(ast.parse(source)))
        last = run_cell(source, namespace)
    except Exception as error:  # such as an IPython magic, which only the kernel's trial can run
        return getattr(getattr(error, "question", None), "answer", None)
    return last.answer if isinstance(last, Question) else namespace.get("answer")


class _Watcher(ast.NodeTransformer):
    """Passes the value of each part of an expression through `_watch`."""

    def visit(self, node: ast.AST) -> Any:
        node = self.generic_visit(node)
        if isinstance(node, _WATCHED) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            return ast.Call(ast.Name("_watch"), [node], [])
        return node


def _slip_in(answer: Any) -> Callable[[Any], Any]:
    """Return a function that changes this answer a little, and leaves any other value alone."""

    def watch(value: Any) -> Any:
        if hasattr(answer, "free_symbols"):  # a lone symbol is met by chance
            return (
                2 * value
                if type(value) is type(answer) and answer.args and value == answer
                else value
            )
        if callable(answer):
            return (lambda *x, **named: 1.1 * answer(*x, **named)) if value is answer else value
        return np.multiply(value, 1.1) if _same_numbers(value, answer) else value

    return watch


def _same_numbers(value: Any, answer: Any) -> bool:
    try:
        x, y = np.asarray(value), np.asarray(answer, dtype=float)
        whole = np.all(y == y.round())  # such a number is met by chance
        return (
            x.dtype.kind == "f" and x.shape == y.shape and not whole and np.allclose(x, y, 1e-9, 0)
        )
    except (TypeError, ValueError):
        return False


def _differ(question: Question, answer: Any, changed: Any) -> bool:
    return changed is not None and question.check(answer).correct > question.check(changed).correct


def main() -> None:
    """Print what is wrong with the assignment that the command line names, if anything is."""
    path, seed = Path(sys.argv[1]), sys.argv[2]
    assignment = Assignment(path)
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        assignment.copy_files(Path(scratch))
        with contextlib.redirect_stdout(io.StringIO()):
            found = undeclared(assignment, seed, "trial-0")
    for label, other in sorted(found):
        print(
            f"{label} builds on the answer to {other}, so one slip would cost twice. "
            f'In the question cell of {label}, write earlier("{other}") for that answer.'
        )


if __name__ == "__main__":
    main()
