"""Guess what each name is for: which are counts, which are sequences, and which are random."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from .. import tree
from ..errors import NotationError
from ..functions import MOMENTS, escaped, unescaped
from ..to_text import written
from ..tree import Node
from ..vocabulary import RANDOM


def guess_roles(
    trees: Sequence[Node], names: dict[str, list[str]], assumed: dict[str, Any]
) -> dict[str, Any]:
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
    stems += _moving(trees, names["sequences"]) if "t" in whole else []
    sequences = list(dict.fromkeys([*names["sequences"], *stems, *_summed(trees, names["real"])]))
    owners = {name: _owner(name, sequences, whole) for name in names["real"]}
    numbers = [name for name, owner in owners.items() if not owner]
    if "e" in numbers and "e" not in averaged and any(map(_is_exponential, nodes)):
        numbers.remove("e")  # it is Euler's number
    if "sigma2" in numbers and "sigma1" not in numbers:  # then σ² is that name
        numbers = [name for name in numbers if name != "sigma"]
    _refuse_other_means(sums, [name for name in owners if owners[name] and name.endswith("bar")])

    def owned(found: Iterable[str]) -> set[str]:
        stems = {owners.get(name) or name for name in map(unescaped, found)}
        return stems & {*numbers, *sequences} - whole

    indexed = bool(whole & set("ijk"))
    plain = [name for name in "nijk" if name not in whole and not (name == "n" and indexed)]
    # The t of a sum is an index, so that w_t > 0 speaks of every entry.
    lasts = {written(node.variable): written(node.high) for node in sums if node.low == tree.ONE}
    free = {name.partition("_")[2] for line in trees for name in line.names}
    spans = {x: last for x, last in lasts.items() if x in free - {*"nijk"} and last.isidentifier()}
    numbers = [name for name in numbers if name not in spans]
    return names | {
        "indices": spans,
        "real": [name for name in numbers if name not in whole] + plain,
        "counts": [name for name in numbers if name in whole],
        "sequences": sequences,
        "random": sorted(_random_names(trees, owned, assumed)),
    }


def _random_names(
    trees: Sequence[Node], owned: Callable[[Iterable[str]], set[str]], assumed: dict[str, Any]
) -> set[str]:
    moments = [node for line in trees for node in line.walk() if _is_moment(node)]
    inside = [owned(part.names) for node in moments for part in node.children]
    random = _random(inside, owned(_outside(trees, _is_moment)))
    for kind in RANDOM:
        random |= owned(assumed.get(kind, []))
    # What has a variance of its own is random, unless it is the b of Var(aX) + Var(b).
    spreads = [owned(part.names) for node in moments if node.head != "E" for part in node.children]
    alone = {name for names in spreads if len(names) == 1 for name in names}
    random |= alone - {*("abck" if random else "ack")}
    for line in reversed(trees):  # Y = aX + b is random through X
        if line.children[1:] and unescaped(line.children[0].head) in random:
            parts = owned(line.children[1].names)
            random |= set() if parts & random else _random([parts], set())
    return random - {*assumed.get("fixed", [])}


def _moving(trees: Sequence[Node], sequences: list[str]) -> list[str]:
    """Find the e of y_t = ρ y_{t-1} + e_t, which moves with t as y does."""
    lefts = {line: unescaped(line.children[0].head) for line in trees if line.children[1:]}
    laws = (line for line, left in lefts.items() if left.removesuffix("_t") in sequences)
    names = sorted(unescaped(name) for law in laws for name in law.names)
    return [name.removesuffix("_t") for name in names if name.endswith("_t")]


def _summed(trees: Sequence[Node], numbers: list[str]) -> list[str]:
    """Find the x and y of Σxy. Any other letter varies too, if it never stands outside a sum."""
    sums = (node for line in trees for node in line.walk() if _is_bare_sum(node))
    inside = set[str]().union(*(node.names for node in sums))
    varying = inside - (_outside(trees, _is_bare_sum) - set("xyzXYZ"))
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
    name = name.replace("bar_n", "bar")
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
