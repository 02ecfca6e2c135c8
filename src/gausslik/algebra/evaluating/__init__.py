"""The value of a line at a point, and the search for counterexamples. It knows no rule of proof."""

from .constants import constant
from .opinions import Opinion, can_hold, opinion

__all__ = ["Opinion", "can_hold", "constant", "opinion"]
