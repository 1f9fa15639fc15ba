"""Normalisation to the total ion current."""

from dataclasses import dataclass

import numpy as np

from msdesk.data import Spectrum
from msdesk.methods.preprocess.base import Step

TOTAL = 10_000.0


@dataclass(frozen=True)
class TotalIonCurrent(Step):
    """Scales the positive intensities to sum to `TOTAL`. A spectrum without any is left as it is."""

    key = "tic"
    stage = "normalise"
    kinds = ("profile", "peaks")
    label = "Total ion current"
    help = "Gives every spectrum the same total signal."
    phrase = "normalisation to the total ion current"

    def _apply(self, spectrum: Spectrum) -> Spectrum:
        current = np.maximum(spectrum.intensity, 0).sum()
        return spectrum.with_intensity(spectrum.intensity / current * TOTAL) if current > 0 else spectrum
