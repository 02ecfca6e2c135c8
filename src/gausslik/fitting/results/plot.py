"""A fit drawn through its data."""

from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gausslik.fitting.errors_in_x import ErrorsInXModel
from gausslik.fitting.results.measures import Measures

# A marker and dashes for each group, since colour is never the only cue.
_LOOKS = [("o", "-"), ("s", "--"), ("^", "-."), ("D", ":"), ("v", (0, (6, 2))), ("P", (0, (1, 3)))]


def plot_fit(
    fit: Measures, x: str | None, interval: Callable[[Any], Any], ax: Axes | None
) -> Figure:
    """See Fit.plot. `interval` gives the confidence intervals of the means of new rows."""
    model = fit._model

    def band(rows: pd.DataFrame) -> Any:
        new = model.as_new(rows)
        return model.mean_at(new, fit._estimate), *interval(new).T

    table = pd.DataFrame(model.predictors(), index=range(len(fit.y))).iloc[model.rows]
    varying = [name for name in table if table[name].nunique() > 1]
    numeric = [name for name in varying if table[name].dtype.kind in "iufM"]
    if x is None and len(numeric) > 1:
        raise ValueError(
            f"Say which predictor goes along the axis, as in fit.plot({numeric[0]!r})."
        )
    if x is not None and x not in varying:
        raise ValueError(f"{x!r} is not a predictor that varies. Choose from {varying}.")
    x = x or next(iter(numeric or varying), None)
    others = [name for name in varying if name != x]
    splits = [name for name in others if name not in numeric] if x in numeric else []
    if splits and len(table[splits].drop_duplicates()) > len(_LOOKS):
        splits = []  # too many lines to tell apart
    held = {name: _typical(table[name]) for name in others if name not in splits}

    # Each point is moved to where the fit would put it at the held values, residual and all.
    table, y = table.assign(**held).reset_index(drop=True), fit.y[model.rows]
    if held:
        y = model.mean_at(model.as_new(table), fit._estimate) + fit.residuals[model.rows]
    across = table[x] if x else pd.Series(model.times())
    ax = ax or plt.subplots(layout="constrained")[1]
    groups = table.groupby(splits, observed=True) if splits else [((), table)]
    points: dict[str, Any] = {"linestyle": "none", "markersize": 4, "mew": 0, "elinewidth": 1}
    points["alpha"] = 0.75 if len(y) < 300 else 0.35
    for i, (key, part) in enumerate(groups):
        rows, colour, (marker, dashes) = part.index.to_numpy(), f"C{i}", _LOOKS[i]
        look: dict[str, Any] = points | {"color": colour, "marker": marker}
        look["label"] = _literal(", ".join(map(str, key)))
        if x and x not in numeric:
            levels = across.drop_duplicates().sort_values()
            ax.errorbar(pd.Index(levels).get_indexer(across), y, **_bars(fit, rows), **look)
            _draw_means(levels, band(table.loc[levels.index]), ax)
            continue
        ax.errorbar(across[rows], y[rows], **_bars(fit, rows), **look)
        colour = colour if splits else "C1"
        grid = _grid(across[rows])
        new = part.iloc[[0] * len(grid)].assign(**({x: grid} if x else {}))
        mean, low, high = band(new)
        ax.fill_between(grid, low, high, color=colour, alpha=0.18, linewidth=0)
        ax.plot(grid, mean, color=colour, linestyle=dashes)
    where = ", ".join(f"{a} = {b:.4g}" if a in numeric else f"{a} = {b}" for a, b in held.items())
    ax.set(xlabel=_literal(x or "row"), ylabel=_literal(model.response))
    if held:
        ax.set_title(_literal(f"adjusted to {where}"), loc="left", fontsize="small", wrap=True)
    if splits:
        ax.legend(title=_literal(", ".join(splits)))
    return ax.get_figure(root=True)  # type: ignore[return-value]


def _draw_means(levels: pd.Series, band: Any, ax: Axes) -> None:
    """Draw the fitted mean of each category beside its points, with its interval."""
    mean, low, high = band
    places = np.arange(len(levels))
    ax.errorbar(places + 0.15, mean, (high - low) / 2, fmt="s", color="C1", capsize=3)
    ax.set_xticks(places, [_literal(str(label)) for label in levels])
    if sum(len(str(label)) for label in levels) > 40:
        plt.setp(ax.get_xticklabels(), rotation=45, ha="right", rotation_mode="anchor")


def _bars(fit: Measures, rows: Any) -> dict[str, Any]:
    """Return the known standard deviations of these rows."""
    model = fit._model
    if isinstance(model, ErrorsInXModel):
        # sd_x is that of the term, which in log(x) is not what the axis shows.
        on_axis = any(np.array_equal(model.x, values) for values in model.predictors().values())
        xerr = np.sqrt(model.var_x[rows]) if on_axis else None
        return {"yerr": np.sqrt(model.var_y[rows]), "xerr": xerr}
    return {"yerr": model.w[rows] ** -0.5} if model.noise.known and model.w is not None else {}


def _grid(values: pd.Series) -> Any:
    if values.dtype.kind == "M":
        return pd.date_range(values.min(), values.max(), periods=500)
    return np.linspace(values.min(), values.max(), 500)


def _typical(values: pd.Series) -> Any:
    return values.median() if values.dtype.kind in "iufM" else values.mode().iloc[0]


def _literal(text: str) -> str:
    """Matplotlib would read what stands between two dollar signs as a formula."""
    return text.replace("$", r"\$")
