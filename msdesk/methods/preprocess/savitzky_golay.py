"""Second-order Savitzky-Golay smoothing."""

from dataclasses import dataclass

import numpy as np

from msdesk.data import Spectrum
from msdesk.errors import SettingError
from msdesk.methods.preprocess.base import Step, plain, reach_of
from msdesk.params import Width, param
from msdesk.solvers.filters import quadratic_smooth

MAX_WINDOW_POINTS = 5001


@dataclass(frozen=True)
class SavitzkyGolay(Step):
    """Fits a parabola to the window around each point. Fewer than five points change nothing."""

    key = "savitzky-golay"
    stage = "smooth"
    label = "Savitzky-Golay"
    help = "Smooths noise and keeps the height of peaks."
    phrase = "second-order Savitzky-Golay smoothing"

    window: Width = param(
        Width(11, "points"), "Window", "About a peak's width at half height. Wider flattens."
    )

    def _apply(self, spectrum: Spectrum) -> Spectrum:
        reach = reach_of(self.window, spectrum.mz)
        if 2 * np.mean(reach) > MAX_WINDOW_POINTS:
            raise SettingError(
                f"A smoothing window of {self.window} spans more than {MAX_WINDOW_POINTS:,} points. "
                "Choose about the width of one peak."
            )
        return spectrum.with_intensity(quadratic_smooth(plain(spectrum.intensity), reach))
