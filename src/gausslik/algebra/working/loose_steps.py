"""Steps that claim less than equality: up to a constant, in proportion, or after rounding."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

from ..budget import Budget, BudgetExceeded
from ..decision import ROUNDING, Decision
from ..evaluating import NoValue, value_at
from ..language import tree
from ..language.functions import FUNCTIONS, MOMENTS, unescaped
from ..language.latex_names import latex_name
from ..language.substitution import Values, substitute
from ..language.to_latex import typeset
from ..language.tree import Node, Relation
from ..language.vocabulary import Vocabulary

CONSTANT_WORDS = ("const", "constant", "constants", "cst")
WORK = 50_000  # units, for the value of a line of numbers

_ROUNDED = Decision("proved", conditions=(ROUNDING,))
_UNSURE = Decision("undecided", reason="Rounding may explain the difference.")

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


def variables_of(line: Node, vocabulary: Vocabulary) -> list[str]:
    """Return the names that could be a line's variables: not data, and not counts."""
    plain = (x for x in _free(line, vocabulary) if not vocabulary.is_function(x))
    return [
        x
        for x in plain
        if x in vocabulary.shapes or not (vocabulary.is_sequence(x) or vocabulary.is_whole(x))
    ]


def _free(line: Node, vocabulary: Vocabulary) -> list[str]:
    return sorted(
        vocabulary.reached(line) & vocabulary.symbols.keys() - vocabulary.definitions.keys()
    )


def rounded(before: Node, after: Node, vocabulary: Vocabulary, roughly: bool) -> Decision | None:
    """Judge a step between two lines of numbers, if the second may have been rounded."""
    numbers = [x for x in after.walk() if isinstance(x, tree.Number) and x.value]
    decimals = [x for x in numbers if "." in x.digits]
    if not decimals and (roughly or _has_decimals(before, vocabulary)):
        decimals = numbers
    names = sorted({*_free(before, vocabulary), *_free(after, vocabulary)})
    if names:  # 2σ√(2 ln 2) = 2.355σ
        decimals = [x for x in decimals if "." in x.digits and x not in before.walk()]
    if not decimals or not names == variables_of(before, vocabulary) == variables_of(
        after, vocabulary
    ):
        return None
    points = _points(names)
    try:
        values = [
            [value_at(x, vocabulary, at, Budget(WORK)) for x in (before, after)] for at in points
        ]
        fresh = [x for x in decimals if x not in before.walk()] or decimals
        moved = [value_at(_nudged(after, x), vocabulary, points[0], Budget(WORK)) for x in fresh]
        share = sum(abs(value / values[0][1] - 1) for value in moved)
    except (NoValue, BudgetExceeded, TypeError, ZeroDivisionError):
        return None
    allowed = min(share, 0.2 if after.size < 4 else 0.02)
    if names and not all(math.isclose(*pair, rel_tol=1.1 * allowed) for pair in values):
        return None
    old, new = values[0]
    if not all(math.isclose(old * b, new * a) for a, b in values):  # more than a factor differs
        return _UNSURE
    if math.isclose(old, new, rel_tol=1.1 * allowed):
        return _ROUNDED
    if math.isclose(old, new, rel_tol=max(min(3 * allowed, 0.02), 0.002)):
        reason = f"It is near: the line above comes to ${old:.6g}$. Rounding may explain that."
        return Decision("undecided", reason=reason)
    return Decision("refuted", f"The line above comes to ${old:.6g}$, and this one to ${new:.6g}$.")


def rounded_root(before: Relation, after: Relation, vocabulary: Vocabulary) -> Decision | None:
    """Judge x = 0.333 after 3x = 1: the old equation must have a root within the rounding."""
    numbers = (x for x in after.right.walk() if isinstance(x, tree.Number))
    decimals = [x for x in numbers if "." in x.digits and x.value and x not in before.walk()]
    if not decimals:
        return None
    gap, name = tree.Subtract(before.left, before.right), after.left.head
    if isinstance(after.left, tree.Call) and name in vocabulary.symbols:
        return _UNSURE
    others = {*_free(gap, vocabulary), *_free(after.right, vocabulary)} - {name}
    if not isinstance(after.left, tree.Name) or others - {*_free(after.right, vocabulary)}:
        return None
    share = min(sum(map(_roughness, decimals)), 0.1 if after.right.size < 3 else 0.02)

    def has_root(width: float, at: dict[str, float]) -> bool:
        root = value_at(after.right, vocabulary, at, Budget(WORK))
        ends = (at | {name: root + way * width * abs(root)} for way in (-1, 1))
        low, high = (value_at(gap, vocabulary, end, Budget(WORK)) for end in ends)
        # An inequality must also point the same way.
        sign = before.sign if low < high else before.sign.translate(str.maketrans("<>", "><"))
        return low * high < 0 and sign == after.sign

    with suppress(NoValue, BudgetExceeded, TypeError, KeyError):
        for width, verdict in ((1.1 * share, _ROUNDED), (min(3 * share, 0.02), _UNSURE)):
            if all(has_root(width, at) for at in _points(sorted(others))):
                return verdict
    return None


def _points(names: Sequence[str]) -> list[dict[str, float]]:
    """Return a few points of very different sizes, at which to try a rounded factor."""
    return [{x: (1.3 + k / 7) * 10**j for k, x in enumerate(names)} for j in range(-1, 3)]


def _nudged(line: Node, number: tree.Number) -> Node:
    """Add half a unit in the last place to one number of a line."""
    if line is number:
        return tree.number(number.value * (1 + Fraction(_roughness(number))))
    return line.mapped(lambda part: _nudged(part, number))


def _roughness(number: tree.Number) -> float:
    """Return half a unit in a number's last place, as a share of the number."""
    place = int(Decimal(number.digits).as_tuple().exponent)
    return 0.5 * 10.0**place / float(number.value)


def _has_decimals(line: Node, vocabulary: Vocabulary) -> bool:
    used = vocabulary.reached(line) & vocabulary.definitions.keys()
    lines = (line, *(vocabulary.definitions[name].body for name in used))
    return any(
        isinstance(x, tree.Number) and "." in x.digits for part in lines for x in part.walk()
    )


def numbers_put_in(before: Node, after: Node, vocabulary: Vocabulary) -> Decision | None:
    """Judge a step that puts numbers, which nothing has stated, in the place of names."""
    names = _free(before, vocabulary)
    if not names or _free(after, vocabulary):
        return None
    values: dict[Node, Node] = {}
    if after.size > 1 and _matches(before, after, values, vocabulary) and _are_apart(values):
        stated = [tree.relation(part, "==", value) for part, value in values.items()]
        shown = tuple(typeset(line, vocabulary) for line in stated)
        return Decision("proved", conditions=shown, values=tuple(stated))
    is_large = any(isinstance(x, tree.Number) and x.value >= 100 for x in after.walk())
    if after.size < 3 and not is_large and not _has_decimals(after, vocabulary):
        return None  # a small whole number is a result, and no measurement
    missing = tuple(f"{unescaped(name)} = …" for name in names)
    return Decision(
        "undecided", reason="It puts in numbers that nothing above gives.", missing=missing
    )


def _matches(pattern: Node, line: Node, values: dict[Node, Node], vocabulary: Vocabulary) -> bool:
    """Tell whether a line is the pattern, with a number for each name or for a part like n - k."""
    if not _free(pattern, vocabulary):
        return pattern == line or bool(rounded(pattern, line, vocabulary, roughly=True))
    if (
        isinstance(pattern, tree.Multiply)
        and isinstance(line, tree.Multiply)
        and _count(pattern) != _count(line)
    ):
        return values.setdefault(pattern, line) == line  # nothing says which number is whose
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
