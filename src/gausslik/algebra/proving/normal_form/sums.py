"""Sums and products with symbolic limits.

A sum is split into one sum for each monomial. Constants move outside, the index is shifted and
renamed, and terms are added or removed at the ends until the limits are standard.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import permutations

import sympy as sp

from ...orders import ANY, NONNEGATIVE, POSITIVE, REAL, Sign
from ...terms import Stuck
from .elementary import Elementary
from .forms import (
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
from .signs import sign_of_product, sign_of_sum

Range = tuple[Atom, Form, Form]  # an index, its first value and its last

MAX_WRITTEN_OUT = 60
MAX_NESTED = 4


class Sums(Elementary):
    """Forms of sums and products."""

    # The next layer supplies these.
    cumulant: Callable[[Sequence[Form]], Form]
    keeps_limits: Callable[[Monomial], bool]

    def in_range(self, place: Form, first: Form, last: Form) -> bool:
        gaps = (place - first, last - place)
        return all(self.quick_sign(g) <= NONNEGATIVE or self.sign(g) <= NONNEGATIVE for g in gaps)

    def index(self) -> Atom:
        """Return a new index, of which nothing is known but that it is real."""
        return self.atom("index", object(), sign=REAL)

    def substitute(self, form: Form, values: dict[Atom, Form]) -> Form:
        """Put forms in the place of symbols or indices."""
        changed = form.split(lambda atom: not atom.free.isdisjoint(values))
        return add(
            rest * multiply(self._rebuilt(atom, e, values) for atom, e in ordered(monomial))
            for monomial, rest in changed.items()
        )

    def _rebuilt(self, atom: Atom, exponent: int | Fraction, values: dict[Atom, Form]) -> Form:
        if atom.kind in ("sum", "product"):
            body, ranges = self.opened(atom)
            result = self.substitute(body, values)
            for index, first, last in ranges:
                limits = self.substitute(first, values), self.substitute(last, values)
                result = (self.sum if atom.kind == "sum" else self.product)(result, index, *limits)
            return self.power(result, number(exponent))
        args = tuple(self.substitute(arg, values) for arg in atom.args)
        match atom.kind:
            case "symbol" | "index":
                result = values[atom]
            case "exp":
                return self.exp(args[0].scaled(exponent))
            case "group":
                result = args[0]
            case "log":
                result = self.log(args[0])
            case "abs":
                result = self.absolute(args[0])
            case "power":
                result = self.power(*args)
            case "function":
                result = self.function(atom.head, args)
            case "moment":
                result = self.cumulant(args)
            case _:
                result = self.datum(atom.head, args, atom.sign)
        return self.power(result, number(exponent))

    def datum(self, head: object, args: tuple[Form, ...], sign: Sign) -> Form:
        """Return an entry of a sequence, or a value of an unspecified function."""
        return self.value(self.atom("datum", head, args, sign))

    def opened(self, atom: Atom) -> tuple[Form, list[Range]]:
        """Return the body of a sum or product, with new indices, and their ranges."""
        body, *limits = atom.args
        ranges = [(self.index(), a, b) for a, b in zip(limits[::2], limits[1::2], strict=True)]
        names = {old: single(new[0]) for old, new in zip(atom.head, ranges, strict=True)}
        return self.substitute(body, names), ranges

    def sum(self, body: Form, index: Atom, first: Form, last: Form) -> Form:
        if (terms := self._written_out(body, index, first, last)) is not None:
            return add(terms)
        length, pieces = self.sign(last - first + ONE), []
        for monomial, c in _by_index(body, index).items():
            # The limits are about to move, so what was known of the index no longer holds.
            free = self.index()
            moved = self.substitute(term(1, monomial), {index: single(free)})
            parts = _by_index(moved, free)
            total = add(k * self._sum_of_monomial(m, free, first, last) for m, k in parts.items())
            sign = self.term_sign(Fraction(1), monomial)
            if length <= POSITIVE:
                self.record(total, sign_of_sum([sign, sign]))
            pieces.append(c * total)
        return add(pieces)

    def _written_out(self, body: Form, index: Atom, first: Form, last: Form) -> list[Form] | None:
        length = (last - first + ONE).number
        if length is None or length > MAX_WRITTEN_OUT:
            return None
        if length < 0 or length.denominator != 1:
            raise Stuck("a sum's limits are in the wrong order")
        return [self.substitute(body, {index: first + number(k)}) for k in range(int(length))]

    def _sum_of_monomial(self, monomial: Monomial, index: Atom, first: Form, last: Form) -> Form:
        degree = dict(monomial).get(index, 0)
        if len(monomial) == bool(degree) and degree in range(30):
            return _power_sum(int(degree), last) - _power_sum(int(degree), first - ONE)
        body = term(1, monomial)
        if (picked := self._picked(monomial, index, first, last)) is not None:
            return picked
        if self.keeps_limits(monomial):
            return self._closed("sum", body, [(index, first, last)])
        if first.number is None and all(a.kind == "datum" and e > 0 for a, e in monomial):
            upto = (self._sum_of_monomial(monomial, index, ONE, end) for end in (last, first - ONE))
            return next(upto) - next(upto)
        body, standard, ends = self._standard(body, index, first, last)
        parts = _by_index(body, index)
        sums = []
        for m, c in parts.items():
            picked = self._picked(m, *standard)
            sums.append(c * (self._flat(m, standard) if picked is None else picked))
        return add([*(end.scaled(way) for end, way in ends), *sums])

    def _standard(
        self, body: Form, index: Atom, first: Form, last: Form
    ) -> tuple[Form, Range, list[tuple[Form, int]]]:
        """Return a shifted body, its usual range, and the end terms to add (1) or remove (-1)."""
        shift = number(min(_offsets(body, index), default=0))
        body = self.substitute(body, {index: single(index) - shift})
        first, last = first + shift, last + shift
        start = first - number(first.constant) + ONE
        stop = last if last.number is not None else last - number(last.constant)
        ends = []
        for old, new, way in ((first - ONE, start - ONE, 1), (last, stop, -1)):
            steps = (new - old).constant
            if steps.denominator != 1 or abs(steps) > MAX_WRITTEN_OUT:
                raise Stuck("a sum's limits are too far from the usual ones")
            for k in range(min(int(steps), 0), max(int(steps), 0)):
                end = self.substitute(body, {index: old + number(k + 1)})
                ends.append((end, way if steps > 0 else -way))
        return body, (index, start, stop), ends

    def _picked(self, monomial: Monomial, index: Atom, first: Form, last: Form) -> Form | None:
        """Reduce a sum with a Kronecker delta to the one term that it picks."""
        for atom, exponent in ordered(monomial):
            if atom.head is not sp.KroneckerDelta or exponent < 0:
                continue
            parts = atom.args[0].powers_of(index)
            if parts.keys() - {0} == {1} and (way := parts[1].number) in (1, -1):
                place = parts.get(0, Form()).scaled(-way)
                whole = is_whole(place)
                if whole and index not in place.free and self.in_range(place, first, last):
                    return self.substitute(term(1, monomial), {index: place})
        return None

    def _flat(self, monomial: Monomial, outer: Range) -> Form:
        """Join nested sums into one, so that their order does not matter."""
        if (swapped := self._swapped(monomial, *outer)) is not None:
            return swapped
        body, ranges = ONE, [outer]
        for atom, exponent in ordered(monomial):
            boxed = atom.kind == "sum" and all(outer[0] not in end.free for end in atom.args[1:])
            if boxed and exponent in range(1, MAX_NESTED):
                for _ in range(int(exponent)):
                    inner, more = self.opened(atom)
                    body, ranges = body * inner, ranges + more
            else:
                body *= term(1, {atom: exponent})
        return self._closed("sum", body, ranges)

    def _swapped(self, monomial: Monomial, index: Atom, first: Form, last: Form) -> Form | None:
        """Change the order of a sum over i of i**k times a sum over j from 1 to i."""
        powers = dict(monomial)
        degree = powers.pop(index, 0)
        if first != ONE or degree not in range(10) or list(powers.values()) != [1]:
            return None
        [inner] = powers
        running = inner.kind == "sum" and inner.args[1:] == (ONE, single(index))
        if not running or index in inner.args[0].free:
            return None
        body, [(other, _, _)] = self.opened(inner)
        weight = _power_sum(int(degree), last) - _power_sum(int(degree), single(other) - ONE)
        return self.sum(body * weight, other, ONE, last)

    def _closed(self, kind: str, body: Form, ranges: list[Range]) -> Form:
        """Give the indices standard names, and return the atom."""
        if len(ranges) > MAX_NESTED + 1:
            raise Stuck("too many sums are nested")
        depth = max((atom.depth for atom in body.atoms), default=0)
        names = tuple(self.atom("index", depth + k, sign=REAL) for k in range(len(ranges)))
        if not body.free.isdisjoint(names):
            raise Stuck("the indices of nested sums clash")
        spellings = []
        for order in permutations(ranges):
            renamed = {r[0]: single(name) for r, name in zip(order, names, strict=True)}
            limits = [limit for r in order for limit in r[1:]]
            spellings.append((self.substitute(body, renamed), *limits))
        args = min(spellings, key=lambda forms: [sorted(map(rank, f.terms)) for f in forms])
        sign = self.quick_sign(body)
        if kind == "sum":
            lengths = [self.sign(last - first + ONE) for _, first, last in ranges]
            sign = sign_of_product([sign_of_sum([sign, sign]), *lengths])
        else:
            sign = NONNEGATIVE if sign <= NONNEGATIVE else REAL if sign <= REAL else ANY
        atom = self.atom(kind, names, args, sign)
        atom.free = args[0].free.difference(names).union(*(end.free for end in args[1:]))
        atom.depth = max(atom.depth, depth + len(ranges))
        return self.value(atom)

    def product(self, body: Form, index: Atom, first: Form, last: Form) -> Form:
        if (factors := self._written_out(body, index, first, last)) is not None:
            return multiply(factors)
        length = last - first + ONE
        c, powers = self.factor(body)
        constant, logs, pieces = number(c), [], []
        for atom, exponent in ordered(frozenset(powers.items())):
            piece = term(1, {atom: exponent})
            if index not in atom.free:
                constant *= piece
            elif atom.kind == "exp":
                logs.append(atom.args[0].scaled(exponent))
            elif self.atom_sign(atom, search=True) <= POSITIVE:
                logs.append(self.log(single(atom)).scaled(exponent))
            else:
                whole = exponent.denominator == 1
                inside = single(atom) if whole else piece
                closed = self._product_of(inside, index, first, last)
                pieces.append(self.whole_power(closed, int(exponent) if whole else 1))
        logged = self.exp(self.sum(add(logs), index, first, last))
        return multiply([self.power(constant, length), logged, *pieces])

    def _product_of(self, body: Form, index: Atom, first: Form, last: Form) -> Form:
        free = self.index()
        body = self.substitute(body, {index: single(free)})
        if all(atom.kind == "datum" for atom in body.atoms):
            shifted, (_, start, stop), ends = self._standard(body, free, first, last)
            # A factor may be zero, so one can be taken off the end but never put on.
            if all(way == 1 for _, way in ends) and self.sign(stop - start + ONE) <= NONNEGATIVE:
                whole = self._closed("product", shifted, [(free, start, stop)])
                return multiply([whole, *(end for end, _ in ends)])
        return self._closed("product", body, [(free, first, last)])

    def log_of_atom(self, atom: Atom) -> Form:
        inside = next(iter(atom.args[0].atoms)) if atom.kind == "abs" and atom.power else atom
        if inside.kind != "product":
            return super().log_of_atom(atom)
        body, [limits] = self.opened(inside)
        return self.sum(self.log(self.absolute(body)), *limits)


def _by_index(form: Form, index: Atom) -> dict[Monomial, Form]:
    return form.split(lambda atom: index in atom.free)


def _power_sum(degree: int, last: Form) -> Form:
    """Return 1**degree + ... + last**degree, by Faulhaber's formula."""
    if degree == 0:
        return last
    t = sp.Dummy()
    total = sp.Poly(
        (sp.bernoulli(degree + 1, t + 1) - sp.bernoulli(degree + 1, 1)) / (degree + 1), t
    )
    return add((last ** int(k)).scaled(Fraction(c.p, c.q)) for (k,), c in total.terms())


def _offsets(form: Form, index: Atom) -> list[Fraction]:
    """List the whole numbers c for which index + c is a subscript in the form."""
    found = []
    for atom in form.atoms:
        for arg in atom.args:
            offset = (arg - single(index)).number
            if (
                atom.kind != "sum"
                and atom.head is not sp.KroneckerDelta
                and offset is not None
                and offset.denominator == 1
            ):
                found.append(offset)
            else:
                found += _offsets(arg, index)
    return found
