"""What the left side of a line is, by custom: a name to define, a title, or a moment to state."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from ..declarations import declared_in
from ..language import tree
from ..language.definitions import defined
from ..language.errors import NotationError
from ..language.functions import FUNCTIONS, MOMENTS, escaped, unescaped
from ..language.parsing import parse
from ..language.prose.assumptions import plain_text
from ..language.to_text import written
from ..language.tree import Node
from ..language.vocabulary import Vocabulary
from .loose_steps import CONSTANT_WORDS

VAGUE = "_unspecified"  # ends the name of a function that the writer gave no formula for

Part = TypeVar("Part", bound=Node)

_MOMENT = r"(?<![A-Za-z])(E|Var|Cov|var|cov)\}?\s*(\\left)?[(\[]"
_HEADING = re.compile(
    r"(?P<name>[A-Za-z]\w*?)(?:(?P<index>_[ijk]|\[[ijk]\])|(?P<arguments>\([\w, ]+\)))?"
)
_ESTIMATE = re.compile(r"_?(?:hat|star|_(?:MLE|ML|mle|MAP|map|OLS|ols|opt|best|min|max|ridge))")
_SPREADS = re.compile(r"(sigma|chi|delta|Delta|[suR]$|[suR]_|SE|SD|se$|sd$).*")  # never negative


def as_definition(head: Node, body: Node, vocabulary: Vocabulary) -> tuple[Node, Node]:
    """Turn ``log L = …`` into a definition of L, and ``σ² = …`` into one of σ."""
    match head:
        case tree.Call("log", (inside,)) if inside.head[:1] in ("L", "p", "P", "f"):
            return inside, tree.call("exp", body)
        case tree.Power(tree.Name(name) as spread, tree.Number("2")) if _SPREADS.match(name):
            return spread, tree.call("sqrt", body)
    return head, body


def customary(head: Node, vocabulary: Vocabulary) -> Node | None:
    """Return what a name stands for by custom: l for log L, and Δy_t for y_t - y_{t-1}."""
    name, likelihood = unescaped(head.head), vocabulary.definitions.get("L")
    if name in ("l", "ell", "ll", "LL", "logL", "lnL") and likelihood:
        parameters = tuple(map(tree.Name, likelihood.parameters))
        return tree.call("log", tree.Call("L", parameters) if parameters else tree.Name("L"))
    if change := re.fullmatch("Delta([A-Za-z])_t", name):
        with suppress(NotationError):
            return parse(f"{change[1]}[t] - {change[1]}[t - 1]", vocabulary)
    return None


def is_vague(name: str, vocabulary: Vocabulary) -> bool:
    """Tell whether a name is only known to be some function of others."""
    return name in vocabulary.definitions and vocabulary.definitions[name].body.head.endswith(VAGUE)


def with_dependence(name: str, variable: str, vocabulary: Vocabulary) -> Vocabulary | None:
    """Let a name be some function of a variable, and of those that it was a function of before."""
    known = vocabulary.definitions.get(escaped(name))
    if known and (
        not is_vague(escaped(name), vocabulary) or variable in map(written, known.body.children)
    ):
        return None
    arguments = (*(known.body.children if known else ()), parse(variable, vocabulary))
    wider = declared_in(vocabulary, {"functions": [name + VAGUE]})
    return defined(tree.Name(escaped(name)), tree.Call(name + VAGUE, arguments), wider)


def estimated(name: str) -> str:
    """Return the unknown of which a name is the estimate.

    >>> estimated("betahat_1"), estimated("p_MLE"), estimated("p")
    ('beta_1', 'p', 'p')
    """
    return escaped(_ESTIMATE.sub("", unescaped(name)) or name)


def is_title(head: Node, body: Node, vocabulary: Vocabulary, known: frozenset[str]) -> bool:
    """Tell whether a left side speaks of something that has no formula, as dL/dw may."""
    while (
        isinstance(head, tree.Derivative | tree.Substitution | tree.Negation) or head.head == "log"
    ):
        if isinstance(head, tree.Derivative) and isinstance(head.body, tree.Name):
            name = head.body.name
            return name not in (
                *vocabulary.definitions,
                *known,
                *map(tree.variable_name, head.variables),
            )
        head = head.children[0]
    is_unspecified = isinstance(head, tree.Call) and head.name not in (
        *FUNCTIONS,
        *vocabulary.definitions,
    )
    return is_unspecified and head.head not in body.names | known


def moment_stated(head: Node, vocabulary: Vocabulary) -> tuple[str, ...]:
    """Return the factors of a plain moment, such as X and X for Var(X) or E(X^2), or else none."""
    if not isinstance(head, tree.Call) or head.name not in MOMENTS:
        return ()
    factors = [name for part in head.args for name in _factors(part)] * (1 + (head.name == "Var"))
    return tuple(sorted(factors)) if vocabulary.random >= {*factors} else ()


def _factors(node: Node) -> list[str]:
    match node:
        case tree.Multiply(left, right) | tree.MatrixProduct(left, right):
            return _factors(left) + _factors(right)
        case tree.Power(base, tree.Number("2" | "3" | "4" as power)):
            return _factors(base) * int(power)
        case tree.Transpose(operand):
            return _factors(operand)
    return [node.head if isinstance(node, tree.Name | tree.Entry) else ""]


def arguments_in(title: str) -> str:
    """Return what a title is a function of.

    >>> arguments_in("log p(mu, sigma^2 | x)")
    'mu, sigma^2 '
    """
    found = re.search(r"\w\s*(?:\\left)?\(([^|;()]*)(?:\\mid|[|;)])", title.replace(r"\mid", "|"))
    return found[1].removesuffix(r"\right") if found else ""


def renamed(node: Part, names: Mapping[str, str]) -> Part:
    if isinstance(node, tree.Name) and node.name in names:
        return replace(node, name=names[node.name])
    return node.mapped(lambda child: renamed(child, names))


def new_heading(title: str, vocabulary: Vocabulary) -> tuple[Node, Vocabulary] | None:
    """Declare the name in ``top``, ``d_i`` or ``g(b)``, which its writer is about to define."""
    found = _HEADING.fullmatch(plain_text(title))
    if not found or escaped(found["name"]) in vocabulary.names:
        return None
    kind = "sequences" if found["index"] else "functions" if found["arguments"] else "real"
    with suppress(NotationError):
        wider = declared_in(vocabulary, {kind: [found["name"]]})
        return parse(title, wider), wider
    return None


def with_estimate(name: str, vocabulary: Vocabulary) -> Vocabulary | None:
    """Declare mhat, if m is known and it is not. Declare const too."""
    unknown = estimated(name)
    if escaped(name) in vocabulary.names or not (
        unknown in vocabulary.symbols or name in CONSTANT_WORDS
    ):
        return None
    shape = vocabulary.shapes.get(unknown)
    return declared_in(vocabulary, {"vectors": {name: shape[0]}} if shape else {"real": [name]})


def is_a_name(title: str, body: str) -> bool:
    """Tell whether a left side that cannot be read only names its line, as P(X = k) does."""
    outside = re.sub(r"[(\[{].*[)\]}]", "()", title)
    is_moment = re.search(_MOMENT, title)
    return not re.search(r".[-+*/^]", outside) and not (is_moment and re.search(_MOMENT, body))
