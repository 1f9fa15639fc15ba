"""LMNN's energy rule."""

from dataclasses import dataclass

import numpy as np

from msdesk.arrays import Floats, Ints
from msdesk.methods.classifiers.base import FittedClassifier
from msdesk.methods.classifiers.classes import class_weights
from msdesk.methods.classifiers.metric import MetricClassifier
from msdesk.solvers.lmnn import margins
from msdesk.solvers.lmnn_energy import energies
from msdesk.solvers.neighbours import nearest_rows, squared_distances


@dataclass(frozen=True, eq=False)
class EnergyRule(FittedClassifier, tag="energy-rule"):
    """Scores are −log(1 + energy), since energies span orders of magnitude."""

    rows: Floats
    classes: Ints
    weights: Floats
    """Of one row of each class."""
    targets: Ints
    projection: Floats
    cost: float

    def scores(self, x: Floats) -> Floats:
        return -np.log1p(self._energies(x, own=False))

    def training_predictions(self, x: Floats) -> Ints:
        return self._energies(self.rows, own=True).argmin(axis=1)

    def _energies(self, x: Floats, *, own: bool) -> Floats:
        points = self.rows @ self.projection
        plain, learned = squared_distances(x, self.rows), squared_distances(x @ self.projection, points)
        if own:
            np.fill_diagonal(plain, np.inf)
            np.fill_diagonal(learned, np.inf)
        # As in training, targets are the nearest by Euclidean distance.
        pulls = np.full((len(self.weights), len(x), self.targets.shape[1]), np.inf)
        for label, pull in enumerate(pulls):
            members = np.flatnonzero(self.classes == label)
            k = min(pull.shape[1], len(members))
            found = members[nearest_rows(plain.take(members, axis=1), k)[0]]
            pull[:, :k] = np.take_along_axis(learned, found, axis=1)
        weights, widths = self.weights[self.classes], margins(points, self.targets)
        return energies(learned, pulls, self.classes, weights, self.targets, widths, self.cost, own)


@dataclass(frozen=True)
class LmnnEnergy(MetricClassifier):
    key = "lmnn-energy"
    label = "LMNN, energy rule"
    help = "Learns LMNN's distance, then picks the class in which the sample would disturb the margins least."
    phrase = "energy-based classification in a large margin metric (LMNN; Weinberger et al. 2006)"

    def rule(self, x: Floats, y: Ints, targets: Ints, projection: Floats) -> EnergyRule:
        weights = class_weights(y, self.balanced)
        return EnergyRule(np.array(x), y, weights, targets, np.ascontiguousarray(projection), self.C)
