"""What a new point would add to the LMNN objective under each label (Weinberger and Saul 2009)."""

import numpy as np

from msdesk.arrays import Floats, Ints
from msdesk.solvers.jit import kernel


@kernel
def energies(
    distances: Floats,
    pulls: Floats,
    y: Ints,
    weights: Floats,
    targets: Ints,
    margins: Floats,
    cost: float,
    own: bool,
) -> Floats:
    """(queries, classes): the pull, the hinge of impostors around the query, and its hinge as an impostor.

    `distances` (queries, rows) and `pulls` (classes, queries, k), the distances to the query's targets,
    are squared and in the learned metric, with ∞ for what is absent. `weights` is per row. With `own`,
    query q is training row q, and the pairs in which it is a target are left out.
    """
    classes, queries, k = pulls.shape
    result = np.empty((queries, classes))
    invasions = np.empty(classes)
    for query in range(queries):
        distance, invaded = distances[query], 0.0
        for label in range(classes):
            invasions[label] = 0.0
        for i in range(len(y)):
            for place in range(k):
                if margins[i, place] > distance[i] and not (own and targets[i, place] == query):
                    invasions[y[i]] += weights[i] * (margins[i, place] - distance[i])
        for label in range(classes):
            invaded += invasions[label]
        for label in range(classes):
            total, present = 0.0, 0
            for place in range(k):
                pull, push = pulls[label, query, place], 0.0
                if pull < np.inf:
                    for i in range(len(y)):
                        depth = 1 + pull - distance[i]
                        push += weights[i] * depth if (depth > 0) & (y[i] != label) else 0.0
                    total += pull + cost * push
                    present += 1
            # A class with fewer than k members must not win by having fewer terms.
            around = total * k / present if present else np.inf
            result[query, label] = around + cost * max(invaded - invasions[label], 0.0)
    return result
