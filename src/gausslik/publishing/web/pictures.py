"""Write pictures, and for phones a copy of each two-panel figure with one panel over the other."""

from html import escape
from itertools import pairwise
from pathlib import Path
from urllib.parse import quote

import numpy as np
from docutils import nodes
from PIL import Image
from sphinx.util.images import get_image_size
from sphinx.writers.html5 import HTML5Translator

_WIDE = 1.8  # a figure with panels side by side is at least this many times as wide as it is high
# In the pixels of the book's figures:
_GUTTER = 4  # the least gap between two panels
_TICK = 14  # a little more than a tick mark's length, or half its label's height


def _gutter(ink: np.ndarray) -> int | None:
    """Return the middle of the first blank strip that parts two panels.

    Later strips only part the right panel from its labels.
    """
    width = ink.shape[1]
    for start, end in pairwise(np.flatnonzero(ink.any(axis=0)).tolist()):
        cut = (start + end) // 2
        if end - start > _GUTTER and width / 3 < cut < 2 * width / 3:
            return cut if _axis(ink[:, :cut]) and _axis(ink[:, cut:]) else None
    return None


def _axis(ink: np.ndarray) -> int:
    """Return the column of a panel's upright axis, or 0 if it has none."""
    return int(np.argmax(ink.mean(axis=0) > 0.6))


def _borrows_scale(left: np.ndarray, right: np.ndarray) -> bool:
    """Say whether the right panel has the left one's tick marks, and no labels beside them."""
    beside = right[right[:, _axis(right)], : max(_axis(right) - _TICK, 0)]
    ticks = [panel[panel[:, _axis(panel)], _axis(panel) - 4] for panel in (left, right)]
    return not beside[:-_TICK].any() and bool(ticks[0].any()) and np.array_equal(*ticks)


def stacked(picture: Image.Image) -> Image.Image | None:
    """Put a figure's right panel under its left. Return None unless it plainly has the two."""
    if picture.width < _WIDE * picture.height:
        return None
    ink = np.asarray(picture.convert("L")) < 230
    if (cut := _gutter(ink)) is None:
        return None
    width, height = picture.size
    left, right = ink[:, :cut], ink[:, cut:]
    axis = max(_axis(left), _axis(right))  # where both axes will stand
    starts = axis - _axis(left), axis - _axis(right)
    tall = Image.new("RGB", (max(starts[0] + cut, starts[1] + width - cut), 2 * height), "white")
    tall.paste(picture.crop((0, 0, cut, height)), (starts[0], 0))
    tall.paste(picture.crop((cut, 0, width, height)), (starts[1], height))
    if _borrows_scale(left, right):
        foot = int(np.flatnonzero(left[:, _axis(left)])[0] + left[:, _axis(left)].sum())
        tall.paste(picture.crop((0, 0, _axis(left) - 2, foot)), (starts[0], height))
    return tall


def _for_phones(writer: HTML5Translator, source: Path, name: str) -> str:
    """Save the stacked copy of a figure, if it has one, and return the tag that offers it."""
    with Image.open(source) as picture:
        tall = stacked(picture)
    if tall is None:
        return ""
    path = Path(writer.builder.outdir, writer.builder.imagedir, f"stacked-{name}")
    path.parent.mkdir(exist_ok=True)
    tall.quantize(method=Image.Quantize.FASTOCTREE).save(path)
    return (
        f'<source media="screen and (max-width: 30rem)" width="{tall.width}" '
        f'height="{tall.height}" srcset="{writer.builder.imgpath}/{quote(path.name)}">'
    )


def visit_image(writer: HTML5Translator, node: nodes.image) -> None:
    """Load a picture only when it is near, and keep its place until then."""
    source, name = Path(writer.builder.srcdir, node["uri"]), writer.builder.images[node["uri"]]
    width, height = get_image_size(str(source)) or (0, 0)
    shown = int(node["width"]) if str(node.get("width")).isdigit() else width
    size = f' width="{shown}" height="{round(height * shown / width)}"' if width else ""
    alt = escape(node.get("alt", ""))
    html = f'<img src="{writer.builder.imgpath}/{quote(name)}" alt="{alt}"{size} loading="lazy">'
    is_plot = isinstance(node.parent, nodes.figure) and "jupyter_execute" in source.parts
    if is_plot and source.suffix == ".png" and (other := _for_phones(writer, source, name)):
        html = f"<picture>{other}{html}</picture>"
    writer.body.append(html)
    raise nodes.SkipNode
