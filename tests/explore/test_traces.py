import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from msdesk.data import Spectrum
from msdesk.explore.traces import Trace, line_through, per_pixel, room_for_labels, trace_of


@given(st.integers(0, 2**16), st.integers(1, 60))
def test_each_pixel_has_the_extremes_of_its_points(seed, pixels):
    rng = np.random.default_rng(seed)
    x, y = np.sort(rng.uniform(0, 1, 2000) ** 2 * 100), rng.normal(size=2000)
    _, low, high = per_pixel(x, y, y, 10, 90, pixels)
    pixel = np.floor((x - 10) / 80 * pixels)
    groups = [y[pixel == number] for number in range(pixels) if (pixel == number).any()]
    assert low.tolist() == [group.min() for group in groups]
    assert high.tolist() == [group.max() for group in groups]


def test_sparse_points_are_kept_with_one_beyond_each_edge():
    x = np.arange(10.0)
    assert line_through(*per_pixel(x, x, x, 2.5, 5.5, 100))[0].tolist() == [2, 3, 4, 5, 6]


def test_a_stick_out_of_view_does_not_set_the_height():
    trace = Trace(np.array([1.0, 5, 9]), np.array([100.0, 2, 100]), sticks=True)
    assert trace.span(2, 8) == (0, 2)


@given(st.integers(0, 2**16))
def test_labels_never_overlap_and_the_tallest_has_one(seed):
    rng = np.random.default_rng(seed)
    x, height = rng.uniform(0, 600, 300), rng.exponential(40, 300) * rng.choice([-1, 1], 300)
    chosen = room_for_labels(x, height, 40, 14)
    assert np.abs(height).argmax() in chosen
    middle = height + 7 * np.sign(height)
    for one in chosen:
        others = [other for other in chosen if other != one]
        assert not ((np.abs(x[others] - x[one]) < 40) & (np.abs(middle[others] - middle[one]) < 14)).any()


@pytest.mark.parametrize(
    ("mz", "x", "y"), [([30, 10, 20], [10, 20, 30], [2, 3, 1]), ([30, np.nan, 20], [1, 2, 3], [1, 2, 3])]
)
def test_a_table_row_is_drawn_by_mass_or_else_by_column(mz, x, y):
    trace = trace_of(Spectrum("row", np.array(mz, float), np.array([1.0, 2, 3]), "features", tuple("abc")))
    assert (trace.x.tolist(), trace.y.tolist(), trace.sticks) == (x, y, True)
