import numpy as np
from scipy import signal

from msdesk.solvers.peaks import crossings, prominences

WALK = np.random.default_rng(0).normal(size=2000).cumsum()


def test_prominences_match_scipy():
    summits, found = signal.find_peaks(WALK, prominence=0)
    np.testing.assert_array_equal(np.flatnonzero(prominences(WALK)), summits)
    np.testing.assert_allclose(prominences(WALK)[summits], found["prominences"])


def test_a_flat_top_is_one_peak():
    assert prominences(np.array([0.0, 3, 3, 3, 1, 1, 2, 0])).tolist() == [0, 0, 0, 3, 0, 0, 1, 0]


def test_crossings_match_scipy():
    summits = signal.find_peaks(WALK)[0]
    _, levels, left, right = signal.peak_widths(WALK, summits)
    np.testing.assert_allclose(crossings(WALK, summits, levels), [left, right])
