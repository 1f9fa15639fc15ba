"""Every point as a feature."""

from dataclasses import dataclass

from msdesk.methods.features.base import FeatureMethod, Pooled, Windows


@dataclass(frozen=True)
class AllPoints(FeatureMethod):
    key = "points"
    kinds = ("profile", "features")
    label = "All points"
    help = "Every point of the axis, or every column of a table, is a feature."
    phrase = "all points of the axis"

    def fit(self, train: Pooled) -> Windows:
        return Windows(train.mz, train.mz, train.mz)
