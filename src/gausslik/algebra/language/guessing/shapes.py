"""Guess which names are vectors and matrices, and their sizes, from how they are multiplied."""

import re
from collections.abc import Collection, Sequence
from itertools import count
from typing import Any

from .. import tree
from ..errors import NotationError
from ..functions import FUNCTIONS, escaped, unescaped
from ..tree import Node

# By custom these are numbers, even among matrices.
_NUMBERS = re.compile(
    r"(sigma|lam|phi|alpha|eta|tau|rho|gamma|pi|delta|[nNmpkcsijt])(hat)?(_?\w)?|[A-Za-z]{3,}\d?"
)
_GREEK_VECTORS = re.compile(
    r"(beta|theta|mu|(var)?eps(ilon)?|Sigma|Omega|Lambda|Phi|Psi|[a-z](hat|bar|tilde)).*"
)
_USUAL_VECTORS = ("y", "w", "u", "beta", "theta", "eps", "epsilon", "varepsilon")
_SIZES = "npqmrdkl"
ONE = 0  # the dimension that is 1. The others are 1, 2, 3 and so on

_TOP = r"\\top|\\intercal|\\math\w+\{T\}|⊤"
_PRIME = r"['’′](?!['’′]*\s*\(\\?\w+\))"  # but not that of f'(x)
TRANSPOSE = re.compile(rf"\^\{{(?:{_TOP}|T|\\prime)\}}|\^(?:{_TOP}|T|\\prime)|ᵀ|\.T\b|{_PRIME}")
_SURELY_ARRAYS = re.compile(
    rf"{_TOP}|ᵀ|\.T\b|\bI_[npd]\b|\\(mathbf|boldsymbol|bm)\b"
    r"|[\w)]['’′] ?([A-Za-z\\α-ω]|\([^()]*[-+A-Z])|\)['’′]"
)

Dimensions = tuple[int, int] | None  # rows and columns, or None for a number


def has_arrays_in(texts: Sequence[str], assumed: dict[str, Any]) -> bool:
    """Tell whether some lines are of matrices. A ^T is a transpose, unless T is a number."""
    text = " ".join(texts)
    is_stated = assumed.keys() & {"symmetric", "vector", "matrix", "vectors", "matrices"}
    is_number = re.search(
        r"(?<![\^{.A-Za-z])T(?![a-z])|[\de]\^\{?T|(sum|prod|int|[ΣΠ∑∏∫])\S*\^\{?T", text
    )
    return bool(
        is_stated or _SURELY_ARRAYS.search(text) or (re.search(r"\^\{?T", text) and not is_number)
    )


def guess_shapes(
    lines: Sequence[Node], names: Collection[str], assumed: dict[str, Any]
) -> dict[str, Any]:
    """Return ``vectors`` and ``matrices``: a capital is a matrix, and most other letters vectors.

    Sizes are made equal only where a product or a sum needs that.
    """
    kinds = ("vector", "matrix", "square", "symmetric", "scalar")
    stated = {name: kind for kind in kinds for name in assumed.get(kind, [])}
    sized = assumed.get("vectors", {}) | assumed.get("matrices", {})
    usual = [x for x in names if _GREEK_VECTORS.fullmatch(x) or not _NUMBERS.fullmatch(x)]
    if sized:  # its writer has said which names are arrays, but for those that must be
        turned = [x.operand for line in lines for x in line.walk() if isinstance(x, tree.Transpose)]
        customary = () if assumed.get("vectors") else _USUAL_VECTORS
        usual = [x for x in usual if x in customary or tree.Name(escaped(x)) in turned]
    arrays = {*stated, *sized, *usual}
    sizes = _Unifier({name for name in arrays if stated.get(name) != "scalar"}, stated)
    dimensions = {"1": ONE}
    for name, text in sized.items():
        rows, columns = (
            dimensions.setdefault(x, next(sizes.fresh)) for x in f"{text} 1".split()[:2]
        )
        sizes.names[escaped(name)] = rows, columns
    for line in lines:
        before = dict(sizes.same_as)
        sizes.of(line)
        has_merged = len({*map(sizes.root, dimensions.values())}) < len(dimensions)
        if has_merged or sizes.has_shrunk():  # the line does not fit, and is refused when read
            sizes.same_as = before
    letters = {sizes.root(dimension): size for size, dimension in dimensions.items()} | {ONE: "1"}
    spare = (x for x in _SIZES if x not in dimensions and (x in "np" or x not in names))
    found: dict[str, Any] = {kind: dict(assumed.get(kind, {})) for kind in ("vectors", "matrices")}
    for name in sorted(sizes.names, key=lambda name: name not in ("X", "y")):
        roots = map(sizes.root, sizes.names[name])
        height, width = (letters.get(x) or letters.setdefault(x, next(spare, "")) for x in roots)
        if not (height and width):
            raise NotationError("Give the sizes of the vectors and matrices, as in X is n by p.")
        if unescaped(name) in sized or height == width == "1":
            continue
        kind, size = ("vectors", height) if width == "1" else ("matrices", f"{height} {width}")
        found[kind][unescaped(name)] = size
    return found


def _fits_any(side: Node, shape: Dimensions, whole: Node) -> bool:
    """The number 0 stands for zeros of any shape, and a name with no shape is a title."""
    is_name = isinstance(side, tree.Name | tree.Call) and side.head not in FUNCTIONS
    return side == tree.ZERO or (is_name and shape is None and isinstance(whole, tree.Relation))


class _Unifier:
    def __init__(self, arrays: set[str], stated: dict[str, str]) -> None:
        self.stated = stated
        self.sure: set[str] = set()  # names that have been transposed, and so are no numbers
        self.arrays, self.fresh = arrays, count(1)
        self.names: dict[str, tuple[int, int]] = {}
        self.same_as: dict[int, int] = {}

    def root(self, dimension: int) -> int:
        return self.root(self.same_as[dimension]) if dimension in self.same_as else dimension

    def join(self, first: int, second: int) -> None:
        low, high = sorted((self.root(first), self.root(second)))
        if low != high:
            self.same_as[high] = low

    def has_shrunk(self) -> bool:
        return any(
            own != ONE == self.root(own)
            for name, pair in self.names.items()
            for own in pair
            if name in self.sure
        )

    def alike(self, first: Dimensions, second: Dimensions) -> Dimensions:
        for pair in zip(first or (ONE, ONE), second or (ONE, ONE), strict=True):
            self.join(*pair)
        return first and second

    def of(self, node: Node) -> Dimensions:
        found = self._of(node)
        return None if not found or not any(map(self.root, found)) else found

    def _of(self, node: Node) -> Dimensions:
        if isinstance(node, tree.Name) and re.fullmatch("I(_.)?", node.name):
            return (size := next(self.fresh)), size
        if isinstance(node, tree.Name) and unescaped(node.name) in self.arrays:
            kind = self.stated.get(
                unescaped(node.name), "matrix" if node.name[0].isupper() else "vector"
            )
            rows = next(self.fresh)
            columns = {"vector": ONE, "square": rows, "symmetric": rows}.get(kind, next(self.fresh))
            return self.names.setdefault(node.name, (rows, columns))
        parts = [self.of(part) for part in node.children]
        first, last = (parts[0], parts[-1]) if parts else (None, None)
        match node:
            case tree.Add() | tree.Subtract() | tree.Relation():
                pairs = zip(node.children, parts, strict=True)
                sides = [shape for side, shape in pairs if not _fits_any(side, shape, node)]
                return [self.alike(sides[0], other) for other in sides][-1] if sides else None
            case tree.Multiply() | tree.MatrixProduct() if first and last:
                self.join(first[1], last[0])
                return first[0], last[1]
            case tree.Multiply() | tree.MatrixProduct() | tree.Negation() | tree.Call("E"):
                return first or last
            case tree.Transpose():
                self.sure |= {node.operand.head}
                return first and (first[1], first[0])
            case tree.Power() | tree.Call("inv" | "det" | "trace") if first:
                self.join(*first)
                return None if node.head in ("det", "trace") else first
            case tree.Divide():
                self.alike(last, None)
                return first
            case tree.Call("Var" | "Cov") | tree.Derivative() if first and last:
                return first[0], last[0]
            case tree.Derivative():
                return first or last
            case tree.Call(name) if name in FUNCTIONS and name not in ("norm", "abs"):
                self.alike(first, None)
        return None
