"""Figures with sliders, which work on the site and in a notebook with no kernel.

Python draws every position of the sliders in advance. The script only shows the one chosen,
so it holds no mathematics.
"""

from gausslik.figures.interactive.explorer import Explorer
from gausslik.figures.interactive.scene import Frame, Panel, Slider, Trace

__all__ = ["Explorer", "Frame", "Trace", "Panel", "Slider"]
