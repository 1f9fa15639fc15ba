"""Normalisation to the median intensity."""

from dataclasses import dataclass

import numpy as np

from msdesk.data import Spectrum
from msdesk.methods.preprocess.base import Step


@dataclass(frozen=True)
class MedianIntensity(Step):
    """Divides by the median of the positive intensities: that of all of them is often zero."""

    key = "median"
    stage = "normalise"
    kinds = ("profile", "peaks")
    label = "Median"
    help = "Gives every spectrum the same median, whatever its tallest peaks."
    phrase = "normalisation to the median intensity"

    def _apply(self, spectrum: Spectrum) -> Spectrum:
        intensity = spectrum.intensity
        positive = intensity[intensity > 0]
        return spectrum.with_intensity(intensity / np.median(positive)) if len(positive) else spectrum
