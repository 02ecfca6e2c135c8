"""The book's plot style, and the figures that it uses more than once."""

from gausslik.figures.style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, use_style

__all__ = ["BLUE", "GREEN", "GREY", "INK", "ORANGE", "PURPLE", "use_style"]
