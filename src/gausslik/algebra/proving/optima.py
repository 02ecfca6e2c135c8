"""Decide the steps of an optimisation: a change of objective, and the optimum itself."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import sympy as sp
from sympy.core.function import AppliedUndef

from ..language.syntax import NotationError
from ..orders import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, ZERO
from ..terms import Claim, Corner, Cumulant, Over, Stuck
from .calculus import differentiate
from .conditions import Condition, as_facts
from .normal_form.forms import UNIT, Atom, Form, add, is_zero, term
from .normal_form.normal import Normaliser
from .relations import holds, proves, ratio_sign


@dataclass(frozen=True)
class Optimum:
    """An argmax (``way`` is 1) or an argmin (``way`` is -1), by symbols or whole sequences."""

    way: int
    objective: sp.Expr
    variables: tuple[sp.Symbol, ...]
    needs: tuple[Condition, ...] = ()  # for the objective to have a value
    squared: tuple[bool, ...] = ()  # for each variable, whether it is its square that is sought


def same_optima(old: Optimum, new: Optimum, given: Sequence[Claim]) -> bool:
    """Prove that two objectives rank all candidates in the same order."""
    if (old.variables, old.squared) != (new.variables, new.squared):
        return False
    # An equation could remove a variable, and hide that the objective depends on it.
    kept = [c for c in given if c.relation != "==" or not _varies(c, old)]
    algebra = Normaliser(kept + _constant_needs(old) + _constant_needs(new))
    for optimum in (old, new):
        _require_values(algebra, optimum)
    for first in _increasing(algebra, old):
        for second in _increasing(algebra, new):
            slope = _slope(algebra, first, second, old)
            if slope is not None and algebra.sign(slope) == POSITIVE:
                return True
    return False


def _varies(claim: Claim, optimum: Optimum) -> bool:
    return claim.left.has(*optimum.variables) or claim.right.has(*optimum.variables)


def _increasing(algebra: Normaliser, optimum: Optimum) -> Iterator[Form]:
    """Yield forms whose maximum is the optimum: strictly monotone functions of the objective."""
    way, expr = optimum.way, optimum.objective
    form = algebra.cancel(algebra.form(expr))
    yield form.scaled(way)
    logged = any(atom.kind == "log" for atom in form.atoms)
    if (algebra.quick_sign(form) if logged else algebra.sign(form)) <= POSITIVE:
        yield algebra.cancel(algebra.log(form)).scaled(way)
    # Take off the outer functions, one at a time, for as long as each is strictly monotone.
    while len(moving := [arg for arg in expr.args if arg.has(*optimum.variables)]) == 1:
        [inner] = moving
        if isinstance(expr, Over | sp.Indexed) or not algebra.is_real(algebra.form(inner)):
            return
        if isinstance(expr, sp.Add | sp.exp | sp.log):
            slope = POSITIVE
        elif isinstance(expr, sp.Mul):
            slope = algebra.sign(algebra.form(sp.Mul(*(a for a in expr.args if a is not inner))))
        elif (
            expr.is_Pow and inner is expr.base and algebra.sign(algebra.form(inner)) <= NONNEGATIVE
        ):
            slope = algebra.sign(algebra.form(expr.exp))
        elif isinstance(expr, sp.Abs):
            yield (algebra.form(inner) ** 2).scaled(way)
            return
        else:
            return
        if slope not in (POSITIVE, NEGATIVE):
            return
        way, expr = way * min(slope), inner
        yield algebra.form(expr).scaled(way)


def _moves(atom: Atom, variables: Sequence[sp.Basic]) -> bool:
    inside = (a for arg in atom.args for a in arg.atoms)
    return atom.head in variables or any(_moves(a, variables) for a in inside)


def _slope(algebra: Normaliser, first: Form, second: Form, optimum: Optimum) -> Form | None:
    """Return a, if second = a * first + c where neither a nor c holds a variable."""
    parts = [f.split(lambda atom: _moves(atom, optimum.variables)) for f in (first, second)]
    before, after = ({m: c for m, c in p.items() if m != UNIT and not is_zero(c)} for p in parts)
    for monomial in sorted(before, key=lambda m: len(before[m])):
        if monomial in after:
            slope = algebra.divide(after[monomial], before[monomial])
            # The sign of a quotient is worth nothing where its denominator may vanish.
            below = [a for m in slope.terms for a, e in m if e < 0]
            if not all(algebra.atom_sign(a, search=True) <= NONZERO for a in below):
                continue
            moving = [add(term(1, m) * c for m, c in p.items()) for p in (before, after)]
            return slope if algebra.equal(moving[1], slope * moving[0]) else None
    return None


def _constant_needs(optimum: Optimum) -> list[Claim]:
    return [claim for claim in as_facts(optimum.needs) if not _varies(claim, optimum)]


def _require_values(algebra: Normaliser, optimum: Optimum) -> None:
    """Check that an objective has a real value for every candidate."""
    variables, objective = optimum.variables, optimum.objective
    if any(not m.randomness.random.isdisjoint(variables) for m in objective.atoms(Cumulant)):
        raise Stuck("a random variable cannot be chosen")
    for condition in dict.fromkeys(optimum.needs):
        if condition.value.has(*variables) and not holds(algebra, condition):
            raise Stuck("the objective may be undefined for some candidates. Say why not in given=")
    if not algebra.is_real(algebra.form(objective)):
        raise Stuck("the objective may not be a real number")


def check_answer(optimum: Optimum, answer: Sequence[sp.Expr]) -> None:
    variables = optimum.variables
    if len(answer) != len(variables) or any(value.has(*variables) for value in answer):
        names = ", ".join(v.name for v in variables)
        raise NotationError(f"Give one value for each of {names}, in that order and free of them.")


def is_optimum(optimum: Optimum, answer: Sequence[sp.Expr], given: Sequence[Claim]) -> bool:
    """Prove that a point is the one and only global optimum."""
    check_answer(optimum, answer)
    variables = optimum.variables
    if not all(isinstance(v, sp.Symbol) and not v.is_integer for v in variables):
        raise Stuck("it finds optima only over real numbers")
    at = dict(zip(variables, answer, strict=True))
    # The candidates are the points that meet the assumptions, and where the objective has a value.
    known = [*given, *as_facts(optimum.needs)]
    bounds = [claim for claim in known if _varies(claim, optimum)]
    fixed = [claim for claim in known if claim not in bounds]
    bounds += [
        Claim(v, ">" if v.is_positive else ">=", sp.S.Zero) for v in variables if v.is_nonnegative
    ]
    for variable, squared in zip(variables, optimum.squared, strict=False):
        if squared:
            bounds.insert(0, Claim(at[variable], ">", sp.S.Zero))
            at[variable] = sp.sqrt(at[variable])
    moved = [replace(c, left=c.left.xreplace(at), right=c.right.xreplace(at)) for c in bounds]
    algebra = Normaliser(fixed)
    if not all(_meets(algebra, claim, fixed) for claim in moved):
        raise Stuck("the point is not known to meet the assumptions. Say in given= that it does")
    # Linear bounds leave a convex set. Without the others, the optimum is over a larger one.
    convex = [c for c in bounds if c.relation not in ("==", "!=") and _flat(c.gap, variables)]
    algebra, objective = Normaliser(fixed + convex), optimum.objective
    _require_values(algebra, optimum)
    if not all(algebra.is_real(algebra.form(value)) for value in at.values()):
        raise Stuck("the point may not be real")
    if any(e.has(*variables) for e in objective.atoms(sp.Abs, sp.sign, Corner, AppliedUndef)):
        raise Stuck("the objective may have corners")
    tests = (_is_only_turn, _is_peak, _is_end)
    if any(test(algebra, optimum.way * objective, at) for test in tests):
        return True
    if not algebra.sign(algebra.form(objective)) <= POSITIVE:
        return False
    return any(test(algebra, optimum.way * _log(objective), at) for test in tests)


def _meets(algebra: Normaliser, claim: Claim, given: Sequence[Claim]) -> bool:
    signed = claim.spans and claim.relation in (">", ">=", "!=")
    if signed and holds(algebra, Condition(claim.gap, claim.relation, claim.spans)):
        return True
    return not any(isinstance(span[0], sp.Dummy) for span in claim.spans) and proves(claim, given)


def _log(expr: sp.Expr) -> sp.Expr:
    return sp.log(expr, evaluate=False)


def _flat(expr: sp.Expr, variables: Sequence[sp.Symbol]) -> bool:
    try:
        return not any(differentiate(expr, v).has(*variables) for v in variables)
    except Stuck:
        return False


def _is_peak(algebra: Normaliser, objective: sp.Expr, at: dict[sp.Symbol, sp.Expr]) -> bool:
    """Prove that a function is stationary at the point, and everywhere curves down."""
    slopes = [differentiate(objective, v) for v in at]
    rows = [[algebra.cancel(algebra.form(-differentiate(s, v))) for v in at] for s in slopes]
    curved = any(_moves(atom, list(at)) for row in rows for entry in row for atom in entry.atoms)
    if curved and (
        len(at) > 1 or any(p.has(*at) and not p.exp.is_Integer for p in objective.atoms(sp.Pow))
    ):
        return False  # a root may hide a corner
    while rows:  # Gaussian elimination: the Hessian is definite when every pivot is positive
        (pivot, *top), *below = rows
        if not algebra.sign(pivot) <= POSITIVE:
            if curved:
                return False
            raise Stuck("the optimum may not be unique. Say why it is in given=")
        rows = [
            [pivot * a - row[0] * b for a, b in zip(row[1:], top, strict=True)] for row in below
        ]
    return all(algebra.equal(algebra.form(s.xreplace(at)), Form()) for s in slopes)


def _is_end(algebra: Normaliser, objective: sp.Expr, at: dict[sp.Symbol, sp.Expr]) -> bool:
    """Prove that the candidates end at the point, and that a function rises all the way to it."""
    if len(at) != 1:
        return False
    [(variable, best)] = at.items()
    side = algebra.sign(algebra.form(best - variable)) - ZERO
    return len(side) == 1 and algebra.sign(algebra.form(differentiate(objective, variable))) == side


def _is_only_turn(algebra: Normaliser, objective: sp.Expr, at: dict[sp.Symbol, sp.Expr]) -> bool:
    """Prove that a function of one variable rises up to the point and falls after it."""
    if len(at) != 1:
        return False
    [(variable, best)] = at.items()
    slope = algebra.form(differentiate(objective, variable))
    gaps = [best - variable] + ([best**2 - variable**2] if variable.is_positive else [])
    return any(ratio_sign(algebra, slope, algebra.form(gap)) == POSITIVE for gap in gaps)
