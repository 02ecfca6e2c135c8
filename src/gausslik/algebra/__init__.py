"""Derivations that are proved and typeset from one source, and labels for what is not proved."""

from .chains import DerivationError
from .display import Derivation
from .evidence import Evidence, EvidenceError, argued, computed, simulated
from .notation import Notation
from .plain import verify
from .syntax import NotationError
from .verdicts import Verdict

__all__ = [
    "Derivation",
    "DerivationError",
    "Evidence",
    "EvidenceError",
    "Notation",
    "NotationError",
    "Verdict",
    "argued",
    "computed",
    "simulated",
    "verify",
]
