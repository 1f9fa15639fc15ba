"""L-BFGS on ‖L‖² + cost · Σ hinge(1 + dᵢⱼ − dᵢₗ), the LMNN objective in whitened coordinates.

The hinge's corner is rounded over `width`. Work goes in rounds. Each lists the rows of other classes
near enough to matter, takes a few steps that look at those alone, and is judged on all of them.
"""

import numpy as np

from msdesk.arrays import Floats, Ints
from msdesk.progress import Progress
from msdesk.solvers.jit import kernel
from msdesk.solvers.lbfgs import add_scaled, backtrack, first_loop, inner, remember, second_loop

_MEMORY = 6
_STEPS_PER_ROUND = 10
_MOST_ROUNDS = 100
_FIRST_REACH = 1.3
_AMPLE_REACH = 4
_FAINT = 1e-12
_PRODUCTS_BETWEEN_CHECKS = 2e8


def descend(
    z: Floats,
    y: Ints,
    targets: Ints,
    cost: float,
    start: Floats,
    width: float,
    tolerance: float,
    progress: Progress,
) -> Floats:
    """L (columns, rank) once a round gains under `tolerance` of the objective; no worse than `start`."""
    best, reach, stored = np.ascontiguousarray(start), _FIRST_REACH, 0
    history, ring = np.empty((2, _MEMORY, start.size)), np.empty((2, _MEMORY))
    hinge = (targets, cost, width)
    value, listed = _assess(z, y, best, reach, *hinge)
    for _ in range(_MOST_ROUNDS):
        # With too few impostors to hold it open, the metric would shrink to nothing and waste the round.
        while len(listed[1]) < 2 * len(z) and reach < _AMPLE_REACH:
            reach *= 1.25
            listed = _list_impostors(np.dot(z, best), y, targets, reach, width)
        trial = best.copy()
        steps = int(_PRODUCTS_BETWEEN_CHECKS // (start.shape[1] * (z.size + 4 * len(listed[1])))) + 1
        for taken in range(0, _STEPS_PER_ROUND, steps):
            progress.check()
            now = min(steps, _STEPS_PER_ROUND - taken)
            hoped, stored = _steps(z, trial, listed[0], listed[1], *hinge, now, history, ring, stored)
        reached, relisted = _assess(z, y, trial, reach, *hinge)
        settled = value - hoped <= tolerance * value
        if reached < value:
            best, value, listed = trial, reached, relisted
        elif not settled:
            # Rows that were not listed moved in.
            reach, stored = 1.5 * reach, 0
            listed = _assess(z, y, best, reach, *hinge)[1]
        if settled:
            break
    return best


def metric_gradient(
    z: Floats, y: Ints, targets: Ints, cost: float, projection: Floats, width: float
) -> Floats:
    """The objective's gradient in M = LLᵀ. At the optimum it has no negative eigenvalue."""
    points = np.dot(z, projection)
    # Extra dimensions too faint to change a distance feel the forces that real ones would.
    probed = np.hstack([points, _FAINT * z])
    forces = np.empty_like(probed)
    _push(probed, *_list_impostors(points, y, targets, 1.0, width), targets, cost, width, forces)
    return np.eye(z.shape[1]) + z.T @ forces[:, points.shape[1] :] / (2 * _FAINT)


@kernel
def _assess(
    z: Floats, y: Ints, projection: Floats, reach: float, targets: Ints, cost: float, width: float
) -> tuple[float, tuple[Ints, Ints]]:
    """The objective over all triplets, and the impostors to watch from here."""
    points = np.dot(z, projection)
    listed = _list_impostors(points, y, targets, reach, width)
    push = _push(points, listed[0], listed[1], targets, cost, width, np.empty_like(points))
    weights = projection.reshape(-1)
    return inner(weights, weights) + push, listed


@kernel
def _steps(
    z: Floats,
    projection: Floats,
    starts: Ints,
    impostors: Ints,
    targets: Ints,
    cost: float,
    width: float,
    steps: int,
    history: Floats,
    ring: Floats,
    stored: int,
) -> tuple[float, int]:
    """Improve `projection` against the listed impostors. Gives that objective and the new `stored`."""
    weights, moves, changes = projection.reshape(-1), history[0], history[1]
    points = np.dot(z, projection)
    forces = np.empty_like(points)
    value = inner(weights, weights) + _push(points, starts, impostors, targets, cost, width, forces)
    gradient = np.dot(z.T, forces).reshape(-1)
    add_scaled(gradient, 2.0, weights)
    for _ in range(steps):
        direction, last = gradient.copy(), (stored - 1) % _MEMORY
        scale = 1 / (ring[0, last] * inner(changes[last], changes[last])) if stored else 0.01
        first_loop(direction, moves, changes, ring, stored)
        for j in range(len(direction)):
            direction[j] *= scale
        second_loop(direction, moves, changes, ring, stored)
        gain = inner(direction, gradient)
        if not gain > 1e-12 * value:
            break
        shift = np.dot(z, direction.reshape(projection.shape)).reshape(-1)
        length, taken, before = 1.0, 0.0, value
        for _ in range(30):
            add_scaled(points.reshape(-1), taken - length, shift)
            add_scaled(weights, taken - length, direction)
            value = inner(weights, weights) + _push(points, starts, impostors, targets, cost, width, forces)
            taken, length = length, backtrack(length, gain, value - before)
            if length == taken:
                break
        following = np.dot(z.T, forces).reshape(-1)
        add_scaled(following, 2.0, weights)
        stored = remember(-taken, direction, gradient, following, moves, changes, ring, stored)
        gradient = following
    return value, stored


@kernel
def _list_impostors(points: Floats, y: Ints, targets: Ints, reach: float, width: float) -> tuple[Ints, Ints]:
    """For each row, those of other classes within `reach` times its margin, as compressed sparse rows."""
    products = np.dot(points, points.T)
    starts = np.zeros(len(points) + 1, dtype=np.int64)
    impostors = np.empty(products.size + 1, dtype=np.uint32)
    lengths = np.empty(len(points))
    for i in range(len(points)):
        lengths[i] = products[i, i]
    found = 0
    for i in range(len(points)):
        row, label, farthest = products[i], y[i], 0.0
        for j in targets[i]:
            farthest = max(farthest, lengths[i] + lengths[j] - 2 * row[j])
        limit = reach * (1 + width / 2 + farthest) - lengths[i]
        for other in range(len(points)):
            impostors[np.uint64(found)] = other
            found += (lengths[other] - 2 * row[other] < limit) & (y[other] != label)
        starts[i + 1] = found
    return starts, impostors[:found]


@kernel
def _push(
    points: Floats, starts: Ints, impostors: Ints, targets: Ints, cost: float, width: float, forces: Floats
) -> float:
    """The rounded hinge over the listed impostors. Fills `forces`, its gradient in the points."""
    rows, rank = points.shape
    k = targets.shape[1]
    margins, slopes = np.empty(k), np.empty(k)
    for i in range(rows):
        for c in range(rank):
            forces[i, c] = 0.0
    total, steepness = 0.0, 1 / width
    for i in range(rows):
        if starts[i] == starts[i + 1]:
            continue
        widest = 0.0
        for place in range(k):
            j, distance = targets[i, place], 0.0
            for c in range(rank):
                distance += (points[i, c] - points[j, c]) ** 2
            margins[place], slopes[place] = (1 + width / 2 + distance if j != i else 0.0), 0.0
            widest = max(widest, margins[place])
        for entry in range(starts[i], starts[i + 1]):
            other, distance = impostors[np.uint64(entry)], 0.0
            for c in range(rank):
                distance += (points[i, c] - points[other, c]) ** 2
            if distance >= widest:
                continue
            pushed = 0.0
            for place in range(k):
                depth = max(margins[place] - distance, 0.0)
                slope = min(depth * steepness, 1.0)
                total += slope * (depth - 0.5 * width * slope)
                slopes[place] += slope
                pushed += slope
            for c in range(rank):
                force = 2 * cost * pushed * (points[i, c] - points[other, c])
                forces[i, c] -= force
                forces[other, c] += force
        for place in range(k):
            if slopes[place] > 0:
                j, pulled = targets[i, place], 2 * cost * slopes[place]
                for c in range(rank):
                    force = pulled * (points[i, c] - points[j, c])
                    forces[i, c] += force
                    forces[j, c] -= force
    return cost * total
