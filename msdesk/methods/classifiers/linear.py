"""What the classifiers with one weight per class and column share."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from msdesk.arrays import Floats, Ints
from msdesk.methods.classifiers.base import Classifier, FittedClassifier, Sweep
from msdesk.methods.context import Context

NARROW = 200
"""Counts up to this share their work. A wider one is solved alone, where matrix products dominate."""


@dataclass(frozen=True, eq=False)
class LinearRule(FittedClassifier, tag="linear-rule"):
    weights: Floats
    """(classes, columns)"""
    offsets: Floats

    def scores(self, x: Floats) -> Floats:
        return x @ self.weights.T + self.offsets


@dataclass(frozen=True)
class LinearClassifier(Classifier):
    @abstractmethod
    def solve(self, x: Floats, y: Ints, counts: Ints, context: Context) -> tuple[Floats, Floats]:
        """Weights (counts, classes, columns), zero past each count, and offsets (counts, classes).

        The last count is the width of `x`. There is one count, or none exceeds `NARROW`.
        """

    def fit(self, x: Floats, y: Ints, context: Context) -> LinearRule:
        context.progress.check()
        weights, offsets = self.solve(x, y, np.array([x.shape[1]], dtype=np.int64), context)
        return LinearRule(weights[0], offsets[0])

    def sweep(
        self, x: Floats, y: Ints, x_test: Floats, counts: Ints, context: Context, *, with_training: bool
    ) -> Sweep:
        scores, predictions = [], []
        for group in _groups(np.array(counts, dtype=np.int64)):
            context.progress.check()
            columns = x[:, : group[-1]]
            weights, offsets = self.solve(columns, y, group, context)
            scores.append(_scores(x_test[:, : group[-1]], weights, offsets))
            if with_training:
                predictions.append(_scores(columns, weights, offsets).argmax(axis=2))
        return Sweep(np.concatenate(scores), np.concatenate(predictions) if with_training else None)


def _groups(counts: Ints) -> Iterator[Ints]:
    if counts[0] <= NARROW:
        yield counts[counts <= NARROW]
    yield from counts[counts > NARROW, None]


def _scores(x: Floats, weights: Floats, offsets: Floats) -> Floats:
    products = x @ weights.reshape(offsets.size, -1).T
    return (products.reshape(len(x), *offsets.shape) + offsets).transpose(1, 0, 2)
