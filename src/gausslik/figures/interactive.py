"""Figures with sliders, which work on the site and in a notebook with no kernel.

Python draws every position of the sliders in advance. The script only shows the one chosen,
so it holds no mathematics.
"""

import base64
import io
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any, Literal

import numpy as np
from jinja2 import Template
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from gausslik.figures.style import INK
from gausslik.prose import num

# A panel's plotting area, in the units of its drawing.
WIDTH, HEIGHT = 280, 224
_STILL: dict[str, dict[str, Any]] = {
    "solid": {},
    "thin": {"linewidth": 0.8},
    "dashed": {"linestyle": "--"},
    "dotted": {"linestyle": ":"},
    "dots": {"linestyle": "", "marker": "o"},
    "handle": {"linestyle": "", "marker": "o", "markersize": 10},
}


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


def _share(values: Any, limits: tuple[float, float]) -> Any:
    return (np.asarray(values) - limits[0]) / (limits[1] - limits[0])


def _path(mark: Trace, panel: Panel) -> str:
    """Return a mark as an SVG path, without its lift."""
    strokes = []
    for x, y in mark.strokes:
        across, down = WIDTH * _share(x, panel.xlim), HEIGHT * (1 - _share(y, panel.ylim))
        points = map("{:g} {:g}".format, across.round(1).tolist(), down.round(1).tolist())
        is_dots = mark.look in ("dots", "handle")  # a dot is a stroke of no length
        strokes.append("".join(f"M{p}h0" for p in points) if is_dots else "M" + " ".join(points))
    return "".join(strokes)


def _ticks(limits: tuple[float, float]) -> list[float]:
    values = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(*limits)
    return [float(value) for value in values if limits[0] <= value <= limits[1]]


def _tick_labels(limits: tuple[float, float]) -> list[tuple[str, float]]:
    return [(f"{x:zg}".replace("-", "−"), float(_share(x, limits))) for x in _ticks(limits)]


def _track(values: list[Any]) -> list[Any]:
    """Keep one value for each frame, or one alone if they are all the same."""
    return values if len(set(values)) > 1 else values[:1]


@dataclass(frozen=True, repr=False)
class Explorer:
    """An interactive figure. ``draw`` takes one value of each slider, and returns a frame."""

    description: str
    sliders: list[Slider]
    panels: list[Panel]
    draw: Callable[..., Frame]

    def __repr__(self) -> str:
        readings = ", ".join(f"{name} = {text}" for name, text in self.start.readings.items())
        return f"Interactive figure: {readings}"

    @property
    def start(self) -> Frame:
        return self.draw(*(slider.values[slider.first] for slider in self.sliders))

    def page(self) -> str:
        """Return the figure as an HTML document that needs nothing else."""
        positions = itertools.product(*(slider.values for slider in self.sliders))
        frames = [self.draw(*values) for values in positions]
        marks = []
        for versions in zip(*(frame.marks for frame in frames), strict=True):
            panel = self.panels[versions[0].panel]
            unit = HEIGHT / (panel.ylim[1] - panel.ylim[0])
            is_fixed = all(mark is versions[0] for mark in versions)
            paths = [_path(mark, panel) for mark in (versions[:1] if is_fixed else versions)]
            lifts = [round(-unit * mark.lift, 1) for mark in versions]
            marks.append({"paths": _track(paths), "lifts": _track(lifts)})
        data = {
            "marks": marks,
            "readings": [[frame.readings[name] for frame in frames] for name in frames[0].readings],
            "sliders": [
                {
                    "values": list(map(float, s.values)),
                    "texts": [num(v, s.decimals) for v in s.values],
                }
                for s in self.sliders
            ],
        }
        source = Path(__file__).with_name("viewer.html").read_text(encoding="utf-8")
        template = Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True)
        template.environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
        return template.render(
            figure=self, frame=frames[0], data=data, ticks=_tick_labels, width=WIDTH, height=HEIGHT
        )

    def still(self) -> Figure:
        """Return the starting frame as a Matplotlib figure."""
        frame = self.start
        figure = Figure(figsize=(7.2, 3.7), layout="constrained")
        axes = figure.subplots(1, len(self.panels), squeeze=False)[0]
        for ax, panel in zip(axes, self.panels, strict=True):
            ax.set(xlabel=panel.xlabel, xlim=panel.xlim, ylabel=panel.ylabel, ylim=panel.ylim)
            ax.set(xticks=_ticks(panel.xlim), yticks=_ticks(panel.ylim))
            ax.set_box_aspect(HEIGHT / WIDTH)
        for mark in frame.marks:
            for number, (x, y) in enumerate(mark.strokes):
                style = {"color": mark.colour, "label": "" if number else mark.label}
                if mark.look == "area":
                    axes[mark.panel].fill(x, y + mark.lift, alpha=0.25, linewidth=0, **style)
                else:
                    axes[mark.panel].plot(x, y + mark.lift, **style, **_STILL[mark.look])
        readings = [f"{name} = {text}" for name, text in frame.readings.items()]
        figure.suptitle(",   ".join(readings), fontsize=10)
        if any(mark.label for mark in frame.marks):
            figure.legend(loc="outside lower center", ncols=3)
        return figure

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        picture = io.BytesIO()
        self.still().savefig(picture, format="png", dpi=130)
        # Only these need escaping inside single quotes, and the page is full of double ones.
        page = self.page().replace("&", "&amp;").replace("'", "&#39;")
        frame = (
            f"<iframe class='explorer' title='{escape(self.description)}' srcdoc='{page}' "
            "style='width:100%;height:480px;border:0'></iframe>"
        )
        return {"text/html": frame, "image/png": base64.b64encode(picture.getvalue()).decode()}
