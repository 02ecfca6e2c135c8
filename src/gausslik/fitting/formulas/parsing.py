"""Read a formula with formulaic, and refuse arithmetic that it would silently ignore."""

import ast
import re
from functools import lru_cache
from typing import Any

from formulaic import SimpleFormula
from formulaic.errors import FormulaicError

from gausslik.fitting.formulas.patches import parse_with_columns

_QUOTED = r"`[^`]*`|'[^']*'|\"[^\"]*\""


@lru_cache(maxsize=256)
def parse(formula: str, labels: tuple[str, ...]) -> tuple[Any, Any]:
    """Return the two sides of a formula. As in R, ^ is a power: Python would read it as XOR."""
    text = re.sub(rf"({_QUOTED})|\^", lambda found: found[1] or "**", formula)
    try:
        parsed = parse_with_columns(text, labels)
    except (FormulaicError, SyntaxError) as error:
        reason = str(error).splitlines()[0]
        raise ValueError(f"Cannot read the formula {formula!r}: {reason}") from None
    sides = getattr(parsed, "lhs", None), getattr(parsed, "rhs", None)
    if not all(isinstance(side, SimpleFormula) for side in sides):
        raise ValueError(f"A formula has the form 'response ~ predictors', unlike {formula!r}.")
    left, _, right = _skeleton(text).partition("~")
    # y - x on the left, or x^2, x*x or 1/x on the right, would each stand for the bare variable.
    if re.search(r"[-+*/:]", left) or re.search(r"\w\*\*|\b(\w+)[*:]\1\b|\b1/", right):
        raise ValueError(
            f"In {formula!r}, arithmetic must go inside I(), as in I(x^2), I(1/x) or I(y - x). "
            "Outside it, the signs only choose terms and interactions."
        )
    return sides


def _skeleton(text: str) -> str:
    """Return the formula with one plain word for each quoted name and each call."""
    words: dict[str, str] = {}

    def word(found: re.Match[str]) -> str:
        return words.setdefault(found[0], f"word{len(words)}_")

    text = re.sub(r"\s", "", re.sub(_QUOTED, word, text))
    for _ in range(text.count("(") + text.count("{")):  # from the innermost brackets outwards
        text = re.sub(r"[\w.]+\([^()]*\)|\{[^{}]*\}", word, text)
        text = re.sub(r"(?<![\w.])\((\w+)\)", r"\1", text)
        text = re.sub(r"(?<![\w.])\(([^()]*)\)", r"[\1]", text)
    return text


@lru_cache(maxsize=256)
def names_in(code: str) -> list[str]:
    """Return the names that a piece of a formula mentions, backquoted or not."""
    quoted = [text[1:-1] for text in re.findall(_QUOTED, code) if text[0] == "`"]
    quoted += [text[1:-1] for text in re.findall(rf"\bQ\(({_QUOTED})\)", code)]
    tree = ast.parse(re.sub(_QUOTED, "''", code))
    return quoted + [node.id for node in ast.walk(tree) if isinstance(node, ast.Name)]


def operations_in(code: str) -> set[str]:
    """Return the functions, attributes and any "[" that a piece of a formula applies."""
    code = re.sub(_QUOTED, "name", code)
    return {*re.findall(r"\w+(?=\()|(?<=\.)[A-Za-z_]\w*|(?<=[\w)])\[", code)}


def columns_in(formula: str, labels: tuple[str, ...]) -> list[str]:
    """Return the plain columns on the right, even those after a minus sign."""
    added = re.sub(rf"({_QUOTED})|-", lambda found: found[1] or "+", formula)
    factors = (factor for term in parse(added, labels)[1] for factor in term.factors)
    return [factor.expr for factor in factors if factor.eval_method.value == "lookup"]


def is_categorised(name: str, code: str) -> bool:
    """Is this piece of a formula C(name), with or without options?"""
    return re.match(rf"(C|factor)\(`?{re.escape(name)}`?[,)]", code) is not None
