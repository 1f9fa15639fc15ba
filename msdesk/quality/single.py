"""The checks that need one spectrum alone."""

from dataclasses import dataclass

import numpy as np

from msdesk.arrays import Floats
from msdesk.data import Flag, Spectrum
from msdesk.quality.landmarks import MIN_POINTS, NO_LANDMARKS, Landmarks, landmarks_of_list, survey

NOISE_RATIO = 7.0
SATURATED_POINTS = 5


@dataclass(frozen=True, eq=False)
class Measure:
    """All that `judge` needs of one spectrum's points, in under a kilobyte."""

    flags: tuple[Flag, ...] = ()
    landmarks: Landmarks = NO_LANDMARKS


def check_spectrum(spectrum: Spectrum) -> tuple[Flag, ...]:
    """Flags for a flat, noise-only or saturated raw spectrum."""
    return measure_spectrum(spectrum).flags


def measure_spectrum(spectrum: Spectrum) -> Measure:
    mz, intensity = spectrum.mz, spectrum.intensity
    low, high = intensity.min(), intensity.max()
    if low == high and (high == 0 or spectrum.kind == "profile"):
        return Measure((Flag("flat", f"The spectrum is flat: every value is {high:g}.", unusable=True),))
    if spectrum.kind == "peaks":
        return Measure(landmarks=landmarks_of_list(mz, intensity))
    if spectrum.kind == "features" or len(mz) < MIN_POINTS:
        return Measure()
    ratio, landmarks = survey(mz, intensity)
    if ratio < NOISE_RATIO:
        message = (
            f"The spectrum holds only noise: its clearest peak is {np.floor(ratio * 10) / 10} times "
            f"the noise, and {NOISE_RATIO:g} is the least that counts as signal."
        )
        return Measure((Flag("noise-only", message, unusable=True),))
    return Measure(_saturation(mz, intensity, high), landmarks)


def _saturation(mz: Floats, intensity: Floats, high: float) -> tuple[Flag, ...]:
    at_ceiling = np.flatnonzero(intensity == high)
    if len(at_ceiling) < SATURATED_POINTS:
        return ()
    message = (
        f"The detector was saturated: {len(at_ceiling):,} points are cut off at {high:g}, "
        f"the first at m/z {mz[at_ceiling[0]]:.0f}."
    )
    return (Flag("saturated", message),)
