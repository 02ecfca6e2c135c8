"""Prove a step by algebra. It never looks at the value of a line at a point."""

from .prover import check_definition, contradicts, holds_at_sizes, is_well_formed, proves_step
from .terms import Impossible, Stuck
from .to_sympy import Translator, as_sympy

__all__ = [
    "Impossible",
    "Stuck",
    "Translator",
    "as_sympy",
    "check_definition",
    "contradicts",
    "holds_at_sizes",
    "is_well_formed",
    "proves_step",
]
