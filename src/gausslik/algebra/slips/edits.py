"""The small edits that undo the slips which people make, by kind and the likeliest kind first."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, reduce
from itertools import combinations
from typing import NamedTuple

from ..language import tree
from ..language.shapes import Shapes
from ..language.tree import Node
from .places import SUMS, Place, factors, places, scaled, times
from .screen import Screen

SIGN = "The sign is wrong there."
NUMBER = "It is out by a numerical factor."
EXTRA_TERM = "That term should not be there."
POWER = "The power is wrong there."
NO_SQUARE = "A square is missing there."
MISSING_FACTOR = "A factor is missing there."
EXTRA_FACTOR = "That factor should not be there."
MISSING_TERM = "A term is missing there."
DIRECTION = "The inequality points the wrong way."
UNEQUAL = "That is not equal to the part that it replaces."
UPSIDE_DOWN = "That is upside down."
OPERATION = "That is the wrong operation."
SUM_OR_PRODUCT = "Sum and product are mixed up there."
OTHER = "Something else belongs there."
EITHER = "One small change in that part would mend it."
GRAVE = (EXTRA_TERM, MISSING_TERM, OPERATION, OTHER, UNEQUAL)

TURNED = str.maketrans("<>", "><")


class Edit(NamedTuple):
    kind: str  # what the reader is told
    place: Place
    line: Node  # the whole line, once edited
    part: Node | None = None  # what to point to, if that is less than all that is in the place


@dataclass(frozen=True)
class Setting:
    """What an edit may draw on."""

    nearby: Sequence[Node]  # the line before, the false line, and any other that is known
    shapes: Shapes
    screen: Screen

    @cached_property
    def parts(self) -> list[Node]:
        return [place.node for line in self.nearby for place in places(line)]

    @cached_property
    def factors(self) -> list[Node]:
        """The small factors that stand anywhere in those lines, with n first."""
        found = (place.node for part in self.parts for place, _ in factors(part))
        small = (x for x in found if isinstance(x, tree.Expr) and x.names and x.size < 7)
        count = [tree.Name("n")] * self.shapes.vocabulary.is_whole("n")
        small = (x for x in small if x.bracketed or not isinstance(x, SUMS))
        found_once: dict[Node, None] = dict.fromkeys([*count, *small])
        return sorted(found_once, key=lambda x: x.size)[:14]

    @cached_property
    def terms(self) -> list[Node]:
        """The terms of those lines, and the cross terms of their squares and variances."""
        found: list[Node] = []
        for part in self.parts:
            found += [x for _, x in tree.terms(part)] if isinstance(part, SUMS) else []
            if isinstance(part, tree.Power) and part.right == tree.TWO or part.head == "Var":
                for (_, a), (_, b) in combinations(tree.terms(part.children[0]), 2):
                    found.append(tree.call("Cov", a, b) if part.head else tree.Multiply(a, b))
        return list(dict.fromkeys(found))[:24]


def _signs_and_numbers(place: Place, setting: Setting) -> Iterator[Edit]:
    node = place.node
    if isinstance(node, tree.Relation) and node.sign not in ("==", "!="):
        turned = tuple(sign.translate(TURNED) for sign in node.signs)
        yield Edit(DIRECTION, place, replace(node, signs=turned))
    if not place.is_term or (isinstance(place.around, tree.Power) and node.size == 1):
        return
    yield Edit(SIGN, place, place.negated())
    if line := place.dropped():
        yield Edit(EXTRA_TERM, place, line)
    solved = setting.screen.solved(lambda k: place.put(tree.Multiply(tree.number(k), node)))
    kind = "That number is wrong." if not node.names else NUMBER
    for scale in [solved] if solved else [Fraction(2), Fraction(1, 2)]:
        resized = scaled(node, abs(scale))
        numbers = [
            x for x, _ in factors(node) if isinstance(x.node, tree.Number) and x.node.value != 1
        ]
        if scale > 0:  # in a long term, point to its number
            is_new = len(numbers) == 1 and numbers[0].node not in setting.nearby[0].walk()
            part = numbers[0].node if is_new and node.size > 6 else node
            yield Edit(kind, place, place.put(resized), part)
        elif not node.names:
            yield Edit(kind, place, place.put(tree.Negation(resized)))


def _powers(place: Place, setting: Setting) -> Iterator[Edit]:
    match node := place.node:
        case tree.Power(base, exponent):
            nearby: list[Node] = [tree.Add(exponent, tree.ONE), tree.Subtract(exponent, tree.ONE)]
            nearby += [scaled(exponent, Fraction(k)) for k in (2, 0.5)] + [tree.Negation(exponent)]
            if isinstance(exponent, tree.Number):
                nearby[:2] = [tree.number(exponent.value + k) for k in (1, -1, 2, -2)]
            for other in (x for x in nearby if x != tree.ZERO):
                new = base if other == tree.ONE else tree.Power(base, other)
                yield Edit(POWER, place, place.put(new))
        case tree.Call("sqrt", [inside]):
            is_typed = any(sign in node.span.typed for sign in ("sqrt", "√"))  # σ is read as √φ
            kind = "That square root should not be there." if is_typed else NO_SQUARE
            yield Edit(kind, place, place.put(inside))
        case tree.Expr() if node != tree.ONE and not setting.shapes.of(node):
            is_base = isinstance(place.around, tree.Power) and not place.position
            if not is_base and (node.bracketed or node.head or not isinstance(node, SUMS)):
                yield Edit(NO_SQUARE, place, place.put(tree.Power(node, tree.TWO)))
                yield Edit(POWER, place, place.put(tree.Power(node, tree.number(3))))
                root = tree.call("sqrt", node)
                yield Edit("A square root is missing there.", place, place.put(root))


def _forms(place: Place, setting: Setting) -> Iterator[Edit]:
    for kind, new in _other_forms(place.node, setting.shapes):
        yield Edit(kind, place, place.put(new))
    if place.is_term and not place.node.head and not setting.shapes.of(place.node):
        yield Edit(UPSIDE_DOWN, place, place.put(tree.Divide(tree.ONE, place.node)))
        parts = [part.node for part, way in factors(place.node) if way > 0]
        for k in range(1, len(parts) - 1):  # the log of a product, as a product of logs
            halves = (reduce(tree.Multiply, half) for half in (parts[:k], parts[k:]))
            yield Edit(OPERATION, place, place.put(tree.Add(*halves)))
    # a - (b + c) was written as a - b + c, or a - (b - c + d) with only its first sign changed.
    if isinstance(node := place.node, SUMS) and not isinstance(place.around, SUMS):
        signed = tree.terms(node)
        for first in range(1, len(signed) - 1):
            total = signed[0][1]
            for k, (way, term) in enumerate(signed[1:], 1):
                total = (tree.Add if (way > 0) == (k < first) else tree.Subtract)(total, term)
            start = signed[first][1].span.start
            tail = replace(node, span=node.span._replace(start=start))
            yield Edit("The signs are wrong there.", place, place.put(total), tail)


def _brackets(place: Place, setting: Setting) -> Iterator[Edit]:
    """a (b + c) may have been written as a b + c."""
    if not isinstance(node := place.node, SUMS):
        return
    left = Place(node.left)
    term = Place(node.left.right, left, 1) if isinstance(node.left, SUMS) else left
    parts = [part.node for part, way in factors(term.node) if way > 0]
    for k in range(1, len(parts)):
        outside, inside = (reduce(setting.shapes.product, half) for half in (parts[:k], parts[k:]))
        line = place.put(term.put(setting.shapes.product(outside, type(node)(inside, node.right))))
        part = replace(node, span=node.span._replace(start=term.node.span.start))
        yield Edit("Brackets are missing there.", place, line, part)


def _other_forms(node: Node, shapes: Shapes) -> Iterator[tuple[str, Node]]:
    square = "The square is in the wrong place."
    match node:
        case tree.Divide(top, bottom):
            yield UPSIDE_DOWN, tree.Divide(bottom, top)
        case tree.MatrixProduct(left, right):
            yield "Those matrices are in the wrong order.", tree.MatrixProduct(right, left)
            if isinstance(left, tree.MatrixProduct):
                swapped = tree.MatrixProduct(tree.MatrixProduct(left.left, right), left.right)
                yield "Those matrices are in the wrong order.", swapped
        case tree.Transpose(operand):
            yield "That transpose should not be there.", operand
        case tree.Power(tree.Sum() | tree.Call("E") as total, tree.Number("2")):
            body = total.children[0]
            yield square, Place(body, Place(total)).put(tree.Power(body, tree.TWO))
        case tree.Sum(tree.Power(base, tree.Number("2"))) | tree.Call(
            "E", [tree.Power(base, tree.Number("2"))]
        ):
            yield square, tree.Power(Place(base, Place(node)).put(base), tree.TWO)
        case tree.Call("log" | "exp" | "inv", [inside]):
            yield f"That {node.name} should not be there.", inside
    match node:
        case tree.Sum() | tree.Product():
            other = tree.Product if isinstance(node, tree.Sum) else tree.Sum
            yield SUM_OR_PRODUCT, other(*node.children)  # type: ignore[arg-type]
        case tree.Add(left, right) | tree.Subtract(left, right):
            joined = tree.Multiply if isinstance(node, tree.Add) else tree.Divide
            yield OPERATION, joined(left, right)
        case tree.Multiply(left, right):
            yield OPERATION, tree.Add(left, right)
        case tree.Divide(left, right):
            yield OPERATION, tree.Subtract(left, right)
        case tree.Call("Var" | "E" as name):
            yield OPERATION, replace(node, name="E" if name == "Var" else "Var")
    if shapes.of(node):
        yield "A transpose is missing there.", tree.Transpose(node)
        yield "An inverse is missing there.", tree.call("inv", node)
    elif isinstance(node, tree.Name | tree.Entry | tree.Divide) or node.bracketed:
        yield "A log is missing there.", tree.call("log", node)


def _factors(place: Place, setting: Setting) -> Iterator[Edit]:
    if isinstance(node := place.node, tree.MatrixProduct):
        for matrix in filter(setting.shapes.of, setting.factors):
            longer = tree.MatrixProduct(tree.MatrixProduct(node.left, matrix), node.right)
            neighbour = [x.node for x, _ in factors(node.left)][-1].span
            pair = replace(node, span=node.span._replace(start=neighbour.start))
            yield Edit(MISSING_FACTOR, place, place.put(longer), pair)
    if not place.is_term:
        return
    own = {(part.node, way): part for part, way in factors(place.node)}
    bases = {node.left for node, _ in own if isinstance(node, tree.Power)}
    for factor in (x for x in setting.factors if x not in bases):  # or else it is the power
        for way in (1, -1):
            line = place.put(times(place.node, factor, way))
            if (factor, -way) in own:
                yield Edit(EXTRA_FACTOR, place, line, own[factor, -way].node)
            elif (factor, way) not in own:
                yield Edit(MISSING_FACTOR, place, line)
        if not setting.shapes.of(factor) and ((factor, 1) in own or (factor, -1) in own):
            way = -1 if (factor, 1) in own else 1
            moved = times(times(place.node, factor, way), factor, way)
            kind = "That factor is on the wrong side of the fraction."
            yield Edit(kind, place, place.put(moved), own[factor, -way].node)


def _names(place: Place, setting: Setting) -> Iterator[Edit]:
    if place.node.size <= 3 and isinstance(place.node, tree.Expr):
        for other in setting.factors:
            if setting.shapes.of(other) == setting.shapes.of(place.node):
                yield Edit(OTHER, place, place.put(other))


def _missing_terms(place: Place, setting: Setting) -> Iterator[Edit]:
    is_inner = isinstance(place.around, SUMS) and not place.node.bracketed
    if is_inner or not (place.is_term or isinstance(place.node, SUMS)):
        return
    for term in setting.terms:

        def with_term(scale: Fraction, term: Node = term) -> Node:
            join = tree.Add if scale > 0 else tree.Subtract
            return place.put(join(place.node, scaled(term, abs(scale))))

        if scale := setting.screen.solved(with_term):
            yield Edit(MISSING_TERM, place, with_term(scale))


KINDS: list[Callable[[Place, Setting], Iterator[Edit]]] = [
    _signs_and_numbers,
    _powers,
    _forms,
    _brackets,
    _factors,
    # These can mend almost anything, so they come only when no other edit does.
    _names,
    _missing_terms,
]
