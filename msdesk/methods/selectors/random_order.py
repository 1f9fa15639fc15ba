"""The control that shows whether selection helps."""

from dataclasses import dataclass

import numpy as np

from msdesk.arrays import Floats, Ints
from msdesk.methods.context import Context
from msdesk.methods.selectors.ranking import Ranker


@dataclass(frozen=True)
class RandomOrder(Ranker):
    """Features in an order that depends on the seed alone."""

    key = "random"
    label = "Random features"
    help = "Picks features at random. A control: a useful selector should beat it."
    phrase = "features drawn at random"

    def rank(self, x: Floats, y: Ints, count: int, context: Context) -> Ints:
        return np.random.default_rng(context.seed).permutation(x.shape[1])
