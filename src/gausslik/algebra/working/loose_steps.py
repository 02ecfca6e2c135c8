"""Steps that claim less than equality: up to a constant, in proportion, or with numbers put in."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ..decision import Decision
from ..language import tree
from ..language.definitions import free_names, variables_of
from ..language.functions import FUNCTIONS, MOMENTS, unescaped
from ..language.latex_names import latex_name
from ..language.substitution import Values, substitute
from ..language.to_latex import typeset
from ..language.tree import Node
from ..language.vocabulary import Vocabulary
from .rounding import has_decimals, rounded

CONSTANT_WORDS = ("const", "constant", "constants", "cst")

Equal = Callable[[Vocabulary, Node, Node], Decision]


def up_to_a_constant(
    before: Node,
    after: Node,
    vocabulary: Vocabulary,
    varying: Sequence[str],
    ratio: bool,
    equal: Equal,
) -> Decision | None:
    """Judge a step with ``+ const``, or else with ``∝`` if it is the ``ratio`` that is constant."""
    names = [x for x in (*CONSTANT_WORDS, *"CcK") if x not in vocabulary.definitions]
    names = [x for x in names if x[1:] or x not in before.names or x not in after.names]
    old, new = (_without(names, line) for line in (before, after))
    if not ratio and (old, new) == (before, after):
        return None
    variables = [x for x in varying if x in vocabulary.reached(old, new)]
    if variables:
        return _is_constant(old, new, vocabulary, variables, ratio, equal)
    # Nothing says what varies. It is at least what a term of the new line holds by itself.
    parts = [set(variables_of(x, vocabulary)) for _, x in tree.terms(new)]
    verdicts = {
        x: _is_constant(old, new, vocabulary, [x], ratio, equal)
        for x in variables_of(new, vocabulary)
    }
    sound = [name for name, verdict in verdicts.items() if verdict]
    if sound and all(names & {*sound} for names in parts if names):
        return _is_constant(old, new, vocabulary, sound, ratio, equal)
    return next((verdict for verdict in verdicts.values() if not verdict), None)


def _is_constant(
    old: Node,
    new: Node,
    vocabulary: Vocabulary,
    variables: Sequence[str],
    ratio: bool,
    equal: Equal,
) -> Decision:
    """f - g is constant if f(a) + g(b) = f(b) + g(a), and so for a ratio."""
    others = {name: f"{unescaped(name)}prime" for name in variables}
    symbols = {
        others[x]: type(vocabulary.symbols[x])(others[x], **vocabulary.facts(x)) for x in others
    }
    shapes = {others[x]: vocabulary.shapes[x] for x in others if x in vocabulary.shapes}
    wider = replace(
        vocabulary, symbols=vocabulary.symbols | symbols, shapes=vocabulary.shapes | shapes
    )
    values = Values({name: tree.Name(other) for name, other in others.items()})
    join = tree.Multiply if ratio else tree.Add
    moved = [substitute(line, values, wider) for line in (old, new)]
    decision = equal(wider, join(old, moved[1]), join(moved[0], new))
    spelt = ", ".join(latex_name(name, vocabulary.latex) for name in variables)
    if decision.status == "refuted":
        what = "ratio" if ratio else "difference"
        return Decision(
            "refuted", f"The {what} of the two lines is not constant: it depends on ${spelt}$."
        )
    return replace(decision, conditions=(rf"\text{{a constant to be what is free of }} {spelt}",))


def _without(names: Sequence[str], line: Node) -> Node:
    """Drop each term that is one of these names."""
    kept = [(way, term) for way, term in tree.terms(line) if term not in [*map(tree.Name, names)]]
    if len(kept) == len(tree.terms(line)):
        return line
    total: Node = tree.ZERO
    for way, term in kept:
        total = tree.Add(total, term) if way > 0 else tree.Subtract(total, term)
    return total


def numbers_put_in(before: Node, after: Node, vocabulary: Vocabulary) -> Decision | None:
    """Judge a step that puts numbers, which nothing has stated, in the place of names."""
    names = free_names(before, vocabulary)
    if not names or free_names(after, vocabulary):
        return None
    values: dict[Node, Node] = {}
    if after.size > 1 and _matches(before, after, values, vocabulary) and _are_apart(values):
        stated = [tree.relation(part, "==", value) for part, value in values.items()]
        shown = tuple(typeset(line, vocabulary) for line in stated)
        return Decision("proved", conditions=shown, values=tuple(stated))
    is_large = any(isinstance(x, tree.Number) and x.value >= 100 for x in after.walk())
    if after.size < 3 and not is_large and not has_decimals(after, vocabulary):
        return None  # a small whole number is a result, and no measurement
    missing = tuple(f"{unescaped(name)} = …" for name in names)
    return Decision(
        "undecided", reason="It puts in numbers that nothing above gives.", missing=missing
    )


def _matches(pattern: Node, line: Node, values: dict[Node, Node], vocabulary: Vocabulary) -> bool:
    """Tell whether a line is the pattern, with a number for each name or for a part like n - k."""
    if not free_names(pattern, vocabulary):
        return pattern == line or bool(
            rounded(pattern, line, vocabulary, roughly=True, is_nonnegative=lambda name: False)
        )
    if (
        isinstance(pattern, tree.Multiply)
        and isinstance(line, tree.Multiply)
        and _count(pattern) != _count(line)
    ):
        # Nothing says which number is whose. That is no licence to change the pattern's own.
        is_unstated = not any(isinstance(part, tree.Number) for part in pattern.walk())
        return is_unstated and values.setdefault(pattern, line) == line
    old, new = pattern.children, line.children
    if old and (type(pattern), pattern.head, len(old)) == (type(line), line.head, len(new)):
        return all(_matches(*pair, values, vocabulary) for pair in zip(old, new, strict=True))
    is_one_quantity = (
        not old
        or isinstance(pattern, tree.Entry)
        or pattern.head in (*vocabulary.symbols, *MOMENTS)
    )
    return (line.size == 1 or is_one_quantity) and values.setdefault(pattern, line) == line


def _count(product: Node) -> int:
    """Count some factors, of which 4.7 × 10³ is one."""
    if isinstance(product, tree.Multiply) and not product.bracketed:
        return sum(map(_count, product.children))
    return 0 if isinstance(product, tree.Power) and product.left == tree.Number("10") else 1


def _are_apart(values: dict[Node, Node]) -> bool:
    """n = 25 and n - 1 = 20 cannot both be taken on trust: each part needs a name of its own."""
    names = [part.names - {*FUNCTIONS} for part in values if not isinstance(part, tree.Call)]
    return all(
        own.difference(*(x for x in names if x is not own))
        or len(own) == 1 == sum(x <= own for x in names)
        for own in names
    )
