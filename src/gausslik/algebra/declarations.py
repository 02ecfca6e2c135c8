"""Turn the arguments of ``Notation`` into a vocabulary."""

import ast
import keyword
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from typing import Any

import sympy as sp

from .language.parser import parse
from .language.syntax import CALLS, CONSTANTS, MOMENTS, NotationError, names_in, own
from .language.vocabulary import Shape, Vocabulary

# An author may take these names for their own use. The other built-in names are reserved.
_FREE = (*MOMENTS, "tan", "factorial", "binomial")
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
_RANDOM = ("random", "independent", "uncorrelated", "normal")


def symbol(kind: str, name: str) -> Any:
    maker, facts = KINDS[kind]
    return maker(name, **facts)


def usual_vocabulary() -> Vocabulary:
    """Return the names that need no declaration: n, and the indices that run up to it."""
    return Vocabulary(
        symbols={name: symbol("counts", name) for name in "nijk"},
        indices=dict.fromkeys("ijk", "n"),
        lasts={index: ast.Name("n") for index in "ijk"},
    )


def copied(vocabulary: Vocabulary) -> Vocabulary:
    return Vocabulary(**{field: copy(value) for field, value in vars(vocabulary).items()})


def declared_in(earlier: Vocabulary, names: Mapping[str, Any]) -> Vocabulary:
    """Return a vocabulary with more names. One that is declared again changes its meaning."""
    new: dict[str, Any] = {}
    for kind in KINDS:
        for name in plain_names(names.get(kind, "")):
            if name in new:
                raise NotationError(f"{name} is declared twice. Give each name one meaning.")
            new[name] = symbol(kind, name)
    shapes = {
        own(name): _shape(name, sizes, count)
        for count, kind in enumerate(("vectors", "matrices"), 1)
        for name, sizes in names.get(kind, {}).items()
    }
    lasts = {own(index): own(str(last)) for index, last in names.get("indices", {}).items()}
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
    random = {kind: set(plain_names(names.get(kind, ""))) for kind in _RANDOM}
    random["random"] = set().union(*random.values())
    for name in sorted(random["random"] - new.keys()):
        if name in earlier.definitions:
            raise NotationError(f"{name} is defined, so it is random if its definition is.")
        if name not in earlier.symbols or name in earlier.indices:
            new[name] = symbol("real", name)

    vocabulary = _without(earlier, set(new))
    vocabulary.symbols |= new
    vocabulary.indices |= lasts
    vocabulary.lasts |= {i: parse(last, vocabulary, strict=False) for i, last in lasts.items()}
    vocabulary.shapes |= shapes
    vocabulary.symmetric |= set(symmetric)
    for kind, members in random.items():
        getattr(vocabulary, kind).update(members)
    vocabulary.moments += _moments(names.get("moments", ()), vocabulary)
    return vocabulary


def _without(earlier: Vocabulary, names: set[str]) -> Vocabulary:
    vocabulary = copied(earlier)
    for name in names:
        for table in (vocabulary.definitions, vocabulary.indices, vocabulary.lasts):
            table.pop(name, None)
        vocabulary.shapes.pop(name, None)
    vocabulary.moments = [m for m in earlier.moments if not names_in(m) & names & earlier.random]
    for kind in ("symmetric", *_RANDOM):
        getattr(vocabulary, kind).difference_update(names)
    return vocabulary


def _moments(lines: str | Sequence[str], vocabulary: Vocabulary) -> list[ast.expr]:
    trees = [parse(line, vocabulary) for line in ([lines] if isinstance(lines, str) else lines)]
    for tree in trees:
        reached = vocabulary.reached(tree)
        if not (
            isinstance(tree, ast.Compare) and reached & {*MOMENTS} and reached & vocabulary.random
        ):
            raise NotationError(
                "Each of moments= states a moment of a name in random=, as in 'E(Y[i]) = mu'."
            )
    return trees


def is_reserved(word: str) -> bool:
    return word in (*CALLS, *CONSTANTS) and word not in _FREE


def plain_names(names: str | Iterable[str]) -> list[str]:
    """Return the tree's spelling of each name in a string or a list."""
    words = (names if isinstance(names, str) else " ".join(names)).replace(",", " ").split()
    for word in words:
        if not word.isidentifier() or keyword.iskeyword(own(word)) or is_reserved(word):
            raise NotationError(
                f"{word!r} cannot be a name. Choose another, and spell it with latex=."
            )
    return [own(word) for word in words]


def _shape(name: str, sizes: str, count: int) -> Shape:
    words = [own(word) for word in str(sizes).replace(",", " ").split()]
    if (
        len(words) != count
        or words == ["1"] * count
        or not all(w.isidentifier() or w.isdigit() and int(w) for w in words)
    ):
        raise NotationError(
            f'Give the size of {name} as in vectors={{"y": "n"}} or matrices={{"X": "n p"}}.'
        )
    return words[0], words[1] if words[1:] else "1"
