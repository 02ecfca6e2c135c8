"""Guess the declarations for working that has none, by the customs of a textbook."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from . import tree
from .errors import NotationError
from .functions import BARE, CONSTANTS, MOMENTS, escaped, unescaped
from .parsing.lexicon import FUNCTION_WORDS, HINTS, PREFIXES, letters
from .parsing.preprocessor import GREEK, JOIN
from .parsing.tokenizer import Token, tokenize
from .to_text import written
from .tree import Node

_KNOWN = sorted({*GREEK.values(), "eps", "lam", "SD", "SE", *PREFIXES, "ln"}, key=len, reverse=True)
_NAME = re.compile(
    rf"({'|'.join(_KNOWN)}|[A-Z]{{3,}}|[^\W\d_])((?:_?(?:hat|bar|tilde|star))?)(_?\d+|_[^\W_]+)?"
)
_ENDS_IN_FUNCTION = re.compile(rf"(^[fgh]|[EΣΠ_]|Var|Cov|ln|{'|'.join(PREFIXES)})$")
_OPERATOR = re.compile(r"(sum|prod|int|argmax|argmin)(_.*)?")


def guess_names(lines: Sequence[str]) -> dict[str, list[str]]:
    """Sort the words of some lines into numbers, sequences and functions.

    >>> guess_names(["2ab + x_i - f(rate)"])
    {'real': ['a', 'b', 'rate'], 'sequences': ['x'], 'functions': ['f']}
    """
    kinds: dict[str, str] = {}
    read = [tokenize(line) for line in lines]
    applied = {word for tokens in read for word in _applied(tokens)}
    for tokens in read:
        texts = " ".join(token.text for token in tokens)
        calculus = re.search(r"∫|\bd\w* (\^ . )?(\w+ )?(/|} {) d", texts)
        for token, after in zip(tokens, tokens[1:], strict=False):
            if token.kind != "word" or (token.text in applied and after.text == "("):
                continue
            word = token.text.removeprefix("d") if calculus else token.text
            for name, kind in _names(word, after.text):
                if kinds.get(name, "real") == "real":
                    kinds[name] = kind
    return {
        kind: [name for name in kinds if kinds[name] == kind and name not in ("n", "i", "j", "k")]
        for kind in ("real", "sequences", "functions")
    }


def _applied(tokens: Sequence[Token]) -> list[str]:
    """Find the V of V(X) and the C of C(n, 2). They are no factors, so they stay undeclared."""
    return [
        word.text
        for word, opener, inside, after in zip(*(tokens[k:] for k in range(4)), strict=False)
        if word.kind == "word"
        and (opener.text, opener.gap) == ("(", "")
        and after.text in (")", ",")
        and len(letters(inside.text)) == 1
        and not _ENDS_IN_FUNCTION.search(word.text)
    ]


def _names(typed_word: str, following: str) -> list[tuple[str, str]]:
    if len(factors := re.split(f"[ΣΠ](?:_{JOIN}?[ijk])?", typed_word)) > 1:
        return [found for factor in factors if factor for found in _names(factor, following)]
    word = "".join(letters(typed_word))
    if (word[1:] and word in HINTS) or word in BARE - {"tr"}:
        return []
    called_here = following in ("(", "[", "{")
    built_in = called_here and word in FUNCTION_WORDS - {"beta", "zeta"}  # β(1 - p) is a product
    if built_in or word in CONSTANTS or word.startswith(("_", "log_")):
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


def guess_roles(trees: Sequence[Node], names: dict[str, list[str]]) -> dict[str, Any]:
    """Finish the declarations: limits and subscripts are whole, and what is averaged is random."""
    nodes = [node for line in trees for node in line.walk()]
    sums = [node for node in nodes if isinstance(node, tree.Sum | tree.Product)]
    whole = set[str]().union(*(part.names for node in sums for part in node.children[1:]))
    for node in nodes:
        if isinstance(node, tree.Entry):
            whole |= {"n"}.union(*(index.names for index in node.indices))
    moments = [node for node in nodes if _is_moment(node)]
    averaged = {unescaped(name) for node in moments for name in node.names}

    indices = {written(node.variable) for node in sums}
    stems = [name.partition("_")[0] for name in names["real"] if name.partition("_")[2] in indices]
    sequences = list(dict.fromkeys([*names["sequences"], *stems, *_summed(trees, names["real"])]))
    owners = {name: _owner(name, sequences, whole) for name in names["real"]}
    numbers = [name for name, owner in owners.items() if not owner]
    if "e" in numbers and "e" not in averaged and any(map(_is_exponential, nodes)):
        numbers.remove("e")  # it is Euler's number
    if "sigma2" in numbers and "sigma1" not in numbers:  # then σ² is that name
        numbers = [name for name in numbers if name != "sigma"]
    _refuse_transposes(nodes)
    _refuse_other_means(sums, [name for name in owners if owners[name] and name.endswith("bar")])

    def owned(found: Iterable[str]) -> set[str]:
        return {owners.get(unescaped(x)) or unescaped(x) for x in found} & {
            *numbers,
            *sequences,
        } - whole

    inside = [owned(part.names) for node in moments for part in node.children]
    indexed = bool(whole & set("ijk"))
    plain = [name for name in "nijk" if name not in whole and not (name == "n" and indexed)]
    return names | {
        "real": [name for name in numbers if name not in whole] + plain,
        "counts": [name for name in numbers if name in whole],
        "sequences": sequences,
        "random": sorted(_random(inside, owned(_outside(trees, _is_moment)))),
    }


def _summed(trees: Sequence[Node], numbers: list[str]) -> list[str]:
    """Find the x and y of Σxy. Any other letter varies too, if it never stands outside a sum."""
    sums = (node for line in trees for node in line.walk() if _is_bare_sum(node))
    inside, outside = (
        set[str]().union(*(node.names for node in sums)),
        _outside(trees, _is_bare_sum),
    )
    varying = inside - (outside - set("xyzXYZ"))
    return [name for name in numbers if escaped(name) in varying and not name.endswith("bar")]


def _is_bare_sum(node: Node) -> bool:
    return isinstance(node, tree.Binder) and node.no_index


def _is_moment(node: Node) -> bool:
    return isinstance(node, tree.Call) and node.name in MOMENTS


def _outside(nodes: Iterable[Node], is_closed: Callable[[Node], bool]) -> set[str]:
    """Return the names that stand outside every part of some kind."""
    found: set[str] = set()
    for node in nodes:
        if not is_closed(node):
            found |= {node.head} | _outside(node.children, is_closed)
    return found


def _owner(name: str, sequences: list[str], whole: set[str]) -> str:
    """Return the sequence that a name is, or of which it is an entry or the mean."""
    stem, _, below = name.partition("_")
    if not (below.isdigit() or below in whole):
        stem = name.removesuffix("bar").removesuffix("_")
    return stem if stem in sequences else ""


def is_power_of_e(node: Node) -> bool:
    """Tell e^x, in which e is likely to be Euler's number, from the square of a residual."""
    match node:
        case tree.Power(tree.Name("e"), exponent):
            return bool(exponent.names)
    return False


def _is_exponential(node: Node) -> bool:
    return is_power_of_e(node) or node.head in ("log", "exp")


def _random(inside: list[set[str]], outside: set[str]) -> set[str]:
    """Choose the random names, from those inside each moment and those outside them all.

    Noise and estimates are random. A covariate beside noise is fixed, and so is what the writer
    takes outside, unless it is also averaged by itself. Custom says nothing of the c in E(c).
    """
    averaged = set[str]().union(*inside)
    noise = {name for name in averaged if re.match(r"(var)?eps|e$|.+hat", name)}
    fixed = (outside - {*"XYZ"}) | ({*"xX"} if noise or "u" in averaged else set())
    averaged -= {name for name in fixed if {name} not in inside}
    capitals = {name for name in averaged if name[0].isupper()}
    usual = {name for name in averaged if re.match("[uvxyze]", name)}
    return noise | (capitals or usual)


def _refuse_transposes(nodes: Sequence[Node]) -> None:
    """Read as numbers, matrices would obey laws that they do not."""
    raised = [
        node
        for node in nodes
        if isinstance(node, tree.Power)
        and node.right == tree.Name("T")
        and not any(isinstance(part, tree.Number) for part in node.left.walk())
    ]
    if raised and len(raised) == sum(node.head == "T" for node in nodes):
        raise NotationError(
            "A transpose needs the sizes of the vectors and matrices, so declare them. "
            "If T is a power, choose another letter."
        )


def _refuse_other_means(sums: Sequence[tree.Binder], means: list[str]) -> None:
    """A bar is the mean of n entries, which is not what is meant beside a sum of N."""
    for mean in means:
        stem = mean.removesuffix("bar").removesuffix("_")
        # In the draft the mean is still a name of its own, so these sums are the author's.
        lasts = [node.high for node in sums if _has_entries(node.body, stem)]
        if lasts and not any("n" in last.names for last in lasts):
            raise NotationError(
                f"{mean} is the mean of n values, but the sum runs to {written(lasts[0])}. "
                f"Write n for their number, or write {mean} as a sum."
            )


def _has_entries(term: Node, stem: str) -> bool:
    return any(name.partition("_")[0] == stem for name in term.names)
