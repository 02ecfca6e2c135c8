"""Check working that belongs to no exercise. This runs in the browser."""

import re
from typing import Any

from gausslik.algebra import Notation
from gausslik.algebra.language.functions import escaped
from gausslik.algebra.language.latex_names import latex_name
from gausslik.algebra.language.lines import split_lines

_KINDS = {
    "real": "real",
    "counts": "whole and positive",
    "sequences": "sequence",
    "functions": "function",
    "vectors": "vector",
    "matrices": "matrix",
    "random": "random",
    "independent": "independent",
}


def _items(text: str) -> list[str]:
    """Split a list at each semicolon or "and", and at each comma outside brackets.

    >>> _items("a > 0, Cov(X, Y) = 0 and b < 1;")
    ['a > 0', 'Cov(X, Y) = 0', 'b < 1']
    """
    items = [""]
    for part in re.split(r"[;,]|\band\b", text):
        is_open = sum(map(items[-1].count, "([{")) > sum(map(items[-1].count, ")]}"))
        items += [f"{items.pop()},{part}" if is_open else part]
    return [item.strip() for item in items if item.strip()]


def _arrays(text: str) -> dict[str, dict[str, str]]:
    """Read the sizes of vectors and matrices.

    >>> _arrays("y: n, X: n by p")
    {'vectors': {'y': 'n'}, 'matrices': {'X': 'n p'}}
    """
    arrays: dict[str, dict[str, str]] = {"vectors": {}, "matrices": {}}
    for item in _items(text):
        found = re.fullmatch(r"(\w+) *[: ] *(\w+?)(?: *(?:by|[x×*]) *(\w+))?", item)
        if not found:
            raise ValueError(f"Cannot read the size in `{item}`. Write `y: n` or `X: n by p`.")
        name, *sizes = filter(None, found.groups())
        arrays["matrices" if sizes[1:] else "vectors"][name] = " ".join(sizes)
    return arrays


def _declarations(fields: dict[str, str]) -> dict[str, Any]:
    """Return the checker's guess at the names, corrected by what the reader says of them."""
    names: dict[str, Any] = {kind: [] for kind in _KINDS} | _arrays(fields["arrays"])
    shapes = names["vectors"] | names["matrices"]
    text = "\n".join([fields["working"], *_items(fields["given"])])
    # Among matrices a prime is a transpose, and no part of a name.
    guess = Notation.guess(re.sub(r"['’′ᵀ]|[.^]T\b", " ", text) if shapes else text)
    taken = {*shapes, *" ".join(shapes.values()).split()}
    for kind, guessed in guess.export()[-1]["declare"].items():
        names[kind] = [name for name in guessed if kind == "random" or name not in taken]
    random, independent = (re.findall(r"\w+", fields[key]) for key in ("random", "independent"))
    names["random"] = sorted({*(random or names["random"]), *independent})
    return names | {"independent": independent}


def sketch(fields: dict[str, str]) -> dict[str, Any]:
    """Typeset each line that can be read so far."""
    lines = [{"text": text, "status": ""} for text in split_lines(fields["working"])]
    try:
        notation = Notation(**_declarations(fields))
    except ValueError:
        return {"lines": lines}
    for line in lines:
        try:
            line["latex"] = notation.preview(line["text"])
        except ValueError:
            continue  # it is half typed, and Check will say what is wrong
    return {"lines": lines}


def examine(fields: dict[str, str]) -> dict[str, Any]:
    """Give the verdict on each step, and say how the names were taken."""
    try:
        names = _declarations(fields)
        notation = Notation(**names)
        working = notation.attempt(fields["working"], given=_items(fields["given"]))
    except ValueError as error:
        return {"verdict": {"message": f"Not checked. {error}"}}
    first = working.rows[0]
    start = f"{first.left} {first.relation} {first.right}" if working.first_step else first.left
    lines = [{"text": "", "latex": start, "status": ""}]
    for row in working.rows[working.first_step :]:
        latex = f"{row.left if working.first_step else ''} {row.relation} {row.right}"
        lines += [{"text": "", "latex": latex, "status": row.status, "message": row.counterexample}]

    # The guess declares n, i, j and k whether or not they are used.
    words = re.findall(r"[^\W\d_]+", f"{fields['working']} {fields['given']}")
    spare = set("nijk") - set(words)
    names["real"] = [name for name in names["real"] if name not in names["random"]]
    spelt = notation.vocabulary.latex
    used = {
        kind: [f"${latex_name(escaped(name), spelt)}$" for name in names[kind] if name not in spare]
        for kind in _KINDS
    }
    taken = "; ".join(f"{_KINDS[kind]} {', '.join(used[kind])}" for kind in used if used[kind])
    statuses = set(working.statuses)
    correct = False if "refuted" in statuses else statuses == {"proved"} or None
    opening = {True: "Every step follows.", False: "Not right.", None: "Not settled."}[correct]
    message = f"{opening} {working.note}" + (f" It took the names to be: {taken}." if taken else "")
    return {"lines": lines, "verdict": {"message": message, "correct": correct}}
