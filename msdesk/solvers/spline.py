"""The natural cubic spline, as point values or as means over cells."""

import numpy as np

from msdesk.arrays import Floats, Mask
from msdesk.solvers.jit import kernel


@kernel
def spline_curvature(x: Floats, y: Floats, pinned: Mask) -> Floats:
    """Second derivatives M at strictly ascending `x`, zero at both ends and wherever `pinned`.

    Solves h₋M₋ + 2(h₋ + h₊)M + h₊M₊ = 6(slope₊ − slope₋) by the Thomas algorithm.
    """
    curvature = np.zeros(len(x))
    upper = np.zeros(len(x))
    for i in range(1, len(x) - 1):
        if not pinned[i]:
            before, after = x[i] - x[i - 1], x[i + 1] - x[i]
            bend = 6 * ((y[i + 1] - y[i]) / after - (y[i] - y[i - 1]) / before)
            pivot = 2 * (before + after) - before * upper[i - 1]
            upper[i] = after / pivot
            curvature[i] = (bend - before * curvature[i - 1]) / pivot
    for i in range(len(x) - 2, 0, -1):
        curvature[i] -= upper[i] * curvature[i + 1]
    return curvature


@kernel
def spline_means(x: Floats, y: Floats, curvature: Floats, at: Floats, cell: Floats) -> Floats:
    """The spline around each ascending `at`, which must lie within `x`.

    It is averaged over a width of √(cell² − h²), h being the local spacing of `x`: the plain value where
    the cells are no wider than h, and the mean over the whole cell where they are much wider.
    """
    means = np.empty(len(at))
    last = len(x) - 2
    home = 0
    for j in range(len(at)):
        while home < last and x[home + 1] < at[j]:
            home += 1
        spacing = x[home + 1] - x[home]
        if y[home] == 0 and y[home + 1] == 0 and home > 0:
            # A gap's length says nothing of the spacing, and a peak beside it may reach into the cell.
            spacing = min(spacing, x[home] - x[home - 1])
        reach = 0.5 * np.sqrt(max(cell[j] ** 2 - spacing**2, 0.0))
        start, stop = max(at[j] - reach, x[0]), min(at[j] + reach, x[-1])
        i = home
        while i > 0 and x[i] > start:
            i -= 1
        total = length = 0.0
        while True:
            h = x[i + 1] - x[i]
            left, right = max(start, x[i]), min(stop, x[i + 1])
            b = (0.5 * (left + right) - x[i]) / h
            a = 1 - b
            # A cubic's mean over a length w is its value at the middle plus f″w²/24.
            bend = (a**3 - a) * curvature[i] + (b**3 - b) * curvature[i + 1]
            mean = a * y[i] + b * y[i + 1] + bend * h * h / 6
            mean += (a * curvature[i] + b * curvature[i + 1]) * (right - left) ** 2 / 24
            total += mean * (right - left)
            length += right - left
            if i == last or x[i + 1] >= stop:
                break
            i += 1
        means[j] = total / length if length > 0 else mean
    return means
