"""LMNN as the semidefinite programme in M = LLᵀ that its authors state, solved by cvxpy.

Only triplets near the hinge's corner get a slack variable. Those well inside share one hinge and those
well outside are left out, which can only lower the optimum. Triplets that end on the wrong side get their
own slack and the programme is solved again, until its optimum is the objective over all triplets.
"""

import numpy as np

from msdesk.arrays import Floats, Mask
from msdesk.errors import SettingError
from msdesk.progress import Progress
from msdesk.solvers.lmnn import Problem, solve, with_spare_dimensions

_TRIPLETS_PER_ROUND = 500
_MOST_ROUNDS = 8
_SECONDS_PER_ROUND = 30.0
_POLISH = (0.004, 1e-10)
_GAP = 1e-4


def solve_sdp(problem: Problem, progress: Progress) -> Floats:
    """The optimal L (columns, columns). A long run of the fast solver only chooses the first triplets."""
    guess = solve(problem, progress)
    if not np.isfinite(problem.violations(problem.x)).any():
        return guess
    full_rank = with_spare_dimensions(problem.pull_factor.T @ guess, len(guess))
    guess = problem.unwhiten(problem.descend(full_rank, *_POLISH, progress))
    violations = problem.violations(problem.x @ guess)
    inside, from_corner = violations > 0, np.abs(violations)
    separate = _nearest(from_corner, np.isfinite(violations))
    for _ in range(_MOST_ROUNDS):
        progress.check()
        bound, projection = _solve_relaxed(problem, separate, inside & ~separate)
        if problem.objective(projection) - bound <= _GAP * max(bound, 1):
            return projection
        violations = problem.violations(problem.x @ projection)
        separate |= _nearest(from_corner, ((violations > 0) != inside) & ~separate)
    raise _unfinished()


def _nearest(from_corner: Floats, among: Mask) -> Mask:
    places = np.flatnonzero(among)
    chosen = np.zeros_like(among)
    chosen.flat[places[np.argsort(from_corner.flat[places])[:_TRIPLETS_PER_ROUND]]] = True
    return chosen


def _solve_relaxed(problem: Problem, separate: Mask, pooled: Mask) -> tuple[float, Floats]:
    import cvxpy

    columns = problem.x.shape[1]
    metric = cvxpy.Variable((columns, columns), PSD=True)
    near, far = _differences(problem, separate)
    slopes = (near[:, :, None] * near[:, None] - far[:, :, None] * far[:, None]).reshape(len(near), -1)
    near, far = _differences(problem, pooled)
    pooled_slope = near.T @ near - far.T @ far
    push = cvxpy.sum(cvxpy.pos(1 + slopes @ cvxpy.vec(metric, order="C")))
    push += cvxpy.pos(len(near) + cvxpy.sum(cvxpy.multiply(pooled_slope, metric)))
    programme = cvxpy.Problem(cvxpy.Minimize(cvxpy.trace(metric) + problem.cost * push))
    try:
        optimum = programme.solve(
            cvxpy.CLARABEL,
            canon_backend=cvxpy.SCIPY_CANON_BACKEND,
            time_limit=_SECONDS_PER_ROUND,
            max_threads=1,
        )
    except cvxpy.SolverError as error:
        raise _unfinished() from error
    if programme.status not in (cvxpy.OPTIMAL, cvxpy.OPTIMAL_INACCURATE):
        raise _unfinished()
    values, vectors = np.linalg.eigh(np.asarray(metric.value))
    return float(optimum), problem.unwhiten(vectors * np.sqrt(np.maximum(values, 0)))


def _differences(problem: Problem, triplets: Mask) -> tuple[Floats, Floats]:
    """Each triplet's row minus its target, and minus its impostor."""
    z = problem.whitened
    row, place, impostor = np.nonzero(triplets)
    return z[row] - z[problem.targets[row, place]], z[row] - z[impostor]


def _unfinished() -> SettingError:
    return SettingError("LMNN's semidefinite programme did not converge on these data. Use solver=fast.")
