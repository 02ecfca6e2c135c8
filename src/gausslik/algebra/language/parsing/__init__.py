"""From text to a tree: preprocess, cut into tokens, read each word, and parse."""

from .parser import parse

__all__ = ["parse"]
