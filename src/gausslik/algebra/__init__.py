"""Derivations that are proved and typeset from one source, and labels for what is not proved."""

from .chains import DerivationError
from .decision import Decision
from .display import Working
from .evidence import Evidence, EvidenceError, argued, computed, simulated
from .language.errors import NotationError
from .notation import Notation, attempt
from .verification import verify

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
