"""Look for a counterexample among points that meet every assumption, the simplest first."""

import random
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from typing import TypeVar

import sympy as sp

from ..terms import Claim, Over, declared
from .points import Point, Undefined

T = TypeVar("T")

TRIALS = 160

_SIMPLE = [Fraction(k) for k in (0, 1, 2, 3, 1, 2, -1)]
_VARIED = [Fraction(a, b) for a in range(-7, 8) for b in (1, 2, 3, 4)]
_SMALL = [Fraction(a, 10) for a in range(1, 10)]


def first_found(
    examine: Callable[[Point], T | None], expressions: Sequence[sp.Expr], given: Sequence[Claim]
) -> T | None:
    """Return the first thing that ``examine`` finds at a point where ``given`` holds."""
    everything = [*expressions, *(side for claim in given for side in (claim.left, claim.right))]
    for point, rng in _points(everything):
        try:
            _solve_equations(point, [claim for claim in given if claim.relation == "=="], rng)
            if all(map(point.satisfies, given)) and (found := examine(point)) is not None:
                return found
        except Undefined:
            continue
    return None


def satisfiable(given: Sequence[Claim]) -> bool:
    """Tell whether a point can be found at which all the assumptions hold."""
    return bool(first_found(lambda _: True, [], given))


def _points(expressions: Sequence[sp.Expr]) -> Iterator[tuple[Point, random.Random]]:
    limits = [end for e in expressions for over in e.atoms(Over) for end in over.args[2:]]
    subscripts = [i for e in expressions for entry in e.atoms(sp.Indexed) for i in entry.indices]
    sizes = {symbol for end in limits for symbol in end.free_symbols}
    places = {symbol for index in subscripts for symbol in index.free_symbols}
    # A claim that fails only far away usually names the place.
    marks = sorted({Fraction(r.p, r.q) for e in expressions for r in e.atoms(sp.Rational)})
    far = [way * (m + step) for m in marks for step in (0, 1, m) for way in (1, -1)] or _VARIED
    large = [m for m in far if m.denominator == 1 and 0 <= m <= 150] + [Fraction(12), Fraction(31)]
    for trial in range(TRIALS):
        rng = random.Random(trial)
        pools = (
            [_SIMPLE] if trial < 16 else [_VARIED, _SMALL, _SIMPLE, far + _SIMPLE, _SMALL + _SIMPLE]
        )
        counts = [Fraction(k) for k in ([2] if trial < 8 else [1, 2, 3, 3, 4, 5, 0])]
        counts = large if trial > 40 and trial % 7 == 0 else counts
        pool = pools[trial % len(pools)]

        def choose(source: sp.Expr, rng=rng, pool=pool, counts=counts) -> Fraction:  # type: ignore[no-untyped-def]
            options = counts if source in sizes else _SIMPLE if source in places else pool
            for candidates in (options, _VARIED):
                for _ in range(20):
                    if allows(source, value := rng.choice(candidates)):
                        return value
            raise Undefined

        yield Point(choose), rng


@cache
def allows(source: sp.Expr, value: Fraction) -> bool:
    """Tell whether a value meets the assumptions that a symbol or sequence was declared with."""
    number = sp.Rational(value.numerator, value.denominator)
    return all(getattr(number, f"is_{name}") == fact for name, fact in declared(source).items())


def _solve_equations(point: Point, equations: Sequence[Claim], rng: random.Random) -> None:
    """Move the point so that the equations hold, if they are linear in some of its values.

    This is only a proposal. The caller checks every assumption afterwards.
    """

    def gaps() -> sp.Matrix:
        values = [point(c.gap, case) for c in equations for case in point.cases(c)]
        if not all(isinstance(value, Fraction) for value in values):
            raise Undefined
        return sp.Matrix(values)

    if not equations or (start := gaps()).is_zero_matrix:
        return
    movable = [key for key, source in point.sources.items() if not source.is_integer]
    if len(movable) < len(start) or len(start) > 6:
        raise Undefined
    keys, slopes = rng.sample(movable, len(start)), []
    for key in keys:
        point.values[key] += 1
        slopes.append(gaps() - start)
        point.values[key] -= 1
    matrix = sp.Matrix.hstack(*slopes)
    if matrix.det() == 0:
        raise Undefined
    for key, step in zip(keys, matrix.solve(-start), strict=True):
        point.values[key] += Fraction(step.p, step.q)
        if not allows(point.sources[key], point.values[key]):
            raise Undefined
