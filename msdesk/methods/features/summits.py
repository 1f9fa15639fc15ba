"""Where a profile's peaks are, to a fraction of a point."""

import numpy as np

from msdesk.arrays import Floats, Ints
from msdesk.solvers.peaks import crossings

_TOP_SHARE = 0.25


def flanks(axis: Floats, intensity: Floats, summits: Ints, drop: Floats) -> Floats:
    """(2, peaks): the m/z on either side of each summit at which the profile has fallen by `drop`."""
    return np.interp(crossings(intensity, summits, intensity[summits] - drop), np.arange(len(axis)), axis)


def summit_mz(axis: Floats, intensity: Floats, summits: Ints, prominence: Floats) -> Floats:
    """The middle of each peak's top quarter, which noise moves less than its highest point. Ascending."""
    return np.unique(flanks(axis, intensity, summits, _TOP_SHARE * prominence).mean(axis=0))
