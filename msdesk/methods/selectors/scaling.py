"""Standardising features on the training rows."""

import numpy as np

from msdesk.arrays import Floats, Mask

# A smaller spread, relative to the values, is rounding error.
_CONSTANT = 1e-12


def varies(x: Floats) -> Mask:
    """Which columns are not constant."""
    highest, lowest = x.max(axis=0), x.min(axis=0)
    return highest - lowest > _CONSTANT * np.abs(highest)


def standardisation(x: Floats) -> tuple[Floats, Floats]:
    """Each column's mean and gain (1 / SD). A constant column taught nothing, so its gain is 0."""
    spread = x.std(axis=0, dtype=np.float64)
    gain = np.divide(1, spread, out=np.zeros_like(spread), where=varies(x) & (spread > 0))
    return x.mean(axis=0, dtype=np.float64), gain


def standardised(x: Floats) -> Floats:
    """`x` with mean 0 and variance 1 in each column that varies."""
    mean, gain = standardisation(x)
    return (x - mean) * gain
