"""The soft-margin SVM with an intercept, solved in the dual from a warm start.

With signed coefficients a and signs y, one machine minimises ½ aᵀKa − yᵀa subject to Σa = 0 and
0 ≤ yᵢaᵢ ≤ Cᵢ. Its decision is Ka + b. At the optimum the residual r = y − Ka equals b on every free
vector (one strictly inside its bounds), is at most b where a can only rise, and at least b where it
can only fall. SMO (Fan, Chen and Lin 2005) finds out cheaply which vectors are free; a Cholesky solve
then gives their exact values, which SMO alone approaches slowly.

Several classes are one-versus-one. Rows are sorted by class, and class p has the rows from `starts[p]`
up to `starts[p + 1]`. `dual[q, i]` is row i's coefficient in the machine of its own class against q.
Decisions are positive for the lower class of a pair.

Kernels count their work in multiply-adds and return when a budget is spent, so that the caller can
look for a cancellation. The count, unlike a clock, cuts at the same places in every run.
"""

import numpy as np

from msdesk.arrays import Floats, Ints
from msdesk.errors import SettingError
from msdesk.solvers.jit import kernel

SLICE_WORK = 2e8
"""Around a tenth of a second."""
MAX_SLICES_PER_FIT = 600

_TOLERANCE = 1e-9
_ROUNDING = 1e-15
# Keeps the factor definite. Along a direction without curvature, the step then runs to a bound.
_RIDGE = 1e-11
# Past this many newly freed vectors, SMO is the cheaper way to find the rest.
_ENTRIES = 12


def sort_by_class(y: Ints) -> tuple[Ints, Ints]:
    """The order that sorts rows by class, and `starts`."""
    return np.argsort(y, kind="stable"), np.concatenate([[0], np.cumsum(np.bincount(y))]).astype(np.int64)


def check_patience(slices: int) -> None:
    """Give up on one fit that has taken `slices` whole slices."""
    if slices > MAX_SLICES_PER_FIT:
        raise SettingError("The SVM did not converge on these data. Lower its C, or use another method.")


@kernel
def span(start: int, stop: int) -> range:
    """`range` for inner loops: unsigned indices need no wrap-around test, which would prevent SIMD."""
    return range(np.uint64(start), np.uint64(stop))


@kernel
def solve_machines(
    gram: Floats, starts: Ints, costs: Floats, dual: Floats, intercepts: Floats, budget: float
) -> float:
    """Improve `dual` and `intercepts[p, q]` in place. They are optimal if the budget left is positive.

    `gram[i, j]` is the kernel of training rows i and j; further columns are ignored. `costs` is C by class.
    """
    classes = len(costs)
    largest = 0
    for p in range(classes):
        for q in range(p):
            largest = max(largest, starts[p + 1] - starts[p] + starts[q + 1] - starts[q])
    pair_gram = gram if classes == 2 else np.empty((largest, largest))
    factor = np.empty((largest, largest))
    state = np.empty((_STATE_ROWS, largest))
    rows = np.empty(largest, np.int64)
    free = np.empty(largest, np.int64)
    for p in range(classes):
        for q in range(p + 1, classes):
            first = starts[p + 1] - starts[p]
            size = first + starts[q + 1] - starts[q]
            for i in range(size):
                rows[i] = starts[p] + i if i < first else starts[q] + i - first
                state[_VALUE, i] = dual[q if i < first else p, rows[i]]
                state[_LOW, i] = 0.0 if i < first else -costs[q]
                state[_HIGH, i] = costs[p] if i < first else 0.0
                state[_RESIDUAL, i] = 1.0 if i < first else -1.0
            if classes > 2:
                for i in span(0, size):
                    for j in span(0, size):
                        pair_gram[i, j] = gram[np.uint64(rows[i]), np.uint64(rows[j])]
            budget = _solve(pair_gram, size, state, factor, free, budget)
            for i in range(size):
                dual[q if i < first else p, rows[i]] = state[_VALUE, i]
            if budget <= 0:
                return budget
            intercepts[p, q] = _intercept(size, state)
    return budget


# One machine's vectors are the rows of one array. _SEEN is the value that _RESIDUAL reflects.
# The last three are indexed by position in the free set.
_VALUE, _LOW, _HIGH, _RESIDUAL, _SEEN, _DIAGONAL, _TARGET, _STEP, _ONES, _STATE_ROWS = range(10)


@kernel
def _solve(gram: Floats, size: int, state: Floats, factor: Floats, free: Ints, budget: float) -> float:
    for i in range(size):
        state[_SEEN, i] = 0.0
        state[_DIAGONAL, i] = gram[i, i]
    _update_residual(gram, size, state)
    while budget > 0:
        magnitude = 0.0
        for i in range(size):
            magnitude += abs(state[_VALUE, i]) * state[_DIAGONAL, i]
        tolerance = _TOLERANCE + _ROUNDING * magnitude
        if _steepest(size, state)[1] < tolerance:
            break
        work = _exact_steps(gram, size, state, factor, free, tolerance)
        budget -= work
        for _ in range(size // 2):
            rising, gap = _steepest(size, state)
            if gap < tolerance:
                return max(budget, 1.0)
            _smo_step(gram, size, state, rising)
            budget -= 10 * size + 100
    return budget


@kernel
def _update_residual(gram: Floats, size: int, state: Floats) -> None:
    for i in span(0, size):
        change = state[_VALUE, i] - state[_SEEN, i]
        if change != 0:
            state[_SEEN, i] = state[_VALUE, i]
            for j in span(0, size):
                state[_RESIDUAL, j] -= change * gram[i, j]


@kernel
def _steepest(size: int, state: Floats) -> tuple[int, float]:
    """The vector that most wants to rise, and by how much the optimality conditions are violated."""
    rising, top, bottom = 0, -np.inf, np.inf
    for i in range(size):
        residual = state[_RESIDUAL, i]
        up = residual if state[_VALUE, i] < state[_HIGH, i] else -np.inf
        down = residual if state[_VALUE, i] > state[_LOW, i] else np.inf
        if up > top:
            rising, top = i, up
        if down < bottom:
            bottom = down
    return rising, top - bottom


@kernel
def _smo_step(gram: Floats, size: int, state: Floats, i: int) -> None:
    """Raise vector i and lower the partner that promises the largest gain."""
    j, best, step = i, 0.0, 0.0
    for k in range(size):
        slope = state[_RESIDUAL, i] - state[_RESIDUAL, k] if state[_VALUE, k] > state[_LOW, k] else 0.0
        curvature = max(state[_DIAGONAL, i] + state[_DIAGONAL, k] - 2 * gram[i, k], 1e-12)
        if slope * abs(slope) > best * curvature:
            j, best, step = k, slope * slope / curvature, slope / curvature
    room_up, room_down = state[_HIGH, i] - state[_VALUE, i], state[_VALUE, j] - state[_LOW, j]
    step = min(step, room_up, room_down)
    state[_VALUE, i] = state[_SEEN, i] = state[_HIGH, i] if step == room_up else state[_VALUE, i] + step
    state[_VALUE, j] = state[_SEEN, j] = state[_LOW, j] if step == room_down else state[_VALUE, j] - step
    for k in range(size):
        state[_RESIDUAL, k] -= step * (gram[i, k] - gram[j, k])


@kernel
def _exact_steps(
    gram: Floats, size: int, state: Floats, factor: Floats, free: Ints, tolerance: float
) -> float:
    """Solve for the free vectors, free the worst violator, and repeat a few times. Returns the work."""
    # A constant added to the kernel changes nothing while Σa = 0, and makes the free block definite.
    shift = np.inf
    for i in range(size):
        shift = min(shift, 1 + state[_DIAGONAL, i])
    count = 0
    for i in range(size):
        if state[_LOW, i] < state[_VALUE, i] < state[_HIGH, i]:
            free[count] = i
            count += 1
    work, factored = count**3 / 6, 0
    for _ in range(_ENTRIES if count else 0):
        for position in range(factored, count):
            _extend_factor(gram, shift, state, factor, free, position)
        for position in range(count):
            state[_TARGET, position] = state[_RESIDUAL, free[position]] - state[_RESIDUAL, free[0]]
        while count > 1:
            work += 3 * count * count + 100
            blocked = _newton_step(state, factor, free, count)
            if blocked < 0:
                break
            _shrink_factor(state, factor, free, count, blocked)
            count -= 1
        factored = count
        _update_residual(gram, size, state)
        work += count * size + 100
        entering, worst = -1, tolerance / 2
        for i in range(size):
            excess = state[_RESIDUAL, i] - state[_RESIDUAL, free[0]]
            movable = state[_VALUE, i] != (state[_HIGH, i] if excess > 0 else state[_LOW, i])
            if abs(excess) > worst and movable:
                entering, worst = i, abs(excess)
        if entering < 0:
            break
        is_new = True
        for position in range(count):
            is_new &= free[position] != entering
        if is_new:
            free[count] = entering
            count += 1
    return work


@kernel
def _extend_factor(gram: Floats, shift: float, state: Floats, factor: Floats, free: Ints, last: int) -> None:
    """Add column `last` to the upper triangle R, where RᵀR is the shifted kernel of the free vectors."""
    row = free[last]
    for k in range(last):
        state[_STEP, k] = gram[row, free[k]] + shift
    ridge = _RIDGE * (gram[row, row] + shift)
    pivot = gram[row, row] + shift + ridge
    for k in range(last):
        entry = state[_STEP, k] / factor[k, k]
        factor[k, last] = entry
        pivot -= entry * entry
        for j in span(k + 1, last):
            state[_STEP, j] -= entry * factor[k, j]
    factor[last, last] = np.sqrt(max(pivot, ridge))


@kernel
def _shrink_factor(state: Floats, factor: Floats, free: Ints, count: int, leaving: int) -> None:
    """Take one position out of the free set, and restore the triangle by Givens rotations."""
    for k in range(count):
        for j in range(max(leaving, k - 1), count - 1):
            factor[k, j] = factor[k, j + 1]
    for k in range(leaving, count - 1):
        free[k], state[_TARGET, k] = free[k + 1], state[_TARGET, k + 1]
        length = np.sqrt(factor[k, k] ** 2 + factor[k + 1, k] ** 2)
        cosine, sine = factor[k, k] / length, factor[k + 1, k] / length
        for j in span(k, count - 1):
            upper, lower = factor[k, j], factor[k + 1, j]
            factor[k, j], factor[k + 1, j] = cosine * upper + sine * lower, cosine * lower - sine * upper


@kernel
def _newton_step(state: Floats, factor: Floats, free: Ints, count: int) -> int:
    """Move the free vectors by d, where RᵀRd = target − b and Σd = 0, or as far as the bounds allow.

    Returns the position that reached a bound, or −1.
    """
    for k in range(count):
        state[_STEP, k], state[_ONES, k] = state[_TARGET, k], 1.0
    across = along = 0.0
    for k in range(count):
        step, one = state[_STEP, k] / factor[k, k], state[_ONES, k] / factor[k, k]
        state[_STEP, k], state[_ONES, k] = step, one
        across += step * one
        along += one * one
        for j in span(k + 1, count):
            state[_STEP, j] -= step * factor[k, j]
            state[_ONES, j] -= one * factor[k, j]
    total = 0.0
    for k in range(count - 1, -1, -1):
        step = state[_STEP, k] - across / along * state[_ONES, k]
        for j in span(k + 1, count):
            step -= factor[k, j] * state[_STEP, j]
        state[_STEP, k] = step / factor[k, k]
        total += state[_STEP, k]
    blocked, length = -1, 1.0
    for k in range(count):
        step = state[_STEP, k] = state[_STEP, k] - total / count
        room = state[_HIGH if step > 0 else _LOW, free[k]] - state[_VALUE, free[k]]
        if abs(room) < length * abs(step):
            blocked, length = k, abs(room / step)
    for k in range(count):
        i, step = free[k], state[_STEP, k]
        moved = state[_HIGH if step > 0 else _LOW, i] if k == blocked else state[_VALUE, i] + length * step
        state[_VALUE, i] = min(max(moved, state[_LOW, i]), state[_HIGH, i])
        state[_TARGET, k] *= 1 - length
    return blocked


@kernel
def _intercept(size: int, state: Floats) -> float:
    """The free vectors' residual or, as in libsvm, the middle of the optimal range if none is free."""
    # A vector that only rounding keeps off its bound must not decide.
    slack = 0.0
    for i in range(size):
        slack = max(slack, 1e-10 * abs(state[_VALUE, i]))
    top, bottom = -np.inf, np.inf
    for i in range(size):
        if state[_VALUE, i] < state[_HIGH, i] - slack:
            top = max(top, state[_RESIDUAL, i])
        if state[_VALUE, i] > state[_LOW, i] + slack:
            bottom = min(bottom, state[_RESIDUAL, i])
    return (top + bottom) / 2
