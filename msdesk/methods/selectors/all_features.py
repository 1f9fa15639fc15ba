"""No selection."""

from dataclasses import dataclass

import numpy as np

from msdesk.arrays import Floats, Ints
from msdesk.methods.context import Context
from msdesk.methods.selectors.base import Selector
from msdesk.methods.selectors.ranking import Ranking


@dataclass(frozen=True)
class AllFeatures(Selector):
    """Every feature, standardised and in its own order, whatever the count."""

    key = "none"
    label = "All features"
    help = "Keeps every feature. Often best with a classifier that regularises itself."
    phrase = "all features, without selection"
    sweeps_counts = False

    def fit(self, x: Floats, y: Ints, count: int, context: Context) -> Ranking:
        context.progress.check()
        return Ranking.of(x, np.arange(x.shape[1]))
