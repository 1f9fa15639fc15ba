import numpy as np
import pytest

from msdesk.errors import SettingError
from msdesk.methods.classifiers import parse_classifier
from msdesk.params import Width


@pytest.mark.parametrize(
    "typed", ["svm-rbf:C=0.5,gamma=2", "SVM-RBF: c = 0,5, GAMMA=2.0", "svm-rbf:gamma=2:C=5e-1"]
)
def test_settings_are_read_as_people_type_them(typed):
    method = parse_classifier(typed)
    assert (method.key, method.C, method.gamma) == ("svm-rbf", 0.5, 2.0)
    assert parse_classifier(method.spec) == method


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("knn:k=0", "whole number"),
        ("knn:k=2.5", "whole number"),
        ("knn:k=nan", "whole number"),
        ("knn:neighbours=3", "no setting 'neighbours'.*k"),
        ("knn:5", "name=value"),
        ("svm-linear:C=1,000", "ambiguous"),
        ("svm", "no classifier 'svm'.*svm-linear"),
    ],
)
def test_a_bad_setting_is_named_with_what_is_allowed(typed, message):
    with pytest.raises(SettingError, match=message):
        parse_classifier(typed)


def test_widths_convert_between_units():
    axis = np.array([1000.0, 1002.0, 1004.0])
    assert Width.parse("4000 PPM").in_daltons(axis) == pytest.approx([4.0, 4.008, 4.016])
    assert Width.parse("0,5da").in_points(axis) == pytest.approx([0.25] * 3)
    assert Width(3, "points").in_daltons(axis) == pytest.approx([6] * 3)
