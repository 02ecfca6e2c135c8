"""The outcome of a check, from the two opinions behind it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from .evaluating import Opinion
from .limit import within
from .terms import Stuck

SECONDS_TO_PROVE = 3.0


@dataclass(frozen=True)
class Decision:
    """Whether a claim is true. ``counterexample`` and ``reason`` are Markdown."""

    status: Literal["proved", "refuted", "undecided", "checked"]  # the last is for fixed sizes only
    counterexample: str = ""
    reason: str = ""  # why it is undecided, or the sizes at which it was checked
    conditions: tuple[str, ...] = ()  # LaTeX: what the new line needs and nothing before it gives

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __repr__(self) -> str:
        words = ": ".join(filter(None, [self.status, self.counterexample, self.reason]))
        return words + (f", provided that {listed(self.conditions)}" if self.conditions else "")

    def _repr_markdown_(self) -> str:
        return repr(self)


@dataclass(frozen=True)
class Attempt:
    """How a search for a proof ended."""

    proved: bool
    obstacle: str = ""
    exhausted: bool = False  # it used up its allowance


def attempt(prove: Callable[[], bool | None]) -> Attempt:
    try:
        proved = within(SECONDS_TO_PROVE, lambda: bool(prove()))
    except Stuck as obstacle:
        return Attempt(False, str(obstacle))
    except (RecursionError, OverflowError, MemoryError):
        return Attempt(False, "it is too large, or nested too deeply", exhausted=True)
    if proved is None:
        return Attempt(False, "it needs more work than is allowed", exhausted=True)
    return Attempt(proved)


def weigh(proof: Attempt, seen: Opinion) -> Decision:
    """A proof stands only if the values of the lines say nothing against it."""
    if seen.counterexample:
        return Decision("refuted", seen.counterexample)
    if seen.is_nowhere_defined:
        why = f": {seen.obstacle}" if seen.obstacle else ""
        return Decision(
            "undecided", reason=f"The checker found no point where both lines are defined{why}."
        )
    if proof.proved and not seen.doubt:
        return Decision("proved")
    why = f": {seen.doubt or proof.obstacle}" if seen.doubt or proof.obstacle else ""
    return Decision(
        "undecided", reason=f"The checker found neither a proof nor a counterexample{why}."
    )


def with_and(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def listed(formulas: Iterable[str]) -> str:
    return with_and(f"${formula}$" for formula in formulas)
