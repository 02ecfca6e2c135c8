"""The value of a line at a point, and the search for counterexamples. It knows no rule of proof."""

from .counterexample_search import Findings, can_hold, search
from .numbers.reals import NoValue, Undefined
from .values import OutOfRange, value_at

__all__ = ["Findings", "NoValue", "OutOfRange", "Undefined", "can_hold", "search", "value_at"]
