"""Turn the arguments of ``Notation`` into a vocabulary."""

import keyword
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import sympy as sp

from .language.errors import NotationError
from .language.functions import CONSTANTS, MOMENTS, escaped
from .language.parsing import parse
from .language.tree import Name, Node, Relation
from .language.vocabulary import RANDOM, Shape, Vocabulary

# An author may take the name of any other built-in function for their own use.
RESERVED = {*CONSTANTS, "log", "exp", "sqrt", "abs", "sign", "sin", "cos", "erf", "Gamma", "max"}
RESERVED |= {"min", "inv", "trace", "det", "norm", "diag", "eye", "sum", "prod", "diff", "at"}
RESERVED |= {"integral", "argmax", "argmin"}

_WHOLE = {"integer": True, "positive": True}
KINDS: dict[str, tuple[Any, dict[str, bool]]] = {
    "real": (sp.Symbol, {"real": True}),
    "positive": (sp.Symbol, {"positive": True}),
    "nonnegative": (sp.Symbol, {"nonnegative": True}),
    "counts": (sp.Symbol, _WHOLE),
    "sequences": (sp.IndexedBase, {"real": True}),
    "positive_sequences": (sp.IndexedBase, {"positive": True}),
    "functions": (sp.Function, {"real": True}),
    "positive_functions": (sp.Function, {"positive": True}),
    "indices": (sp.Symbol, _WHOLE),
    "vectors": (sp.IndexedBase, {"real": True}),
    "matrices": (sp.IndexedBase, {"real": True}),
}


def symbol(kind: str, name: str) -> Any:
    maker, facts = KINDS[kind]
    return maker(name, **facts)


def usual_vocabulary() -> Vocabulary:
    """Return the names that need no declaration: n, and the indices that run up to it."""
    symbols = {name: symbol("counts", name) for name in "nijk"}
    return Vocabulary(symbols, indices=dict.fromkeys("ijk", Name("n")))


def declared_in(earlier: Vocabulary, names: Mapping[str, Any]) -> Vocabulary:
    """Return a vocabulary with more names. One that is declared again changes its meaning."""
    new: dict[str, Any] = {}
    for kind in KINDS:
        for name in plain_names(names.get(kind, "")):
            if name in new:
                raise NotationError(f"{name} is declared twice. Give each name one meaning.")
            new[name] = symbol(kind, name)
    shapes = {
        escaped(name): _shape(name, sizes, count)
        for count, kind in enumerate(("vectors", "matrices"), 1)
        for name, sizes in names.get(kind, {}).items()
    }
    lasts = {escaped(index): escaped(str(last)) for index, last in names.get("indices", {}).items()}
    for size in filter(str.isidentifier, [*lasts.values(), *sum(shapes.values(), ())]):
        known = new.get(size, earlier.symbols.get(size))
        if known is None or (size in ("j", "k") and size not in new):
            new[size] = symbol("counts", size)
        elif known != symbol("counts", size):
            raise NotationError(f"{size} is used as a size, so declare it with counts=.")
    symmetric = plain_names(names.get("symmetric", ""))
    for name in symmetric:
        if len(set((earlier.shapes | shapes).get(name, "ab"))) != 1:
            raise NotationError(f"{name} is symmetric, so declare it as a square matrix.")
    random = {kind: set(plain_names(names.get(kind, ""))) for kind in RANDOM}
    random["random"] = set().union(*random.values())
    for name in sorted(random["random"] - new.keys()):
        if name in earlier.definitions:
            raise NotationError(f"{name} is defined, so it is random if its definition is.")
        if name not in earlier.symbols or name in earlier.indices:
            new[name] = symbol("real", name)

    def kept(table: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in table.items() if name not in new}

    groups = random | {"symmetric": set(symmetric)}
    vocabulary = Vocabulary(
        earlier.symbols | new,
        kept(earlier.definitions),
        kept(earlier.indices) | {i: parse(x, earlier, strict=False) for i, x in lasts.items()},
        kept(earlier.shapes) | shapes,
        latex=earlier.latex,
        distributed=earlier.distributed.difference(new),
        **{kind: getattr(earlier, kind).difference(new) | group for kind, group in groups.items()},
    )
    moments = [line for line in earlier.moments if not line.names & earlier.random & new.keys()]
    return replace(vocabulary, moments=(*moments, *_moments(names.get("moments", ()), vocabulary)))


def _moments(lines: str | Sequence[str], vocabulary: Vocabulary) -> list[Node]:
    trees = [parse(line, vocabulary) for line in ([lines] if isinstance(lines, str) else lines)]
    for tree in trees:
        reached = vocabulary.reached(tree)
        if not (isinstance(tree, Relation) and reached & MOMENTS and reached & vocabulary.random):
            raise NotationError(
                "Each of moments= states a moment of a name in random=, as in 'E(Y[i]) = mu'."
            )
    return trees


def plain_names(names: str | Iterable[str]) -> list[str]:
    """Return the tree's spelling of each name in a string or a list."""
    words = (names if isinstance(names, str) else " ".join(names)).replace(",", " ").split()
    for word in words:
        if not word.isidentifier() or keyword.iskeyword(escaped(word)) or word in RESERVED:
            raise NotationError(f"{word!r} cannot be a name. Choose another.")
    return [escaped(word) for word in words]


def _shape(name: str, sizes: str, count: int) -> Shape:
    words = [escaped(word) for word in str(sizes).replace(",", " ").split()]
    if (
        len(words) != count
        or words == ["1"] * count
        or not all(w.isidentifier() or w.isdigit() and int(w) for w in words)
    ):
        raise NotationError(
            f'Give the size of {name} as in vectors={{"y": "n"}} or matrices={{"X": "n p"}}.'
        )
    return words[0], words[1] if words[1:] else "1"
