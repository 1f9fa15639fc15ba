"""Kernel SVMs on growing prefixes of the columns, and their scores.

All three kernels are functions of inner products, which are accumulated a column at a time. Each
count's machines start from those of the count before.
"""

from typing import NamedTuple

import numpy as np

from msdesk.arrays import Floats, Ints
from msdesk.progress import Progress
from msdesk.solvers.jit import kernel
from msdesk.solvers.svm_dual import SLICE_WORK, check_patience, solve_machines
from msdesk.solvers.svm_exact import span

LINEAR, POLYNOMIAL, GAUSSIAN = range(3)
# The lead of a class that wins the vote although it lost one of its own contests.
_NARROW_LEAD = 1e-6


class Machines(NamedTuple):
    """One-versus-one SVMs, laid out as in `svm_dual`."""

    starts: Ints
    dual: Floats
    intercepts: Floats


def sweep_machines(
    x: Floats,
    starts: Ints,
    costs: Floats,
    counts: Ints,
    form: int,
    shapes: Floats,
    scored_from: int,
    progress: Progress,
) -> tuple[Floats, Machines]:
    """Scores (counts, rows from `scored_from` on, classes), and the machines of the last count.

    `x` holds the training rows, sorted by class, and then any test rows. `shapes` is the kernel's
    degree or gamma at each count.
    """
    training, classes = int(starts[-1]), len(costs)
    counts = np.ascontiguousarray(counts, dtype=np.int64)
    columns = np.ascontiguousarray(x[:, : counts[-1]].T, dtype=np.float64)
    products, norms = np.zeros((training, len(x))), np.zeros(len(x))
    machines = Machines(starts, np.zeros((classes, training)), np.zeros((classes, classes)))
    scores = np.empty((len(counts), len(x) - scored_from, classes))
    done = added = slices = 0
    while done < len(counts):
        progress.check()
        # A slice never starts on a long run of columns, which BLAS adds faster.
        block = columns[added : counts[done]]
        products += block[:, :training].T @ block
        norms += np.einsum("ij,ij->j", block, block)
        before = done
        done, added = _sweep(
            columns, products, norms, counts, form, shapes, costs, *machines, scores, done, SLICE_WORK
        )
        check_patience(slices := slices + 1 if done == before else 0)
    return scores, machines


def score_rows(x: Floats, vectors: Floats, machines: Machines, form: int, shape: float) -> Floats:
    """(rows, classes) scores from `machines`, whose training rows are `vectors`."""
    x = np.asarray(x, dtype=np.float64)
    products = np.ascontiguousarray(vectors @ x.T)
    values = products.copy()
    norms = [np.einsum("ij,ij->i", rows, rows) for rows in (vectors, x)]
    _apply_kernel(products, norms[0], norms[1], form, float(shape), values)
    scores = np.empty((len(x), len(machines.dual)))
    _score(values, *machines, scores)
    return scores


@kernel
def _sweep(
    columns: Floats,
    products: Floats,
    norms: Floats,
    counts: Ints,
    form: int,
    shapes: Floats,
    costs: Floats,
    starts: Ints,
    dual: Floats,
    intercepts: Floats,
    scores: Floats,
    done: int,
    budget: float,
) -> tuple[int, int]:
    """Go on from `counts[done]`, which `products` holds. Returns the counts done and the columns held."""
    training, rows = products.shape
    values = products if form == LINEAR else np.empty((training, rows))
    added = counts[done]
    while done < len(counts):
        budget -= (counts[done] - added) * training * rows
        if budget <= 0:
            break
        for i in range(training):
            for column in span(added, counts[done]):
                value = columns[column, i]
                for j in range(rows):
                    products[i, j] += value * columns[column, j]
        for column in span(added, counts[done]):
            for j in range(rows):
                norms[j] += columns[column, j] ** 2
        added = counts[done]
        _apply_kernel(products, norms, norms, form, shapes[done], values)
        budget = solve_machines(values, starts, costs, dual, intercepts, budget)
        if budget <= 0:
            break
        _score(values, starts, dual, intercepts, scores[done])
        budget -= (10 + len(costs)) * training * rows
        done += 1
    return done, added


@kernel
def _apply_kernel(
    products: Floats, row_norms: Floats, column_norms: Floats, form: int, shape: float, values: Floats
) -> None:
    """Turn inner products and squared norms into kernel `values`. Linear ones are left alone."""
    rows, columns = products.shape
    if form == POLYNOMIAL:
        for i in range(rows):
            for j in range(columns):
                values[i, j] = 1 + products[i, j]
            for _ in range(int(shape) - 1):
                for j in range(columns):
                    values[i, j] *= 1 + products[i, j]
    elif form == GAUSSIAN:
        for i in range(rows):
            for j in range(columns):
                values[i, j] = _decay(shape * (row_norms[i] + column_norms[j] - 2 * products[i, j]))


@kernel
def _decay(exponent: float) -> float:
    """exp(−exponent) within 1e-13, as a series and squarings, which unlike a library call use SIMD."""
    small = (exponent if exponent < 64 else 64.0) / -64
    value = 1.0
    for term in range(12, 0, -1):
        value = 1 + value * small * (1 / term)
    for _ in range(6):
        value *= value
    return value


@kernel
def _score(values: Floats, starts: Ints, dual: Floats, intercepts: Floats, scores: Floats) -> None:
    """Score the last columns of `values`: each class gets its worst decision value against another.

    A class that wins all its contests has the only positive score, and wins the vote. If there is none,
    the class with most votes, and then the largest summed decision value, is put narrowly first.
    """
    rows, classes = scores.shape
    skipped = np.uint64(values.shape[1] - rows)
    decisions = np.empty(rows)
    votes, sums = np.zeros((rows, classes)), np.zeros((rows, classes))
    for row in range(rows):
        for p in range(classes):
            scores[row, p] = np.inf
    for p in range(classes):
        for q in range(p + 1, classes):
            for row in range(rows):
                decisions[row] = intercepts[p, q]
            for own, other in ((p, q), (q, p)):
                for i in span(starts[own], starts[own + 1]):
                    coefficient = dual[other, i]
                    if coefficient != 0:
                        for row in span(0, rows):
                            decisions[row] += coefficient * values[i, skipped + row]
            for row in range(rows):
                decision = decisions[row]
                votes[row, p if decision >= 0 else q] += 1
                sums[row, p] += decision
                sums[row, q] -= decision
                scores[row, p] = min(scores[row, p], decision)
                scores[row, q] = min(scores[row, q], -decision)
    for row in range(rows):
        winner = top = 0
        for p in range(1, classes):
            lead = votes[row, p] - votes[row, winner]
            if lead > 0 or (lead == 0 and sums[row, p] > sums[row, winner]):
                winner = p
            if scores[row, p] > scores[row, top]:
                top = p
        if winner != top:
            scores[row, winner] = scores[row, top] + _NARROW_LEAD * (1 + abs(scores[row, top]))
