import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from msdesk.data import Spectrum
from msdesk.errors import DataError, SettingError
from msdesk.methods.preprocess import Resample
from msdesk.params import Width

FINE = np.arange(990, 1110, 0.01)


def resampled(mz, intensity, spacing):
    return Resample(1000, 1100, spacing).apply(Spectrum("s", mz, intensity))


def test_a_finer_axis_takes_the_values_of_scipys_spline():
    mz = np.linspace(31, 34, 200) ** 2
    intensity = np.random.default_rng(0).normal(size=200)
    new = resampled(mz, intensity, "0.25 Da")
    np.testing.assert_allclose(new.mz, np.linspace(1000, 1100, 401))
    np.testing.assert_allclose(
        new.intensity, CubicSpline(mz, intensity, bc_type="natural")(new.mz), atol=1e-9
    )


def test_a_coarser_axis_takes_the_means_of_scipys_spline():
    intensity = np.random.default_rng(0).normal(size=len(FINE))
    new = resampled(FINE, intensity, "0.05 Da")
    area, width = CubicSpline(FINE, intensity).antiderivative(), np.sqrt(0.05**2 - 0.01**2)
    expected = (area(new.mz + width / 2) - area(new.mz - width / 2)) / width
    np.testing.assert_allclose(new.intensity, expected, atol=1e-7)


def test_ppm_spacing_grows_with_the_mass():
    axis = Resample(2000, 20000, Width(500, "ppm")).axis
    np.testing.assert_allclose(axis[1:] / axis[:-1], 1.0005)
    assert axis[0] == 2000 and 19990 < axis[-1] <= 20000


@pytest.mark.parametrize("centre", [1050.0, 1050.3, 1050.5, 1050.77])
@pytest.mark.parametrize("zeros_removed", [False, True])
def test_a_narrow_peak_keeps_its_area_wherever_it_falls(centre, zeros_removed):
    intensity = sum(np.exp(-0.5 * ((FINE - at) / 0.03) ** 2) for at in (995, centre, 1105)).round(4)
    kept = intensity > (0 if zeros_removed else -1)
    new = resampled(FINE[kept], intensity[kept], "1 Da")
    assert new.intensity.sum() == pytest.approx(0.03 * np.sqrt(2 * np.pi), rel=0.01)


def test_a_fast_ripple_does_not_alias():
    assert np.abs(resampled(FINE, np.sin(2 * np.pi * FINE * 10.02), "1 Da").intensity).max() < 0.01


def test_gaps_are_zero_and_the_rest_is_untouched():
    kept = (np.abs(FINE - 1015) < 5.004) | (FINE > 1080) | (np.abs(FINE - 1050) < 0.004)
    new = resampled(FINE[kept], np.full(kept.sum(), 9.0), "0.01 Da")
    np.testing.assert_allclose(new.intensity, np.interp(new.mz, FINE, 9.0 * kept), atol=1e-4)


@pytest.mark.parametrize(
    "mz",
    [
        np.arange(1, 400) ** 2 / 100,
        np.concatenate([np.arange(990, 1050, 0.1), np.arange(1050, 1110, 0.4)]),
        np.arange(990, 1110, 0.12).round(1),
        np.arange(990, 1110, 0.03).round(1),
    ],
    ids=["from zero", "two rates", "rounded", "repeated"],
)
def test_an_uneven_axis_has_no_gaps(mz):
    step = Resample(mz[0], mz[-1], "0.05 Da")
    np.testing.assert_allclose(step.apply(Spectrum("s", mz, np.full(len(mz), 5.0))).intensity, 5)


def test_a_short_spectrum_holds_its_ends():
    new = resampled(np.arange(1040.0, 1061), np.arange(21.0), "1 Da")
    np.testing.assert_allclose(new.intensity, np.clip(new.mz - 1040, 0, 20), atol=1e-9)


def test_a_spectrum_outside_the_range_is_named():
    with pytest.raises(DataError, match="s spans m/z 10 to 19"):
        resampled(np.arange(10.0, 20), np.ones(10), "1 Da")


def test_a_peak_list_is_only_cut():
    peaks = Spectrum("s", np.array([900, 1001.23, 1200]), np.array([1.0, 2, 3]), "peaks")
    cut = Resample(1000, 1100).apply(peaks)
    assert (cut.mz.tolist(), cut.intensity.tolist()) == ([1001.23], [2])


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"low": 30000}, "must be below"),
        ({"spacing": "2 points"}, "in Da or ppm"),
        ({"spacing": "0.0001 Da"}, "180,000,001 points"),
        ({"spacing": "9000 Da"}, "3 points"),
    ],
)
def test_impossible_axes_are_refused(settings, cause):
    with pytest.raises(SettingError, match=cause):
        Resample(**settings)
