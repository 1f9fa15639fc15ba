"""Moving-window filters. `reach` is the window's half-width at each point, in points."""

import numpy as np

from msdesk.arrays import Floats, Ints
from msdesk.solvers.jit import kernel


@kernel
def quadratic_smooth(y: Floats, reach: Ints) -> Floats:
    """The centre of the least-squares parabola through each window. Windows shrink towards the ends."""
    smooth = np.empty(len(y))
    for i in range(len(y)):
        m = min(reach[i], i, len(y) - 1 - i)
        centre = 3.0 * (3 * m * m + 3 * m - 1)
        # The weights sum to one, so summing differences leaves a flat stretch exactly flat.
        total = 0.0
        for k in range(1, m + 1):
            total += (centre - 15.0 * k * k) * (y[i - k] + y[i + k] - 2 * y[i])
        smooth[i] = y[i] + total / ((2.0 * m + 1) * (4.0 * m * m + 4 * m - 3))
    return smooth


@kernel
def clip_peaks(y: Floats, reach: Ints, passes: int) -> Floats:
    """yᵢ ← min(yᵢ, (yᵢ₋ₖ + yᵢ₊ₖ)/2), with k falling from `reach` towards 1 in at most `passes` steps."""
    n = len(y)
    current, clipped = y.copy(), y.copy()
    runs = np.zeros(n + 1, np.int64)
    count = 0
    for i in range(1, n + 1):
        if i == n or reach[i] != reach[i - 1]:
            count += 1
            runs[count] = i
    for remaining in range(passes, 0, -1):
        for run in range(count):
            k = reach[runs[run]] * remaining // passes
            if k == reach[runs[run]] * (remaining - 1) // passes:
                continue  # A narrow window waits, since repeating a k would clip more than SNIP does.
            start, stop = max(runs[run], k), min(runs[run + 1], n - k)
            if start < stop:
                # Slices of one length let the loop use SIMD.
                left, right, out = current[start - k :], current[start + k :], clipped[start:stop]
                for i in range(len(out)):
                    out[i] = min(out[i], 0.5 * (left[i] + right[i]))
        for i in range(n):
            current[i] = clipped[i]
    return current


@kernel
def moving_minimum(y: Floats, reach: Ints) -> Floats:
    """In linear time, by a queue of rising values. A window's ends never move backwards."""
    minima = np.empty(len(y))
    queue = np.empty(len(y), np.int64)
    head = tail = entered = 0
    for i in range(len(y)):
        while entered < len(y) and entered <= i + reach[i]:
            while tail > head and y[queue[tail - 1]] >= y[entered]:
                tail -= 1
            queue[tail] = entered
            tail += 1
            entered += 1
        while queue[head] < i - reach[i]:
            head += 1
        minima[i] = y[queue[head]]
    return minima
