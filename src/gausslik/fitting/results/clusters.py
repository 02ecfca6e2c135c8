"""Standard errors that allow any correlation within clusters of rows."""

import math
from typing import Any

import numpy as np

from gausslik.arrays import Array
from gausslik.fitting.model import Model
from gausslik.fitting.noise.estimate import Estimate
from gausslik.fitting.solver import row_norms


def clustered_root(model: Model, estimate: Estimate, labels: Any) -> Array:
    """Return R, with a column for each cluster, such that R Rᵀ is the clustered covariance."""
    Q, T = model.basis(estimate)
    (n, rank), clusters = Q.shape, np.unique(labels, return_inverse=True)[1]
    count = int(clusters.max()) + 1
    if count < 2 or n == rank:
        raise ValueError("cluster= needs at least two clusters, and more rows than coefficients.")
    errors = estimate.residuals * (1.0 if model.w is None else np.sqrt(model.w))
    root = T @ np.array([np.bincount(clusters, column * errors) for column in Q.T])
    # Where the model fits each cluster's own level, the residuals' pulls cancel to rounding.
    root[row_norms(root) < 1e-10 * estimate.se_factor * estimate.unit_se] = np.nan
    return root * math.sqrt(count / (count - 1) * (n - 1) / (n - rank))
