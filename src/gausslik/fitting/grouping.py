"""Tell a model which of its rows belong together."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gausslik.fitting.model import Model


def set_groups(model: Model, groups: Any, cluster: Any) -> None:
    """Record each row's AR(1) series or cluster, given a label for each row of the user's data."""
    if groups is not None and not model.noise.correlation:
        raise ValueError(
            "groups= names the separate series for correlation='ar1'. For standard errors that "
            "allow any correlation within a group, pass cluster= instead."
        )
    if cluster is not None and (not model.noise.is_plain or model.noise.known):
        raise ValueError("cluster= is for least squares, with or without weights, and not sd=.")
    model.groups = _numbered(model, groups, "groups")
    model.clusters = _numbered(model, cluster, "cluster")


def _numbered(model: Model, labels: Any, name: str) -> NDArray[np.intp] | None:
    if labels is None:
        return None
    import pandas as pd

    from gausslik.fitting.formulas.tables import two_spellings

    if np.shape(labels) != (n := len(model.y) + len(model.dropped),):
        raise ValueError(f"{name} needs a label for each of the {n} rows.")
    codes = pd.factorize(pd.Series(labels))[0]  # −1 where the label is missing
    if problem := two_spellings(sorted({x for x in labels if isinstance(x, str)})):
        raise ValueError(f"{name} {problem}, or number the groups.")
    if (missing := codes[model.times()] < 0).any():
        row = model.times()[missing.argmax()]
        raise ValueError(f"{name} is missing in row {row} (counting from 0).")
    return codes
