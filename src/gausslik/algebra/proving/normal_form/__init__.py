"""The normal form: expressions that reduce to the same form are equal.

Each rule is a function of a `Context`, and rules.py has their table. A module uses only those
before it: polynomials, context, known_signs, factorising, signs, elementary, sums,
assumptions, moments, equality, ranges and rules. constants and series stand to one side.
"""

from .context import Context
from .rules import context_for

__all__ = ["Context", "context_for"]
