"""Wide data in as many coordinates as it has rows. Inner products, and so distances, are kept."""

import numpy as np
from scipy.linalg import solve_triangular

from msdesk.arrays import Floats
from msdesk.progress import Progress

_PRODUCTS_BETWEEN_CHECKS = 4 * 10**9


def gram_matrix(x: Floats, progress: Progress) -> Floats:
    """XXᵀ, in pieces short enough to cancel."""
    gram = np.zeros((len(x), len(x)))
    piece = max(_PRODUCTS_BETWEEN_CHECKS // gram.size, 64)
    for start in range(0, x.shape[1], piece):
        progress.check()
        columns = x[:, start : start + piece]
        gram += columns @ columns.T
    return gram


class RowSpan:
    """`coordinates` stands for `x`, and is `x` itself unless that has more columns than rows."""

    def __init__(self, x: Floats, progress: Progress) -> None:
        self._x = self.coordinates = x
        if x.shape[1] > len(x):
            gram = gram_matrix(x, progress)
            # Centred or repeated rows make the matrix singular.
            gram[np.diag_indices_from(gram)] += 1e-10 * (gram.diagonal().max() or 1)
            self.coordinates = np.linalg.cholesky(gram)

    def lift(self, weights: Floats) -> Floats:
        """(outputs, coordinates) as the (outputs, columns) that act on `x` in the same way."""
        if self.coordinates is self._x:
            return weights
        return solve_triangular(self.coordinates, weights.T, trans="T", lower=True).T @ self._x
