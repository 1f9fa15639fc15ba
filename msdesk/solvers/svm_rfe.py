"""Recursive feature elimination with linear one-versus-one SVMs (Guyon et al. 2002)."""

import numpy as np

from msdesk.arrays import Floats, Ints
from msdesk.progress import Progress
from msdesk.solvers.jit import kernel
from msdesk.solvers.svm_dual import SLICE_WORK, check_patience, solve_machines, sort_by_class
from msdesk.solvers.svm_exact import span


def rank_by_elimination(
    x: Floats, y: Ints, cost: float, singly_below: int, fraction: float, progress: Progress
) -> Ints:
    """All columns of `x`, the last survivor first.

    Each round drops the column with the least Σw² over the machines or, while more than `singly_below`
    remain, that `fraction` of them.
    """
    order, starts = sort_by_class(y)
    features = np.ascontiguousarray(x[order].T, dtype=np.float64)
    costs = np.full(len(starts) - 1, float(cost))
    dual = np.zeros((len(costs), len(y)))
    ranking = np.arange(len(features), dtype=np.int64)
    left = len(ranking)
    while left > 1:
        # Subtracting from the Gram matrix gathers rounding error, so it is rebuilt when half has gone.
        survivors = np.sort(ranking[:left])
        block = features[survivors]
        if left > singly_below:
            stop = max(singly_below, left - max(1, int(fraction * left)))
            places = _rank_once(block, starts, costs, dual, progress)
        else:
            stop = left // 2
            places = _rank_singly(block, starts, costs, dual, stop, progress)
        ranking[:left] = survivors[places]
        left = stop
    return ranking


def _rank_once(features: Floats, starts: Ints, costs: Floats, dual: Floats, progress: Progress) -> Ints:
    gram, intercepts, slices = features.T @ features, np.empty((len(costs), len(costs))), 0
    progress.check()
    while solve_machines(gram, starts, costs, dual, intercepts, SLICE_WORK) <= 0:
        progress.check()
        check_patience(slices := slices + 1)
    weights = [_weight(features, feature, starts, dual) for feature in range(len(features))]
    return np.argsort(weights, kind="stable")[::-1]


def _rank_singly(
    features: Floats, starts: Ints, costs: Floats, dual: Floats, stop: int, progress: Progress
) -> Ints:
    gram = features.T @ features
    reach = float(np.sqrt(np.einsum("ij,ij->i", features, features).max()))
    places = np.arange(len(features), dtype=np.int64)
    left, slices = len(places), 0
    while left > stop:
        progress.check()
        before = left
        left = _eliminate(features, reach, gram, starts, costs, dual, places, left, stop, SLICE_WORK)
        check_patience(slices := slices + 1 if left == before else 0)
    return places


@kernel
def _eliminate(
    features: Floats,
    reach: float,
    gram: Floats,
    starts: Ints,
    costs: Floats,
    dual: Floats,
    places: Ints,
    left: int,
    stop: int,
    budget: float,
) -> int:
    """Move the weakest of `places[:left]` to its end until `stop` are left or the budget is spent.

    By Cauchy-Schwarz no weight changes by more than `reach`, the largest norm of a feature, times the
    distance that the coefficients move. Weights that cannot have become the least are not recomputed.
    """
    classes, rows = dual.shape
    intercepts = np.empty((classes, classes))
    previous = np.zeros((classes, rows))
    floors = np.zeros(left)  # each weight when last computed, plus the drift until then
    drift = 0.0
    while left > stop:
        budget = solve_machines(gram, starts, costs, dual, intercepts, budget)
        if budget <= 0:
            break
        drift += reach * _distance_moved(dual, previous, starts)
        weakest, least = 0, np.inf
        for place in range(left):
            if floors[place] - drift < least:
                weight = _weight(features, places[place], starts, dual)
                floors[place] = weight + drift
                budget -= classes * (rows + 10 * classes)
                if weight < least:
                    weakest, least = place, weight
        dropped = places[weakest]
        left -= 1
        for place in span(weakest, left):
            following = place + np.uint64(1)
            places[place], floors[place] = places[following], floors[following]
        places[left] = dropped
        for i in range(rows):
            value = features[dropped, i]
            for j in range(rows):
                gram[i, j] -= value * features[dropped, j]
        budget -= 2 * rows * rows + left
    return left


@kernel
def _weight(features: Floats, feature: int, starts: Ints, dual: Floats) -> float:
    """√Σw² of one feature over the machines."""
    total = 0.0
    for p in range(len(dual)):
        for q in range(p):
            weight = 0.0
            for i in span(starts[p], starts[p + 1]):
                weight += dual[q, i] * features[feature, i]
            for i in span(starts[q], starts[q + 1]):
                weight += dual[p, i] * features[feature, i]
            total += weight * weight
    return np.sqrt(total)


@kernel
def _distance_moved(dual: Floats, previous: Floats, starts: Ints) -> float:
    """The largest, over classes, of the norm of the change in that class's machines. Updates `previous`.

    A feature's rows of one class enter those machines only, so this bounds the change in its √Σw².
    """
    classes = len(dual)
    moved = np.zeros(classes)
    for p in range(classes):
        for q in range(classes):
            squares = 0.0
            for i in span(starts[p], starts[p + 1]):
                squares += (dual[q, i] - previous[q, i]) ** 2
                previous[q, i] = dual[q, i]
            moved[p] += squares
            moved[q] += squares
    largest = 0.0
    for p in range(classes):
        largest = max(largest, moved[p])
    return np.sqrt(largest)
