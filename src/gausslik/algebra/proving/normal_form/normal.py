"""Turn sympy expressions into normal forms, under assumptions."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import sympy as sp
from sympy.core.function import AppliedUndef

from ...orders import ANY, NONNEGATIVE, NONZERO, POSITIVE, REAL, SIGNS, ZERO, Sign
from ...terms import (
    Cases,
    Claim,
    Corner,
    Cumulant,
    Impossible,
    Multiplied,
    Over,
    Reciprocal,
    Stuck,
    Summed,
    declared,
)
from .forms import (
    ONE,
    Atom,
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
from .moments import Moments
from .series import closed_form
from .signs import SHORT_FACT, one_sided, sign_of_power, sign_of_product, sign_of_sum

Scope = dict[sp.Symbol, Form]


class Normaliser(Moments):
    """Everything that is known during the proof of one step."""

    def __init__(
        self, given: Sequence[Claim] = (), *, bounds: bool = False, closes: bool = False
    ) -> None:
        super().__init__()
        self.bounds = bounds  # whether to note log u <= u - 1 and the like, for an inequality
        self.closes = closes  # whether to give a finite geometric or binomial sum its closed form
        self._forms: dict[sp.Expr, Form] = {}
        self._met: set[sp.Indexed] = set()
        self._from_one: set[Atom] = set()  # the indices that start at 1 or later
        self._for_each = [c for c in given if c.spans and not _states_moment(c)]
        for moment in (m for claim in given for m in claim.gap.atoms(Cumulant)):
            self.randomness = moment.randomness
        for claim in sorted(
            given, key=lambda c: (c.relation != "==", _states_moment(c), len(c.spans))
        ):
            if claim.spans and _states_moment(claim):
                self._state(claim)
            elif not any(isinstance(index, sp.Dummy) for index, _, _ in claim.spans):
                self._assume(claim, {})
        # A log or a root that was read before a sign was known may now split further.
        self._forms = {e: form for e, form in self._forms.items() if not _needs_signs(form)}

    def _state(self, claim: Claim) -> None:
        limits = [(self.form(first), self.form(last)) for _, first, last in claim.spans]
        ranges = [(self.enter(*ends), *ends) for ends in limits]
        scope = {span[0]: single(new[0]) for span, new in zip(claim.spans, ranges, strict=True)}
        zero = self.form(claim.left, scope) - self.form(claim.right, scope)
        if zero and not self.state(zero, ranges):
            self._for_each.append(claim)
            self._assume(claim, {})
        self._forms.clear()

    def _assume(self, claim: Claim, scope: Scope) -> None:
        left = self.form(claim.left, scope)
        form, sign = left - self.form(claim.right, scope), SIGNS[claim.relation]
        known = ZERO if is_zero(form) else self.quick_sign(form)
        if not scope and known <= REAL and not sign & self._from_facts(form, 1, known):
            raise Impossible("the lines have no value where the assumptions hold")
        if claim.relation == "==":
            indices = [a for name, _, _ in claim.spans for a in self.form(name, scope).atoms]
            self._solve_for_an_atom(fraction(form)[0], indices, left)
            return
        if claim.relation == "!=" and 2 in known and not self.is_real(form):
            return
        if _whole(claim.left) and _whole(claim.right):  # a > b says that a >= b + 1
            strict = sign & self.sign(form) if sign == NONZERO else sign
            if len(strict) == 1:
                self.learn(form - number(min(strict)), strict | ZERO)
        self.learn(form, sign)
        self.learn(self.divide(form, ONE) if has_denominator(form) else form, sign)
        if 0 not in sign and len(form) <= SHORT_FACT:
            self._learn_factors(form, sign)

    def _learn_factors(self, form: Form, sign: Sign) -> None:
        """No factor of a product that is not zero is zero, and the last unknown sign follows."""
        c, powers = self.factor(form)
        for atom, exponent in ordered(frozenset(powers.items())):
            inside = atom.args[0] if atom.kind in ("group", "abs") else single(atom)
            if exponent > 0 and self.quick_sign(inside) <= REAL:
                others = frozenset(pair for pair in powers.items() if pair[0] is not atom)
                its = sign_of_product([sign, self.term_sign(c, others)]) - ZERO
                odd = exponent % 2 == 1 and atom.kind != "abs" and len(its) == 1
                if not self.quick_sign(inside) <= (its := its if odd else NONZERO):
                    self.learn(inside, its)

    def _solve_for_an_atom(self, form: Form, indices: list[Atom], left: Form) -> None:
        """Use form == 0 to remove one atom from everything that follows."""

        def preference(atom: Atom) -> tuple[int, bool, int]:
            # Y = mu + eps says what Y is. To remove eps would lose what is declared of it.
            named = bool(self.randomness.random) and left == single(atom)
            return len(atom.args) * (atom.kind == "moment"), named, atom.serial

        for atom in sorted(form.atoms, key=preference, reverse=True):
            parts = form.powers_of(atom)
            plain = not atom.power and atom.kind not in ("exp", "constant", "index")
            plain &= bool(atom.free) or atom.kind in ("datum", "moment", "sum")
            plain &= not indices or (atom.kind == "datum" and atom.free.issuperset(indices))
            if plain and parts.keys() <= {0, 1} and self.sign(parts[1]) <= NONZERO:
                value = self.divide(-parts.get(0, Form()), parts[1])
                for old, rule in self.rules.items():
                    powers = rule.powers_of(atom).items()
                    self.rules[old] = add(c * self.power(value, number(e)) for e, c in powers)
                self.rules[atom] = value
                self.learn(value, atom.sign)
                if atom.kind == "symbol" and atom.head.is_integer and atom.head.is_positive:
                    self.learn(value - ONE, NONNEGATIVE)
                self._forms.clear()
                return
        if self.is_real(form):
            self.learn(form, ZERO)

    def symbol(self, symbol: sp.Symbol) -> Atom:
        new = ("symbol", symbol) not in self.atoms
        atom = self.atom("symbol", symbol, sign=_declared_sign(symbol))
        if new and symbol.is_integer and symbol.is_positive:
            self.learn(single(atom) - ONE, NONNEGATIVE)
        return atom

    def form(self, expr: sp.Expr, scope: Scope | None = None) -> Form:
        """Return the normal form. ``scope`` holds the indices of the enclosing sums."""
        if scope and not expr.free_symbols.isdisjoint(scope):
            return self._convert(expr, scope)
        if expr not in self._forms:
            self._forms[expr] = self._convert(expr, {})
        return self._forms[expr]

    def _convert(self, expr: sp.Expr, scope: Scope) -> Form:
        if expr.is_Rational:
            return number(Fraction(expr.p, expr.q))
        if expr is sp.E:
            return self.exp(ONE)
        if isinstance(expr, sp.NumberSymbol):
            return single(self.atom("constant", expr, sign=POSITIVE))
        if isinstance(expr, sp.Symbol):
            return scope[expr] if expr in scope else self.value(self.symbol(expr))
        if isinstance(expr, Over):
            return self._over(expr, scope)
        if isinstance(expr, Cumulant):
            return self._average(expr, scope)
        if isinstance(expr, sp.sin | sp.cos) and (wide := _by_angle_sums(expr)) != expr:
            return self.form(wide, scope)
        if isinstance(expr, sp.Indexed):
            subscripts = tuple(self.form(index, scope) for index in expr.indices)
            if not scope and expr not in self._met:
                self._met.add(expr)
                self._assume_at(expr.base, subscripts[0])
            return self.datum(expr.base, subscripts, _declared_sign(expr))
        known = isinstance(expr, sp.Add | sp.Mul | sp.Pow | sp.Function | sp.Max | sp.Min)
        if not known or not all(isinstance(arg, sp.Expr) for arg in expr.args):
            raise Stuck(f"it has no rule for {type(expr).__name__}")
        args = [self.form(arg, scope) for arg in expr.args]
        if isinstance(expr, sp.Add):
            return self._noted(add(args), sign_of_sum(map(self.quick_sign, args)))
        if isinstance(expr, sp.Mul):
            return self._noted(multiply(args), sign_of_product(map(self.quick_sign, args)))
        if isinstance(expr, sp.Pow):
            fixed = args[1].number
            if fixed is None or fixed.denominator > 1:
                self._keep_sign(args[0])
            sign = sign_of_power(self.quick_sign(args[0]), fixed) if fixed else ANY
            return self._noted(self.power(*args), sign)
        if isinstance(expr, AppliedUndef):
            return self.datum(expr.func, tuple(args), _declared_sign(expr))
        return self._apply(expr.func, args)

    def _assume_at(self, sequence: sp.IndexedBase, place: Form) -> None:
        """Use an inequality that is given for every entry at one of them, such as x[1]."""
        if place.number is None and not any(
            a.head.is_positive for a in place.atoms if a.kind == "symbol"
        ):
            return
        claims, self._for_each = self._for_each, []
        for claim in claims:
            [(name, low, high), *others] = claim.spans
            fits = claim.relation != "==" and not others and claim.gap.has(sequence)
            fixed = not (low.atoms(sp.Dummy) or high.atoms(sp.Dummy) or high is sp.oo)
            if fits and fixed and self.in_range(place, self.form(low), self.form(high)):
                self._assume(claim, {name: place})
        self._for_each = claims

    def _average(self, expr: Cumulant, scope: Scope) -> Form:
        self.randomness = expr.randomness
        outside, self._forms = self._forms, {}
        self.averaging += 1
        try:
            args = [self.form(arg, scope) for arg in expr.args]
        finally:
            self.averaging -= 1
            self._forms = outside
        result = self.cumulant(args)
        if self.bounds and len(args) == 1 and one_sided(sign := self.sign(args[0])):
            self.learn(result, sign)
        if self.bounds and len(args) == 2 and args[0] == args[1]:
            self.learn(result, NONNEGATIVE)
        return result

    def _noted(self, form: Form, sign: Sign) -> Form:
        if len(form) > 1 or has_denominator(form):
            self.record(form, sign)
        return form

    def _keep_sign(self, form: Form) -> None:
        """Let the factors of a form that is about to be split share what is known of it."""
        if len(form) > 1 and has_denominator(form):
            self.learn(form, self.quick_sign(form))

    def _apply(self, head: type, args: list[Form]) -> Form:
        if head is sp.log and len(args) == 1:
            self._keep_sign(args[0])
            result = self.log(args[0])
            if self.quick_sign(args[0]) <= NONNEGATIVE and self.bounds:
                self.learn(args[0] - ONE - result, NONNEGATIVE)
            return result
        if head is sp.exp:
            result = self.exp(args[0])
            if self.quick_sign(args[0]) <= REAL:
                self.record(result, POSITIVE)
                if self.bounds:
                    self.learn(result - ONE - args[0], NONNEGATIVE)
            return result
        if head is sp.tan:
            return self.divide(*(self.function(part, tuple(args)) for part in (sp.sin, sp.cos)))
        if head is Reciprocal:
            if 0 in self.sign(args[0]):
                raise Stuck("to differentiate a product, it must know that no factor is zero")
            return self.whole_power(args[0], -1)
        if head is Corner:
            if is_zero(args[0]):
                raise Stuck("an absolute value has no derivative at its corner")
            return self.function(sp.sign, tuple(args))
        if head is sp.Abs:
            return self._noted(self.absolute(args[0]), NONNEGATIVE)
        if head is sp.loggamma and self.sign(args[0]) <= POSITIVE:
            return self.log(self.gamma(args[0]))
        if head is sp.factorial:
            return self.gamma(args[0] + ONE)
        if head in (sp.Max, sp.Min) and all(map(self.is_real, args)):
            result = args[0]
            for arg in args[1:]:
                gap = self.absolute(result - arg).scaled(1 if head is sp.Max else -1)
                result = (result + arg + gap).scaled(Fraction(1, 2))
            return result
        return self.function(head, tuple(args))

    def _over(self, expr: Over, scope: Scope) -> Form:
        summand, name, low, high = expr.args
        if high is sp.oo:
            return self._series(expr, scope)
        first, last = self.form(low, scope), self.form(high, scope)
        length = self.sign(last - first + ONE)
        # A limit such as m[i] is a whole number wherever the sum has a value.
        if not (_whole(low) and (_whole(high) or low.is_Integer and high.is_Indexed)):
            raise Stuck("the limits of a sum may not be whole numbers")
        if not length <= NONNEGATIVE and not self._counts_up(last - first + ONE):
            raise Stuck("the limits of a sum may be in the wrong order")
        if length == ZERO:
            return number(int(isinstance(expr, Multiplied)))
        if (
            self.closes
            and length <= NONNEGATIVE
            and (closed := self._closed_form(expr, scope)) is not None
        ):
            return closed
        before = dict(self.known)
        index = self.enter(first, last)
        body = self.form(summand, scope | {name: single(index)})
        sign = self.quick_sign(body)
        if not length <= POSITIVE:
            self._forget(before, index)
        if 0 in length and self._may_vanish(body, index, last - first):
            reason = "a sum may be empty just where its term divides by zero"
            if not scope.keys().isdisjoint((high - low).free_symbols):
                raise Stuck(reason)
            raise Cases(reason, Claim(low - 1, "==", high), Claim(low - 1, "!=", high))
        if isinstance(expr, Multiplied):
            return self.product(body, index, first, last)
        result = self.sum(body, index, first, last)
        if not one_sided(sign) and self.bounds:
            sign = self.sign(body)
        if one_sided(sign):
            self.learn(result, sign_of_product([sign, length]))
        return result

    def _closed_form(self, expr: Over, scope: Scope) -> Form | None:
        if not isinstance(expr, Summed):
            return None
        closed = closed_form(expr, lambda part: self.sign(self.form(part, scope)))
        return None if closed is None else self.form(closed, scope)

    def _series(self, expr: Over, scope: Scope) -> Form:
        if not _whole(expr.args[2]) or (closed := self._closed_form(expr, scope)) is None:
            raise Stuck("it sums only the exponential series, and a geometric one that converges")
        return closed

    def _may_vanish(self, body: Form, index: Atom, length: Form) -> bool:
        """Tell whether a term has a constant divisor that may be zero when its sum is empty."""
        tied = set(length.free)
        for _ in self.facts:
            linked = [fact.free for fact in self.facts if not tied.isdisjoint(fact.free - {index})]
            if tied.issuperset(more := frozenset().union(*linked)):
                break
            tied |= more
        return any(
            index not in atom.free and 0 in self.atom_sign(atom, search=True)
            for atom in _divisors(body)
            if not tied.isdisjoint(atom.free)
        )

    def _forget(self, known: dict[Form, Sign], index: Atom) -> None:
        """Drop strict signs met inside a sum that may be empty: its term need not be defined."""
        for form, sign in self.known.items():
            if index not in form.free and sign != known.get(form):
                self.known[form] = (sign | ZERO) & known.get(form, ANY)

    def enter(self, first: Form, last: Form) -> Atom:
        """Return a new index, and note its range and what is given for every value in it."""
        index = self.index()
        if not self.sign(last - first + ONE) <= NONNEGATIVE:
            if first == ONE:
                self._from_one.add(index)
            return index
        start, place = self.quick_sign(first), single(index)
        if start <= POSITIVE:
            self._from_one.add(index)
        index.sign = POSITIVE if start <= POSITIVE else NONNEGATIVE if start <= ZERO else REAL
        self.learn(place - first, NONNEGATIVE)
        self.learn(last - place, NONNEGATIVE)
        claims, self._for_each = self._for_each, []
        for claim in claims:
            [(name, low, high), *others] = claim.spans
            if others or low.atoms(sp.Dummy) or high.atoms(sp.Dummy) or high is sp.oo:
                continue
            gaps = first - self.form(low), self.form(high) - last
            if all(self.sign(gap) <= NONNEGATIVE for gap in gaps):
                self._assume(claim, {name: place})
        self._for_each = claims
        return index

    def _counts_up(self, length: Form) -> bool:
        """Tell whether a range runs forwards whenever its symbols are 1 or more.

        sympy gives a backward sum a meaning under which the rules here still hold. Most readers
        would call it empty, so a claim that rests on the difference is left undecided.
        """
        rising = all(c > 0 and e > 0 for m, c in length.terms.items() for _, e in m)
        plain = all(atom.kind == "symbol" or atom in self._from_one for atom in length.atoms)
        return rising and plain and sum(length.terms.values()) >= 0

    def equal(self, left: Form, right: Form) -> bool:
        """Try to prove that two forms are equal."""
        difference = left - right
        if _vanishes(difference) or self._termwise_zero(difference):
            return True
        powers = any(atom.kind == "power" for atom in difference.atoms)
        if powers and _vanishes(self.joined_powers(fraction(difference)[0])):
            return True
        if self._zero_either_way(difference):
            return True
        if not any(atom.kind in ("exp", "group") for atom in difference.atoms):
            return False
        positive = all(self.sign(side) <= POSITIVE for side in (left, right))
        return positive and is_zero(self.log(left) - self.log(right))

    def _zero_either_way(self, form: Form) -> bool:
        """Prove a form with a Kronecker delta zero, where the two indices differ and where not."""
        deltas = [atom for atom in form.atoms if atom.head is sp.KroneckerDelta]
        if not deltas:
            return is_zero(form)
        delta = min(deltas, key=hash)
        parts = form.powers_of(delta)
        if not parts.keys() <= {0, 1} or not self._zero_either_way(parts.get(0, Form())):
            return False
        for atom in sorted(delta.args[0].atoms, key=hash):
            rest = delta.args[0].powers_of(atom)
            if atom.kind == "symbol" and rest.keys() <= {0, 1} and (c := rest[1].number):
                value = rest.get(0, Form()).scaled(-1 / c)
                if atom not in value.free:
                    return self._zero_either_way(self.substitute(parts[1], {atom: value}))
        return False

    def _termwise_zero(self, form: Form) -> bool:
        """Put sums of fractions back under one sign, where their terms can cancel."""
        hard = [a for a in form.atoms if a.kind == "sum" and _is_ambiguous(a.args[0])]
        if not hard or len(limits := min(hard, key=lambda a: a.serial).args[1:]) != 2:
            return False
        length = limits[1] - limits[0] + ONE
        index, pieces = single(self.index()), []
        for monomial, c in form.terms.items():
            sums = [
                a
                for a, e in ordered(monomial)
                if a.kind == "sum" and a.args[1:] == limits and e >= 1
            ]
            if sums:
                atom = next((a for a in sums if a in hard), sums[0])
                body = self.substitute(atom.args[0], {atom.head[0]: index})
                pieces.append(term(c, dict(monomial) | {atom: dict(monomial)[atom] - 1}) * body)
            elif self.sign(length) <= POSITIVE:
                pieces.append(self.divide(term(c, monomial), length))
            else:
                return False
        return _vanishes(add(pieces))


def _by_angle_sums(expr: sp.Expr) -> sp.Expr:
    small = sp.count_ops(expr) < 6 and expr.atoms(sp.Integer) <= set(range(-4, 5))
    return sp.expand_trig(expr) if small else expr


def _states_moment(claim: Claim) -> bool:
    return claim.relation == "==" and (claim.left.has(Cumulant) or claim.right.has(Cumulant))


def _needs_signs(form: Form) -> bool:
    return any(
        atom.kind in ("log", "abs", "power", "function", "product")
        or exponent.denominator != 1
        or any(map(_needs_signs, atom.args))
        for monomial in form.terms
        for atom, exponent in monomial
    )


def _divisors(form: Form) -> Iterator[Atom]:
    for monomial in form.terms:
        for atom, exponent in monomial:
            if exponent < 0:
                yield atom
            for arg in atom.args:
                yield from _divisors(arg)


def _is_ambiguous(form: Form) -> bool:
    return has_denominator(form) or any(atom.head is sp.sign for atom in form.atoms)


def _vanishes(form: Form) -> bool:
    """Prove a form zero, if need be by taking u > 0, u < 0 and u = 0 in turn for a sign(u)."""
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
    return all((rest := case(value)) is not None and _vanishes(rest) for value in possible)


def _whole(expr: sp.Expr) -> bool:
    return bool(expr.is_integer)


def _declared_sign(expr: sp.Expr) -> Sign:
    facts = declared(expr)
    if not facts.get("real"):
        return ANY
    ruled_out = {
        s
        for s, name in ((1, "positive"), (0, "zero"), (-1, "negative"))
        if facts.get(name) is False
    }
    return REAL - ruled_out
