import numpy as np
import pytest
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from msdesk.methods.classifiers.logistic import Logistic
from msdesk.methods.context import Context
from msdesk.solvers import logistic


@pytest.mark.parametrize(("cost", "balanced"), [(None, True), (0.01, False), (1000, True)])
@pytest.mark.parametrize("sizes", [(40, 15), (12, 2, 20, 8)])
def test_it_equals_scikit_learn(clouds, sizes, cost, balanced):
    x, y, x_test = clouds(sizes, 250, apart=0.4)
    counts = np.array([1, 5, 6, 30, 90, 250])
    sweep = Logistic(cost, balanced).sweep(x, y, x_test, counts, Context(), with_training=False)
    weights = "balanced" if balanced else None
    peer = LogisticRegression(C=cost or 1, class_weight=weights, solver="newton-cg", tol=1e-11, max_iter=500)
    for count, scores in zip(counts, sweep.test_scores, strict=True):
        expected = peer.fit(x[:, :count], y).predict_proba(x_test[:, :count])
        np.testing.assert_allclose(softmax(scores, axis=1), expected, atol=2e-3)


@pytest.mark.parametrize("sizes", [(20, 20), (10, 10, 10)])
def test_without_convergence_the_last_point_stands(clouds, monkeypatch, sizes):
    x, y, x_test = clouds(sizes, 10)
    expected = Logistic().fit(x, y, Context()).scores(x_test)
    monkeypatch.setattr(logistic, "_descend", lambda *given, run=logistic._descend: run(*given) and False)
    np.testing.assert_allclose(Logistic().fit(x, y, Context()).scores(x_test), expected, atol=5e-3)


def test_the_highest_cost_on_separable_classes_stays_finite(clouds):
    x, y, _ = clouds((10, 10, 10), 15, apart=5)
    scores = Logistic(1e6).fit(x, y, Context()).scores(x)
    assert np.isfinite(scores).all() and (scores.argmax(axis=1) == y).all()


def test_only_an_automatic_cost_is_tuned():
    assert [variant.C for variant in Logistic().variants()] == [None, 0.1]
    assert Logistic(2).variants() == (Logistic(2),)
