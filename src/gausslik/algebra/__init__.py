"""Derivations that are proved and typeset from one source, and labels for what is not proved."""

from .chains import DerivationError
from .decisions import Decision
from .display import Working
from .evidence import Evidence, EvidenceError, argued, computed, simulated
from .language.syntax import NotationError
from .notation import Notation, attempt
from .plain import verify

__all__ = [
    "Working",
    "DerivationError",
    "Evidence",
    "EvidenceError",
    "Notation",
    "NotationError",
    "Decision",
    "argued",
    "attempt",
    "computed",
    "simulated",
    "verify",
]
