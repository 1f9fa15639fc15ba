"""Classifiers that treat each column alone, so that one fit serves every count."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from msdesk.arrays import Floats, Ints
from msdesk.methods.classifiers.base import Classifier, FittedClassifier, Sweep
from msdesk.methods.context import Context


class AdditiveRule(FittedClassifier):
    @abstractmethod
    def prefix_scores(self, x: Floats, counts: Ints) -> Floats:
        """(counts, rows, classes) from the first columns of C-ordered `x`."""

    def scores(self, x: Floats) -> Floats:
        return self.prefix_scores(np.ascontiguousarray(x, float), np.array([x.shape[1]], dtype=np.int64))[0]


@dataclass(frozen=True)
class AdditiveClassifier(Classifier):
    @abstractmethod
    def fit(self, x: Floats, y: Ints, context: Context) -> AdditiveRule: ...

    def sweep(
        self, x: Floats, y: Ints, x_test: Floats, counts: Ints, context: Context, *, with_training: bool
    ) -> Sweep:
        counts = np.array(counts, dtype=np.int64)
        x, x_test = (np.ascontiguousarray(rows[:, : counts[-1]], float) for rows in (x, x_test))
        rule = self.fit(x, y, context)
        context.progress.check()
        predictions = rule.prefix_scores(x, counts).argmax(axis=2) if with_training else None
        return Sweep(rule.prefix_scores(x_test, counts), predictions)
