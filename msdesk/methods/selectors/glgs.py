"""Gradient-based leave-one-out gene selection, reconstructed from the abstract of its paper."""

from dataclasses import dataclass

import numpy as np

from msdesk.arrays import Floats, Ints
from msdesk.methods.context import Context
from msdesk.methods.selectors.pca import principal_components
from msdesk.methods.selectors.ranking import Ranker
from msdesk.methods.selectors.scaling import standardised
from msdesk.params import param
from msdesk.solvers.glgs import LeaveOneOut, pick_uncorrelated
from msdesk.solvers.loocsfs import class_targets

_MAX_ITERATIONS = 200


@dataclass(frozen=True)
class Glgs(Ranker):
    """Scale the principal components to lower an LS-SVM's leave-one-out error, and trace that to features."""

    key = "glgs"
    label = "GLGS (reconstruction)"
    help = "Weighs the main patterns by how well they predict, then picks unlike features that carry them."
    phrase = "a reconstruction of gradient-based leave-one-out gene selection (Tang, Suganthan and Yao 2006)"

    correlation: bool = param(
        False,
        "Multiply by the correlation matrix",
        "Let each feature share in the scores of those that it correlates with, as the original may do.",
    )

    def rank(self, x: Floats, y: Ints, count: int, context: Context) -> Ints:
        # One scalar, to a total variance of 1: standardising each feature would let noise rule.
        centred = x - x.mean(axis=0)
        centred /= np.sqrt(np.einsum("ij,ij->", centred, centred) / len(x))
        basis, lengths, axes = principal_components(centred)
        criterion = LeaveOneOut(basis, lengths, class_targets(y))
        scores = np.abs(axes) @ np.abs(self._scales(criterion, len(lengths), context))
        columns = standardised(x)
        if self.correlation:
            scores = np.abs((columns @ scores) @ columns)
        return pick_uncorrelated(columns, scores, count, context.progress)

    def _scales(self, criterion: LeaveOneOut, components: int, context: Context) -> Floats:
        from scipy.optimize import minimize

        def loss(scales: Floats) -> tuple[float, Floats]:
            context.progress.check()
            return criterion.loss(scales)

        options = {"maxiter": _MAX_ITERATIONS}
        return minimize(loss, np.ones(components), jac=True, method="L-BFGS-B", options=options).x
