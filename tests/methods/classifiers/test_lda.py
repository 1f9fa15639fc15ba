import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from msdesk.methods.classifiers.lda import Lda
from msdesk.methods.classifiers.nmsc import Nmsc
from msdesk.methods.context import Context


@pytest.mark.parametrize("balanced", [True, False])
@pytest.mark.parametrize("sizes", [(30, 12), (3, 8, 20, 4), (150, 120)])
def test_it_equals_scikit_learn(clouds, sizes, balanced):
    x, y, x_test = clouds(sizes, 220)
    x[y == 1, 2] = 0.5
    counts = np.array([1, 2, 10, 60, 220])
    sweep = Lda(balanced=balanced).sweep(x, y, x_test, counts, Context(), with_training=False)
    priors = np.full(len(sizes), 1 / len(sizes)) if balanced else None
    for count, scores in zip(counts, sweep.test_scores, strict=True):
        peer = LinearDiscriminantAnalysis("lsqr", "auto", priors).fit(x[:, :count], y)
        ours = scores[:, 1] - scores[:, 0] if len(sizes) == 2 else scores
        np.testing.assert_allclose(ours, peer.decision_function(x_test[:, :count]), atol=1e-7)


@pytest.mark.parametrize(("sizes", "shrinkage"), [((2, 2, 2), None), ((9, 9, 9), 1)])
def test_full_shrinkage_and_classes_of_two_ignore_correlations(clouds, sizes, shrinkage):
    x, y, x_test = clouds(sizes, 10)
    ours = Lda(shrinkage).fit(x, y, Context()).scores(x_test)
    diagonal = Nmsc().fit(x, y, Context()).scores(x_test)
    np.testing.assert_allclose(np.diff(ours), np.diff(diagonal), atol=1e-8)
