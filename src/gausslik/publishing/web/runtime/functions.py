"""Run the code that a reader typed on the page, and check the function that it defines."""

import ast
import builtins
import io
import math
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout
from types import FrameType, SimpleNamespace
from typing import Any

import numpy as np

import gausslik
from gausslik.publishing.web.runtime import special
from gausslik.questions import Question, Verdict

FILE = "<your code>"
MOST_LINES = 500_000  # counted, not timed, so that a slow device gives the same verdict
MOST_PRINTED = 2_000
ABSENT = ("matplotlib", "pandas", "scipy", "sklearn", "statsmodels")


class Endless(BaseException):
    """Not an ``Exception``, which the reader's code or the question might catch."""


class Unusable(ValueError):
    """The code gives no function to check."""


def _import(
    name: str, scope: Any = None, local: Any = None, names: Any = (), level: int = 0
) -> Any:
    if name == "scipy.special" and set(names or ()) <= set(special.__all__):
        return special if names else SimpleNamespace(special=special)
    if name == "scipy" and set(names or ()) <= {"special"}:
        return SimpleNamespace(special=special)
    if name.partition(".")[0] in ABSENT:
        raise ImportError(
            f"The page has NumPy, and of scipy.special only {', '.join(special.__all__)}. "
            "For more, use the chapter's notebook"
        )
    return builtins.__import__(name, scope, local, names, level)


def _define(code: str) -> Any:
    """Run the code, and return ``answer``, or else the last function that it defines."""
    names = {"np": np, "math": math, "gl": gausslik, "__name__": "__main__"}
    names |= {name: getattr(special, name) for name in special.__all__}
    names["__builtins__"] = vars(builtins) | {"__import__": _import}
    try:
        tree = ast.parse(code, FILE)
        # A cell that was pasted from the notebook ends in check(...), which needs the book's files.
        tree.body = [line for line in tree.body if not ast.unparse(line).startswith("check(")]
        exec(compile(tree, FILE, "exec"), names)
    except SyntaxError as error:
        raise Unusable(f"Python cannot read line {error.lineno}: {error.msg}.") from None
    except (Exception, SystemExit) as error:
        frames = [at for at in traceback.extract_tb(error.__traceback__) if at.filename == FILE]
        where = f"Line {frames[-1].lineno}" if frames else "Your code"
        raise Unusable(f"{where} raised {type(error).__name__}: {error!s:.200}.") from None
    defined = [line.name for line in tree.body if isinstance(line, ast.FunctionDef)]
    if "answer" not in names and not defined:
        raise Unusable("Define a function called `answer`.")
    return names["answer"] if "answer" in names else names.get(defined[-1])


def check_code(question: Question, code: str) -> tuple[Verdict, str]:
    """Return the verdict on the code, and what it printed."""
    lines_run, printed = 0, io.StringIO()

    def count(frame: FrameType, event: str, value: Any) -> Any:
        nonlocal lines_run
        if frame.f_code.co_filename != FILE:
            return None
        lines_run += 1
        if lines_run > MOST_LINES:
            raise Endless(frame.f_lineno)
        return count

    tracer = sys.gettrace()
    try:
        with redirect_stdout(printed), redirect_stderr(printed):
            sys.settrace(count)
            verdict = question.check(_define(code))
    except Unusable as error:
        verdict = Verdict(False, f"Not in the right form. {error}")
    except Endless as stop:
        verdict = Verdict(
            False,
            f"Stopped. Your code was at line {stop} after {MOST_LINES:,} steps. "
            "Is there a loop that never ends?",
        )
    finally:
        sys.settrace(tracer)
    return verdict, printed.getvalue()[:MOST_PRINTED]
