"""Read a formula with formulaic, and refuse arithmetic that it would silently ignore."""

import keyword
import re
from functools import lru_cache
from typing import Any

from formulaic import SimpleFormula
from formulaic.errors import FormulaicError

from gausslik.fitting.formulas.patches import parse_with_columns

_QUOTED = r"`[^`]*`|'[^']*'|\"[^\"]*\""


@lru_cache(maxsize=256)
def parse(formula: str, labels: tuple[str, ...]) -> tuple[Any, Any, dict[str, str]]:
    """Return the two sides of a formula, and the plain words that stand for backquoted names."""
    words: dict[str, str] = {}

    def plain(found: re.Match[str]) -> str:
        if not found[1]:
            return "**"  # as in R, ^ is a power: Python would read it as XOR
        name = found[1][1:-1]
        if found[1][0] != "`":
            return found[1]
        if name.isascii() and name.isidentifier() and not keyword.iskeyword(name):
            return name
        return words.setdefault(name, f"_quoted{len(words)}_")

    text = re.sub(rf"({_QUOTED})|\^", plain, formula)
    # The dot stands for the columns that the response does not use.
    taken = re.findall(r"[\w.]++(?!\()", text.partition("~")[0])
    others = [word for label in labels if (word := words.get(label, label)) not in taken]
    try:
        parsed = parse_with_columns(text, tuple(others))
    except (FormulaicError, SyntaxError) as error:
        reason = str(error).splitlines()[0]
        odd = [name for name in labels if keyword.iskeyword(name) or not name.isidentifier()]
        bare = [name for name in odd if name and name in re.sub(_QUOTED, "", formula)]
        hint = f" Put backquotes round the name: `{max(bare, key=len)}`." if bare else ""
        raise ValueError(f"Cannot read the formula {formula!r}: {reason}{hint}") from None
    sides = getattr(parsed, "lhs", None), getattr(parsed, "rhs", None)
    if not all(isinstance(side, SimpleFormula) for side in sides):
        raise ValueError(f"A formula has the form 'response ~ predictors', unlike {formula!r}.")
    left, _, right = _skeleton(text).partition("~")
    # y - x on the left, or x^2, x*x or 1/x on the right, would each stand for the bare variable.
    ignored = re.search(r"[-+*/:]", left) or re.search(r"\w\*\*|\b(\w+)[*:]\1\b|\b1/", right)
    # 2:x would be twice x, under the name of x.
    factors = (factor for term in parsed.rhs for factor in term.factors)
    if ignored or any(f.eval_method.value == "literal" and f.expr != "1" for f in factors):
        raise ValueError(
            f"In {formula!r}, arithmetic must go inside I(), as in I(x^2), I(1/x) or I(y - x). "
            "Outside it, the signs only choose terms and interactions."
        )
    for found in re.finditer(r"(\b0|-1)\b", right):
        if right.count("[", 0, found.start()) > right.count("]", 0, found.start()):
            raise ValueError(
                f"In {formula!r}, a {found[0]} in brackets would do nothing. To drop the "
                "intercept, put it outside them. To subtract, write I(x - 1)."
            )
    if _compares_beside_logic(text):
        raise ValueError(
            f"In {formula!r}, put brackets round each comparison beside & or |, as in "
            "I((x > 3) & flag). Without them, Python works out the & or | first."
        )
    return *sides, {word: name for name, word in words.items()}


def _compares_beside_logic(text: str) -> bool:
    """R reads flag & x > 3 as flag & (x > 3), and Python as (flag & x) > 3."""
    text = re.sub(_QUOTED, "", text)
    while innermost := re.search(r"[(\[{][^()\[\]{}]*[)\]}]", text):
        for argument in innermost[0].split(","):
            if re.search("[&|]", argument) and re.search("[<>]|[=!]=", argument):
                return True
        text = text.replace(innermost[0], "")
    return False


def shown(code: str, aliases: dict[str, str]) -> str:
    """Return a factor's code with its backquoted names put back."""
    return re.sub(
        r"\w+", lambda word: f"`{aliases[word[0]]}`" if word[0] in aliases else word[0], code
    )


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


def columns_in(formula: str, labels: tuple[str, ...]) -> list[str]:
    """Return the plain columns on the right, even those after a minus sign."""
    added = re.sub(rf"({_QUOTED})|-", lambda found: found[1] or "+", formula)
    _, right, aliases = parse(added, labels)
    plain = (f.expr for term in right for f in term.factors if f.eval_method.value == "lookup")
    return [aliases.get(word, word) for word in plain]
