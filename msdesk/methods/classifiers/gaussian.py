"""Normal densities with diagonal covariance, which `nmsc` and `udc` share."""

from dataclasses import dataclass

import numpy as np

from msdesk.arrays import Floats, Ints
from msdesk.methods.classifiers.additive import AdditiveRule
from msdesk.methods.classifiers.classes import class_means
from msdesk.solvers.likelihood import scaled_distances

_CONSTANT = 1e-20
_LEAST_WITHIN_SHARE = 1e-3


@dataclass(frozen=True, eq=False)
class GaussianRule(AdditiveRule, tag="gaussian-rule"):
    """Scores are log posteriors, up to a constant per row."""

    means: Floats
    """(classes, columns)"""
    variances: Floats
    """(classes, columns)"""
    priors: Floats

    def prefix_scores(self, x: Floats, counts: Ints) -> Floats:
        volumes = np.cumsum(np.log(self.variances), axis=1)[:, counts - 1].T
        distances = scaled_distances(x, self.means, 1 / self.variances, counts)
        return np.log(self.priors) - 0.5 * (distances + volumes[:, None])


def class_moments(x: Floats, y: Ints) -> tuple[Floats, Floats, Floats]:
    """Means and variances (classes, columns), and the pooled variance, which is never zero."""
    means = class_means(x, y)
    deviations = means[y]
    deviations -= x
    variances = class_means(np.square(deviations, out=deviations), y)
    shares = np.bincount(y) / len(y)
    within = shares @ variances
    total = within + shares @ np.square(means - shares @ means)
    return means, variances, np.where(total > _CONSTANT, np.maximum(within, _LEAST_WITHIN_SHARE * total), 1)
