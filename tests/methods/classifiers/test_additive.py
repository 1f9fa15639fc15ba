import numpy as np
import pytest
from scipy.special import log_softmax
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.preprocessing import KBinsDiscretizer
from sklearn.utils.class_weight import compute_sample_weight

from msdesk.methods.classifiers.nbc import Nbc
from msdesk.methods.classifiers.nmsc import Nmsc
from msdesk.methods.classifiers.udc import Udc
from msdesk.methods.context import Context


@pytest.mark.parametrize("balanced", [True, False])
def test_nbc_equals_scikit_learn_on_binned_features(clouds, balanced):
    x, y, x_test = clouds((30, 12, 20), 7)
    bins = KBinsDiscretizer(10, encode="ordinal", strategy="uniform").fit(x)
    weights = compute_sample_weight("balanced" if balanced else None, y)
    peer = CategoricalNB(min_categories=10).fit(bins.transform(x), y, sample_weight=weights)
    scores = Nbc(balanced=balanced).fit(x, y, Context()).scores(x_test)
    np.testing.assert_allclose(log_softmax(scores, axis=1), peer.predict_log_proba(bins.transform(x_test)))


@pytest.mark.parametrize("balanced", [True, False])
def test_udc_equals_scikit_learns_gaussian_bayes(clouds, balanced):
    x, y, x_test = clouds((30, 12, 20), 7)
    peer = GaussianNB(priors=np.full(3, 1 / 3) if balanced else None, var_smoothing=0).fit(x, y)
    scores = Udc(balanced=balanced).fit(x, y, Context()).scores(x_test)
    np.testing.assert_allclose(log_softmax(scores, axis=1), peer.predict_log_proba(x_test), atol=1e-9)


def test_udc_floors_a_variance_of_zero():
    x, y = np.array([[0.0], [0], [0], [1], [4], [7]]), np.repeat([0, 1], 3)
    np.testing.assert_allclose(Udc(floor=0.1).fit(x, y, Context()).variances, [[0.3], [6]])


def test_nmsc_by_hand():
    # Means (1, 10) and (5, 30); pooled variances 1 and 100. The point is 1 + 4 and 9 + 0 away.
    x, y = np.array([[0.0, 0], [2, 20], [4, 20], [6, 40]]), np.array([0, 0, 1, 1])
    scores = Nmsc().fit(x, y, Context()).scores(np.array([[2.0, 30]]))[0]
    assert scores[0] - scores[1] == pytest.approx((9 - 5) / 2)
