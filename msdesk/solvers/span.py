"""Wide data in as many coordinates as it has rows. Inner products, and so distances, are kept."""

import numpy as np
from scipy.linalg import solve_triangular

from msdesk.arrays import Floats
from msdesk.progress import Progress

_PRODUCTS_BETWEEN_CHECKS = 4 * 10**9


def inner_products(a: Floats, b: Floats, progress: Progress) -> Floats:
    """ABᵀ, in pieces short enough to cancel."""
    piece = max(_PRODUCTS_BETWEEN_CHECKS // max(len(a) * len(b), 1), 64)
    progress.check()
    products = a[:, :piece] @ b[:, :piece].T
    for start in range(piece, a.shape[1], piece):
        progress.check()
        products += a[:, start : start + piece] @ b[:, start : start + piece].T
    return products


class RowSpan:
    """`coordinates` stands for `x`, and is `x` itself unless that has more columns than rows."""

    def __init__(self, x: Floats, progress: Progress) -> None:
        self._x = self.coordinates = x
        if x.shape[1] > len(x):
            gram = inner_products(x, x, progress)
            # Centred or repeated rows make the matrix singular.
            gram[np.diag_indices_from(gram)] += 1e-10 * (gram.diagonal().max() or 1)
            self.coordinates = np.linalg.cholesky(gram)

    def lift(self, weights: Floats) -> Floats:
        """(outputs, coordinates) as the (outputs, columns) that act on `x` in the same way."""
        if self.coordinates is self._x:
            return weights
        return solve_triangular(self.coordinates, weights.T, trans="T", lower=True).T @ self._x
