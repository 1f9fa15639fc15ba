"""SVM recursive feature elimination."""

from dataclasses import dataclass

from msdesk.arrays import Floats, Ints
from msdesk.methods.context import Context
from msdesk.methods.selectors.ranking import Ranker
from msdesk.methods.selectors.scaling import standardised
from msdesk.params import param
from msdesk.solvers.svm_rfe import rank_by_elimination


@dataclass(frozen=True)
class SvmRfe(Ranker):
    """Train linear SVMs on standardised features, drop the one with the least Σw², and repeat."""

    key = "svm-rfe"
    label = "SVM-RFE"
    help = "Repeatedly drops the feature that a linear SVM needs least. Finds features that work together."
    phrase = "support vector machine recursive feature elimination (Guyon et al. 2002)"

    C: float = param(1.0, "Cost C", "The price of a training error in the SVM.", low=1e-6, high=1e6)
    singly_below: int = param(
        5000,
        "One at a time from",
        "With this many features left, or fewer, each round drops just one.",
        unit="features",
        low=1,
    )
    fraction: float = param(
        0.1,
        "Fraction dropped above that",
        "The share of the remaining features that each earlier round drops.",
        low=0.001,
        high=0.9,
    )

    def rank(self, x: Floats, y: Ints, count: int, context: Context) -> Ints:
        return rank_by_elimination(
            standardised(x), y, self.C, self.singly_below, self.fraction, context.progress
        )
