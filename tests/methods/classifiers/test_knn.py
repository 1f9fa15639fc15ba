import numpy as np
import pytest
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from msdesk.methods.classifiers.knn import Knn
from msdesk.methods.context import Context


@pytest.mark.parametrize("k", [1, 3, 15])
def test_votes_equal_scikit_learns(clouds, k):
    x, y, x_test = clouds((24, 16), 12, apart=0.3)
    sweep = Knn(k, balanced=False).sweep(x, y, x_test, np.arange(1, 13), Context(), with_training=True)
    peer = KNeighborsClassifier(k)
    for count, scores in enumerate(sweep.test_scores, start=1):
        np.testing.assert_array_equal(
            scores.argmax(axis=1), peer.fit(x[:, :count], y).predict(x_test[:, :count])
        )
    np.testing.assert_array_equal(
        sweep.training_predictions[-1], cross_val_predict(peer, x, y, cv=LeaveOneOut())
    )


@pytest.mark.parametrize("seed", range(3))
def test_auto_takes_the_smallest_best_k_by_leave_one_out(clouds, seed):
    x, y, _ = clouds((15, 15), 5, apart=0.4, seed=seed)
    right = {
        k: (cross_val_predict(KNeighborsClassifier(k), x, y, cv=LeaveOneOut()) == y).sum()
        for k in (1, 3, 5, 7, 9)
    }
    assert Knn().fit(x, y, Context()).k == max(right, key=right.get)


def test_the_nearer_class_wins_a_tied_vote():
    fitted = Knn(2).fit(np.array([[0.0], [1.0]]), np.array([0, 1]), Context())
    assert fitted.scores(np.array([[0.4], [0.6]])).argmax(axis=1).tolist() == [0, 1]


def test_k_is_capped_at_the_rows_there_are():
    x, y = np.array([[0.0], [1.0], [5.0]]), np.array([0, 0, 1])
    assert Knn(50, balanced=False).fit(x, y, Context()).scores(x).argmax(axis=1).tolist() == [0, 0, 0]
