"""Adjoining bins of one width."""

from dataclasses import dataclass

import numpy as np

from msdesk.arrays import Floats
from msdesk.methods.features.base import FeatureMethod, Pooled, Windows, measure_param
from msdesk.params import Width, param


@dataclass(frozen=True)
class Bins(FeatureMethod):
    """Edges lie at whole multiples of the width, so they are the same for any training set.

    A bin that holds no point of the axis, or no training peak, is not a feature.
    """

    key = "bins"
    kinds = ("profile", "peaks")
    label = "Bins"
    help = "Cuts the axis into equal pieces, with no peak detection."
    phrase = "adjoining m/z bins"

    width: Width = param(Width(3, "Da"), "Bin width", "About the width of a peak.", low=1e-6)
    measure: str = measure_param()

    def fit(self, train: Pooled) -> Windows:
        size = self.width.value
        if self.width.unit == "Da":
            edges = _occupied(train.mz / size) * size
        elif self.width.unit == "ppm":
            growth = np.log1p(size * 1e-6)
            edges = np.exp(_occupied(np.log(train.mz) / growth) * growth)
        else:
            cells = train.daltons(Width(1, "points"), train.mz)
            starts = np.append(train.mz - cells / 2, train.mz[-1] + cells[-1] / 2)
            points = np.arange(len(starts))
            edges = np.interp(_occupied(points[:-1] / max(size, 1)) * max(size, 1), points, starts)
        return Windows(edges.mean(axis=0), edges[0], edges[1], self.measure == "height")


def _occupied(places: Floats) -> Floats:
    """(2, bins): the whole numbers below and above each group of `places`."""
    return np.unique(np.floor(places)) + np.array([[0], [1]])
