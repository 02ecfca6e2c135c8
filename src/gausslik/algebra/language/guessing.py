"""Guess the declarations for working that has none, by the customs of a textbook."""

import ast
import re
from collections.abc import Sequence
from typing import Any

from .spelling import GREEK, JOIN
from .syntax import CONSTANTS, MOMENTS, called, items, names_in, typed
from .tokens import tokenize
from .words import FUNCTIONS, HINTS, PREFIXES, letters

_KNOWN = sorted({*GREEK.values(), "eps", "lam", *PREFIXES, "ln"}, key=len, reverse=True)
_NAME = re.compile(
    rf"({'|'.join(_KNOWN)}|[A-Z]{{3,}}|[^\W\d_])((?:_?(?:hat|bar|tilde|star))?)(_?\d+|_[^\W_]+)?"
)
_OPERATOR = re.compile(r"(sum|prod|int|argmax|argmin)(_.*)?")


def guess_names(lines: Sequence[str]) -> dict[str, list[str]]:
    """Sort the words of some lines into numbers, sequences and functions.

    >>> guess_names(["2ab + x_i - f(rate)"])
    {'real': ['a', 'b', 'rate'], 'sequences': ['x'], 'functions': ['f']}
    """
    kinds: dict[str, str] = {}
    for line in lines:
        tokens = tokenize(line)
        texts = " ".join(token.text for token in tokens)
        calculus = re.search(r"∫|\bd\w* (\^ . )?(\w+ )?(/|} {) d", texts)
        for token, after in zip(tokens, tokens[1:], strict=False):
            if token.kind != "word":
                continue
            word = token.text.removeprefix("d") if calculus else token.text
            for name, kind in _names(word, after.text):
                if kinds.get(name, "real") == "real":
                    kinds[name] = kind
    for name in [name for name in kinds if kinds.get(name.removesuffix("bar")) == "sequences"]:
        if name.endswith("bar"):  # it is the mean of that sequence
            del kinds[name]
    return {
        kind: [name for name in kinds if kinds[name] == kind and name not in ("n", "i", "j", "k")]
        for kind in ("real", "sequences", "functions")
    }


def _names(typed_word: str, following: str) -> list[tuple[str, str]]:
    if len(factors := re.split(f"[ΣΠ](?:_{JOIN}?[ijk])?", typed_word)) > 1:
        return [found for factor in factors if factor for found in _names(factor, following)]
    word = "".join(letters(typed_word))
    if word[1:] and word in HINTS:
        return []
    called_here = following in ("(", "[", "{")
    if word in CONSTANTS or word.startswith(("_", "log_")) or (word in FUNCTIONS and called_here):
        return []
    if _OPERATOR.fullmatch(word):
        return []
    if JOIN not in typed_word:  # x_iy_i
        word = re.sub(r"_([ijk])(?=[^\W\d_]+_)", r"_\1 ", word)
    parts = _NAME.findall(word)
    spelt = "".join(stem for stem, _, _ in parts)
    lone = [stem for stem, _, _ in parts if len(stem) == 1]
    if typed_word.isascii() and " " not in word and (lone[3:] or len(set(lone)) < len(lone)):
        return [] if called_here else [(word, "real")] * bool(spelt)  # a word, such as rate
    found = []
    for place, (stem, accent, below) in enumerate(parts, 1):
        sign = following if place == len(parts) else ""
        if stem in (*PREFIXES, "ln", "pi") or (stem, below, sign) in (
            ("e", "", "^"),
            ("E", "", "("),
        ):
            continue
        if re.fullmatch("_[ijk]{1,2}", below) or (sign == "[" and not below) or word[-1] == "_":
            found.append((stem + accent, "sequences"))
        else:
            function = sign == "(" and stem in "fgh" and len(parts) == 1
            found.append((stem + accent + below, "functions" if function else "real"))
    return found


def guess_roles(trees: Sequence[ast.expr], names: dict[str, list[str]]) -> dict[str, Any]:
    """Finish the declarations: limits and subscripts are whole, and what is averaged is random."""
    whole: set[str] = set()
    averaged: set[str] = set()
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.Subscript):
            whole |= {"n"}.union(*map(names_in, items(node.slice)))
        elif isinstance(node, ast.Call) and called(node) in ("sum", "prod"):
            whole = whole.union(*map(names_in, node.args[1:]))
        elif isinstance(node, ast.Call) and called(node) in MOMENTS:
            averaged |= {typed(name) for name in names_in(node)}
    indexed = bool(whole & set("ijk"))
    averaged &= {*names["real"], *names["sequences"]}
    capitals = {name for name in averaged if name[0].isupper()} - whole
    usual = {name for name in averaged if re.match("[xyze]|vareps", name)}
    plain = [name for name in "nijk" if name not in whole and not (name == "n" and indexed)]
    return names | {
        "real": [name for name in names["real"] if name not in whole] + plain,
        "counts": [name for name in names["real"] if name in whole],
        "random": sorted(capitals or usual or averaged),
    }
