"""The top-hat baseline."""

from dataclasses import dataclass

import numpy as np

from msdesk.arrays import Floats
from msdesk.data import Spectrum
from msdesk.methods.preprocess.base import Baseline, plain, reach_of
from msdesk.params import Width, param
from msdesk.solvers.filters import moving_minimum


@dataclass(frozen=True)
class TopHat(Baseline):
    """The morphological opening: a moving minimum, then a moving maximum."""

    key = "top-hat"
    label = "Top-hat"
    help = "Removes whatever is wider than the window."
    phrase = "subtraction of a top-hat baseline"

    window: Width = param(Width(30000), "Window", "Make it wider than the foot of the widest peak.")

    def estimate(self, spectrum: Spectrum) -> Floats:
        reach = reach_of(self.window, spectrum.mz)
        opened = -moving_minimum(-moving_minimum(plain(spectrum.intensity), reach), reach)
        # Where the window changes size, the opening can pass above a point.
        return np.minimum(opened, spectrum.intensity)
