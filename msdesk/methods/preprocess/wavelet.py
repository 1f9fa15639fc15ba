"""Wavelet denoising by hard thresholding."""

from dataclasses import dataclass

import numpy as np

from msdesk.arrays import Floats
from msdesk.data import Spectrum
from msdesk.methods.preprocess.base import Step, plain
from msdesk.params import param


@dataclass(frozen=True)
class WaveletDenoise(Step):
    """Zeroes the smallest detail coefficients, pooled over the levels.

    The undecimated transform (Coombes et al. 2005) does not depend on where a peak falls on the axis.
    """

    key = "wavelet"
    stage = "denoise"
    label = "Wavelet"
    help = "Removes fine noise and keeps sharp peaks."
    phrase = "wavelet denoising"

    percentile: float = param(
        80.0, "Coefficients zeroed", "The share of details taken to be noise.", unit="%", low=0, high=100
    )
    levels: int = param(4, "Levels", "Each further level reaches noise twice as wide.", low=1, high=10)
    wavelet: str = param(
        "db4",
        "Wavelet",
        "Higher numbers are smoother.",
        choices=("haar", "db2", "db4", "db8", "sym4", "sym8"),
    )
    undecimated: bool = param(False, "Undecimated", "Slower, with fewer ripples beside peaks.")

    def _apply(self, spectrum: Spectrum) -> Spectrum:
        import pywt

        intensity = plain(spectrum.intensity)
        size = len(intensity)
        levels = min(self.levels, pywt.dwt_max_level(size, self.wavelet))
        if levels == 0:
            return spectrum
        if not self.undecimated:
            coefficients = self._thresholded(pywt.wavedec(intensity, self.wavelet, level=levels))
            return spectrum.with_intensity(pywt.waverec(coefficients, self.wavelet)[:size])
        # This transform is periodic and needs a multiple of 2^levels. Margins keep the two ends apart.
        margin = pywt.Wavelet(self.wavelet).dec_len * 2**levels
        padded = np.pad(intensity, (margin, margin + -size % 2**levels), "symmetric")
        coefficients = self._thresholded(pywt.swt(padded, self.wavelet, levels, trim_approx=True))
        return spectrum.with_intensity(pywt.iswt(coefficients, self.wavelet)[margin : margin + size])

    def _thresholded(self, coefficients: list[Floats]) -> list[Floats]:
        approximation, *details = coefficients
        threshold = np.percentile(np.abs(np.concatenate(details)), self.percentile)
        return [approximation, *(np.where(np.abs(level) >= threshold, level, 0) for level in details)]
