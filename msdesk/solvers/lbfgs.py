"""The parts of L-BFGS (Nocedal 1980). Between the two loops the caller applies its own initial matrix.

`moves` and `changes` are rings of past steps and of the gradient's change over each; `stored` counts
all pairs ever put there. `ring` holds 1 / (move · change) in row 0 and the first loop's factors in row 1.
"""

from msdesk.arrays import Floats
from msdesk.solvers.jit import kernel


@kernel
def inner(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@kernel
def add_scaled(target: Floats, factor: float, source: Floats) -> None:
    for i in range(len(target)):
        target[i] += factor * source[i]


@kernel
def first_loop(vector: Floats, moves: Floats, changes: Floats, ring: Floats, stored: int) -> None:
    for age in range(min(stored, len(moves))):
        slot = (stored - 1 - age) % len(moves)
        ring[1, slot] = ring[0, slot] * inner(vector, moves[slot])
        add_scaled(vector, -ring[1, slot], changes[slot])


@kernel
def second_loop(vector: Floats, moves: Floats, changes: Floats, ring: Floats, stored: int) -> None:
    for pair in range(max(stored - len(moves), 0), stored):
        slot = pair % len(moves)
        add_scaled(vector, ring[1, slot] - ring[0, slot] * inner(vector, changes[slot]), moves[slot])


@kernel
def remember(
    length: float,
    direction: Floats,
    before: Floats,
    after: Floats,
    moves: Floats,
    changes: Floats,
    ring: Floats,
    stored: int,
) -> int:
    """Add a step and the gradients around it, unless it bends the wrong way. Gives the new `stored`."""
    bend = length * (inner(direction, after) - inner(direction, before))
    if not bend > 1e-200:
        return stored
    slot = stored % len(moves)
    move, change = moves[slot], changes[slot]
    for j in range(len(direction)):
        move[j], change[j] = length * direction[j], after[j] - before[j]
    ring[0, slot] = 1 / bend
    return stored + 1


@kernel
def backtrack(length: float, gain: float, rise: float) -> float:
    """`length` if the objective fell enough for the promised `gain`, or a shorter one from a parabola."""
    if rise <= -1e-4 * length * gain:
        return length
    return length * max(0.1, 0.5 * gain * length / (rise + gain * length))
