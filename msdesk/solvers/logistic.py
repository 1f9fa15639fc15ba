"""Ridge logistic regression: minimise ½‖W‖² + Σᵢ costᵢ · cross-entropyᵢ, with free intercepts.

L-BFGS is preconditioned by I + Xᵀ diag(curvature) X, which for two classes is the Hessian. The leading
block of its Cholesky factor serves each smaller count, and each count starts from the one before.
"""

import numpy as np
from scipy.linalg.lapack import dtrtri

from msdesk.arrays import Floats, Ints
from msdesk.progress import Progress
from msdesk.solvers.jit import kernel
from msdesk.solvers.lbfgs import add_scaled, backtrack, first_loop, inner, remember, second_loop
from msdesk.solvers.span import inner_products

_TOLERANCE = 1e-8
_MEMORY = 8
_COLUMNS_AHEAD = 8
_MOST_ROUNDS = 200
_PRODUCTS_PER_ROUND = 6 * 10**9


def logistic_path(x: Floats, y: Ints, costs: Floats, counts: Ints, progress: Progress) -> Floats:
    """Coefficients (counts, 1 + columns, outputs), intercept first. Two classes have one output."""
    classes = int(y.max()) + 1
    outputs = 1 if classes == 2 else classes
    design = np.ones((1 + x.shape[1], len(x)))
    design[1:] = x.T
    labels = np.array(y, dtype=np.int64)
    path = np.zeros((len(counts), len(design), outputs))
    current = np.zeros((len(design), outputs))
    curvature = costs / (10 * classes)
    steps = int(np.clip(_PRODUCTS_PER_ROUND // (4 * design.size * outputs), 5, 40))
    whitening: Floats = np.empty((0, 0))
    for step, size in enumerate((counts + 1).tolist()):
        # Each step goes downhill, so if the rounds run out the last point is the best known.
        for attempt in range(_MOST_ROUNDS):
            if attempt or size > len(whitening):
                whitening = _inverse_factor(design[: size + _COLUMNS_AHEAD], curvature, progress)
            if _descend(design[:size], labels, costs, whitening, steps, current[:size], curvature):
                break
        path[step] = current
    return path


def _inverse_factor(design: Floats, curvature: Floats, progress: Progress) -> Floats:
    weighted = design * np.sqrt(curvature)
    matrix = inner_products(weighted, weighted, progress)
    matrix[np.diag_indices_from(matrix)] += 1
    matrix[0, 0] -= 1 - 1e-6  # The intercept is not penalised.
    return np.ascontiguousarray(dtrtri(np.linalg.cholesky(matrix).T)[0].T)


@kernel
def _cross_entropy(logits: Floats, y: Ints, costs: Floats, slopes: Floats, curvature: Floats) -> float:
    """The weighted loss. Fills its slope in each logit, and each row's mean curvature."""
    rows, outputs = logits.shape
    loss = 0.0
    for i in range(rows):
        if outputs == 1:
            sign = 2.0 * y[i] - 1
            margin = sign * logits[i, 0]
            odds = np.exp(-abs(margin))
            wrong = (odds if margin > 0 else 1.0) / (1 + odds)
            loss += costs[i] * (np.log(1 + odds) + max(-margin, 0.0))
            slopes[i, 0] = -sign * costs[i] * wrong
            curvature[i] = costs[i] * wrong * (1 - wrong)
            continue
        top, total, purity = logits[i, 0], 0.0, 0.0
        for k in range(outputs):
            top = max(top, logits[i, k])
        for k in range(outputs):
            slopes[i, k] = np.exp(logits[i, k] - top)
            total += slopes[i, k]
        for k in range(outputs):
            purity += slopes[i, k] ** 2
            slopes[i, k] *= costs[i] / total
        slopes[i, y[i]] -= costs[i]
        loss += costs[i] * (np.log(total) + top - logits[i, y[i]])
        curvature[i] = costs[i] * max(1 - purity / total**2, 0.0) / (outputs - 1)
    return loss


@kernel
def _descend(
    x: Floats, y: Ints, costs: Floats, whitening: Floats, steps: int, current: Floats, curvature: Floats
) -> bool:
    """Improve `current` (1 + columns, outputs) for the design `x`. True if it converged within `steps`."""
    outputs = current.shape[1]
    weights, factor = current.reshape(-1), whitening[: len(x), : len(x)].copy()
    penalised = weights[outputs:]
    moves, changes = np.empty((_MEMORY, len(weights))), np.empty((_MEMORY, len(weights)))
    ring, stored = np.empty((2, _MEMORY)), 0
    logits = np.dot(x.T, current)
    slopes = np.empty_like(logits)
    value = _cross_entropy(logits, y, costs, slopes, curvature) + 0.5 * inner(penalised, penalised)
    gradient = np.dot(x, slopes).reshape(-1)
    add_scaled(gradient[outputs:], 1.0, penalised)
    for _ in range(steps):
        direction = gradient.copy()
        first_loop(direction, moves, changes, ring, stored)
        direction = np.dot(factor.T, np.dot(factor, direction.reshape(current.shape))).reshape(-1)
        second_loop(direction, moves, changes, ring, stored)
        gain = inner(direction, gradient)
        if not gain > _TOLERANCE * value:
            return True
        shift = np.dot(x.T, direction.reshape(current.shape)).reshape(-1)
        length, taken, before = 1.0, 0.0, value
        for _ in range(30):
            add_scaled(logits.reshape(-1), taken - length, shift)
            add_scaled(weights, taken - length, direction)
            value = _cross_entropy(logits, y, costs, slopes, curvature) + 0.5 * inner(penalised, penalised)
            taken, length = length, backtrack(length, gain, value - before)
            if length == taken:
                break
        following = np.dot(x, slopes).reshape(-1)
        add_scaled(following[outputs:], 1.0, penalised)
        stored = remember(-taken, direction, gradient, following, moves, changes, ring, stored)
        gradient = following
    return False
