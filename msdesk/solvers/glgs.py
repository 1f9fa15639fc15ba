"""The two searches of GLGS: scale factors for the principal components, then features that differ.

The LS-SVM on components Z = US scaled by v has coefficients α = Bt for targets t, and leave-one-out
margins 1 − tᵢαᵢ/Bᵢᵢ. Because U is orthonormal and centred, B needs no inversion:
B = N + U diag(g) Uᵀ, where gₖ = 1/(1 + vₖ²Sₖ²) and N projects onto what U and the intercept leave out.
"""

import numpy as np

from msdesk.arrays import Floats, Ints
from msdesk.progress import Progress
from msdesk.solvers.jit import kernel

_SLICE_WORK = 2e8


class LeaveOneOut:
    """The smoothed leave-one-out error as a function of the scale factors v.

    `basis` is U (rows, components), `lengths` the diagonal of S, and `targets` (machines, rows) of ±1.
    """

    def __init__(self, basis: Floats, lengths: Floats, targets: Floats) -> None:
        self._basis, self._squares, self._energy, self._targets = basis, basis**2, lengths**2, targets
        self._loadings = targets @ basis
        self._outside = targets - targets.mean(axis=1, keepdims=True) - self._loadings @ basis.T
        self._outside_diagonal = np.maximum(1 - 1 / len(basis) - self._squares.sum(axis=1), 0)

    def margins(self, scales: Floats) -> Floats:
        """(machines, rows): the target times the output of a machine fitted without that row."""
        return self._fit(scales)[0]

    def loss(self, scales: Floats) -> tuple[float, Floats]:
        """The mean of 1 / (1 + exp margin), and its gradient."""
        margins, shrinkage, diagonal = self._fit(scales)
        errors = (1 - np.tanh(margins / 2)) / 2
        slopes = errors * (1 - errors) / (errors.size * diagonal)
        by_shrinkage = (((slopes * self._targets) @ self._basis) * self._loadings).sum(axis=0)
        by_shrinkage -= (slopes * (1 - margins)).sum(axis=0) @ self._squares
        return float(errors.mean()), -2 * scales * self._energy * shrinkage**2 * by_shrinkage

    def _fit(self, scales: Floats) -> tuple[Floats, Floats, Floats]:
        shrinkage = 1 / (1 + scales**2 * self._energy)
        alphas = self._outside + (self._loadings * shrinkage) @ self._basis.T
        diagonal = self._outside_diagonal + self._squares @ shrinkage
        return 1 - self._targets * alphas / diagonal, shrinkage, diagonal


def pick_uncorrelated(x: Floats, scores: Floats, count: int, progress: Progress) -> Ints:
    """`count` of the standardised columns of `x`: each time, the one with the largest (1 − β) × score.

    β is the column's largest absolute correlation with those already taken. Scores are not negative.
    """
    order = np.argsort(-scores, kind="stable")
    features = np.ascontiguousarray(x.T[order], dtype=np.float64)
    scores = scores[order]
    merits, compared = scores.copy(), np.zeros(len(order), dtype=np.int64)
    chosen, done = np.empty(count, dtype=np.int64), 0
    while done < count:
        progress.check()
        done = _pick(features, scores, merits, compared, chosen, done, _SLICE_WORK)
    return order[chosen]


@kernel
def _pick(
    features: Floats, scores: Floats, merits: Floats, compared: Ints, chosen: Ints, done: int, budget: float
) -> int:
    """Fill `chosen` from `done` on. A merit can only fall, so it is updated only while it could win."""
    rows = features.shape[1]
    while done < len(chosen) and budget > 0:
        best, top = -1, -1.0
        for feature in range(len(features)):
            while merits[feature] > top and compared[feature] < done:
                other, product = chosen[compared[feature]], 0.0
                for i in range(rows):
                    product += features[feature, i] * features[other, i]
                merits[feature] = min(merits[feature], max(1 - abs(product) / rows, 0.0) * scores[feature])
                compared[feature] += 1
                budget -= rows
            if merits[feature] > top:
                best, top = feature, merits[feature]
        chosen[done], merits[best] = best, -1.0
        budget -= len(features)
        done += 1
    return done
