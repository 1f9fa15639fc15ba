"""The nearest mean scaled classifier."""

from dataclasses import dataclass

import numpy as np

from msdesk.arrays import Floats, Ints
from msdesk.methods.classifiers.additive import AdditiveClassifier
from msdesk.methods.classifiers.classes import balanced_setting, priors
from msdesk.methods.classifiers.gaussian import GaussianRule, class_moments
from msdesk.methods.context import Context


@dataclass(frozen=True)
class Nmsc(AdditiveClassifier):
    key = "nmsc"
    label = "Nearest scaled mean"
    help = "Picks the class whose average is closest, measuring each peak against its usual spread."
    phrase = "the nearest mean scaled classifier, with one pooled variance per feature"

    balanced: bool = balanced_setting()

    def fit(self, x: Floats, y: Ints, context: Context) -> GaussianRule:
        means, _, pooled = class_moments(x, y)
        return GaussianRule(means, np.tile(pooled, (len(means), 1)), priors(y, self.balanced))
