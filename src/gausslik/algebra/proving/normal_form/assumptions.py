"""Turn what is given into rules and known signs."""

import sympy as sp

from ..claims import Claim
from ..sign_sets import NONNEGATIVE, NONZERO, POSITIVE, REAL, SIGNS, ZERO, Sign, sign_of_product
from ..terms import Impossible
from .context import Context, Scope
from .elementary import is_real, power
from .factorising import divide, factorise
from .known_signs import SHORT_FACT, from_facts, learn, quick_sign, term_sign
from .polynomials import (
    ONE,
    Atom,
    Form,
    add,
    fraction,
    has_denominator,
    is_zero,
    number,
    ordered,
    single,
)
from .signs import never_negative, proved_sign


def assume(ctx: Context, claim: Claim, scope: Scope) -> None:
    left = ctx.form(claim.left, scope)
    form, sign = left - ctx.form(claim.right, scope), SIGNS[claim.relation]
    known = ZERO if is_zero(form) else quick_sign(ctx, form)
    if not scope and known <= REAL and not sign & from_facts(ctx, form, 1, known):
        raise Impossible("the lines have no value where the assumptions hold")
    if claim.relation == "==":
        indices = [a for name, _, _ in claim.spans for a in ctx.form(name, scope).atoms]
        top, below = fraction(form)
        for atom in below:  # E(X) = 1/λ has a value, and so λ is not 0
            if atom.kind == "symbol" and 0 in atom.sign and atom.sign <= REAL:
                learn(ctx, single(atom), NONZERO)
        _solve_for_an_atom(ctx, top, indices, left)
        return
    if claim.relation == "!=" and 2 in known and not is_real(ctx, form):
        return
    if claim.left.is_integer and claim.right.is_integer:  # a > b says that a >= b + 1
        strict = sign & proved_sign(ctx, form) if sign == NONZERO else sign
        if len(strict) == 1:
            learn(ctx, form - number(min(strict)), strict | ZERO)
    learn(ctx, form, sign)
    learn(ctx, divide(ctx, form, ONE) if has_denominator(form) else form, sign)
    if 0 not in sign and len(form) <= SHORT_FACT:
        _learn_factors(ctx, form, sign)


def assume_at(ctx: Context, sequence: sp.IndexedBase, place: Form) -> None:
    """Use an inequality that is given for every entry at one of them, such as x[1]."""
    positive = any(atom.kind == "symbol" and atom.head.is_positive for atom in place.atoms)
    if positive or place.number is not None:
        claims = [c for c in ctx.for_each if c.relation != "==" and c.gap.has(sequence)]
        _assume_each(ctx, claims, place, place, place)


def _assume_each(ctx: Context, claims: list[Claim], place: Form, first: Form, last: Form) -> None:
    """At a place between first and last, use the claims that are given for all of that range."""
    everything, ctx.for_each = ctx.for_each, []  # or reading a claim would use it again
    for claim in claims:
        [(name, low, high), *others] = claim.spans
        if others or low.atoms(sp.Dummy) or high.atoms(sp.Dummy) or high is sp.oo:
            continue
        if never_negative(ctx, first - ctx.form(low), ctx.form(high) - last):
            assume(ctx, claim, {name: place})
    ctx.for_each = everything


def _learn_factors(ctx: Context, form: Form, sign: Sign) -> None:
    """No factor of a product that is not zero is zero, and the last unknown sign follows."""
    c, powers = factorise(ctx, form)
    for atom, exponent in ordered(powers.items()):
        inside = atom.args[0] if atom.kind in ("group", "abs") else single(atom)
        if exponent > 0 and quick_sign(ctx, inside) <= REAL:
            others = frozenset(pair for pair in powers.items() if pair[0] is not atom)
            its = sign_of_product([sign, term_sign(ctx, c, others)]) - ZERO
            odd = exponent % 2 == 1 and atom.kind != "abs" and len(its) == 1
            if not quick_sign(ctx, inside) <= (its := its if odd else NONZERO):
                learn(ctx, inside, its)


def _solve_for_an_atom(ctx: Context, form: Form, indices: list[Atom], left: Form) -> None:
    """Use form == 0 to remove one atom from everything that follows."""

    def preference(atom: Atom) -> tuple[int, bool, int]:
        # Y = mu + eps says what Y is. To remove eps would lose what is declared of it.
        named = bool(ctx.randomness.random) and left == single(atom)
        return len(atom.args) * (atom.kind == "moment"), named, atom.serial

    for atom in sorted(form.atoms, key=preference, reverse=True):
        parts = form.powers_of(atom)
        plain = not atom.power and atom.kind not in ("exp", "constant", "index")
        plain &= bool(atom.free) or atom.kind in ("datum", "moment", "sum")
        plain &= not indices or (atom.kind == "datum" and atom.free.issuperset(indices))
        if plain and parts.keys() <= {0, 1} and proved_sign(ctx, parts[1]) <= NONZERO:
            value = divide(ctx, -parts.get(0, Form()), parts[1])
            for old, rule in ctx.solved.items():
                powers = rule.powers_of(atom).items()
                ctx.solved[old] = add(c * power(ctx, value, number(e)) for e, c in powers)
            ctx.solved[atom] = value
            learn(ctx, value, atom.sign)
            if atom.kind == "symbol" and atom.head.is_integer and atom.head.is_positive:
                learn(ctx, value - ONE, NONNEGATIVE)
            ctx.forms.clear()
            return
    if is_real(ctx, form):
        learn(ctx, form, ZERO)


def enter(ctx: Context, first: Form, last: Form) -> Atom:
    """Return a new index, and note its range and what is given for every value in it."""
    index = ctx.index()
    if not proved_sign(ctx, last - first + ONE) <= NONNEGATIVE:
        if first == ONE:
            ctx.from_one.add(index)
        return index
    start, place = quick_sign(ctx, first), single(index)
    if start <= POSITIVE:
        ctx.from_one.add(index)
    index.sign = POSITIVE if start <= POSITIVE else NONNEGATIVE if start <= ZERO else REAL
    learn(ctx, place - first, NONNEGATIVE)
    learn(ctx, last - place, NONNEGATIVE)
    _assume_each(ctx, ctx.for_each, place, first, last)
    return index
