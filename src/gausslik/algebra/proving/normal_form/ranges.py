"""Read a sum or a product: check its limits, and what its term needs if it may be empty."""

import sympy as sp

from ..claims import Claim
from ..sign_sets import ANY, NONNEGATIVE, POSITIVE, ZERO, Sign, one_sided, sign_of_product
from ..terms import Cases, Multiplied, Over, Stuck, Summed
from .assumptions import enter
from .context import Context, Scope
from .known_signs import learn, quick_sign
from .polynomials import ONE, Atom, Form, nested, number, single
from .series import closed_form
from .signs import proved_atom_sign, proved_sign
from .sums import product_form, summation


def sum_or_product(ctx: Context, expr: Over, scope: Scope) -> Form:
    summand, name, low, high = expr.args
    if high is sp.oo:
        return _series(ctx, expr, scope)
    first, last = ctx.form(low, scope), ctx.form(high, scope)
    length = proved_sign(ctx, last - first + ONE)
    # A limit such as m[i] is a whole number wherever the sum has a value.
    if not (low.is_integer and (high.is_integer or low.is_Integer and high.is_Indexed)):
        raise Stuck("the limits of a sum may not be whole numbers")
    if not length <= NONNEGATIVE and not _counts_up(ctx, last - first + ONE):
        raise Stuck("the limits of a sum may be in the wrong order")
    if length == ZERO:
        return number(int(isinstance(expr, Multiplied)))
    if (
        ctx.closes
        and length <= NONNEGATIVE
        and (closed := _closed_form(ctx, expr, scope)) is not None
    ):
        return closed
    before = dict(ctx.known)
    index = enter(ctx, first, last)
    body = ctx.form(summand, scope | {name: single(index)})
    sign = quick_sign(ctx, body)
    if not length <= POSITIVE:
        _forget(ctx, before, index)
    if 0 in length and _may_vanish(ctx, body, index, last - first):
        reason = "a sum may be empty just where its term divides by zero"
        if not scope.keys().isdisjoint((high - low).free_symbols):
            raise Stuck(reason)
        raise Cases(reason, Claim(low - 1, "==", high), Claim(low - 1, "!=", high))
    if isinstance(expr, Multiplied):
        return product_form(ctx, body, index, first, last)
    result = summation(ctx, body, index, first, last)
    if not one_sided(sign) and ctx.bounds:
        sign = proved_sign(ctx, body)
    if one_sided(sign):
        learn(ctx, result, sign_of_product([sign, length]))
    return result


def _closed_form(ctx: Context, expr: Over, scope: Scope) -> Form | None:
    if not isinstance(expr, Summed):
        return None
    closed = closed_form(expr, lambda part: proved_sign(ctx, ctx.form(part, scope)))
    return None if closed is None else ctx.form(closed, scope)


def _series(ctx: Context, expr: Over, scope: Scope) -> Form:
    if not expr.args[2].is_integer or (closed := _closed_form(ctx, expr, scope)) is None:
        raise Stuck("it sums only the exponential series, and a geometric one that converges")
    return closed


def _may_vanish(ctx: Context, body: Form, index: Atom, length: Form) -> bool:
    """Tell whether a term has a constant divisor that may be zero when its sum is empty."""
    tied = set(length.free)
    for _ in ctx.facts:
        linked = [fact.free for fact in ctx.facts if not tied.isdisjoint(fact.free - {index})]
        if tied.issuperset(more := frozenset().union(*linked)):
            break
        tied |= more
    divisors = {a for form in nested(body) for m in form.terms for a, e in m if e < 0}
    return any(
        index not in atom.free and 0 in proved_atom_sign(ctx, atom)
        for atom in divisors
        if not tied.isdisjoint(atom.free)
    )


def _forget(ctx: Context, known: dict[Form, Sign], index: Atom) -> None:
    """Drop strict signs met inside a sum that may be empty: its term need not be defined."""
    for form, sign in ctx.known.items():
        if index not in form.free and sign != known.get(form):
            ctx.known[form] = (sign | ZERO) & known.get(form, ANY)


def _counts_up(ctx: Context, length: Form) -> bool:
    """Tell whether a range runs forwards whenever its symbols are 1 or more.

    sympy gives a backward sum a meaning under which the rules here still hold. Most readers
    would call it empty, so a claim that rests on the difference is left undecided.
    """
    rising = all(c > 0 and e > 0 for m, c in length.terms.items() for _, e in m)
    plain = all(atom.kind == "symbol" or atom in ctx.from_one for atom in length.atoms)
    return rising and plain and sum(length.terms.values()) >= 0
