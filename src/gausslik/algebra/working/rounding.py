"""Judge a step in which a number may have been rounded."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import islice, pairwise, product

from ..budget import Budget, BudgetExceeded
from ..decision import ROUNDING, Decision
from ..evaluating import NoValue, value_at
from ..language import tree
from ..language.definitions import free_names, variables_of
from ..language.functions import unescaped
from ..language.tree import Node, Relation
from ..language.vocabulary import Vocabulary

WORK = 50_000  # units, for the value of a line of numbers

_ROUNDED = Decision("proved", conditions=(ROUNDING,))
_UNSURE = Decision("undecided", reason="Rounding may explain the difference.")

# The powers of ten between which a root is sought: finely near 1, and those first.
_POWERS = sorted({*range(-100, 101, 4), *range(-36, 37), *(k / 16 for k in range(-48, 48))})
_BRACKETS = sorted(pairwise(_POWERS), key=lambda ends: abs(ends[0]))

Function = Callable[[float], float]
Numbers = dict[str, float]  # one for each name
NameTest = Callable[[str], bool]


def rounded(
    before: Node, after: Node, vocabulary: Vocabulary, roughly: bool, is_nonnegative: NameTest
) -> Decision | None:
    """Judge a step between two lines of numbers, if the second may have been rounded."""
    numbers = [x for x in after.walk() if isinstance(x, tree.Number) and x.value]
    decimals = [x for x in numbers if "." in x.digits]
    if not decimals and (roughly or has_decimals(before, vocabulary)):
        decimals = numbers
    names = sorted({*free_names(before, vocabulary), *free_names(after, vocabulary)})
    if names:  # 2σ√(2 ln 2) = 2.355σ
        decimals = [x for x in decimals if "." in x.digits and x not in before.walk()]
    if not decimals or not names == variables_of(before, vocabulary) == variables_of(
        after, vocabulary
    ):
        return None
    points = _points(names)

    def both(at: Numbers) -> list[float]:
        return [value_at(line, vocabulary, at, Budget(WORK)) for line in (before, after)]

    def ratio(line: Node) -> float:
        return value_at(tree.Divide(line, after), vocabulary, points[0], Budget(WORK))

    try:
        values, factor = list(map(both, points)), ratio(before)
        fresh = [x for x in decimals if x not in before.walk()] or decimals
        share = sum(abs(ratio(_nudged(after, x)) - 1) for x in fresh)
    except (NoValue, BudgetExceeded, TypeError):
        return None
    allowed = min(share, 0.2 if after.size < 4 else 0.02)
    if names and not all(math.isclose(*pair, rel_tol=1.1 * allowed) for pair in values):
        return None
    old, new = values[0]
    is_rounded, is_near = (
        math.isclose(factor, 1, rel_tol=width) for width in (1.1 * allowed, _nearly(allowed))
    )
    if not 0 < abs(new) < math.inf:  # no float can hold it, as with 200!
        return _ROUNDED if is_rounded and not names else _UNSURE if is_rounded or is_near else None
    if not all(math.isclose(old * b, new * a) for a, b in values):  # more than a factor differs
        return _UNSURE

    def fails(at: Numbers) -> bool:
        with suppress(NoValue, BudgetExceeded):
            a, b = both(at)
            return not math.isclose(old * b, new * a)
        return False

    if is_rounded:
        return _name_by_name(fails, names, is_nonnegative)
    if is_near:
        reason = f"It is near: the line above comes to ${old:.6g}$. Rounding may explain that."
        return Decision("undecided", reason=reason)
    return Decision("refuted", f"The line above comes to ${old:.6g}$, and this one to ${new:.6g}$.")


def rounded_root(
    before: Relation, after: Relation, vocabulary: Vocabulary, is_nonnegative: NameTest
) -> Decision | None:
    """Judge 2x = 0.667 after 3x = 1: the old equation must have a root within the rounding."""
    numbers = (x for x in after.walk() if isinstance(x, tree.Number))
    decimals = [x for x in numbers if "." in x.digits and x.value and x not in before.walk()]
    if not decimals:
        return None
    if isinstance(after.left, tree.Call) and after.left.head in vocabulary.symbols:
        return _UNSURE
    names = variables_of(after, vocabulary)
    if not names or not set(free_names(before, vocabulary)) <= set(names):
        return None
    unknown = next(iter(variables_of(after.left, vocabulary)), names[0])
    others = [name for name in names if name != unknown]
    decimals = [x for x in decimals if _roughness(x) < 0.05] or decimals  # 0.5 is a half
    most = 0.1 if after.right.size < 3 and not after.right.names else 0.02
    trust = min(1, most / sum(map(_roughness, decimals)))

    def verdict(at: Numbers) -> Decision | None:
        old, new, *moved = (
            _gap(line, vocabulary, at, unknown)
            for line in (before, after, *(_nudged(after, x) for x in decimals))
        )
        for root in islice(_roots(new), 4):  # far out, one root of a sine is near another
            slope = (new(root * (1 + 1e-6)) - new(root)) / (root * 1e-6)
            share = trust * sum(abs(gap(root) / slope / root) for gap in moved)
            for width, found in ((1.1 * share, _ROUNDED), (_nearly(share), _UNSURE)):
                low, high = (old(root + way * width * abs(root)) for way in (-1, 1))
                # An inequality must also point the same way.
                turned = str.maketrans("<>", "<>" if (high - low) * slope > 0 else "><")
                if low * high < 0 and before.sign.translate(turned) == after.sign:
                    return found
        return None

    def fails(at: Numbers) -> bool:
        old, new = (_gap(line, vocabulary, at, unknown) for line in (before, after))
        root = next(_roots(new), None)
        return root is not None and not math.isnan(old(root)) and verdict(at) is None

    verdicts = []
    with suppress(TypeError, KeyError, ZeroDivisionError):
        for at in _points(others):
            if (found := verdict(at)) is None:
                return None
            verdicts.append(found)
        return _name_by_name(fails, others, is_nonnegative) if all(verdicts) else _UNSURE
    return None


def _name_by_name(
    fails: Callable[[Numbers], bool], names: Sequence[str], is_nonnegative: NameTest
) -> Decision | None:
    """Move each name alone, since at `_points` they are positive and keep their ratios."""
    start = _points(names)[0]
    if any(fails(start | {x: start[x] * factor}) for x in names for factor in (0.3, 3)):
        return None
    unsigned = (x for x in names if fails(start | {x: -start[x]}) and not is_nonnegative(x))
    missing = tuple(f"{unescaped(x)} > 0" for x in unsigned)
    reason = "It fails at a negative value."
    return Decision("undecided", reason=reason, missing=missing) if missing else _ROUNDED


def _gap(line: Node, vocabulary: Vocabulary, at: Numbers, unknown: str) -> Function:
    """Return an equation's left side less its right, as a function of one unknown."""
    difference = tree.Subtract(*line.children)

    def gap(value: float) -> float:
        try:
            return value_at(difference, vocabulary, at | {unknown: value}, Budget(WORK))
        except (NoValue, BudgetExceeded, OverflowError):
            return math.nan

    return gap


def _roots(function: Function) -> Iterator[float]:
    """Yield the roots at which a function changes sign, by bisection, those nearest 1 first."""
    function = cache(function)
    for ends, sign in product(_BRACKETS, (1, -1)):
        low, high = (sign * 0.9973 * 10.0**power for power in ends)  # off the round numbers
        first = function(low)
        if first * function(high) < 0:
            for _ in range(40):
                middle = (low + high) / 2
                low, high = (middle, high) if function(middle) * first > 0 else (low, middle)
            if abs(function(low)) < abs(first):  # or else it is a pole
                yield low


def _nearly(share: float) -> float:
    """Return the difference that rounding in some earlier line might still explain."""
    return max(min(3 * share, 0.02), 0.002)


def _points(names: Sequence[str]) -> list[Numbers]:
    """Return a few points of very different sizes, at which to try a rounded factor."""
    powers = range(-1, 3) if names else [0]
    return [{x: (1.3 + k / 7) * 10**j for k, x in enumerate(names)} for j in powers]


def _nudged(line: Node, number: tree.Number) -> Node:
    """Add half a unit in the last place to one number of a line."""
    if line is number:
        return tree.number(number.value * (1 + Fraction(_roughness(number))))
    return line.mapped(lambda part: _nudged(part, number))


def _roughness(number: tree.Number) -> float:
    """Return half a unit in a number's last place, as a share of the number."""
    place = int(Decimal(number.digits).as_tuple().exponent)
    return float(Fraction(10) ** place / (2 * number.value))


def has_decimals(line: Node, vocabulary: Vocabulary) -> bool:
    used = vocabulary.reached(line) & vocabulary.definitions.keys()
    lines = (line, *(vocabulary.definitions[name].body for name in used))
    return any(
        isinstance(x, tree.Number) and "." in x.digits for part in lines for x in part.walk()
    )
