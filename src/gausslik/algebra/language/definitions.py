"""Read an equation as the definition of a name: q = 1 - p, e_i = y_i - m or f(x) = x^2."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeGuard

from . import tree
from .functions import CONSTANTS, FUNCTIONS
from .shapes import Shapes
from .substitution import Values, substitute
from .tree import Node, variable_name
from .vocabulary import RANDOM, Definition, Vocabulary

_BRACKETS = {tree.Name: "", tree.Entry: "[]", tree.Call: "()"}


def can_define(head: Node, body: Node, vocabulary: Vocabulary) -> bool:
    """Tell whether ``head = body`` gives a name a meaning that does not rest on itself."""
    names = (part.left if _is_square(part, head) else part for part in head.children)
    parameters = [name.name for name in names if isinstance(name, tree.Name)]
    if type(head) not in _BRACKETS or len(set(parameters)) < len(head.children):
        return False
    reached = vocabulary.reached(body)
    if head.head in (*FUNCTIONS, *CONSTANTS, *vocabulary.indices, *reached):
        return False
    if isinstance(head, tree.Entry) and not {*vocabulary.indices, "t"} >= set(parameters):
        return False
    return reached.isdisjoint(vocabulary.indices.keys() - parameters)


def _is_square(part: Node, head: Node) -> TypeGuard[tree.Power]:
    return isinstance(head, tree.Call) and isinstance(part, tree.Power) and part.right == tree.TWO


def defined(head: Node, body: Node, vocabulary: Vocabulary) -> Vocabulary:
    """Return the vocabulary in which a name stands for a body, and is random only through it."""
    parameters = tuple(map(variable_name, head.children))
    squares = frozenset(k for k, part in enumerate(head.children) if _is_square(part, head))
    shape = Shapes(vocabulary).of(body)
    definition = Definition(_BRACKETS[type(head)], parameters, body, shape, squares)
    return replace(
        vocabulary,
        definitions=vocabulary.definitions | {head.head: definition},
        **{kind: getattr(vocabulary, kind) - {head.head} for kind in RANDOM},
    )


def varied(lines: Sequence[Node], vocabulary: Vocabulary) -> set[str]:
    """Return the variables of the derivatives, integrals and optima in some lines."""
    used = vocabulary.reached(*lines) & vocabulary.definitions.keys()
    found = set()
    for line in (*lines, *(vocabulary.definitions[name].body for name in used)):
        for node in line.walk():
            if isinstance(node, tree.Derivative | tree.Optimum):
                found |= set(map(variable_name, node.variables))
            elif isinstance(node, tree.Integral):
                found.add(node.variable.name)
    return found


def variables_of(line: Node, vocabulary: Vocabulary) -> list[str]:
    """Return the names that could be a line's variables: not data, and not counts."""
    plain = (x for x in free_names(line, vocabulary) if not vocabulary.is_function(x))
    return [
        x
        for x in plain
        if x in vocabulary.shapes or not (vocabulary.is_sequence(x) or vocabulary.is_whole(x))
    ]


def free_names(line: Node, vocabulary: Vocabulary) -> list[str]:
    """Return the names that a line rests on, once its definitions are written out."""
    return sorted(
        vocabulary.reached(line) & vocabulary.symbols.keys() - vocabulary.definitions.keys()
    )


def with_definitions(
    vocabulary: Vocabulary, given: Sequence[Node], lines: Sequence[Node]
) -> tuple[Vocabulary, list[Node]]:
    """Make a definition of each given equation that is one, and return the other assumptions.

    q = 1 - p says how q moves when p does. Of the variable itself, p = 1/2 only names a point.
    """
    variables, others = varied(lines, vocabulary), list(given)
    for equation in (*given, *given):  # twice, for one may rest on a later one
        if equation not in others or not is_equation(equation):
            continue
        for head, body in (equation.children, equation.children[::-1]):
            moves = vocabulary.reached(body) & variables and head.head not in variables
            is_new = head.head not in vocabulary.definitions
            is_formula = moves or isinstance(head, tree.Call)
            if is_formula and is_new and can_define(head, body, vocabulary):
                vocabulary = defined(head, body, vocabulary)
                others.remove(equation)
                break
    return vocabulary, others


def is_equation(line: Node) -> TypeGuard[tree.Relation]:
    return isinstance(line, tree.Relation) and line.signs == ("==",)


def with_links_cut(line: Node, vocabulary: Vocabulary) -> tuple[Node, Vocabulary]:
    """Read ∂p/∂z, where z has a formula, as the slope in z alone, at the value of that formula."""
    for name in sorted(
        varied([line], vocabulary) & vocabulary.definitions.keys() & vocabulary.symbols.keys()
    ):
        free = tree.Name(f"{name}_free")
        symbol = type(vocabulary.symbols[name])(free.name, **vocabulary.facts(name))
        shape = {free.name: own} if (own := vocabulary.shape(name)) else {}
        vocabulary = replace(
            vocabulary,
            symbols=vocabulary.symbols | {free.name: symbol},
            shapes=vocabulary.shapes | shape,
        )
        line = _cut(line, tree.Name(name), free, vocabulary)
    return line, vocabulary


def _cut(line: Node, name: tree.Name, free: tree.Name, vocabulary: Vocabulary) -> Node:
    line = line.mapped(lambda part: _cut(part, name, free, vocabulary))
    if not isinstance(line, tree.Derivative) or line.variables != (name,):
        return line
    slope = tree.Derivative(
        substitute(line.body, {name.name: free}, vocabulary), (free,), line.order
    )
    return tree.Substitution(slope, (tree.relation(free, "==", name),))


def opened(line: Node, vocabulary: Vocabulary, kept: Vocabulary) -> Node:
    """Write out each definition in a line that the vocabulary ``kept`` does not have."""
    line = line.mapped(lambda part: opened(part, vocabulary, kept))
    definition = vocabulary.definitions.get(line.head)
    if definition is None or line.head in kept.definitions:
        return line
    values = Values(zip(definition.parameters, line.children, strict=False))
    return substitute(opened(definition.body, vocabulary, kept), values, kept)


def bearing_on(lines: Sequence[Node], known: Sequence[Node], vocabulary: Vocabulary) -> list[Node]:
    """Return what is known of the names in some lines, and of the names that those bring in."""
    found, symbols = list[Node](), vocabulary.symbols.keys() - vocabulary.indices.keys()
    while True:
        names = vocabulary.reached(*lines, *found) & symbols
        if (more := [line for line in known if vocabulary.reached(line) & names]) == found:
            return found
        found = more
