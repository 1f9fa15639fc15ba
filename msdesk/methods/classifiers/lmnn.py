"""Nearest neighbours in the LMNN metric."""

from dataclasses import dataclass

import numpy as np

from msdesk.arrays import Floats, Ints
from msdesk.methods.classifiers.base import FittedClassifier
from msdesk.methods.classifiers.classes import class_weights
from msdesk.methods.classifiers.knn import NeighbourRule
from msdesk.methods.classifiers.metric import MetricClassifier


@dataclass(frozen=True, eq=False)
class MahalanobisRule(FittedClassifier, tag="mahalanobis-rule"):
    projection: Floats
    """(columns, rank)"""
    neighbours: NeighbourRule
    """Over the projected training rows."""

    def scores(self, x: Floats) -> Floats:
        return self.neighbours.scores(x @ self.projection)

    def training_predictions(self, x: Floats) -> Ints:
        return self.neighbours.training_predictions(self.neighbours.rows)


@dataclass(frozen=True)
class Lmnn(MetricClassifier):
    key = "lmnn"
    label = "LMNN"
    help = "Learns a distance that keeps each class together and others away, then lets neighbours vote."
    phrase = "nearest neighbours in a large margin Mahalanobis metric (LMNN; Weinberger et al. 2006)"

    def rule(self, x: Floats, y: Ints, targets: Ints, projection: Floats) -> MahalanobisRule:
        neighbours = NeighbourRule(x @ projection, y, class_weights(y, self.balanced), self.k)
        return MahalanobisRule(np.ascontiguousarray(projection), neighbours)
