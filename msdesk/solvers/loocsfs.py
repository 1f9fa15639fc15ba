"""Forward selection on the exact leave-one-out outputs of a linear least-squares SVM.

With targets t, the LS-SVM's coefficients are α = Bt and its leave-one-out output for row i is
tᵢ − αᵢ/Bᵢᵢ. Without features B = I − 11ᵀ/n, and adding a feature x subtracts qqᵀ/(1 + xᵀq), where
q = Bx. Keeping q for every candidate makes trying one cost a few passes over the rows.
"""

import numpy as np

from msdesk.arrays import Floats, Ints, Mask
from msdesk.progress import Progress
from msdesk.solvers.jit import kernel
from msdesk.solvers.lbfgs import inner


def class_targets(y: Ints) -> Floats:
    """(machines, rows) of ±1: each class against the rest, which for two classes is one machine."""
    classes = int(y.max()) + 1
    return np.where(np.arange(1 if classes == 2 else classes)[:, None] == y, 1.0, -1.0)


def select_forward(x: Floats, y: Ints, count: int, progress: Progress) -> Ints:
    """`count` of the centred columns of `x`, in the order in which they were added."""
    features = np.array(x.T, dtype=np.float64, order="C")
    images = features.copy()
    targets = class_targets(y)
    alphas = targets - targets.mean(axis=1, keepdims=True)
    diagonal = np.full(len(y), 1 - 1 / len(y))
    taken = np.zeros(len(features), dtype=np.bool_)
    chosen = np.empty(count, dtype=np.int64)
    for place in range(count):
        progress.check()
        chosen[place] = _add_best(features, images, targets, alphas, diagonal, taken)
    return chosen


@kernel
def _add_best(
    features: Floats, images: Floats, targets: Floats, alphas: Floats, diagonal: Floats, taken: Mask
) -> int:
    """Take the feature with the fewest errors, then the least negative margin, then squared error."""
    machines, rows = targets.shape
    work = np.empty((3, rows))
    best, least = -1, (np.inf, np.inf, np.inf)
    for feature in range(len(features)):
        if not taken[feature]:
            loss = _loss_with(features[feature], images[feature], targets, alphas, diagonal, work)
            if best < 0 or loss < least:
                best, least = feature, loss
    taken[best] = True
    added, image = features[best], images[best]
    gain = 1 / (1 + inner(added, image))
    for i in range(rows):
        diagonal[i] -= gain * image[i] ** 2
    for machine in range(machines):
        weight = gain * inner(added, alphas[machine])
        for i in range(rows):
            alphas[machine, i] -= weight * image[i]
    for feature in range(len(features)):
        if not taken[feature]:
            weight = gain * inner(features[feature], image)
            for i in range(rows):
                images[feature, i] -= weight * image[i]
    return best


@kernel
def _loss_with(
    feature: Floats, image: Floats, targets: Floats, alphas: Floats, diagonal: Floats, work: Floats
) -> tuple[float, float, float]:
    """A row's margin is its own class's output less the largest other; a lone machine's rival is 0."""
    machines, rows = targets.shape
    inverse, own, rival = work[0], work[1], work[2]
    gain = 1 / (1 + inner(feature, image))
    for i in range(rows):
        inverse[i] = 1 / (diagonal[i] - gain * image[i] ** 2)
        own[i], rival[i] = 0.0, (0.0 if machines == 1 else -np.inf)
    squares = 0.0
    for machine in range(machines):
        weight = gain * inner(feature, alphas[machine])
        for i in range(rows):
            target = targets[machine, i]
            residual = (alphas[machine, i] - weight * image[i]) * inverse[i]
            squares += residual * residual
            output, highest = target - residual, rival[i]
            own[i] += output if target > 0 else 0.0
            rival[i] = output if (target < 0) & ((output > highest) | (machines == 1)) else highest
    errors = shortfall = 0.0
    for i in range(rows):
        margin = own[i] - rival[i]
        errors += 1.0 if margin <= 0 else 0.0
        shortfall -= margin if margin <= 0 else 0.0
    return errors, shortfall, squares
