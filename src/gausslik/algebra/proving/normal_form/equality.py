"""Prove two forms equal, where multiplying out is not enough."""

import sympy as sp

from ..sign_sets import POSITIVE, REAL
from .context import Context
from .elementary import joined_powers, log
from .factorising import divide
from .polynomials import (
    ONE,
    Form,
    add,
    fraction,
    has_denominator,
    is_zero,
    multiply,
    number,
    ordered,
    single,
    term,
)
from .signs import proved_sign
from .sums import substitute


def equal(ctx: Context, left: Form, right: Form) -> bool:
    """Try to prove that two forms are equal."""
    difference = left - right
    if _vanishes(ctx, difference) or _termwise_zero(ctx, difference):
        return True
    powers = any(atom.kind == "power" for atom in difference.atoms)
    if powers and _vanishes(ctx, joined_powers(ctx, fraction(difference)[0])):
        return True
    if _zero_either_way(ctx, difference):
        return True
    if not any(atom.kind in ("exp", "group") for atom in difference.atoms):
        return False
    positive = all(proved_sign(ctx, side) <= POSITIVE for side in (left, right))
    return positive and is_zero(log(ctx, left) - log(ctx, right))


def _zero_either_way(ctx: Context, form: Form) -> bool:
    """Prove a form with a Kronecker delta zero, where the two indices differ and where not."""
    deltas = [atom for atom in form.atoms if atom.head is sp.KroneckerDelta]
    if not deltas:
        return is_zero(form)
    ctx.budget.spend(len(form))
    delta = min(deltas, key=hash)
    parts = form.powers_of(delta)
    if not parts.keys() <= {0, 1} or not _zero_either_way(ctx, parts.get(0, Form())):
        return False
    for atom in sorted(delta.args[0].atoms, key=hash):
        rest = delta.args[0].powers_of(atom)
        if atom.kind == "symbol" and rest.keys() <= {0, 1} and (c := rest[1].number):
            value = rest.get(0, Form()).scaled(-1 / c)
            if atom not in value.free:
                return _zero_either_way(ctx, substitute(ctx, parts[1], {atom: value}))
    return False


def _termwise_zero(ctx: Context, form: Form) -> bool:
    """Put sums of fractions back under one sign, where their terms can cancel."""
    hard = [a for a in form.atoms if a.kind == "sum" and _is_ambiguous(a.args[0])]
    if not hard or len(limits := min(hard, key=lambda a: a.serial).args[1:]) != 2:
        return False
    length = limits[1] - limits[0] + ONE
    index, pieces = single(ctx.index()), []
    for monomial, c in form.terms.items():
        sums = [
            a for a, e in ordered(monomial) if a.kind == "sum" and a.args[1:] == limits and e >= 1
        ]
        if sums:
            atom = next((a for a in sums if a in hard), sums[0])
            body = substitute(ctx, atom.args[0], {atom.head[0]: index})
            pieces.append(term(c, dict(monomial) | {atom: dict(monomial)[atom] - 1}) * body)
        elif proved_sign(ctx, length) <= POSITIVE:
            pieces.append(divide(ctx, term(c, monomial), length))
        else:
            return False
    return _vanishes(ctx, add(pieces))


def _is_ambiguous(form: Form) -> bool:
    return has_denominator(form) or any(atom.head is sp.sign for atom in form.atoms)


def _vanishes(ctx: Context, form: Form) -> bool:
    """Prove a form zero, if need be by taking u > 0, u < 0 and u = 0 in turn for a sign(u)."""
    ctx.budget.spend(len(form))
    top, below = fraction(form)
    signs = [atom for atom in top.atoms if atom.head is sp.sign and atom.sign <= REAL]
    if not signs:
        return not top
    sign = min(signs, key=lambda atom: atom.serial)
    [u] = sign.args
    sizes = [a for a in top.atoms | below.keys() if a.kind == "abs" and a.power and a.args == (u,)]

    def case(value: int) -> Form | None:
        values = {sign: number(value)} | dict.fromkeys(sizes, u.scaled(value))
        parts = top.split(values.__contains__).items()
        if any(e.denominator != 1 for monomial, _ in parts for _, e in monomial):
            return None
        return add(c * multiply(values[a] ** int(e) for a, e in m) for m, c in parts)

    possible = (1, -1) if any(size in below for size in sizes) else (1, -1, 0)
    return all((rest := case(value)) is not None and _vanishes(ctx, rest) for value in possible)
