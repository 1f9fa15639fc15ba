"""k nearest neighbours by Euclidean distance."""

from dataclasses import dataclass

import numpy as np

from msdesk.arrays import Floats, Ints
from msdesk.methods.classifiers.base import Classifier, FittedClassifier, Sweep
from msdesk.methods.classifiers.classes import balanced_setting, class_weights
from msdesk.methods.context import Context
from msdesk.params import param
from msdesk.progress import Progress
from msdesk.solvers.neighbours import nearest, squared_distances, vote

_AUTO_KS = (1, 3, 5, 7, 9)
_PRODUCTS_PER_RUN = 2 * 10**8
_WIDEST_RUN = 200


@dataclass(frozen=True, eq=False)
class NeighbourRule(FittedClassifier, tag="neighbour-rule"):
    rows: Floats
    classes: Ints
    weights: Floats
    """The vote of one row of each class."""
    k: int

    def scores(self, x: Floats) -> Floats:
        return self._vote(x)

    def training_predictions(self, x: Floats) -> Ints:
        return self._vote(None).argmax(axis=1)

    def _vote(self, x: Floats | None) -> Floats:
        found, distances = _search(self.rows, x, np.array([self.rows.shape[1]]), self.k, Progress())
        ks = np.array([[min(self.k, found.shape[2])]], dtype=np.int64)
        return vote(found, distances, self.classes, self.weights, ks)[1][0]


@dataclass(frozen=True)
class Knn(Classifier):
    key = "knn"
    label = "Nearest neighbours"
    help = "The most similar training samples vote. knn:k=3 is the Euclidean baseline for LMNN in paper B."
    phrase = "k nearest neighbours by Euclidean distance"

    k: int | None = param(
        None,
        "Neighbours",
        "How many samples vote. Auto is the best of 1, 3, 5, 7 and 9 by leave-one-out in the training set.",
        low=1,
        high=100,
    )
    balanced: bool = balanced_setting()

    def fit(self, x: Floats, y: Ints, context: Context) -> NeighbourRule:
        context.progress.check()
        y = np.array(y, dtype=np.int64)
        k = self.k or int(self._leave_one_out(x, y, np.array([x.shape[1]]), context.progress)[0][0])
        return NeighbourRule(np.array(x), y, class_weights(y, self.balanced), k)

    def sweep(
        self, x: Floats, y: Ints, x_test: Floats, counts: Ints, context: Context, *, with_training: bool
    ) -> Sweep:
        y, counts = np.array(y, dtype=np.int64), np.asarray(counts)
        span = int(np.clip(_PRODUCTS_PER_RUN // len(x) ** 2, 1, _WIDEST_RUN))
        scores, predictions = [], []
        # A run of counts starts from one matrix product, and then adds a column at a time.
        for run in np.split(counts, np.flatnonzero(np.diff((counts - counts[0]) // span)) + 1):
            context.progress.check()
            if with_training or self.k is None:
                ks, predicted = self._leave_one_out(x, y, run, context.progress)
                predictions.append(predicted)
            if self.k is not None:
                ks = np.full(len(run), min(self.k, len(x)), dtype=np.int64)
            found, distances = _search(x, x_test, run, self.k or 1, context.progress)
            scores.append(vote(found, distances, y, class_weights(y, self.balanced), ks.reshape(-1, 1))[1])
        return Sweep(np.concatenate(scores), np.concatenate(predictions) if with_training else None)

    def _leave_one_out(self, x: Floats, y: Ints, counts: Ints, progress: Progress) -> tuple[Ints, Ints]:
        """At each count, the smallest k that is right most often, and its predictions (counts, rows)."""
        weights = class_weights(y, self.balanced)
        ks = np.minimum(np.array((self.k,) if self.k else _AUTO_KS, dtype=np.int64), len(x) - 1)
        found, distances = _search(x, None, counts, self.k or 1, progress)
        winners = vote(found, distances, y, weights, np.tile(ks, (len(counts), 1)))[0]
        best = np.round((winners == y) @ weights[y], 6).argmax(axis=1)
        return ks[best], winners[np.arange(len(counts)), best]


def _search(
    x: Floats, queries: Floats | None, counts: Ints, k: int, progress: Progress
) -> tuple[Ints, Floats]:
    """The rows of `x` nearest to each query at each count or, without queries, to each other row."""
    own = queries is None
    queries = x if queries is None else queries
    first, last = counts[0], counts[-1]
    distances = squared_distances(queries[:, :first], x[:, :first], progress)
    if own:
        np.fill_diagonal(distances, np.inf)
    added = np.array(queries[:, first:last], float, order="C"), np.array(x[:, first:last].T, float, order="C")
    pool = min(max(k, _AUTO_KS[-1]), len(x) - own)
    return nearest(distances, *added, np.array(counts - first, dtype=np.int64), pool)
