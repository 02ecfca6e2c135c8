"""Derivations that are proved and typeset from one source, and labels for what is not proved."""

from gausslik.algebra.chains import DerivationError
from gausslik.algebra.decisions import Decision
from gausslik.algebra.display import Working
from gausslik.algebra.evidence import Evidence, EvidenceError, argued, computed, simulated
from gausslik.algebra.language.syntax import NotationError
from gausslik.algebra.notation import Notation
from gausslik.algebra.plain import verify

__all__ = [
    "Working",
    "DerivationError",
    "Evidence",
    "EvidenceError",
    "Notation",
    "NotationError",
    "Decision",
    "argued",
    "computed",
    "simulated",
    "verify",
]
