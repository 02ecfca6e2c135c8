"""Plots that check a fit's assumptions against its residuals."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import ndtri, stdtrit

from gausslik import arrays
from gausslik.arrays import Array
from gausslik.figures.style import BLUE, GREY
from gausslik.fitting.results.result import Fit

_PANELS = ("fitted", "qq", "order", "lag", "studentized", "cook", "leverage")


def plot_residuals(
    fit: Fit,
    panels: str | Sequence[str] = ("fitted", "qq"),
    *,
    axes: Sequence[Axes] | Axes | None = None,
) -> Figure:
    """Draw the residual checks of :ref:`ch-comparing`, side by side.

    Parameters
    ----------
    fit : Fit
        Any fit. If it is weighted, the residuals are multiplied by √wᵢ, so that they should
        all have one spread.
    panels : str or sequence of str
        ``"fitted"``: residuals against fitted means, where a bend or a fan is a fault.
        ``"qq"``: sorted residuals against the quantiles of the fit's noise law.
        ``"order"``: residuals in row order. ``"lag"``: each residual against the one before.
        ``"studentized"``: studentised residuals against fitted means. ``"cook"``: Cook's
        distances in row order. ``"leverage"``: studentised residuals against leverage. In these
        three, the rows that stand out most are labelled.
    axes : Axes or sequence of Axes, optional
        Where to draw, one for each panel. By default, a new figure.

    Returns
    -------
    Figure
        In a notebook, assign it or end the line with a semicolon, or it shows twice.

    Examples
    --------
    >>> import gausslik as gl
    >>> figure = gl.plot_residuals(gl.fit("dist ~ speed", gl.datasets.load("cars")))
    >>> [ax.get_xlabel() for ax in figure.axes]
    ['fitted mean', 'quantile of the fitted noise']
    """
    if not isinstance(fit, Fit):
        raise ValueError("plot_residuals takes a result of gl.fit, gl.fit_linear or gl.fit_curve.")
    panels = [panels] if isinstance(panels, str) else panels
    panels = [arrays.one_of(panel, "A panel", _PANELS) for panel in panels]
    if axes is None:
        size = (max(4.0, 3.2 * len(panels)), 3.0)
        axes = plt.subplots(1, len(panels), figsize=size, layout="constrained")[1]
    places = np.ravel(np.array(axes, dtype=object))
    if len(places) != len(panels):
        raise ValueError(f"There are {len(panels)} panels but {len(places)} axes. Give one each.")

    model = fit._model
    e, times = model.weighted(fit.residuals), model.times()
    name = "residual" if model.weights is None else "weighted residual"
    for ax, panel in zip(places, panels, strict=True):
        if panel in ("studentized", "cook", "leverage"):
            x, y, labels = _influence(fit, panel, ax)
        elif panel == "qq":
            x, y = _quantiles(fit), np.sort(e)
            labels = "quantile of the fitted noise", f"sorted {name}"
            ax.plot(x[[0, -1]], x[[0, -1]], color=GREY, linewidth=1)
        else:
            ax.axhline(0, color=GREY, linewidth=1)
            if panel == "lag":
                later, earlier, gaps = model.lags()
                x, y = e[earlier[gaps == 1]], e[later[gaps == 1]]
                labels = f"previous {name}", name
            elif panel == "order":
                x, y, labels = times.astype(float), e, ("row", name)
            else:
                x, y, labels = fit.fitted[model.rows], e, ("fitted mean", name)
        ax.plot(x, y, "o", color=BLUE, markersize=4 if len(x) < 200 else 3, alpha=0.75, mew=0)
        ax.set(xlabel=labels[0], ylabel=labels[1])
    return places[0].get_figure(root=True)


def _influence(fit: Fit, panel: str, ax: Axes) -> tuple[Array, Array, tuple[str, str]]:
    """Draw a panel's guides, label its three most extreme rows, and return its points."""
    model, times = fit._model, fit._model.times()
    t, cook = fit.studentized[model.rows], fit.cooks_distance[model.rows]
    if panel == "cook":
        x, y, labels = times.astype(float), cook, ("row", "Cook's distance")
        ax.vlines(x, 0, y, color=BLUE, linewidth=1)
    else:
        across, name = (
            (fit.leverage, "leverage") if panel == "leverage" else (fit.fitted, "fitted mean")
        )
        x, y, labels = across[model.rows], t, (name, "studentised residual")
        for height in (-2, 0, 2):
            ax.axhline(height, color=GREY, linewidth=1, linestyle=":" if height else "-")
    for i in np.argsort(-(np.abs(t) if panel == "studentized" else cook))[:3]:
        if np.isfinite(y[i]):
            name = str(times[i] if model.index is None else model.index[times[i]])
            place: dict[str, Any] = {"xytext": (4, 2), "textcoords": "offset points"}
            ax.annotate(name, (x[i], y[i]), fontsize="small", parse_math=False, **place)
    return x, y, labels


def _quantiles(fit: Fit) -> Array:
    """Return about where the sorted residuals would lie if the noise followed the fitted law."""
    p = (np.arange(fit.n) + 0.5) / fit.n
    if fit._model.noise.law == "laplace":
        return fit.scale * np.sign(0.5 - p) * np.log(2 * np.minimum(p, 1 - p))
    return fit.scale * (ndtri(p) if fit.df is None else stdtrit(fit.df, p))
