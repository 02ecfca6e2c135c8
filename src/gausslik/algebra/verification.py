"""Put two sympy expressions to the checker."""

from collections.abc import Iterable
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from .budget import Budget
from .decision import Decision, decide
from .from_sympy import name_of, tree_of
from .language.errors import NotationError
from .language.vocabulary import Step, Vocabulary


def verify(left: Any, right: Any, *, given: Iterable[sp.Rel] = ()) -> Decision:
    """Decide whether two sympy expressions are equal wherever both are defined.

    The verdict's ``status`` is ``"proved"`` (by algebra; see its ``conditions``), ``"refuted"``
    (see its ``counterexample``) or ``"undecided"``. A symbol has just the assumptions that it was
    made with, so make real ones with ``real=True``. An ``IndexedBase`` or ``Function`` with no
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
    relations = [relation for relation in given if relation is not sp.true]
    if not all(isinstance(relation, sp.Rel) for relation in relations):
        raise ValueError("given must hold sympy relations, such as x > 0 or Eq(a, b).")
    parts = [_expression(left), _expression(right), *relations]
    try:
        before, after, *assumed = map(tree_of, parts)
        return decide(Step(vocabulary_of(parts), before, "==", after, tuple(assumed)), Budget())
    except NotationError as error:
        return Decision("undecided", reason=str(error))
    except RecursionError:
        return Decision("undecided", reason="It is nested too deeply.")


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


def vocabulary_of(parts: list[Any]) -> Vocabulary:
    """Declare each symbol as it was made. One that counts, or is a subscript, is whole too."""
    whole = sp.Tuple(*parts)
    bases, calls = whole.atoms(sp.IndexedBase), whole.atoms(AppliedUndef)
    ends = [end for x in whole.atoms(sp.Sum, sp.Product) for span in x.limits for end in span[1:]]
    ends += [index for entry in whole.atoms(sp.Indexed) for index in entry.indices]
    counting = {end.as_coeff_Add()[1] for end in ends} | {x.label for x in whole.atoms(sp.Idx)}
    varied = (x for part in whole.atoms(sp.Subs, sp.Derivative) for x in part.variables)
    free = sp.Tuple(whole, *varied).free_symbols
    numbers = {x.label if isinstance(x, sp.Idx) else x for x in free if not x.is_Indexed}
    symbols: dict[str, Any] = {}
    for thing in (*(numbers - {x.label for x in bases}), *bases, *{x.func for x in calls}):
        if (name := name_of(thing)) in symbols:
            raise NotationError(
                f"Two different symbols are both called {thing.name}. Make it once."
            )
        if thing in counting and thing.is_integer is None:
            thing = sp.Symbol(name, **thing.assumptions0, integer=True)
        symbols[name] = thing
    return Vocabulary(symbols)
