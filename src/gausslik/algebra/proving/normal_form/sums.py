"""Sums and products with symbolic limits.

A sum is split into one sum for each monomial. Constants move outside, the index is shifted and
renamed, and terms are added or removed at the ends until the limits are standard.
"""

from fractions import Fraction
from functools import cache
from itertools import permutations

import sympy as sp

from ..sign_sets import ANY, NONNEGATIVE, POSITIVE, REAL, sign_of_product, sign_of_sum
from ..terms import Stuck
from .context import AtomRange, Context
from .elementary import absolute, applied, exp, log, power
from .factorising import factorise, whole_power
from .known_signs import quick_sign, record, term_sign
from .polynomials import (
    ONE,
    Atom,
    Form,
    Monomial,
    add,
    is_whole,
    multiply,
    number,
    ordered,
    rank,
    single,
    term,
)
from .signs import never_negative, proved_atom_sign, proved_sign

MAX_WRITTEN_OUT = 60
MAX_NESTED = 4


def substitute(ctx: Context, form: Form, values: dict[Atom, Form]) -> Form:
    """Put forms in the place of symbols or indices."""
    ctx.budget.spend(2 + len(form))
    changed = form.split(lambda atom: not atom.free.isdisjoint(values))
    return add(
        rest * multiply(_rebuilt(ctx, atom, e, values) for atom, e in ordered(monomial))
        for monomial, rest in changed.items()
    )


def _rebuilt(ctx: Context, atom: Atom, exponent: int | Fraction, values: dict[Atom, Form]) -> Form:
    if atom.kind in ("sum", "product"):
        body, ranges = _opened(ctx, atom)
        result = substitute(ctx, body, values)
        close = summation if atom.kind == "sum" else product_form
        for index, first, last in ranges:
            limits = substitute(ctx, first, values), substitute(ctx, last, values)
            result = close(ctx, result, index, *limits)
        return power(ctx, result, number(exponent))
    args = tuple(substitute(ctx, arg, values) for arg in atom.args)
    match atom.kind:
        case "symbol" | "index":
            result = values[atom]
        case "exp":
            return exp(ctx, args[0].scaled(exponent))
        case "group":
            result = args[0]
        case "log":
            result = log(ctx, args[0])
        case "abs":
            result = absolute(ctx, args[0])
        case "power":
            result = power(ctx, *args)
        case "function":
            result = applied(ctx, atom.head, args)
        case "moment":
            result = atom.head(ctx, args)  # the rule that made it
        case _:
            result = ctx.datum(atom.head, args, atom.sign)
    return power(ctx, result, number(exponent))


def _opened(ctx: Context, atom: Atom) -> tuple[Form, list[AtomRange]]:
    """Return the body of a sum or product, with new indices, and their ranges."""
    body, *limits = atom.args
    ranges = [(ctx.index(), a, b) for a, b in zip(limits[::2], limits[1::2], strict=True)]
    names = {old: single(new[0]) for old, new in zip(atom.head, ranges, strict=True)}
    return substitute(ctx, body, names), ranges


def summation(ctx: Context, body: Form, index: Atom, first: Form, last: Form) -> Form:
    if (terms := _written_out(ctx, body, index, first, last)) is not None:
        return add(terms)
    length, pieces = proved_sign(ctx, last - first + ONE), []
    for monomial, c in _by_index(body, index).items():
        # The limits are about to move, so what was known of the index no longer holds.
        free = ctx.index()
        moved = substitute(ctx, term(1, monomial), {index: single(free)})
        parts = _by_index(moved, free)
        total = add(k * _sum_of_monomial(ctx, m, free, first, last) for m, k in parts.items())
        sign = term_sign(ctx, Fraction(1), monomial)
        if length <= POSITIVE:
            record(ctx, total, sign_of_sum([sign, sign]))
        pieces.append(c * total)
    return add(pieces)


def _written_out(
    ctx: Context, body: Form, index: Atom, first: Form, last: Form
) -> list[Form] | None:
    length = (last - first + ONE).number
    if length is None or length > MAX_WRITTEN_OUT:
        return None
    if length < 0 or length.denominator != 1:
        raise Stuck("a sum's limits are in the wrong order")
    return [substitute(ctx, body, {index: first + number(k)}) for k in range(int(length))]


def _sum_of_monomial(
    ctx: Context, monomial: Monomial, index: Atom, first: Form, last: Form
) -> Form:
    degree = dict(monomial).get(index, 0)
    if len(monomial) == bool(degree) and degree in range(30):
        return _power_sum(int(degree), last) - _power_sum(int(degree), first - ONE)
    body = term(1, monomial)
    if (picked := _picked(ctx, monomial, index, first, last)) is not None:
        return picked
    if ctx.averaging and any(ctx.sources(atom) for atom, _ in monomial):
        # A shifted sum would bring in entries, such as Y[n + 1], of which nothing is stated.
        return _closed(ctx, "sum", body, [(index, first, last)])
    if first.number is None and all(a.kind == "datum" and e > 0 for a, e in monomial):
        upto = (_sum_of_monomial(ctx, monomial, index, ONE, end) for end in (last, first - ONE))
        return next(upto) - next(upto)
    body, standard, ends = _standard(ctx, body, index, first, last)
    parts = _by_index(body, index)
    sums = []
    for m, c in parts.items():
        picked = _picked(ctx, m, *standard)
        sums.append(c * (_flat(ctx, m, standard) if picked is None else picked))
    return add([*(end.scaled(way) for end, way in ends), *sums])


def _standard(
    ctx: Context, body: Form, index: Atom, first: Form, last: Form
) -> tuple[Form, AtomRange, list[tuple[Form, int]]]:
    """Return a shifted body, its usual range, and the end terms to add (1) or remove (-1)."""
    shift = number(min(_offsets(body, index), default=0))
    body = substitute(ctx, body, {index: single(index) - shift})
    first, last = first + shift, last + shift
    start = first - number(first.constant) + ONE
    stop = last if last.number is not None else last - number(last.constant)
    ends = []
    for old, new, way in ((first - ONE, start - ONE, 1), (last, stop, -1)):
        steps = (new - old).constant
        if steps.denominator != 1 or abs(steps) > MAX_WRITTEN_OUT:
            raise Stuck("a sum's limits are too far from the usual ones")
        for k in range(min(int(steps), 0), max(int(steps), 0)):
            end = substitute(ctx, body, {index: old + number(k + 1)})
            ends.append((end, way if steps > 0 else -way))
    return body, (index, start, stop), ends


def _picked(ctx: Context, monomial: Monomial, index: Atom, first: Form, last: Form) -> Form | None:
    """Reduce a sum with a Kronecker delta to the one term that it picks."""
    for atom, exponent in ordered(monomial):
        if atom.head is not sp.KroneckerDelta or exponent < 0:
            continue
        parts = atom.args[0].powers_of(index)
        if parts.keys() - {0} == {1} and (way := parts[1].number) in (1, -1):
            place = parts.get(0, Form()).scaled(-way)
            fixed = is_whole(place) and index not in place.free
            if fixed and never_negative(ctx, place - first, last - place):
                return substitute(ctx, term(1, monomial), {index: place})
    return None


def _flat(ctx: Context, monomial: Monomial, outer: AtomRange) -> Form:
    """Join nested sums into one, so that their order does not matter."""
    if (swapped := _swapped(ctx, monomial, *outer)) is not None:
        return swapped
    body, ranges = ONE, [outer]
    for atom, exponent in ordered(monomial):
        boxed = atom.kind == "sum" and all(outer[0] not in end.free for end in atom.args[1:])
        if boxed and exponent in range(1, MAX_NESTED):
            for _ in range(int(exponent)):
                inner, more = _opened(ctx, atom)
                body, ranges = body * inner, ranges + more
        else:
            body *= term(1, {atom: exponent})
    return _closed(ctx, "sum", body, ranges)


def _swapped(ctx: Context, monomial: Monomial, index: Atom, first: Form, last: Form) -> Form | None:
    """Change the order of a sum over i of i**k times a sum over j from 1 to i."""
    powers = dict(monomial)
    degree = powers.pop(index, 0)
    if first != ONE or degree not in range(10) or list(powers.values()) != [1]:
        return None
    [inner] = powers
    running = inner.kind == "sum" and inner.args[1:] == (ONE, single(index))
    if not running or index in inner.args[0].free:
        return None
    body, [(other, _, _)] = _opened(ctx, inner)
    weight = _power_sum(int(degree), last) - _power_sum(int(degree), single(other) - ONE)
    return summation(ctx, body * weight, other, ONE, last)


def _closed(ctx: Context, kind: str, body: Form, ranges: list[AtomRange]) -> Form:
    """Give the indices standard names, and return the atom."""
    if len(ranges) > MAX_NESTED + 1:
        raise Stuck("too many sums are nested")
    depth = max((atom.depth for atom in body.atoms), default=0)
    names = tuple(ctx.atom("index", depth + k, sign=REAL) for k in range(len(ranges)))
    if not body.free.isdisjoint(names):
        raise Stuck("the indices of nested sums clash")
    spellings = []
    for order in permutations(ranges):
        renamed = {r[0]: single(name) for r, name in zip(order, names, strict=True)}
        limits = [limit for r in order for limit in r[1:]]
        spellings.append((substitute(ctx, body, renamed), *limits))
    args = min(spellings, key=lambda forms: [sorted(map(rank, f.terms)) for f in forms])
    sign = quick_sign(ctx, body)
    if kind == "sum":
        lengths = [proved_sign(ctx, last - first + ONE) for _, first, last in ranges]
        sign = sign_of_product([sign_of_sum([sign, sign]), *lengths])
    else:
        sign = NONNEGATIVE if sign <= NONNEGATIVE else REAL if sign <= REAL else ANY
    atom = ctx.atom(kind, names, args, sign)
    atom.free = args[0].free.difference(names).union(*(end.free for end in args[1:]))
    atom.depth = max(atom.depth, depth + len(ranges))
    if kind == "product":
        atom.log = lambda: _log_of_product(ctx, atom)
    return ctx.value(atom)


def product_form(ctx: Context, body: Form, index: Atom, first: Form, last: Form) -> Form:
    if (factors := _written_out(ctx, body, index, first, last)) is not None:
        return multiply(factors)
    length = last - first + ONE
    c, powers = factorise(ctx, body)
    constant, logs, pieces = number(c), [], []
    for atom, exponent in ordered(powers.items()):
        piece = term(1, {atom: exponent})
        if index not in atom.free:
            constant *= piece
        elif atom.kind == "exp":
            logs.append(atom.args[0].scaled(exponent))
        elif proved_atom_sign(ctx, atom) <= POSITIVE:
            logs.append(log(ctx, single(atom)).scaled(exponent))
        else:
            whole = exponent.denominator == 1
            inside = single(atom) if whole else piece
            closed = _product_of(ctx, inside, index, first, last)
            pieces.append(whole_power(ctx, closed, int(exponent) if whole else 1))
    logged = exp(ctx, summation(ctx, add(logs), index, first, last))
    return multiply([power(ctx, constant, length), logged, *pieces])


def _product_of(ctx: Context, body: Form, index: Atom, first: Form, last: Form) -> Form:
    free = ctx.index()
    body = substitute(ctx, body, {index: single(free)})
    if all(atom.kind == "datum" for atom in body.atoms):
        shifted, (_, start, stop), ends = _standard(ctx, body, free, first, last)
        # A factor may be zero, so one can be taken off the end but never put on.
        if all(way == 1 for _, way in ends) and proved_sign(ctx, stop - start + ONE) <= NONNEGATIVE:
            whole = _closed(ctx, "product", shifted, [(free, start, stop)])
            return multiply([whole, *(end for end, _ in ends)])
    return _closed(ctx, "product", body, [(free, first, last)])


def _log_of_product(ctx: Context, atom: Atom) -> Form:
    body, [limits] = _opened(ctx, atom)
    return summation(ctx, log(ctx, absolute(ctx, body)), *limits)


def _by_index(form: Form, index: Atom) -> dict[Monomial, Form]:
    return form.split(lambda atom: index in atom.free)


def _power_sum(degree: int, last: Form) -> Form:
    """Return 1**degree + ... + last**degree, by Faulhaber's formula."""
    if degree == 0:
        return last
    return add((last**k).scaled(c) for k, c in _faulhaber(degree))


@cache
def _faulhaber(degree: int) -> list[tuple[int, Fraction]]:
    t = sp.Dummy()
    total = (sp.bernoulli(degree + 1, t + 1) - sp.bernoulli(degree + 1, 1)) / (degree + 1)
    return [(int(k), Fraction(c.p, c.q)) for (k,), c in sp.Poly(total, t).terms()]


def _offsets(form: Form, index: Atom) -> list[Fraction]:
    """List the whole numbers c for which index + c is a subscript in the form."""
    found = []
    for atom in form.atoms:
        atom.budget.spend(1)
        for arg in atom.args:
            offset = (arg - single(index)).number
            subscript = atom.kind != "sum" and atom.head is not sp.KroneckerDelta
            if subscript and offset is not None and offset.denominator == 1:
                found.append(offset)
            else:
                found += _offsets(arg, index)
    return found
