"""The numerics behind *Why Least Squares?*

Examples
--------
>>> import gausslik as gl
>>> gl.fit_linear([[1, 0], [1, 1], [1, 2]], [1, 2, 2]).coef.round(4)
array([1.1667, 0.5   ])
"""

from importlib import import_module
from typing import Any

# Each name is imported on first use, so that `import gausslik` costs next to nothing.
_HOMES = {
    "rss": "likelihood",
    "loglik": "likelihood",
    "loglik_laplace": "likelihood",
    "loglik_student": "likelihood",
    "Fit": "fitting.results.result",
    "Quantity": "fitting.results.quantities",
    "fit_linear": "fitting.linear",
    "fit": "fitting.formula",
    "fit_curve": "fitting.curve",
    "fit_many": "fitting.many",
    "Fits": "fitting.many",
    "compare": "fitting.comparison",
    "Comparison": "fitting.comparison",
    "Comparisons": "fitting.comparison",
    "plot_residuals": "figures.residuals",
    "rss_grid": "fitting.grid",
    "loglik_grid": "fitting.grid",
}
_SUBPACKAGES = ("algebra", "datasets", "figures", "questions")

__all__ = [*_HOMES, "datasets"]


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted([*_HOMES, *_SUBPACKAGES])
