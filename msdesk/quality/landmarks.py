"""Finding what stands out of a raw profile, with no setting for peak width, baseline or noise.

The profile is summed in bins of 1, 2, 4, … points. At each scale, a bin's rise above the bins two to
either side is divided by the spread of such rises nearby. The baseline cancels in the rise. Noise of
any colour gives near-normal rises at every scale, because each scale is measured against itself, so
its largest ratio stays small. A real peak is far outside that at the scale of its own width.
"""

from dataclasses import dataclass

import numpy as np

from msdesk.arrays import Floats, Ints, Mask

BLOCK = 48  # bins that share one estimate of the noise
LAG = 2
MIN_POINTS = 3 * BLOCK + 2 * LAG
LANDMARKS = 48
LANDMARK_RATIO = 4.0


@dataclass(frozen=True, eq=False)
class Landmarks:
    """A spectrum's clearest peaks: ln(m/z), height, and their typical width as a fraction of m/z."""

    log_mz: Floats
    height: Floats
    width: float = 0.0


NO_LANDMARKS = Landmarks(np.empty(0), np.empty(0))


def survey(mz: Floats, intensity: Floats) -> tuple[float, Landmarks]:
    """The signal-to-noise ratio of the clearest peak, and the landmarks.

    The profile has at least `MIN_POINTS` points and is not constant.
    """
    low = intensity.min()
    profile = ((intensity - low) / (intensity.max() - low)).astype(np.float32)
    steps = np.abs(np.diff(profile))
    # Among sparse counts most rises are zero, yet one count is no peak.
    one_count = max(steps.min(where=steps > 0, initial=1), 1e-6)
    rise, is_top, starts = _rises(_without_spikes(profile))
    tops = np.flatnonzero(is_top)
    if not len(tops):
        return 0.0, NO_LANDMARKS
    ratio = rise[tops] / np.maximum(_noise(rise, starts), one_count)[tops // BLOCK]
    clear = ratio > LANDMARK_RATIO
    if not clear.any():
        return float(ratio.max()), NO_LANDMARKS
    return float(ratio.max()), _landmarks(mz, rise, starts, tops[clear], ratio[clear])


def landmarks_of_list(mz: Floats, intensity: Floats) -> Landmarks:
    tallest = np.argsort(intensity)[-LANDMARKS:]
    tallest = tallest[intensity[tallest] > 0]
    return Landmarks(np.log(mz[tallest]), intensity[tallest])


def _without_spikes(profile: Floats) -> Floats:
    """The running median of three: an electrical spike is one point wide, and a peak is wider."""
    before, at, after = profile[:-2], profile[1:-1], profile[2:]
    inner = np.maximum(np.minimum(before, at), np.minimum(np.maximum(before, at), after))
    return np.concatenate([inner[:1], inner, inner[-1:]])


def _rises(profile: Floats) -> tuple[Floats, Mask, Ints]:
    """All scales end to end, each cut to whole blocks: rises, which are summits, and where scales start."""
    scales = []
    while len(profile) >= MIN_POINTS:
        scales.append(profile[: len(profile) // BLOCK * BLOCK])
        profile = profile[:-1:2] + profile[1::2]
    starts = np.cumsum([0, *map(len, scales)])
    bins = np.concatenate([np.zeros(LAG, np.float32), *scales, np.zeros(LAG, np.float32)])
    left, right = bins[LAG:-LAG] - bins[: -2 * LAG], bins[LAG:-LAG] - bins[2 * LAG :]
    rise = (left + right) / 2
    is_top = (left > 0) & (right > 0)  # which a step or a shoulder of the baseline is not
    seams = (starts[:, None] + np.arange(-LAG, LAG)).ravel()[LAG:-LAG]
    rise[seams], is_top[seams] = 0, False
    is_top[1:-1] &= (rise[1:-1] > rise[:-2]) & (rise[1:-1] >= rise[2:])
    return rise, is_top, starts


def _noise(rise: Floats, starts: Ints) -> Floats:
    """Per block, the robust standard deviation of the rises: the largest of it and its neighbours."""
    own = np.sort(np.abs(rise).reshape(-1, BLOCK), axis=1)[:, BLOCK // 2] / 0.6745
    before, after = np.roll(own, 1), np.roll(own, -1)
    before[starts[:-1] // BLOCK] = after[starts[1:] // BLOCK - 1] = 0
    return np.maximum(own, np.maximum(before, after))


def _landmarks(mz: Floats, rise: Floats, starts: Ints, tops: Ints, ratio: Floats) -> Landmarks:
    """The tallest summits at the one scale where most stands out."""
    scales = np.searchsorted(starts, tops, side="right") - 1
    scale = int(np.bincount(scales, np.log(ratio / LANDMARK_RATIO)).argmax())
    tops = tops[scales == scale]
    tops = tops[np.argsort(rise[tops])[-LANDMARKS:]]
    before, at, after = rise[tops - 1], rise[tops], rise[tops + 1]
    vertex = 0.5 * (before - after) / (before - 2 * at + after)
    size = 2**scale
    position = (tops - starts[scale] + vertex + 0.5) * size - 0.5
    index = position.astype(np.intp)
    step = mz[index + 1] - mz[index]
    centre = mz[index] + (position - index) * step
    return Landmarks(np.log(centre), at, float(np.sort(step / centre)[len(step) // 2]) * size * LAG)
