"""The value of a line at a point, and the search for counterexamples. It knows no rule of proof."""

from .numbers.reals import Undefined
from .opinions import Opinion, can_hold, opinion
from .probes import TooMuchWork, exact_at, value_at

__all__ = ["Opinion", "TooMuchWork", "Undefined", "can_hold", "exact_at", "opinion", "value_at"]
