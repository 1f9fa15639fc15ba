"""The square-root transform."""

from dataclasses import dataclass

import numpy as np

from msdesk.data import Spectrum
from msdesk.methods.preprocess.base import Step


@dataclass(frozen=True)
class SquareRoot(Step):
    """Makes the variance of ion counts about the same at every height."""

    key = "sqrt"
    stage = "transform"
    kinds = ("profile", "peaks")
    label = "Square root"
    help = "Evens out the noise of tall and small peaks. Negative values become zero."
    phrase = "a square-root transform"

    def _apply(self, spectrum: Spectrum) -> Spectrum:
        return spectrum.with_intensity(np.sqrt(np.maximum(spectrum.intensity, 0)))
