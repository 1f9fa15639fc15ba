"""Peaks by the continuous wavelet transform."""

from dataclasses import dataclass

import numpy as np

from msdesk.arrays import Floats
from msdesk.methods.features.base import FeatureMethod, Pooled, Windows, measure_param
from msdesk.methods.features.noise import local_noise
from msdesk.methods.features.summits import summit_mz
from msdesk.methods.preprocess.base import points_in
from msdesk.params import Width, param
from msdesk.solvers.peaks import prominences

_SAMPLES_PER_WIDTH = 10
# The Mexican hat's σ in peak widths, finest first. A Gaussian peak's own σ is 0.42.
_SCALES = (0.2, 0.3, 0.42, 0.6, 0.85)
_OWN_SCALE = 2
_SHORTEST_RIDGE = 3


@dataclass(frozen=True)
class WaveletPeaks(FeatureMethod):
    """Maxima of the mean spectrum's Mexican-hat transform that persist across scales (Du et al. 2006).

    The signal is the strongest coefficient along the ridge, and the noise is the local spread of the
    coefficients at the finest scale.
    """

    key = "wavelet-peaks"
    label = "Continuous-wavelet peaks"
    help = "Finds peaks of the mean spectrum by their shape, shoulders included."
    phrase = "continuous-wavelet peaks [Du et al. 2006] of the mean training spectrum"
    remedy = "Lower the signal-to-noise threshold, or check the m/z range and the peak width."

    snr: float = param(5.0, "Signal-to-noise threshold", "Lower finds more peaks, and more noise.", low=0)
    width: Width = param(Width(2000), "Peak width", "A typical peak's width at half height.")
    measure: str = measure_param()

    def fit(self, train: Pooled) -> Windows:
        axis, even = _evenly_in_widths(train, self.width)
        transform = [_mexican_hat(even, scale * _SAMPLES_PER_WIDTH) for scale in _SCALES]
        standing = [prominences(row) for row in transform]
        summits = np.flatnonzero((standing[_OWN_SCALE] > 0) & (transform[_OWN_SCALE] > 0))
        drift = _SAMPLES_PER_WIDTH // 3
        near = np.clip(summits[:, None] + np.arange(-drift, drift + 1), 0, len(even) - 1)
        ridges = np.where(np.array(standing)[:, near] > 0, np.array(transform)[:, near], 0).max(axis=2)
        noise = local_noise(transform[0], np.arange(1, len(even) + 1) / _SAMPLES_PER_WIDTH, summits)
        summits = summits[
            ((ridges > 0).sum(axis=0) >= _SHORTEST_RIDGE) & (ridges.max(axis=0) > self.snr * noise)
        ]
        mz = summit_mz(axis, transform[_OWN_SCALE], summits, standing[_OWN_SCALE][summits])
        return Windows.around(mz, train.daltons(self.width, mz) / 2, self.measure)


def _evenly_in_widths(train: Pooled, width: Width) -> tuple[Floats, Floats]:
    """The mean spectrum averaged onto an axis on which every peak is equally wide."""
    lengths = 1 / points_in(width, train.mz)
    edges = np.concatenate([[0], np.cumsum(lengths)])
    # Measured from the first value, a flat spectrum stays exactly flat.
    area = np.concatenate([[0], np.cumsum((train.intensity - train.intensity[0]) * lengths)])
    cuts = np.arange(0, edges[-1], 1 / _SAMPLES_PER_WIDTH)
    axis = np.interp((cuts[1:] + cuts[:-1]) / 2, edges[1:] - lengths / 2, train.mz)
    return axis, np.diff(np.interp(cuts, edges, area)) * _SAMPLES_PER_WIDTH


def _mexican_hat(values: Floats, sigma: float) -> Floats:
    reach = round(5 * sigma)
    squared = (np.arange(-reach, reach + 1) / sigma) ** 2
    hat = (1 - squared) * np.exp(-squared / 2)
    hat -= hat.mean()
    return np.convolve(np.pad(values, reach, "edge"), hat / np.linalg.norm(hat), "valid")
