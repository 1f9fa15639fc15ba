"""Ridge logistic regression: minimise ½‖W‖² + Σᵢ costᵢ · cross-entropyᵢ, with free intercepts.

L-BFGS is preconditioned by I + Xᵀ diag(curvature) X, which for two classes is the Hessian. The leading
block of its Cholesky factor serves each smaller count, and each count starts from the one before.
"""

import numpy as np

from msdesk.arrays import Floats, Ints
from msdesk.progress import Progress
from msdesk.solvers.jit import kernel
from msdesk.solvers.lbfgs import add_scaled, first_loop, inner, second_loop
from msdesk.solvers.span import gram_matrix

_TOLERANCE = 1e-9
_MEMORY = 12
_COLUMNS_PER_FACTOR = 12
_MOST_ROUNDS = 200
_PRODUCTS_PER_ROUND = 2 * 10**9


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
    done = rounds = 0
    while done < len(counts):
        stop = np.searchsorted(counts, counts[done] + _COLUMNS_PER_FACTOR)
        sizes = counts[done:stop] + 1
        whitening = _inverse_factor(design[: sizes[-1]], curvature, progress)
        solved = _descend(design, labels, costs, whitening, sizes, steps, current, curvature, path[done:stop])
        rounds = 0 if solved else rounds + 1
        if rounds == _MOST_ROUNDS:
            # Every step went downhill, so the last point is the best known.
            path[done], solved, rounds = current, 1, 0
        done += solved
    return path


def _inverse_factor(design: Floats, curvature: Floats, progress: Progress) -> Floats:
    matrix = gram_matrix(design * np.sqrt(curvature), progress)
    matrix[np.diag_indices_from(matrix)] += 1
    matrix[0, 0] -= 1 - 1e-6
    return np.linalg.inv(np.linalg.cholesky(matrix))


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
    design: Floats,
    y: Ints,
    costs: Floats,
    whitening: Floats,
    sizes: Ints,
    steps: int,
    current: Floats,
    curvature: Floats,
    path: Floats,
) -> int:
    """Solve on each number of leading design rows in turn. Gives how many converged within `steps`."""
    rows, outputs = len(y), current.shape[1]
    slopes = np.empty((rows, outputs))
    for solved in range(len(sizes)):
        size = sizes[solved]
        x, weights = design[:size], current[:size].reshape(-1)
        factor = whitening[:size, :size].copy()
        moves, changes = np.empty((_MEMORY, len(weights))), np.empty((_MEMORY, len(weights)))
        ring, previous = np.empty((2, _MEMORY)), np.zeros(len(weights))
        logits = np.dot(x.T, current[:size])
        value = _cross_entropy(logits, y, costs, slopes, curvature)
        value += 0.5 * inner(weights[outputs:], weights[outputs:])
        for step in range(steps + 1):
            gradient = np.dot(x, slopes).reshape(-1)
            add_scaled(gradient[outputs:], 1.0, weights[outputs:])
            if step:
                slot = (step - 1) % _MEMORY
                for j in range(len(weights)):
                    changes[slot, j] = gradient[j] - previous[j]
                ring[0, slot] = 1 / max(inner(moves[slot], changes[slot]), 1e-300)
            previous = gradient.copy()
            first_loop(gradient, moves, changes, ring, step)
            shaped = np.dot(factor.T, np.dot(factor, gradient.reshape(size, outputs)))
            direction = shaped.reshape(-1)
            second_loop(direction, moves, changes, ring, step)
            gain = inner(direction, previous)
            if gain <= _TOLERANCE * value:
                add_scaled(weights, -1.0, direction)
                break
            if step == steps:
                return solved
            shift = np.dot(x.T, shaped).reshape(-1)
            length, taken, start = 1.0, 0.0, value
            for _ in range(40):
                add_scaled(logits.reshape(-1), taken - length, shift)
                add_scaled(weights, taken - length, direction)
                taken = length
                value = _cross_entropy(logits, y, costs, slopes, curvature)
                value += 0.5 * inner(weights[outputs:], weights[outputs:])
                if value <= start - 1e-4 * length * gain:
                    break
                length *= max(0.1, 0.5 * gain * length / (value - start + gain * length))
            for j in range(len(weights)):
                moves[step % _MEMORY, j] = -taken * direction[j]
        add_scaled(path[solved, :size].reshape(-1), 1.0, weights)
    return len(sizes)
