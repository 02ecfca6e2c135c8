"""Turn sympy expressions into normal forms, under assumptions."""

from collections.abc import Sequence
from fractions import Fraction

import sympy as sp
from sympy.core.function import AppliedUndef

from ...orders import ANY, NONNEGATIVE, NONZERO, POSITIVE, REAL, SIGNS, ZERO, Sign
from ...terms import Claim, Corner, Multiplied, Over, Stuck, declared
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
from .signs import one_sided, sign_of_power, sign_of_product, sign_of_sum
from .sums import Sums

Scope = dict[sp.Symbol, Form]


class Normaliser(Sums):
    """Everything that is known during the proof of one step."""

    def __init__(self, given: Sequence[Claim] = (), *, bounds: bool = False) -> None:
        super().__init__()
        self.bounds = bounds  # whether to note log u <= u - 1 and the like, for an inequality
        self._forms: dict[sp.Expr, Form] = {}
        self._for_each = [claim for claim in given if claim.each]
        for claim in sorted(given, key=lambda claim: claim.relation != "=="):
            self._assume(claim, {})

    def _assume(self, claim: Claim, scope: Scope) -> None:
        form = self.form(claim.left, scope) - self.form(claim.right, scope)
        if claim.relation == "==":
            indices = [atom for name, _ in claim.each for atom in self.form(name, scope).atoms]
            self._solve_for_an_atom(fraction(form)[0], indices)
            return
        sign = SIGNS[claim.relation]
        if claim.relation == "!=" and not self.is_real(form):
            return
        if len(sign) == 1 and _whole(claim.left) and _whole(claim.right):
            self.learn(form - number(min(sign)), sign | ZERO)  # a > b says that a >= b + 1
        self.learn(form, sign)
        self.learn(self.divide(form, ONE) if has_denominator(form) else form, sign)

    def _solve_for_an_atom(self, form: Form, indices: list[Atom]) -> None:
        """Use form == 0 to remove one atom from everything that follows."""
        for atom in sorted(form.atoms, key=lambda atom: -atom.serial):
            parts = form.powers_of(atom)
            plain = not atom.power and atom.kind not in ("exp", "constant", "index")
            plain &= not indices or (atom.kind == "datum" and atom.free.issuperset(indices))
            if plain and parts.keys() <= {0, 1} and self.sign(parts[1]) <= NONZERO:
                value = self.divide(-parts.get(0, Form()), parts[1])
                for old, rule in self.rules.items():
                    powers = rule.powers_of(atom).items()
                    self.rules[old] = add(c * self.power(value, number(e)) for e, c in powers)
                self.rules[atom] = value
                self.learn(value, atom.sign)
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
        if isinstance(expr, sp.Indexed):
            subscripts = tuple(self.form(index, scope) for index in expr.indices)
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
        if head is Corner:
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
        first, last = self.form(low, scope), self.form(high, scope)
        length = self.sign(last - first + ONE)
        if not (_whole(low) and _whole(high)):
            raise Stuck("the limits of a sum may not be whole numbers")
        if not length <= NONNEGATIVE and not self._counts_up(last - first + ONE):
            raise Stuck("the limits of a sum may be in the wrong order")
        index = self.enter(first, last)
        before = dict(self.known)
        body = self.form(summand, scope | {name: single(index)})
        sign = self.quick_sign(body)
        if not length <= POSITIVE:
            self._forget(before, index)
        if isinstance(expr, Multiplied):
            return self.product(body, index, first, last)
        result = self.sum(body, index, first, last)
        if not one_sided(sign) and self.bounds:
            sign = self.sign(body)
        if one_sided(sign):
            self.learn(result, sign_of_product([sign, length]))
        return result

    def _forget(self, known: dict[Form, Sign], index: Atom) -> None:
        """Drop strict signs met inside a sum that may be empty: its term need not be defined."""
        for form, sign in self.known.items():
            if index not in form.free and sign != known.get(form):
                self.known[form] = (sign | ZERO) & known.get(form, ANY)

    def enter(self, first: Form, last: Form) -> Atom:
        """Return a new index, and note its range and what is given for every value in it."""
        index = self.index()
        if not self.sign(last - first + ONE) <= NONNEGATIVE:
            return index
        start, place = self.quick_sign(first), single(index)
        index.sign = POSITIVE if start <= POSITIVE else NONNEGATIVE if start <= ZERO else REAL
        self.learn(place - first, NONNEGATIVE)
        self.learn(last - place, NONNEGATIVE)
        claims, self._for_each = self._for_each, []
        for claim in claims:
            [(name, top), *others] = claim.each
            gaps = first - ONE, self.form(top) - last
            if not others and all(self.sign(gap) <= NONNEGATIVE for gap in gaps):
                self._assume(claim, {name: place})
        self._for_each = claims
        return index

    def _counts_up(self, length: Form) -> bool:
        """Tell whether a range runs forwards whenever its symbols are 1 or more.

        sympy gives a backward sum a meaning under which the rules here still hold. Most readers
        would call it empty, so a claim that rests on the difference is left undecided.
        """
        rising = all(c > 0 and e > 0 for m, c in length.terms.items() for _, e in m)
        plain = all(atom.kind in ("symbol", "index") for atom in length.atoms)
        return rising and plain and sum(length.terms.values()) >= 0

    def equal(self, left: Form, right: Form) -> bool:
        """Try to prove that two forms are equal."""
        difference = left - right
        if _vanishes(difference) or self._termwise_zero(difference):
            return True
        if not any(atom.kind in ("exp", "group") for atom in difference.atoms):
            return False
        positive = all(self.sign(side) <= POSITIVE for side in (left, right))
        return positive and is_zero(self.log(left) - self.log(right))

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
