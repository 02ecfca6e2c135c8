"""The result of a fit."""

import math
from dataclasses import dataclass

import numpy as np

from gausslik.arrays import Array


@dataclass
class Fit:
    coef: Array
    se: Array
    fitted: Array
    residuals: Array
    rss: float
    n: int
    rank: int
    df_residual: int
    variance: float
    loglik: float

    @property
    def aic(self) -> float:
        return 2 * (self.rank + 1) - 2 * self.loglik

    @property
    def bic(self) -> float:
        return math.log(self.n) * (self.rank + 1) - 2 * self.loglik

    def predict(self, new: Array) -> Array:
        return np.asarray(new) @ self.coef
