import itertools

import cvxpy
import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from msdesk.errors import SettingError
from msdesk.methods.classifiers.lmnn import Lmnn
from msdesk.methods.classifiers.lmnn_energy import LmnnEnergy
from msdesk.methods.context import Context
from msdesk.progress import Progress
from msdesk.solvers import lmnn_descent, lmnn_sdp
from msdesk.solvers.lmnn import Problem, solve, target_neighbours


def nearest_of_class(point, x, members, k=3):
    return sorted(members, key=lambda j: np.sum((point - x[j]) ** 2))[:k]


def target_pairs(x, y):
    others = [[j for j in range(len(x)) if j != i and y[j] == y[i]] for i in range(len(x))]
    return [(i, j) for i in range(len(x)) for j in nearest_of_class(x[i], x, others[i])]


def programme(x, y, cost, ridge):
    """The published programme with every triplet: its variable M, and its objective."""
    pairs = target_pairs(x, y)
    pull = sum(np.outer(x[i] - x[j], x[i] - x[j]) for i, j in pairs)
    pull += ridge * np.trace(pull) / x.shape[1] * np.eye(x.shape[1])
    slopes = [
        (np.outer(x[i] - x[j], x[i] - x[j]) - np.outer(x[i] - other, x[i] - other)).ravel()
        for i, j in pairs
        for other in x[y != y[i]]
    ]
    metric = cvxpy.Variable(pull.shape, symmetric=True)
    push = cvxpy.sum(cvxpy.pos(1 + np.array(slopes) @ cvxpy.vec(metric, order="C")))
    return metric, cvxpy.trace(pull @ metric) + cost * push


def problem_of(x, y, ridge=1.0):
    return Problem(x, y, target_neighbours(x, y, 3), 1.0, ridge)


@pytest.mark.parametrize(
    ("sizes", "columns", "cost", "ridge"),
    [((12, 9), 3, 1, 0), ((8, 2, 1, 7), 6, 1, 1), ((10, 10), 10, 5, 0.2)],
)
def test_both_solvers_reach_the_optimum_of_the_whole_programme(clouds, sizes, columns, cost, ridge):
    x, y, _ = clouds(sizes, columns, apart=0.5)
    metric, objective = programme(x, y, cost, ridge)
    optimum = cvxpy.Problem(cvxpy.Minimize(objective), [metric >> 0]).solve(cvxpy.CLARABEL)
    for solver, within in (("fast", 5e-3), ("sdp", 2e-4)):
        projection = Lmnn(C=cost, ridge=ridge, solver=solver).fit(x, y, Context()).projection
        metric.value = projection @ projection.T
        assert objective.value == pytest.approx(optimum, rel=within)


@pytest.mark.parametrize(
    ("sizes", "apart", "ridge"),
    [((50, 40), 0.5, 0), ((30, 30), 3, 1), ((20, 25, 15, 20), 0.5, 1), ((5,) * 15, 1, 0), ((90, 90), 0, 1)],
    ids=["two classes", "far apart", "four classes", "fifteen classes", "noise needs full rank"],
)
def test_cold_and_warm_fits_are_within_half_a_percent_at_20_features(clouds, sizes, apart, ridge):
    x, y, _ = clouds(sizes, 20, apart)
    warm = None
    for count in range(5, 21):
        problem = problem_of(x[:, :count], y, ridge)
        warm = solve(problem, Progress(), warm)
    optimum = problem.objective(lmnn_sdp.solve_sdp(problem, Progress()))
    assert problem.objective(warm) == pytest.approx(optimum, rel=5e-3)
    assert problem.objective(solve(problem, Progress())) == pytest.approx(optimum, rel=5e-3)


def test_a_start_that_lacks_a_dimension_gains_it(clouds):
    problem = problem_of(*clouds((5,) * 5, 15, apart=3)[:2])
    best = solve(problem, Progress())
    left, sizes, _ = np.linalg.svd(problem.pull_factor.T @ best, full_matrices=False)
    lacking = problem.unwhiten(left[:, :2] * sizes[:2])
    assert problem.objective(lacking) > 1.5 * problem.objective(best)
    assert problem.objective(solve(problem, Progress(), lacking)) < 1.005 * problem.objective(best)


def test_the_gradient_in_the_metric_matches_finite_differences(clouds):
    problem = problem_of(*clouds((9, 8, 7), 5)[:2])
    projection, new = np.hsplit(np.random.default_rng(0).normal(scale=3, size=(5, 3)), [2])
    projection = projection.copy()
    gradient = lmnn_descent.metric_gradient(
        problem.whitened, problem.y, problem.targets, 1.0, projection, 1e-9
    )
    before, after = (
        problem.objective(problem.unwhiten(np.hstack([projection, size * new]))) for size in (0, 1e-4)
    )
    assert (after - before) / 1e-8 == pytest.approx((new.T @ gradient @ new).item(), rel=1e-3)


def test_the_span_of_the_rows_loses_nothing(clouds):
    x, y, _ = clouds((9, 7), 40)
    # The ridge is in mean eigenvalues, over 16 dimensions in the span and over 40 outside it.
    problem = problem_of(x, y, ridge=40 / 16)
    expected = problem.objective(solve(problem, Progress()))
    assert problem.objective(Lmnn().fit(x, y, Context()).projection) == pytest.approx(expected, rel=2e-3)


def test_the_vote_is_knn_in_the_learned_metric(clouds):
    x, y, x_test = clouds((25, 18), 6, apart=0.4)
    fitted = Lmnn(balanced=False).fit(x, y, Context())
    peer = KNeighborsClassifier(3).fit(x @ fitted.projection, y)
    np.testing.assert_array_equal(
        fitted.scores(x_test).argmax(axis=1), peer.predict(x_test @ fitted.projection)
    )
    np.testing.assert_array_equal(fitted.training_predictions(x), peer.predict(None))


def energy_by_hand(point, label, x, y, fitted, left_out=None):
    def distance(a, b):
        return np.sum(((a - b) @ fitted.projection) ** 2)

    rows = [i for i in range(len(x)) if i != left_out]
    targets = nearest_of_class(point, x, [i for i in rows if y[i] == label])
    if not targets:
        return np.inf
    energy = sum(distance(point, x[j]) for j in targets)
    for j, other in itertools.product(targets, [i for i in rows if y[i] != label]):
        hinge = max(1 + distance(point, x[j]) - distance(point, x[other]), 0)
        energy += fitted.cost * fitted.weights[y[other]] * hinge
    energy *= 3 / len(targets)
    for i, j in target_pairs(x, y):
        if y[i] != label and left_out not in (i, j):
            energy += (
                fitted.cost * fitted.weights[y[i]] * max(1 + distance(x[i], x[j]) - distance(x[i], point), 0)
            )
    return energy


@pytest.mark.parametrize("balanced", [True, False])
def test_the_energy_rule_by_brute_force(clouds, balanced):
    x, y, x_test = clouds((9, 2, 7, 1), 4)
    fitted = LmnnEnergy(C=2, balanced=balanced).fit(x, y, Context())
    expected = [[energy_by_hand(point, label, x, y, fitted) for label in range(4)] for point in x_test]
    np.testing.assert_allclose(np.expm1(-fitted.scores(x_test)), expected)
    own = [[energy_by_hand(x[i], label, x, y, fitted, i) for label in range(4)] for i in range(len(x))]
    np.testing.assert_array_equal(fitted.training_predictions(x), np.argmin(own, axis=1))


@pytest.mark.parametrize(("rows", "columns"), [(40, 21), (301, 5)])
def test_the_programme_refuses_sizes_that_it_cannot_finish(clouds, rows, columns):
    x, y, _ = clouds((rows - 20, 20), columns)
    Lmnn().check_size(rows, columns)
    with pytest.raises(SettingError, match="solver=fast"):
        Lmnn(solver="sdp").check_size(rows, columns)
    with pytest.raises(SettingError, match="solver=fast"):
        LmnnEnergy(solver="sdp").fit(x, y, Context())


@pytest.mark.parametrize(("sizes", "columns"), [((1, 1), 3), ((2, 1, 3), 1), ((3, 3), 50)])
def test_the_programme_takes_tiny_classes(clouds, sizes, columns):
    x, y, _ = clouds(sizes, columns, apart=30)
    assert (LmnnEnergy(solver="sdp").fit(x, y, Context()).scores(x).argmax(axis=1) == y).all()


@pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
def test_a_programme_out_of_time_says_so(clouds, monkeypatch):
    monkeypatch.setattr(lmnn_sdp, "_SECONDS_PER_ROUND", 1e-9)
    with pytest.raises(SettingError, match="did not converge"):
        Lmnn(solver="sdp").fit(*clouds((10, 10), 4)[:2], Context())


def test_the_fast_solver_out_of_rounds_keeps_its_best_point(clouds, monkeypatch):
    problem = problem_of(*clouds((20, 20), 10)[:2])
    optimum = problem.objective(solve(problem, Progress()))
    monkeypatch.setattr(lmnn_descent, "_MOST_ROUNDS", 1)
    assert optimum < problem.objective(solve(problem, Progress())) < 1.2 * optimum


def test_watching_too_few_impostors_does_not_collapse_the_metric(clouds, monkeypatch):
    problem = problem_of(*clouds((20, 20), 10, apart=3)[:2])
    optimum = problem.objective(solve(problem, Progress()))
    monkeypatch.setattr(lmnn_descent, "_FIRST_REACH", 0.2)
    assert problem.objective(solve(problem, Progress())) < 1.5 * optimum
