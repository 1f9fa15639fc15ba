"""Peaks of the mean spectrum."""

from dataclasses import dataclass

import numpy as np

from msdesk.methods.features.base import FeatureMethod, Pooled, Windows, measure_param
from msdesk.methods.features.noise import local_noise
from msdesk.methods.features.summits import summit_mz
from msdesk.methods.preprocess.base import points_in
from msdesk.params import Width, param
from msdesk.solvers.peaks import prominences


@dataclass(frozen=True)
class MeanPeaks(FeatureMethod):
    """Local maxima of the mean spectrum (Morris et al. 2005), kept by signal-to-noise ratio.

    The signal is a maximum's prominence, so a ripple on the flank of a tall peak is no peak. The noise is
    the local spread of the mean's error, as a second difference over half a peak width, which ignores slow
    changes of background. Taken from the mean itself, it would count crowded small peaks as noise.
    """

    key = "peaks"
    label = "Peaks of the mean spectrum"
    help = "Finds peaks where noise is least, in the mean, and measures them in every spectrum."
    phrase = "peaks of the mean training spectrum"
    remedy = "Lower the signal-to-noise threshold, or check the m/z range and the baseline."

    snr: float = param(5.0, "Signal-to-noise threshold", "Lower finds more peaks, and more noise.", low=0)
    width: Width = param(Width(2000), "Peak width", "A typical peak's width at half height.")
    measure: str = measure_param()

    def fit(self, train: Pooled) -> Windows:
        mean, error = train.mean, train.error
        points = points_in(self.width, train.mz)
        prominence = prominences(mean)
        summits = np.flatnonzero(prominence)
        here, lag = np.arange(len(mean)), np.ceil(points / 2).astype(np.int64)
        bend = error - (error.take(here - lag, mode="clip") + error.take(here + lag, mode="clip")) / 2
        noise = local_noise(bend, np.cumsum(1 / points), summits, np.abs(mean).max())
        summits = summits[prominence[summits] > self.snr * noise]
        mz = summit_mz(train.mz, mean, summits, prominence[summits])
        return Windows.around(mz, train.daltons(self.width, mz) / 2, self.measure)
