"""The quadratic classifier for uncorrelated normal densities."""

from dataclasses import dataclass

import numpy as np

from msdesk.arrays import Floats, Ints
from msdesk.methods.classifiers.additive import AdditiveClassifier
from msdesk.methods.classifiers.classes import balanced_setting, priors
from msdesk.methods.classifiers.gaussian import GaussianRule, class_moments
from msdesk.methods.context import Context
from msdesk.params import param

_FEWEST_FOR_OWN_VARIANCE = 3


@dataclass(frozen=True)
class Udc(AdditiveClassifier):
    key = "udc"
    label = "Uncorrelated normal"
    help = "Fits a bell curve to each peak in each class, so classes may differ in spread as well as level."
    phrase = "the quadratic classifier for uncorrelated normal densities"

    floor: float = param(
        0.05,
        "Variance floor",
        "The least variance of a feature in a class, as a share of its variance pooled over the classes.",
        low=1e-9,
        high=1,
    )
    balanced: bool = balanced_setting()

    def fit(self, x: Floats, y: Ints, context: Context) -> GaussianRule:
        means, variances, pooled = class_moments(x, y)
        variances[np.bincount(y) < _FEWEST_FOR_OWN_VARIANCE] = pooled
        return GaussianRule(means, np.maximum(variances, self.floor * pooled), priors(y, self.balanced))
