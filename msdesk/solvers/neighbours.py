"""Nearest neighbours as columns are added, and their votes."""

import numpy as np

from msdesk.arrays import Floats, Ints
from msdesk.progress import Progress
from msdesk.solvers.jit import kernel
from msdesk.solvers.lbfgs import inner
from msdesk.solvers.span import inner_products


def squared_distances(queries: Floats, rows: Floats, progress: Progress | None = None) -> Floats:
    """(queries, rows)"""
    distances = inner_products(queries, rows, progress or Progress())
    _products_to_distances(distances, np.ascontiguousarray(queries), np.ascontiguousarray(rows))
    return distances


@kernel
def _products_to_distances(products: Floats, queries: Floats, rows: Floats) -> None:
    """‖a‖² + ‖b‖² − 2 a·b, in place. One call, since each numpy operation would queue for the GIL."""
    lengths = np.empty(len(rows))
    for j in range(len(rows)):
        lengths[j] = inner(rows[j], rows[j])
    for i in range(len(queries)):
        length = inner(queries[i], queries[i])
        for j in range(len(rows)):
            products[i, j] = max(length + lengths[j] - 2 * products[i, j], 0.0)


def nearest_rows(distances: Floats, pool: int) -> tuple[Ints, Floats]:
    """The `pool` least of each row of `distances`, in order: their places and their values."""
    queries, rows = distances.shape
    found, least = nearest(
        distances, np.empty((queries, 0)), np.empty((0, rows)), np.zeros(1, np.int64), pool
    )
    return found[0], least[0]


@kernel
def nearest(
    distances: Floats, queries: Floats, columns: Floats, ends: Ints, pool: int
) -> tuple[Ints, Floats]:
    """The `pool` nearest rows and their squared distances, each (ends, queries, pool), nearest first.

    `distances` (queries, rows) grows in place by the first `ends[0]`, `ends[1]`, … of `columns`
    (columns, rows). Each search starts from the last one's result, which few rows then displace.
    """
    rows = distances.shape[1]
    found = np.empty((len(ends), len(distances), pool), dtype=np.int64)
    found_distances = np.empty((len(ends), len(distances), pool))
    best, best_distances = np.empty(pool, dtype=np.int64), np.empty(pool)
    candidates = np.empty(rows + 1, dtype=np.int64)
    for query in range(len(distances)):
        total, start = distances[query], 0
        for place in range(pool):
            best[place] = place
        for step in range(len(ends)):
            for j in range(start, ends[step]):
                value, column = queries[query, j], columns[j]
                for i in range(rows):
                    total[i] += (column[i] - value) ** 2
            start = ends[step]
            _refresh(total, best, best_distances, candidates)
            for place in range(pool):
                found[step, query, place] = best[place]
                found_distances[step, query, place] = best_distances[place]
    return found, found_distances


@kernel
def _refresh(distances: Floats, best: Ints, best_distances: Floats, candidates: Ints) -> None:
    """Turn any distinct rows `best` into the nearest, in order. The earlier row wins a tie."""
    pool = len(best)
    for place in range(pool):
        _insert(best[place], distances[best[place]], place, best, best_distances)
    limit, within = best_distances[pool - 1], 0
    for i in range(len(distances)):
        within += distances[i] <= limit
    if within == pool:
        return
    for place in range(pool):
        distances[best[place]] = np.nan  # Fails the comparison below, even with a limit of ∞.
    found = 0
    for i in range(len(distances)):
        candidates[np.uint64(found)] = i
        found += distances[i] <= limit
    for place in range(pool):
        distances[best[place]] = best_distances[place]
    for i in candidates[:found]:
        limit = best_distances[pool - 1]
        if distances[i] < limit or (distances[i] == limit and i < best[pool - 1]):
            _insert(i, distances[i], pool - 1, best, best_distances)


@kernel
def _insert(row: int, distance: float, place: int, best: Ints, best_distances: Floats) -> None:
    while place > 0 and best_distances[place - 1] >= distance:
        if best_distances[place - 1] == distance and best[place - 1] < row:
            break
        best[place], best_distances[place] = best[place - 1], best_distances[place - 1]
        place -= 1
    best[place], best_distances[place] = row, distance


@kernel
def vote(found: Ints, distances: Floats, y: Ints, weights: Floats, ks: Ints) -> tuple[Ints, Floats]:
    """Winners (steps, ks, queries) for each step's ascending `ks`, and scores at the last of them.

    A score is the class's weighted votes plus less than one vote, shared out by inverse squared distance
    over the whole pool. That part breaks ties and grades the lead. Scores add up to 1.
    """
    steps, queries, pool = found.shape
    winners = np.empty((steps, ks.shape[1], queries), dtype=np.int64)
    scores = np.zeros((steps, queries, len(weights)))
    grading = np.inf
    for label in range(len(weights)):
        grading = min(grading, 0.99 * weights[label])
    for step in range(steps):
        for query in range(queries):
            total = 0.0
            for place in range(pool):
                label = y[found[step, query, place]]
                closeness = weights[label] / (distances[step, query, place] + 1e-9)
                scores[step, query, label] += closeness
                total += closeness
            for label in range(len(weights)):
                scores[step, query, label] *= grading / total
            total, counted, winner = grading, 0, 0
            for choice in range(ks.shape[1]):
                for place in range(counted, ks[step, choice]):
                    label = y[found[step, query, place]]
                    scores[step, query, label] += weights[label]
                    total += weights[label]
                    if place == 0 or scores[step, query, label] > scores[step, query, winner]:
                        winner = label
                winners[step, choice, query], counted = winner, ks[step, choice]
            for label in range(len(weights)):
                scores[step, query, label] /= total
    return winners, scores
