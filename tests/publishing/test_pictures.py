"""The copy of a two-panel figure that a phone gets."""

import io

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from gausslik.publishing.web.pictures import stacked


def picture(panels=2, *, title="", right=None, **options):
    figure = Figure(figsize=(7.2, 3), dpi=180, layout="constrained")
    axes = figure.subplots(1, panels, squeeze=False, **options)[0]
    for ax in axes:
        ax.plot([0, 1], [100, 900])
        ax.spines[["top", "right"]].set_visible(False)
    axes[0].set_ylabel("left")
    axes[-1].set(**right or {})
    figure.suptitle(title)
    figure.savefig(saved := io.BytesIO())
    return Image.open(saved)


def ink(image):
    return np.asarray(image.convert("L")) < 230


def test_each_panel_keeps_its_own_label():
    wide = picture(right={"ylabel": "right"})
    tall = stacked(wide)
    assert tall.height == 2 * wide.height and tall.width < 0.6 * wide.width
    assert ink(tall).sum() == ink(wide).sum()
    assert all(half[:, :45].any() for half in np.split(ink(tall), 2))


def test_a_shared_scale_is_repeated():
    upper, lower = np.split(ink(stacked(picture(sharey=True))), 2)
    assert upper[:400, :100].any() and np.array_equal(upper[:400, :100], lower[:400, :100])


def test_a_panel_is_never_given_a_scale_that_is_not_its_own():
    _, lower = np.split(ink(stacked(picture(right={"yticks": []}))), 2)
    assert not lower[:400, :100].any()


@pytest.mark.parametrize("options", [{"panels": 1}, {"title": "W" * 40}])
def test_a_figure_with_no_clear_gap_stays_whole(options):
    assert stacked(picture(**options)) is None
