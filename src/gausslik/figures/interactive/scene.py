"""What an interactive figure is made of."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from gausslik.figures.style import INK

# A panel's plotting area, in the units of its drawing.
WIDTH, HEIGHT = 280, 224


@dataclass(frozen=True)
class Slider:
    label: str
    values: Sequence[float] | np.ndarray
    start: float
    decimals: int = 2
    button: str = ""  # the text of a button that moves it one step on

    @property
    def first(self) -> int:
        """The position of the value nearest to ``start``."""
        return int(np.argmin(np.abs(np.asarray(self.values) - self.start)))


@dataclass(frozen=True)
class Trace:
    """Points in a panel's own units. Each row of ``x`` and ``y`` is a separate stroke."""

    x: Any
    y: Any
    look: Literal["solid", "thin", "dashed", "dotted", "area", "dots", "handle"] = "solid"
    colour: str = INK
    label: str = ""
    panel: int = 0
    lift: float = 0  # added to y; a shape that only moves up and down is then stored once

    @property
    def strokes(self) -> list[tuple[np.ndarray, np.ndarray]]:
        x, y = np.broadcast_arrays(np.atleast_2d(self.x), np.atleast_2d(self.y))
        return list(zip(x, y, strict=True))


@dataclass(frozen=True)
class Panel:
    """A pair of axes. A drag along one moves the slider that ``drag`` names for it."""

    xlabel: str
    xlim: tuple[float, float]
    ylabel: str
    ylim: tuple[float, float]
    drag: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Frame:
    """One position of the sliders. Every frame lists the same marks and readings."""

    marks: list[Trace]
    readings: dict[str, str]
