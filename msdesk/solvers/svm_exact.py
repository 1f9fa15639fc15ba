"""Exact steps of the SVM dual: an active-set method on a Cholesky factor of the free vectors' kernel.

`svm_dual` states the problem. Vectors enter and leave the factor one at a time, in quadratic time.
"""

from typing import Any

import numpy as np

from msdesk.arrays import Floats, Ints
from msdesk.solvers.jit import kernel

# One machine's vectors are the rows of one array. SEEN is the value that RESIDUAL reflects.
# The last three are indexed by position in the free set.
VALUE, LOW, HIGH, RESIDUAL, SEEN, DIAGONAL, _TARGET, _STEP, _ONES, STATE_ROWS = range(10)

# Keeps the factor definite. Along a direction without curvature, the step then runs to a bound.
_RIDGE = 1e-11
# Exact steps could cycle on tied vectors, so SMO takes a turn after this many.
_MAX_ENTRIES = 200
# A larger factor would outlast a slice. So many vectors are free only where SMO does well.
_MAX_FREE = 1200
_MAX_WORK = 4e8


@kernel
def span(start: int, stop: int) -> range:
    """`range` for inner loops: unsigned indices need no wrap-around test, which would prevent SIMD."""
    return range(np.uint64(start), np.uint64(stop))


@kernel
def update_residual(gram: Floats, size: int, state: Floats) -> None:
    for i in range(size):
        change = state[VALUE, i] - state[SEEN, i]
        if change != 0:
            state[SEEN, i] = state[VALUE, i]
            for j in range(size):
                state[RESIDUAL, j] -= change * gram[i, j]


@kernel
def exact_steps(
    gram: Floats, size: int, state: Floats, factor: Floats, free: Ints, tolerance: float
) -> float:
    """Solve for the free vectors, free the worst violator, and repeat. Returns the work."""
    # A constant added to the kernel changes nothing while Σa = 0, and makes the free block definite.
    shift = np.inf
    for i in range(size):
        shift = min(shift, 1 + state[DIAGONAL, i])
    count: Any = np.int64(0)  # a plain 0 would have numba compile each callee twice
    for i in range(size):
        if state[LOW, i] < state[VALUE, i] < state[HIGH, i]:
            free[count] = i
            count += 1
    work, factored = 0.0, 0
    for _ in range(_MAX_ENTRIES if 0 < count <= _MAX_FREE else 0):
        for position in range(factored, count):
            _extend_factor(gram, shift, state, factor, free, position)
            work += position**2 / 2
        for position in range(count):
            state[_TARGET, position] = state[RESIDUAL, free[position]] - state[RESIDUAL, free[0]]
        while count > 1 and work < _MAX_WORK:
            work += 3 * count * count + 100
            blocked = _newton_step(state, factor, free, count)
            if blocked < 0:
                break
            _shrink_factor(state, factor, free, count, blocked)
            count -= 1
        factored = count
        update_residual(gram, size, state)
        work += count * size + 100
        entering = _worst_violator(size, state, state[RESIDUAL, free[0]], tolerance / 2)
        if entering < 0 or work >= _MAX_WORK:
            break
        # A vector that is free already is off by the ridge's error, which another step removes.
        is_new = True
        for position in range(count):
            is_new &= free[position] != entering
        if is_new:
            free[count] = entering
            count += 1
    return work


@kernel
def _worst_violator(size: int, state: Floats, intercept: float, tolerance: float) -> int:
    """The vector whose residual is furthest from the intercept and that has room to follow it, or −1."""
    violator, worst = -1, tolerance
    for i in range(size):
        excess = state[RESIDUAL, i] - intercept
        if abs(excess) > worst and state[VALUE, i] != state[HIGH if excess > 0 else LOW, i]:
            violator, worst = i, abs(excess)
    return violator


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
        room = state[HIGH if step > 0 else LOW, free[k]] - state[VALUE, free[k]]
        if abs(room) < length * abs(step):
            blocked, length = k, abs(room / step)
    for k in range(count):
        i, step = free[k], state[_STEP, k]
        moved = state[HIGH if step > 0 else LOW, i] if k == blocked else state[VALUE, i] + length * step
        state[VALUE, i] = min(max(moved, state[LOW, i]), state[HIGH, i])
        state[_TARGET, k] *= 1 - length
    return blocked
