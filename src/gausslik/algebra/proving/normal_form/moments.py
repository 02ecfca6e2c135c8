"""Expectations, written in joint cumulants.

The first cumulant is the mean and the second is the covariance. The mean of a product is a sum of
products of cumulants, one for each way to group its factors. That suits every assumption: a
cumulant of independent parts is zero, and so is any beyond the second of normal variables.
"""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import combinations, product
from math import factorial
from typing import Any

import sympy as sp
from sympy.utilities.iterables import multiset_partitions

from ..claims import Claim
from ..sign_sets import NONNEGATIVE, REAL, sign_of_sum
from ..terms import Stuck
from .assumptions import assume, enter
from .context import AtomRange, Context, Stated
from .elementary import applied, exp
from .factorising import divide
from .known_signs import quick_sign
from .polynomials import (
    ONE,
    Atom,
    Exponent,
    Form,
    Monomial,
    add,
    multiply,
    ordered,
    rank,
    single,
    term,
)
from .signs import never_negative, proved_sign
from .sums import substitute, summation

MAX_FACTORS = 8


def cumulant(ctx: Context, forms: Sequence[Form]) -> Form:
    """Return the joint cumulant of any forms."""
    if all(_is_factor(ctx, x) for x in forms):
        return _of_factors(ctx, forms)
    ctx.averaging += 1
    try:
        mean = cache(partial(_mean, ctx))
        return add(
            multiply(mean(multiply(forms[k] for k in group)) for group in groups).scaled(
                (-1) ** (len(groups) - 1) * factorial(len(groups) - 1)
            )
            for groups in multiset_partitions(len(forms))
        )
    finally:
        ctx.averaging -= 1


def _is_factor(ctx: Context, form: Form) -> bool:
    if list(form.terms.values()) != [1] or len(form.atoms) != 1:
        return False
    [[(atom, exponent)]] = form.terms
    whole = _copies(atom, exponent)
    return bool(ctx.sources(atom)) and atom.kind not in ("sum", "exp") and whole <= 1


def _mean(ctx: Context, form: Form) -> Form:
    return add(c * _mean_of(ctx, m) for m, c in form.split(ctx.sources).items())


def _mean_of(ctx: Context, monomial: Monomial) -> Form:
    factors: list[Form] = []
    for atom, exponent in ordered(monomial):
        copies = _copies(atom, exponent)
        if atom.kind == "sum" and copies:
            return _mean_inside(ctx, atom, term(1, dict(monomial) | {atom: exponent - 1}))
        factors += [single(atom)] * min(copies, 99) or [term(1, {atom: exponent})]
    if monomial and all(atom.kind == "exp" for atom, _ in monomial):
        power = add(atom.args[0].scaled(exponent) for atom, exponent in monomial)
        if _is_normal(ctx, power):
            spread = cumulant(ctx, [power, power]).scaled(Fraction(1, 2))
            return exp(ctx, cumulant(ctx, [power]) + spread)
    if len(factors) > MAX_FACTORS:
        raise Stuck(f"it takes means of products of up to {MAX_FACTORS} random factors")
    of_factors = cache(partial(_of_factors, ctx))

    @cache
    def mean(factors: tuple[Form, ...]) -> Form:
        """Add up over the groups that the first factor can be in."""
        pieces, others = [], range(1, len(factors))
        for chosen in (c for size in range(len(factors)) for c in combinations(others, size)):
            if joint := of_factors(tuple(factors[k] for k in (0, *chosen))):
                pieces.append(joint * mean(tuple(factors[k] for k in others if k not in chosen)))
        return add(pieces) if factors else ONE

    return mean(tuple(factors))


def _mean_inside(ctx: Context, total: Atom, rest: Form) -> Form:
    """Return the mean of a sum times the rest, term by term."""
    body, *limits = total.args
    ranges = [(enter(ctx, a, b), a, b) for a, b in zip(limits[::2], limits[1::2], strict=True)]
    names = {old: single(new[0]) for old, new in zip(total.head, ranges, strict=True)}
    result = _mean(ctx, substitute(ctx, body, names) * rest)
    for span in reversed(ranges):
        result = summation(ctx, result, *span)
    return result


def _is_normal(ctx: Context, form: Form) -> bool:
    """Tell whether a form is linear in the normal variables, and holds no others."""
    return all(
        len(monomial) == exponent == 1
        and (
            _is_normal(ctx, atom.args[0])
            if atom.kind == "sum"
            else atom.head in ctx.randomness.normal
        )
        for monomial in form.split(ctx.sources)
        for atom, exponent in monomial
    )


def _of_factors(ctx: Context, factors: Sequence[Form]) -> Form:
    """Return the cumulant of powers of random atoms."""
    known = ctx.randomness
    powers = [pair for factor in factors for monomial in factor.terms for pair in monomial]
    sources = [ctx.sources(atom) for atom, _ in powers]
    plain = all(atom.head in known.random and exponent == 1 for atom, exponent in powers)
    names = [{name for name, _ in found} for found in sources]
    if plain and len(factors) > 2 and set().union(*names) <= known.normal:
        return Form()
    same = ONE
    if len(factors) > 1 and known.separates(set().union(*names), plain and len(factors) == 2):
        if not _linked(names):
            return Form()
        places = [place for found in sources for _, place in found if place is not None]
        if all(len(found) == 1 for found in sources) and len(places) == len(factors):
            # Entries of one sequence: the cumulant is zero unless they are the same entry.
            pairs = (pair for place in places for pair in zip(places[0], place, strict=False))
            same = multiply(applied(ctx, sp.KroneckerDelta, pair) for pair in pairs)
            if plain and len(set(map(len, places))) == 1:
                factors = [factors[0]] * len(factors)
    return same and same * _moment(ctx, factors)


def _moment(ctx: Context, factors: Sequence[Form]) -> Form:
    sign = NONNEGATIVE if len(factors) == 2 and factors[0] == factors[1] else REAL
    if len(factors) == 1:
        sign &= sign_of_sum([quick_sign(ctx, factors[0])] * 2)
    args = tuple(sorted(factors, key=lambda factor: list(map(rank, factor.terms))))
    atom = ctx.atom("moment", cumulant, args, sign)
    for stated in ctx.stated:
        if (values := _matched(ctx, stated, atom)) is not None:
            everything = ctx.stated
            ctx.stated = [other for other in everything if other is not stated]
            try:  # without this rule, which E(Y[i]) = E(Y[1]) would apply for ever
                return substitute(ctx, stated.value, values)
            finally:
                ctx.stated = everything
    return ctx.value(atom)


def _matched(ctx: Context, stated: Stated, atom: Atom) -> dict[Atom, Form] | None:
    """Find values of the indices, in their ranges, at which a stated cumulant is this one."""
    if len(stated.atom.args) != len(atom.args):
        return None
    entries = (a for arg in atom.args for a in sorted(arg.atoms, key=hash))
    places = dict.fromkeys(i for a in entries for _, at in ctx.sources(a) for i in at or ())
    for choice in product(places, repeat=len(stated.ranges)):
        pairs = list(zip(stated.ranges, choice, strict=True))
        values = {index: place for (index, _, _), place in pairs}
        args = Counter(substitute(ctx, arg, values) for arg in stated.atom.args)
        if args == Counter(atom.args) and all(
            never_negative(ctx, place - first, last - place) for (_, first, last), place in pairs
        ):
            return values
    return None


def assume_moment(ctx: Context, claim: Claim) -> None:
    """Use a moment that is stated for every value of some indices."""
    limits = [(ctx.form(first), ctx.form(last)) for _, first, last in claim.spans]
    ranges = [(enter(ctx, *ends), *ends) for ends in limits]
    scope = {span[0]: single(new[0]) for span, new in zip(claim.spans, ranges, strict=True)}
    zero = ctx.form(claim.left, scope) - ctx.form(claim.right, scope)
    if zero and not _state(ctx, zero, ranges):
        ctx.for_each.append(claim)
        assume(ctx, claim, {})
    ctx.forms.clear()


def _state(ctx: Context, zero: Form, ranges: Sequence[AtomRange]) -> bool:
    """Solve an equation that holds for all indices for its highest cumulant, if it can."""
    ranges = [span for span in ranges if span[0] in zero.free]
    moments = [atom for atom in zero.atoms if atom.kind == "moment"]
    for atom in sorted(moments, key=lambda atom: (-len(atom.args), -atom.serial)):
        parts = zero.powers_of(atom)
        general = all(index in atom.free for index, _, _ in ranges)
        if general and parts.keys() <= {0, 1} and 0 not in proved_sign(ctx, parts[1]):
            value = divide(ctx, -parts.get(0, Form()), parts[1])
            ctx.stated.append(Stated(atom, ranges, value))
            return True
    return False


def _copies(atom: Atom, exponent: Exponent) -> int:
    """Return how many equal factors a power is, or 0 if it must be taken as a whole."""
    return int(exponent) if exponent > 0 and exponent.denominator == 1 and atom.kind != "exp" else 0


def _linked(groups: list[set[Any]]) -> bool:
    """Tell whether the groups cannot be parted in two with no member in common."""
    reached = set(groups[0])
    for _ in groups:
        reached = reached.union(*(group for group in groups if group & reached))
    return all(group <= reached for group in groups)
