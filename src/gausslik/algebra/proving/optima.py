"""Decide the steps of an optimisation: a change of objective, and the optimum itself."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import sympy as sp
from sympy.core.function import AppliedUndef

from ..budget import Budget
from ..language.errors import NotationError
from .calculus import differentiate
from .claims import Claim, as_facts
from .normal_form import Context, context_for
from .normal_form.elementary import is_real, log
from .normal_form.equality import equal
from .normal_form.factorising import cancel, divide
from .normal_form.known_signs import quick_sign
from .normal_form.polynomials import UNIT, Atom, Form, add, is_zero, nested, term
from .normal_form.signs import proved_atom_sign, proved_sign
from .relations import holds, proves, ratio_sign
from .sign_sets import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, ZERO
from .size_limits import put
from .terms import Corner, Cumulant, Over, Stuck


@dataclass(frozen=True)
class Optimisation:
    """An argmax (``way`` is 1) or an argmin (``way`` is -1), by symbols or whole sequences."""

    way: int
    objective: sp.Expr
    variables: tuple[sp.Symbol, ...]
    needs: tuple[Claim, ...]  # for the objective to have a value
    squared: tuple[sp.Symbol, ...]  # the variables whose squares are sought

    def mapped(self, change: Callable[[sp.Expr], sp.Expr]) -> "Optimisation":
        needs = tuple(condition.mapped(change) for condition in self.needs)
        return replace(self, objective=change(self.objective), needs=needs)


def same_optima(
    old: Optimisation, new: Optimisation, given: Sequence[Claim], budget: Budget
) -> bool:
    """Prove that two objectives rank all candidates in the same order."""
    if (old.variables, old.squared) != (new.variables, new.squared):
        return False
    # An equation could remove a variable, and hide that the objective depends on it.
    kept = [c for c in given if c.relation != "==" or not _varies(c, old)]
    ctx = context_for(kept + _constant_needs(old) + _constant_needs(new), budget)
    for optimum in (old, new):
        _require_values(ctx, optimum)
    for first in _increasing(ctx, old):
        for second in _increasing(ctx, new):
            slope = _slope(ctx, first, second, old)
            if slope is not None and proved_sign(ctx, slope) == POSITIVE:
                return True
    return False


def _varies(claim: Claim, optimum: Optimisation) -> bool:
    return claim.left.has(*optimum.variables) or claim.right.has(*optimum.variables)


def _increasing(ctx: Context, optimum: Optimisation) -> Iterator[Form]:
    """Yield forms whose maximum is the optimum: strictly monotone functions of the objective."""
    way, expr = optimum.way, optimum.objective
    form = cancel(ctx, ctx.form(expr))
    yield form.scaled(way)
    logged = any(atom.kind == "log" for atom in form.atoms)
    if (quick_sign(ctx, form) if logged else proved_sign(ctx, form)) <= POSITIVE:
        yield cancel(ctx, log(ctx, form)).scaled(way)
    # Take off the outer functions, one at a time, for as long as each is strictly monotone.
    while len(moving := [arg for arg in expr.args if arg.has(*optimum.variables)]) == 1:
        [inner] = moving
        if isinstance(expr, Over | sp.Indexed) or not is_real(ctx, ctx.form(inner)):
            return
        if isinstance(expr, sp.Add | sp.exp | sp.log):
            slope = POSITIVE
        elif isinstance(expr, sp.Mul):
            slope = proved_sign(ctx, ctx.form(sp.Mul(*(a for a in expr.args if a is not inner))))
        elif (
            expr.is_Pow and inner is expr.base and proved_sign(ctx, ctx.form(inner)) <= NONNEGATIVE
        ):
            slope = proved_sign(ctx, ctx.form(expr.exp))
        elif isinstance(expr, sp.Abs):
            yield (ctx.form(inner) ** 2).scaled(way)
            return
        else:
            return
        if slope not in (POSITIVE, NEGATIVE):
            return
        way, expr = way * min(slope), inner
        yield ctx.form(expr).scaled(way)


def _moves(atom: Atom, variables: Sequence[sp.Basic]) -> bool:
    inside = (a for arg in atom.args for form in nested(arg) for a in form.atoms)
    return any(a.head in variables for a in (atom, *inside))


def _slope(ctx: Context, first: Form, second: Form, optimum: Optimisation) -> Form | None:
    """Return a, if second = a * first + c where neither a nor c holds a variable."""
    parts = [f.split(lambda atom: _moves(atom, optimum.variables)) for f in (first, second)]
    before, after = ({m: c for m, c in p.items() if m != UNIT and not is_zero(c)} for p in parts)
    for monomial in sorted(before, key=lambda m: len(before[m])):
        if monomial in after:
            slope = divide(ctx, after[monomial], before[monomial])
            # The sign of a quotient is worth nothing where its denominator may vanish.
            below = [a for m in slope.terms for a, e in m if e < 0]
            if not all(proved_atom_sign(ctx, a) <= NONZERO for a in below):
                continue
            moving = [add(term(1, m) * c for m, c in p.items()) for p in (before, after)]
            return slope if equal(ctx, moving[1], slope * moving[0]) else None
    return None


def _constant_needs(optimum: Optimisation) -> list[Claim]:
    return [claim for claim in as_facts(optimum.needs) if not _varies(claim, optimum)]


def _require_values(ctx: Context, optimum: Optimisation) -> None:
    """Check that an objective has a real value for every candidate."""
    variables, objective = optimum.variables, optimum.objective
    if any(not m.randomness.random.isdisjoint(variables) for m in objective.atoms(Cumulant)):
        raise Stuck("a random variable cannot be chosen")
    for condition in dict.fromkeys(optimum.needs):
        if condition.gap.has(*variables) and not holds(ctx, condition):
            raise Stuck("the objective may be undefined for some candidates. Say why not in given=")
    if not is_real(ctx, ctx.form(objective)):
        raise Stuck("the objective may not be a real number")


def check_answer(optimum: Optimisation, answer: Sequence[sp.Expr]) -> None:
    variables = optimum.variables
    if len(answer) != len(variables) or any(value.has(*variables) for value in answer):
        names = ", ".join(v.name for v in variables)
        raise NotationError(f"Give one value for each of {names}, in that order and free of them.")


def is_optimum(
    optimum: Optimisation, answer: Sequence[sp.Expr], given: Sequence[Claim], budget: Budget
) -> bool:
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
    bounds += [Claim(v, ">" if v.is_positive else ">=") for v in variables if v.is_nonnegative]
    for variable in optimum.squared:
        bounds.insert(0, Claim(at[variable], ">"))
        at[variable] = sp.sqrt(at[variable])
    moved = [claim.mapped(lambda side: put(side, at)) for claim in bounds]
    ctx = context_for(fixed, budget)
    if not all(_meets(ctx, claim, fixed) for claim in moved):
        raise Stuck("the point is not known to meet the assumptions. Say in given= that it does")
    # Linear bounds leave a convex set. Without the others, the optimum is over a larger one.
    convex = [c for c in bounds if c.relation not in ("==", "!=") and _flat(ctx, c.gap, variables)]
    ctx, objective = context_for(fixed + convex, budget), optimum.objective
    _require_values(ctx, optimum)
    if not all(is_real(ctx, ctx.form(value)) for value in at.values()):
        raise Stuck("the point may not be real")
    if any(e.has(*variables) for e in objective.atoms(sp.Abs, sp.sign, Corner, AppliedUndef)):
        raise Stuck("the objective may have corners")
    tests = (_is_only_turn, _is_peak, _is_end) if len(at) == 1 else (_is_peak,)
    if any(test(ctx, optimum.way * objective, at) for test in tests):
        return True
    if not proved_sign(ctx, ctx.form(objective)) <= POSITIVE:
        return False
    return any(test(ctx, optimum.way * sp.log(objective, evaluate=False), at) for test in tests)


def _meets(ctx: Context, claim: Claim, given: Sequence[Claim]) -> bool:
    signed = claim.spans and claim.relation in (">", ">=", "!=")
    if signed and holds(ctx, claim):
        return True
    return not claim.is_inside_sum and proves(claim, given, ctx.budget)


def _flat(ctx: Context, expr: sp.Expr, variables: Sequence[sp.Symbol]) -> bool:
    try:
        return not any(differentiate(expr, v, ctx.budget).has(*variables) for v in variables)
    except Stuck:
        return False


def _is_peak(ctx: Context, objective: sp.Expr, at: dict[sp.Symbol, sp.Expr]) -> bool:
    """Prove that a function is stationary at the point, and everywhere curves down."""
    slopes = [differentiate(objective, v, ctx.budget) for v in at]
    rows = [[cancel(ctx, ctx.form(-differentiate(s, v, ctx.budget))) for v in at] for s in slopes]
    curved = any(_moves(atom, list(at)) for row in rows for entry in row for atom in entry.atoms)
    if curved and (
        len(at) > 1 or any(p.has(*at) and not p.exp.is_Integer for p in objective.atoms(sp.Pow))
    ):
        return False  # a root may hide a corner
    while rows:  # Gaussian elimination: the Hessian is definite when every pivot is positive
        (pivot, *top), *below = rows
        if not proved_sign(ctx, pivot) <= POSITIVE:
            if curved:
                return False
            raise Stuck("the optimum may not be unique. Say why it is in given=")
        rows = [
            [pivot * a - row[0] * b for a, b in zip(row[1:], top, strict=True)] for row in below
        ]
    return all(equal(ctx, ctx.form(put(s, at)), Form()) for s in slopes)


def _is_end(ctx: Context, objective: sp.Expr, at: dict[sp.Symbol, sp.Expr]) -> bool:
    """Prove that the candidates end at the point, and that a function rises all the way to it."""
    [(variable, best)] = at.items()
    side = proved_sign(ctx, ctx.form(best - variable)) - ZERO
    return (
        len(side) == 1
        and proved_sign(ctx, ctx.form(differentiate(objective, variable, ctx.budget))) == side
    )


def _is_only_turn(ctx: Context, objective: sp.Expr, at: dict[sp.Symbol, sp.Expr]) -> bool:
    """Prove that a function of one variable rises up to the point and falls after it."""
    [(variable, best)] = at.items()
    slope = ctx.form(differentiate(objective, variable, ctx.budget))
    gaps = [best - variable] + ([best**2 - variable**2] if variable.is_positive else [])
    return any(ratio_sign(ctx, slope, ctx.form(gap)) == POSITIVE for gap in gaps)
