"""The rank-sum filter."""

from dataclasses import dataclass

import numpy as np

from msdesk.arrays import Floats, Ints
from msdesk.methods.context import Context
from msdesk.methods.selectors.ranking import Ranker
from msdesk.solvers.rank_sums import kruskal_wallis


@dataclass(frozen=True)
class RankSum(Ranker):
    """Features by their p-value in Wilcoxon's test or, for more classes, Kruskal and Wallis's."""

    key = "ranksum"
    label = "Rank-sum test"
    help = "Tests each feature alone for a difference between classes. Quick, even on all points."
    phrase = "the rank-sum (Kruskal-Wallis) test"

    def rank(self, x: Floats, y: Ints, count: int, context: Context) -> Ints:
        on_ranks, on_values = kruskal_wallis(x, y, context.progress)
        # In a small cohort many features tie, and their position in the spectrum should not decide.
        return np.lexsort((-on_values, -on_ranks.round(9)))
