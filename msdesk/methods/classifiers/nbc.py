"""Naive Bayes on histograms."""

from dataclasses import dataclass

import numpy as np

from msdesk.arrays import Floats, Ints
from msdesk.methods.classifiers.additive import AdditiveClassifier, AdditiveRule
from msdesk.methods.classifiers.classes import balanced_setting, class_weights, priors
from msdesk.methods.context import Context
from msdesk.params import param
from msdesk.solvers.likelihood import table_sums


@dataclass(frozen=True, eq=False)
class HistogramRule(AdditiveRule, tag="histogram-rule"):
    """Scores are log posteriors, up to a constant per row."""

    lowest: Floats
    bin_widths: Floats
    log_shares: Floats
    """(columns, bins, classes)"""
    priors: Floats

    def prefix_scores(self, x: Floats, counts: Ints) -> Floats:
        bins = _bins_by_column(x, self.lowest, self.bin_widths, self.log_shares.shape[1])
        return table_sums(bins, self.log_shares, counts) + np.log(self.priors)


@dataclass(frozen=True)
class Nbc(AdditiveClassifier):
    key = "nbc"
    label = "Naive Bayes"
    help = "Combines the evidence of each peak's histogram, assuming no particular shape for it."
    phrase = "naive Bayes on equal-width histograms with add-one smoothing"

    bins: int = param(10, "Bins", "Equal steps across each feature's training range.", low=2, high=100)
    balanced: bool = balanced_setting()

    def fit(self, x: Floats, y: Ints, context: Context) -> HistogramRule:
        lowest, spread = x.min(axis=0), np.ptp(x, axis=0)
        widths = np.where(spread > 0, spread, 1) / self.bins
        bins = _bins_by_column(x, lowest, widths, self.bins)
        weights = class_weights(y, self.balanced)
        first_cells = self.bins * np.arange(x.shape[1])[:, None]
        tallies = np.empty((x.shape[1] * self.bins, len(weights)))
        for label in range(len(weights)):
            context.progress.check()
            tallies[:, label] = np.bincount((bins[:, y == label] + first_cells).ravel(), None, len(tallies))
        # Weighted tallies make the added one flatten a small class no more than a large one.
        shares = (tallies * weights + 1) / (np.bincount(y) * weights + self.bins)
        log_shares = np.log(shares).reshape(x.shape[1], self.bins, -1)
        log_shares[spread == 0] = 0
        return HistogramRule(lowest, widths, log_shares, priors(y, self.balanced))


def _bins_by_column(x: Floats, lowest: Floats, widths: Floats, bins: int) -> Ints:
    """(columns, rows). A value outside the training range falls in the outermost bin."""
    position = x - lowest
    position /= widths
    return np.clip(position, 0, bins - 1, out=position).T.astype(np.uint8, order="C")
