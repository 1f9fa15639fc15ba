"""Each selector and classifier, on simulated tables whose answer is plain."""

from functools import partial

import numpy as np

from msdesk.arrays import Floats, Ints
from msdesk.explore.maps import embed
from msdesk.methods.classifiers import CLASSIFIERS, Classifier, Lmnn
from msdesk.methods.context import Context
from msdesk.methods.selectors import SELECTORS, AllFeatures, RandomOrder, Selector
from msdesk.progress import Progress
from msdesk.selftest.check import Check, expect

_FEATURES = 8
_MARKERS = [1, 4, 6]
_SHIFT = 5.0
_SURE = 0.95


def method_checks() -> list[Check]:
    return [
        *(Check(f"selector {kind.key}", partial(_selects, kind())) for kind in SELECTORS),
        *(Check(f"classifier {kind.key}", partial(_classifies, kind())) for kind in CLASSIFIERS),
        Check("cvxpy solver", _solves_programme),
        Check("scikit-learn map", _maps_distances),
    ]


def _table(seed: int) -> tuple[Floats, Ints]:
    """Two classes of 20, apart in `_MARKERS` alone."""
    y = np.arange(40, dtype=np.int64) % 2
    x = np.random.default_rng(seed).normal(size=(len(y), _FEATURES))
    x[:, _MARKERS] += _SHIFT * (y[:, None] - 0.5)
    return x, y


def _selects(selector: Selector) -> None:
    if not selector.ranks_features:
        _unrolls_arc(selector)
        return
    x, y = _table(0)
    fitted = selector.fit(x, y, _FEATURES, Context())
    ranked = [] if fitted.ranked is None else fitted.ranked.tolist()
    expect(sorted(ranked) == list(range(_FEATURES)), "features were lost or repeated")
    if not isinstance(selector, RandomOrder | AllFeatures):
        expect(ranked[0] in _MARKERS, "the best feature is not one of the planted markers")
    first = np.corrcoef(fitted.transform(x)[:, 0], x[:, ranked[0]])[0, 1]
    expect(first > 0.999, "the first column is not the best feature")


def _arc() -> tuple[Floats, Floats]:
    """Rows along a gentle curve, and how far along each is."""
    along = np.linspace(-1, 1, 40)
    return np.column_stack([along, np.sin(along), np.exp(along / 2)]), along


def _unrolls_arc(embedding: Selector) -> None:
    x, along = _arc()
    first = embedding.fit(x, (along > 0).astype(np.int64), 2, Context()).transform(x)[:, 0]
    expect(abs(np.corrcoef(first, along)[0, 1]) > _SURE, "the first coordinate does not follow the curve")


def _maps_distances() -> None:
    x = _arc()[0] - _arc()[0].mean(axis=0)
    points = embed(x, "mds", 0, Progress())
    ratio = np.linalg.norm(points[0] - points[-1]) / np.linalg.norm(x[0] - x[-1])
    expect(abs(ratio - 1) < 0.01, "the map does not keep distances")


def _classifies(classifier: Classifier) -> None:
    (x, y), (fresh, truth) = _table(0), _table(1)
    x, fresh = x / x.std(axis=0), fresh / x.std(axis=0)
    sweep = classifier.sweep(x, y, fresh, np.array([5, _FEATURES]), Context(), with_training=True)
    for scores in (classifier.fit(x, y, Context()).scores(fresh), *sweep.test_scores):
        accuracy = np.mean(scores.argmax(axis=1) == truth)
        expect(accuracy >= _SURE, f"only {accuracy:.0%} right on classes that are far apart")


def _solves_programme() -> None:
    """Pairs at 0, 1 and 3, 4. The tightest margin is (2² − 1²) M ≥ 1, and the pull keeps M no larger."""
    x, y = np.array([[0.0], [1.0], [3.0], [4.0]]), np.array([0, 0, 1, 1])
    _, projection = Lmnn(k=1, C=100, ridge=0, solver="sdp").learn(x, y, Context())
    metric = float(np.sum(projection**2))
    expect(abs(metric - 1 / 3) < 1e-4, f"the optimum is 1/3, not {metric:.5f}")
