import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from msdesk.errors import SettingError
from msdesk.estimators import GLGS, LMNN, SVMRFE
from msdesk.methods.classifiers import parse_classifier
from msdesk.methods.context import Context
from msdesk.methods.selectors.glgs import Glgs
from msdesk.methods.selectors.svm_rfe import SvmRfe

X, Y = load_wine(return_X_y=True)


@pytest.mark.parametrize("estimator", [LMNN(), LMNN(rule="energy"), SVMRFE(2), GLGS(2)], ids=repr)
def test_scikit_learns_estimator_checks(estimator):
    outcomes = check_estimator(estimator, on_skip=None)
    assert sum(outcome["status"] == "passed" for outcome in outcomes) > 40


def test_a_pipeline_classifies_named_classes():
    pipeline = make_pipeline(SVMRFE(8), StandardScaler(), LMNN())
    assert cross_val_score(pipeline, X, np.array(["c", "a", "b"])[Y], cv=3).mean() > 0.93


@pytest.mark.parametrize(("estimator", "method"), [(SVMRFE(4, C=0.1), SvmRfe(C=0.1)), (GLGS(4), Glgs())])
def test_selectors_keep_what_a_study_keeps(estimator, method):
    ranked = method.fit(X, Y, 4, Context()).ranked
    np.testing.assert_array_equal(estimator.fit(X, Y).features_, ranked)
    np.testing.assert_array_equal(estimator.transform(X), X[:, np.sort(ranked)])


@pytest.mark.parametrize(("rule", "key"), [("knn", "lmnn"), ("energy", "lmnn-energy")])
def test_lmnn_scores_as_a_study_does(rule, key):
    x = StandardScaler().fit_transform(X)
    expected = parse_classifier(f"{key}:k=2,C=3,ridge=0.5").fit(x, Y, Context()).scores(x + 0.3)
    fitted = LMNN(2, C=3, ridge=0.5, rule=rule).fit(x, Y)
    np.testing.assert_allclose(fitted.decision_function(x + 0.3), expected)


@pytest.mark.parametrize(
    ("estimator", "named"), [(LMNN(rule="vote"), "rule"), (LMNN(0), "k"), (GLGS(0.5), "n_features_to_select")]
)
def test_a_bad_parameter_is_named(estimator, named):
    with pytest.raises(SettingError, match=named):
        estimator.fit(X, Y)
