"""Check expressions that were written in sympy itself."""

from collections.abc import Iterable
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from .decisions import Decision, attempt, weigh
from .evaluating import opinion
from .proving.calculus import differentiate
from .proving.relations import proves
from .terms import Claim, Multiplied, Stuck, Summed
from .trees import Translator, decimal


def verify(left: Any, right: Any, *, given: Iterable[sp.Rel] = ()) -> Decision:
    """Decide whether two sympy expressions are equal wherever both are defined.

    The verdict's ``status`` is ``"proved"`` (by algebra), ``"refuted"`` (see its
    ``counterexample``) or ``"undecided"``. A symbol has just the assumptions that it was made
    with, so make real ones with ``real=True``. An ``IndexedBase`` or ``Function`` with no
    assumptions is real, and a float is the decimal that Python prints for it.

    Examples
    --------
    >>> import sympy as sp
    >>> from gausslik.algebra import verify
    >>> n, i, j = sp.symbols("n i j", integer=True, positive=True)
    >>> y = sp.IndexedBase("y", real=True)
    >>> mean = sp.Sum(y[j], (j, 1, n)) / n
    >>> verify(sp.Sum(y[i] - mean, (i, 1, n)), 0).status
    'proved'
    >>> verify(sp.Sum(y[i] ** 2, (i, 1, n)), n * mean**2).status
    'refuted'
    """
    relations = list(given)
    if not all(isinstance(relation, sp.Rel) or relation is sp.true for relation in relations):
        raise ValueError("given must hold sympy relations, such as x > 0 or Eq(a, b).")
    relations = [relation for relation in relations if relation is not sp.true]
    sides = [_expression(left), _expression(right), *(side for r in relations for side in r.args)]
    if sides[0] != sides[1] and (twice := _clash(sides)):
        reason = f"two different symbols are both called {twice}. Make it only once"
        return Decision("undecided", reason=f"The checker stopped: {reason}.")

    def prove() -> bool:
        if sides[0] == sides[1] and not sides[0].has(sp.nan, sp.zoo):
            return True
        ready = _prepared(sides)
        facts = [
            Claim(ready[2 * k], r.rel_op, ready[2 * k + 1]) for k, r in enumerate(relations, 1)
        ]
        return proves(Claim(ready[0], "==", ready[1]), facts)

    proof, translator = attempt(prove), Translator()
    try:
        before, after, *facts = map(translator.tree, [*sides[:2], *relations])
    except (RecursionError, Stuck):
        return Decision("undecided", reason="The checker stopped: it is too large.")
    vocabulary = translator.vocabulary
    return weigh(proof, opinion(vocabulary, before, "==", after, facts, thorough=not proof.proved))


def _expression(value: Any) -> sp.Expr:
    try:
        expr = sp.sympify(value, strict=True)
    except sp.SympifyError:
        expr = None
    if not isinstance(expr, sp.Expr | sp.MatrixBase):
        raise ValueError(
            f"verify compares sympy expressions or numbers, not {value!r}. "
            "For steps written as text, use Notation."
        )
    return expr


def _prepared(sides: list[sp.Expr]) -> list[sp.Expr]:
    # A symbol that is a sum's limit or a subscript can only be a whole number.
    whole = {}
    for side in sides:
        ends = [end for s in side.atoms(sp.Sum, sp.Product) for lim in s.limits for end in lim[1:]]
        for end in ends:
            symbol = end.as_coeff_Add()[1]
            if symbol.is_Symbol and symbol.is_integer is None and end.as_coeff_Add()[0].is_Integer:
                whole[symbol] = sp.Symbol(symbol.name, **symbol.assumptions0, integer=True)
    return [_rebuilt(side, dict(whole)) for side in sides]


def _clash(sides: list[sp.Expr]) -> str:
    """Return a name that two different symbols have, if there is one."""
    bases = {base for side in sides for base in side.atoms(sp.IndexedBase)}
    symbols = {s for side in sides for s in side.free_symbols if type(s) is sp.Symbol}
    functions = {call.func for side in sides for call in side.atoms(AppliedUndef)}
    for things in (symbols - {base.label for base in bases}, bases, functions):
        names = sorted(thing.name for thing in things)
        if twice := [name for name in names if names.count(name) > 1]:
            return str(twice[0])
    return ""


def _rebuilt(expr: sp.Basic, scope: dict[sp.Basic, sp.Expr]) -> Any:
    """Make floats exact, give each bound variable a new name, and carry out derivatives."""
    if expr in scope:
        return scope[expr]
    if getattr(expr, "is_Matrix", False) or (
        isinstance(expr, sp.Symbol) and not expr.is_commutative
    ):
        raise Stuck("it reads matrices only through Notation")
    if isinstance(expr, sp.Float):
        return decimal(expr)
    if isinstance(expr, sp.Idx):
        if expr.lower is not None:
            raise Stuck("an Idx with a range stands outside its sum")
        return sp.Symbol(expr.name, integer=True)
    if isinstance(expr, sp.Indexed):
        return expr.base[tuple(_rebuilt(index, scope) for index in expr.indices)]
    if isinstance(expr, sp.Sum | sp.Product | sp.Integral):
        return _bound(expr, list(expr.limits), scope)
    if isinstance(expr, sp.Derivative):
        return _derivative(expr.expr, list(expr.variable_count), scope)
    if isinstance(expr, sp.Subs) and all(v.is_Symbol for v in expr.variables):
        points = {v: _rebuilt(p, scope) for v, p in zip(expr.variables, expr.point, strict=True)}
        return _rebuilt(expr.expr, scope | points)
    if isinstance(expr, sp.UnevaluatedExpr):
        return _rebuilt(expr.args[0], scope)
    if not expr.args:
        return expr
    plain = (
        sp.Add
        | sp.Mul
        | sp.Pow
        | sp.Function
        | sp.Max
        | sp.Min
        | sp.Tuple
        | sp.Rel
        | sp.And
        | sp.Or
    )
    if not isinstance(expr, plain):
        raise Stuck(f"it has no rule for {type(expr).__name__}")
    args = tuple(_rebuilt(arg, scope) for arg in expr.args)
    if args == expr.args:
        return expr
    # sympy would rewrite a Piecewise or a Max, and work out a power however large.
    lazy = isinstance(expr, sp.Piecewise | sp.Max | sp.Min | sp.Rel) or (
        expr.is_Pow and args[1].is_number and args[0].is_number
    )
    return expr.func(*args, evaluate=False) if lazy else expr.func(*args)


def _bound(expr: sp.Expr, limits: list[sp.Tuple], scope: dict[sp.Basic, sp.Expr]) -> sp.Expr:
    if not limits:
        return _rebuilt(expr.function, scope)
    *inner, (variable, *ends) = limits
    if len(ends) != 2 or not isinstance(variable, sp.Symbol | sp.Idx):
        raise Stuck("a sum or an integral needs a plain variable and two limits")
    ends = [_rebuilt(end, scope) for end in ends]
    if isinstance(expr, sp.Integral):
        new = sp.Dummy(variable.name, real=True)
        return sp.Integral(_bound(expr, inner, scope | {variable: new}), (new, *ends))
    new = sp.Dummy(variable.name, integer=True)
    body = _bound(expr, inner, scope | {variable: new})
    return (Summed if isinstance(expr, sp.Sum) else Multiplied)(body, new, *ends)


def _derivative(expr: sp.Expr, by: list[sp.Tuple], scope: dict[sp.Basic, sp.Expr]) -> sp.Expr:
    if not by:
        return _rebuilt(expr, scope)
    *others, (variable, times) = by
    if not times.is_Integer or not isinstance(variable, sp.Symbol | sp.Indexed):
        raise Stuck("a derivative needs a plain variable and a fixed order")
    value = _rebuilt(variable, scope)
    stand_in = sp.Dummy(**variable.assumptions0) if isinstance(variable, sp.Symbol) else value
    result = _derivative(
        expr, others, scope | {variable: stand_in} if stand_in is not value else scope
    )
    for _ in range(times):
        result = differentiate(result, stand_in)
    return result.xreplace({stand_in: value})
