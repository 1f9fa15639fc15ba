import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut as EachRow
from sklearn.model_selection import cross_val_predict

from msdesk.methods.selectors.pca import principal_components
from msdesk.methods.selectors.scaling import standardised
from msdesk.progress import Progress
from msdesk.solvers import glgs
from msdesk.solvers.loocsfs import class_targets


@pytest.fixture(params=[(2, 60), (2, 6), (4, 60), (4, 6)], ids=str)
def problem(request):
    classes, features = request.param
    random = np.random.default_rng(0)
    basis, lengths, _ = principal_components(standardised(random.normal(size=(21, features))) / features**0.5)
    targets = class_targets(np.arange(21) % classes)
    scales = random.uniform(-2, 2, len(lengths))
    return glgs.LeaveOneOut(basis, lengths, targets), scales, basis * lengths, targets


def test_gradient_matches_finite_differences(problem):
    criterion, scales, _, _ = problem
    expected = approx_fprime(scales, lambda at: criterion.loss(at)[0])
    np.testing.assert_allclose(criterion.loss(scales)[1], expected, atol=1e-7)
    assert np.abs(expected).max() > 1e-4


def test_margins_and_loss_match_refitting(problem):
    criterion, scales, components, targets = problem
    # A linear LS-SVM is ridge regression with a free intercept.
    outputs = cross_val_predict(Ridge(alpha=1), components * scales, targets.T, cv=EachRow())
    margins = targets * outputs.T
    np.testing.assert_allclose(criterion.margins(scales), margins, atol=1e-9)
    assert criterion.loss(scales)[0] == pytest.approx(np.mean(1 / (1 + np.exp(margins))))


@pytest.mark.parametrize("work", [1.0, 1e9])
def test_lazy_picking_equals_the_plain_rule(monkeypatch, work):
    monkeypatch.setattr(glgs, "_SLICE_WORK", work)
    random = np.random.default_rng(2)
    x, scores = standardised(random.normal(size=(15, 70))), random.random(70)
    correlation, taken = np.abs(np.corrcoef(x.T)), []
    for _ in scores:
        merits = (1 - correlation[taken].max(axis=0, initial=0)) * scores
        merits[taken] = -1
        taken.append(merits.argmax())
    assert glgs.pick_uncorrelated(x, scores, 70, Progress()).tolist() == taken
