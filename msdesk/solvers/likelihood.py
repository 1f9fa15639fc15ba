"""Log-likelihoods that add up over columns, read off at each of the ascending `counts`."""

import numpy as np

from msdesk.arrays import Floats, Ints
from msdesk.solvers.jit import kernel


@kernel
def scaled_distances(x: Floats, means: Floats, precisions: Floats, counts: Ints) -> Floats:
    """Σⱼ precision[k, j] (x[i, j] − mean[k, j])², as (counts, rows, classes)."""
    totals = np.empty((len(counts), len(x), len(means)))
    for i in range(len(x)):
        for k in range(len(means)):
            total, start = 0.0, 0
            for step in range(len(counts)):
                # Unsigned, so that no check for negative indices stands in the way of SIMD.
                for j in range(np.uint64(start), np.uint64(counts[step])):
                    total += precisions[k, j] * (x[i, j] - means[k, j]) ** 2
                totals[step, i, k], start = total, counts[step]
    return totals


@kernel
def table_sums(bins: Ints, table: Floats, counts: Ints) -> Floats:
    """Σⱼ table[j, bins[j, i], k], as (counts, rows, classes)."""
    rows, classes = bins.shape[1], table.shape[2]
    totals = np.zeros((len(counts), rows, classes))
    start = 0
    for step in range(len(counts)):
        if step:
            for i in range(rows):
                for k in range(classes):
                    totals[step, i, k] = totals[step - 1, i, k]
        for j in range(start, counts[step]):
            for i in range(rows):
                chosen = bins[j, i]
                for k in range(classes):
                    totals[step, i, k] += table[j, chosen, k]
        start = counts[step]
    return totals
