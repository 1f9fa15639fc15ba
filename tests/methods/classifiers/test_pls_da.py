import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression

from msdesk.methods.classifiers.pls_da import PlsDa
from msdesk.methods.context import Context


@pytest.mark.parametrize("sizes", [(20, 11), (12, 5, 9, 8)])
def test_it_equals_scikit_learn(clouds, sizes):
    x, y, x_test = clouds(sizes, 250)
    counts = np.array([1, 2, 6, 40, 250])
    sweep = PlsDa(balanced=False).sweep(x, y, x_test, counts, Context(), with_training=False)
    for count, scores in zip(counts, sweep.test_scores, strict=True):
        peer = PLSRegression(min(len(sizes) + 1, count), scale=False, tol=1e-16, max_iter=10_000)
        expected = peer.fit(x[:, :count], np.eye(len(sizes))[y]).predict(x_test[:, :count])
        np.testing.assert_allclose(scores, expected, atol=1e-5)


def test_balancing_equals_repeating_the_small_class(clouds):
    x, y, x_test = clouds((18, 6), 9)
    repeated = np.repeat(np.arange(len(y)), 1 + 2 * y)
    expected = PlsDa(2, balanced=False).fit(x[repeated], y[repeated], Context()).scores(x_test)
    np.testing.assert_allclose(PlsDa(2).fit(x, y, Context()).scores(x_test), expected)


def test_only_automatic_components_are_tuned():
    assert [variant.extra for variant in PlsDa().variants()] == [None, 0, 5]
    assert PlsDa(4).variants() == (PlsDa(4),)
