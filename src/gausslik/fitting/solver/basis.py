"""Find the redundant columns of X, and a change of basis that makes the rest orthonormal."""

import numpy as np
from scipy.linalg import lapack

from gausslik.arrays import Array
from gausslik.fitting.solver import gram
from gausslik.fitting.solver.extended import accurate_product, column_scales, row_blocks

# A column is redundant if it differs from a combination of earlier ones by no more than this,
# relative to the terms combined. It is some 100 roundings, and a condition number of 3e13.
REDUNDANT = 3e-14


def inverse_root(X: Array, redundant: float = REDUNDANT) -> Array:
    """Return T such that X @ T is nearly orthonormal. A redundant column has a row of zeros."""
    with np.errstate(all="ignore"):
        products = X.T @ X
        factored = gram.factor(products, np.sqrt(products.diagonal()), 1e6)
    if factored is not None:
        return factored[0]
    # The triangle R of X = QR has the same lengths and angles as X, in only p rows.
    scales = column_scales(X)
    triangles = [_r_factor(X[rows] / scales) for rows in row_blocks(X)]
    R = _r_factor(np.vstack(triangles)) if len(triangles) > 1 else triangles[0]
    return _gram_schmidt(R, redundant) / scales[:, None]


def _r_factor(X: Array) -> Array:
    if X.shape[1] > gram.FEW:
        return np.asarray(np.linalg.qr(X, mode="r"))
    R: Array = lapack.dgeqrf(X)[0][: X.shape[1]]
    return R * (np.arange(len(R))[:, None] <= np.arange(X.shape[1]))


def _gram_schmidt(R: Array, redundant: float) -> Array:
    """Orthonormalise the columns from left to right, and pass over those that add nothing."""
    p = R.shape[1]
    lengths = np.sqrt(np.vecdot(R.T, R.T))
    if len(R) == p and R.diagonal().all():  # usually none is passed over, and then T is R⁻¹
        with np.errstate(all="ignore"):
            inverse: Array = np.asarray(np.linalg.inv(R), dtype=float)
            if (redundant * (lengths @ np.abs(inverse)) < 1).all():
                return inverse
    Q, T, rank = np.zeros((p, len(R))), np.zeros((p, p)), 0
    for j in range(p):
        rest, combination = R[:, j], np.eye(1, p, j)[0]
        for _ in range(2):  # the second round removes the rounding errors of the first
            projection = Q[:rank] @ rest
            rest, combination = rest - projection @ Q[:rank], combination - projection @ T[:rank]
        distance = np.linalg.norm(rest)
        if distance > redundant * (np.abs(combination) @ lengths):
            Q[rank], T[rank] = rest / distance, combination / distance
            rank += 1
    return T[:rank].T


def orthonormal(X: Array, weights: Array | None, W: Array) -> tuple[Array, Array]:
    """Return Q = √w X T with orthonormal columns, and T, given a W that comes close to T."""
    Q = accurate_product(X, W)
    if weights is not None:
        Q *= np.sqrt(weights)[:, None]
    polish = np.linalg.inv(np.linalg.cholesky(Q.T @ Q).T)
    return Q @ polish, W @ polish
