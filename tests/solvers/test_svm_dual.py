import numpy as np
import pytest

from msdesk.solvers.svm_dual import solve_machines

SPOILERS = {
    "plain": lambda x, random: x,
    "tied": lambda x, random: x.round(),
    "duplicated": lambda x, random: x[random.integers(max(1, len(x) // 3), size=len(x))],
    "outliers": lambda x, random: x**3,
    "collinear": lambda x, random: x[:, :1] + 1e-4 * x,
    "constant": lambda x, random: 0 * x,
}


def solve(gram, first, cost, budget=1e9):
    dual, intercepts, slices = np.zeros((2, len(gram))), np.zeros((2, 2)), 1
    starts = np.array([0, first, len(gram)])
    while solve_machines(gram, starts, np.full(2, cost), dual, intercepts, budget) <= 0:
        slices += 1
        assert slices < 1000
    return dual.sum(axis=0), intercepts[0, 1], slices


@pytest.mark.parametrize("spoiler", SPOILERS)
def test_degenerate_problems_meet_the_optimality_conditions(spoiler):
    random = np.random.default_rng(0)
    for _ in range(150):
        rows, cost = random.choice([2, 3, 10, 80]), random.choice([1e-4, 1.0, 1e3])
        x = SPOILERS[spoiler](random.normal(size=(rows, random.choice([1, 3, 100]))), random)
        gram, first = x @ x.T, random.integers(1, rows)
        signs = np.where(np.arange(rows) < first, 1, -1)
        coefficients, intercept, _ = solve(gram, first, cost)
        alphas, margins = signs * coefficients, signs * (gram @ coefficients + intercept)
        assert alphas.min() >= 0 and alphas.max() <= cost
        assert abs(coefficients.sum()) <= 1e-9 * alphas.sum()
        assert np.all(margins[alphas < cost * (1 - 1e-9)] > 1 - 1e-5)
        assert np.all(margins[alphas > alphas.max() * 1e-9] < 1 + 1e-5)


def test_work_cut_into_slices_reaches_the_same_optimum():
    x = np.random.default_rng(1).normal(size=(200, 30))
    whole, intercept, _ = solve(x @ x.T, 90, 1.0)
    sliced, sliced_intercept, slices = solve(x @ x.T, 90, 1.0, budget=10.0)
    assert slices > 1
    np.testing.assert_allclose([*sliced @ x, sliced_intercept], [*whole @ x, intercept], atol=1e-7)
