"""The one limit on work. It is counted and not timed, so every device gives the same verdicts."""

import math
from collections.abc import Iterator
from contextlib import contextmanager


class BudgetExceeded(Exception):
    """The work that was allowed has been done."""


class Budget:
    """A number of units of work. A unit is about one operation on two small fractions.

    Whatever can repeat is handed a budget, and spends from it as it goes.

    >>> whole = Budget(100)
    >>> with whole.part(1000) as part:
    ...     part.spend(30)
    >>> part.left, whole.left
    (70, 70)
    """

    def __init__(self, limit: float = math.inf) -> None:
        self.limit, self.spent = limit, 0

    @property
    def left(self) -> float:
        return self.limit - self.spent

    def spend(self, units: int) -> None:
        self.spent += units
        if self.spent > self.limit:
            self.spent = int(self.limit) + 1  # what was refused was never done
            raise BudgetExceeded

    @contextmanager
    def part(self, limit: float) -> Iterator["Budget"]:
        """Set some of what is left aside for one task, and be charged for what that spends."""
        part = Budget(min(limit, self.left))
        try:
            yield part
        finally:
            self.spent += part.spent
