"""Fitting each spectrum's warp, and reading intensities through it.

Every row is computed by itself, so a spectrum gives the same bits alone and in a batch.
"""

import numpy as np

from msdesk.arrays import Floats, Ints
from msdesk.solvers.jit import kernel

# In units of the tolerance: the residual beyond which a match has no say, for each round of the fit.
_CUTOFFS = (0.6, 0.5, 0.4, 0.3, 0.3)
_AGREEMENT = 0.25
# Pulls slope and curvature to zero where few matches speak for them. A match weighs up to 1.
_RIDGE = 0.1
_FEWEST_MATCHES = 2


@kernel
def fit_warps(landmarks: Floats, reference: Floats, tolerance: Floats, place: Floats, degree: int) -> Floats:
    """(rows, 3): c such that a reference peak appears shifted by (c₀ + c₁u + c₂u²) tolerances.

    `landmarks` is (rows, peaks), ascending and padded with infinity; u is `place`, from −1 to 1. The fit
    starts from the shift that most matches agree on and goes on by Tukey's reweighted least squares.
    """
    warps = np.zeros((len(landmarks), 3))
    size = landmarks.shape[1] + len(reference)
    shifts, places = np.empty(2 * size), np.empty(2 * size)
    for row in range(len(landmarks)):
        peaks = landmarks[row]
        matches = first = 0
        for r in range(len(reference)):
            while first < len(peaks) and peaks[first] < reference[r] - tolerance[r]:
                first += 1
            i = first
            while i < len(peaks) and peaks[i] <= reference[r] + tolerance[r] and matches < len(shifts):
                shifts[matches], places[matches] = (peaks[i] - reference[r]) / tolerance[r], place[r]
                matches += 1
                i += 1
        if matches >= _FEWEST_MATCHES:
            warps[row, 0] = _commonest(shifts[:matches])
            for cutoff in _CUTOFFS:
                _refit(warps[row], shifts[:matches], places, cutoff, degree)
    return warps


@kernel
def _commonest(shifts: Floats) -> float:
    best = most = 0.0
    for candidate in shifts:
        votes = 0.0
        for i in range(len(shifts)):
            votes += max(0.0, _AGREEMENT - abs(shifts[i] - candidate))
        if votes > most:
            best, most = candidate, votes
    return best


@kernel
def _refit(warp: Floats, shifts: Floats, places: Floats, cutoff: float, degree: int) -> None:
    """One weighted least-squares step, in place. mₖ = Σwuᵏ and bₖ = Σwuᵏ·shift."""
    m0 = m1 = m2 = m3 = m4 = b0 = b1 = b2 = 0.0
    for i in range(len(shifts)):
        u, shift = places[i], shifts[i]
        w = max(0.0, 1 - ((shift - warp[0] - u * (warp[1] + u * warp[2])) / cutoff) ** 2) ** 2
        m0, m1, m2, m3, m4 = m0 + w, m1 + w * u, m2 + w * u**2, m3 + w * u**3, m4 + w * u**4
        b0, b1, b2 = b0 + w * shift, b1 + w * u * shift, b2 + w * u * u * shift
    if m0 > 0:
        s11, s12, s22 = m2 - m1 * m1 / m0 + _RIDGE, m3 - m1 * m2 / m0, m4 - m2 * m2 / m0 + _RIDGE
        r1, r2 = b1 - m1 * b0 / m0, b2 - m2 * b0 / m0
        warp[2] = (s11 * r2 - s12 * r1) / (s11 * s22 - s12 * s12) if degree >= 2 else 0.0
        warp[1] = (r1 - s12 * warp[2]) / s11 if degree >= 1 else 0.0
        warp[0] = (b0 - m1 * warp[1] - m2 * warp[2]) / m0


@kernel
def add_shifted(matrix: Floats, rows: Ints, edges: Ints, offsets: Floats, total: Floats) -> None:
    """Add each row to `total`, reading the points from `edges[s]` to `edges[s + 1]` at `offsets[row, s]`."""
    last = matrix.shape[1] - 1
    for r in range(len(rows)):
        y = matrix[rows[r]]
        for s in range(len(edges) - 1):
            whole = int(np.floor(offsets[r, s]))
            part = offsets[r, s] - whole
            out, start = total[edges[s] : edges[s + 1]], edges[s] + whole
            if start >= 0 and start + len(out) <= last:
                source = y[start:]
                for i in range(len(out)):
                    out[i] += (1 - part) * source[i] + part * source[i + 1]
            else:
                for i in range(len(out)):
                    below, above = min(max(start + i, 0), last), min(max(start + i + 1, 0), last)
                    out[i] += (1 - part) * y[below] + part * y[above]


@kernel
def measure_windows(
    matrix: Floats, rows: Ints, first: Ints, stop: Ints, offsets: Floats, height: bool
) -> Floats:
    """(rows, windows): the greatest value, or else the sum, of each window moved by `offsets` points."""
    table = np.empty((len(rows), len(first)))
    last = matrix.shape[1] - 1
    for r in range(len(rows)):
        y = matrix[rows[r]]
        for w in range(len(first)):
            whole = int(np.floor(offsets[r, w]))
            part = offsets[r, w] - whole
            total, greatest = 0.0, -np.inf
            for i in range(first[w] + whole, stop[w] + whole):
                value = (1 - part) * y[min(max(i, 0), last)] + part * y[min(max(i + 1, 0), last)]
                total += value
                greatest = max(greatest, value)
            table[r, w] = greatest if height else total
    return table


@kernel
def measure_peak_lists(
    mz: Floats, intensity: Floats, bounds: Ints, rows: Ints, low: Floats, high: Floats, height: bool
) -> Floats:
    """The same for peak lists stored end to end, with ascending (rows, windows) limits in m/z."""
    table = np.zeros(low.shape)
    for r in range(len(rows)):
        first, end = bounds[rows[r]], bounds[rows[r] + 1]
        for w in range(low.shape[1]):
            while first < end and mz[first] < low[r, w]:
                first += 1
            i = first
            while i < end and mz[i] < high[r, w]:
                table[r, w] = max(table[r, w], intensity[i]) if height else table[r, w] + intensity[i]
                i += 1
    return table
