"""Partial least squares discriminant analysis."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from msdesk.arrays import Floats, Ints
from msdesk.methods.classifiers.classes import balanced_setting, class_weights, priors
from msdesk.methods.classifiers.linear import LinearClassifier
from msdesk.methods.context import Context
from msdesk.params import param
from msdesk.progress import Progress

_AUTO_EXTRAS = (2, 0, 5)
_EXHAUSTED = 1e-18


@dataclass(frozen=True)
class PlsDa(LinearClassifier):
    """PLS2 regression of the class indicators. Scores are the predicted indicators."""

    key = "pls-da"
    label = "PLS-DA"
    help = "Condenses the peaks into a few components that follow the classes. Common in metabolomics."
    phrase = "partial least squares discriminant analysis"

    components: int | None = param(
        None,
        "Components",
        "More fit the training samples more closely. Auto is classes − 1, plus the extra components.",
        low=1,
        high=100,
    )
    extra: int | None = param(
        None,
        "Extra components",
        "Applies while Components is auto. Auto is 2, or 0 or 5 if inner validation prefers.",
        low=0,
        high=50,
    )
    balanced: bool = balanced_setting()

    def variants(self) -> tuple[Self, ...]:
        if self.components is None and self.extra is None:
            return (self, *(replace(self, extra=extra) for extra in _AUTO_EXTRAS[1:]))
        return (self,)

    def solve(self, x: Floats, y: Ints, counts: Ints, context: Context) -> tuple[Floats, Floats]:
        weights, prior = class_weights(y, self.balanced)[y], priors(y, self.balanced)
        centre, root = weights @ x / len(x), np.sqrt(weights)[:, None]
        centred = x - centre
        centred *= root
        extra = _AUTO_EXTRAS[0] if self.extra is None else self.extra
        components = min(self.components or len(prior) - 1 + extra, len(x) - 1, x.shape[1])
        indicators = (np.eye(len(prior))[y] - prior) * root
        slopes = _regress(centred, indicators, counts, components, context.progress)
        return slopes, prior - slopes @ centre


def _regress(x: Floats, y: Floats, counts: Ints, components: int, progress: Progress) -> Floats:
    """Slopes (counts, responses, columns) by Dayal and MacGregor's (1997) algorithm, all counts at once."""
    used = np.arange(x.shape[1]) < counts[:, None]
    covariance = (y.T @ x) * used[:, None]
    least = _EXHAUSTED * np.vdot(x, x) * np.vdot(y, y)
    rotations, loadings = np.zeros((2, len(counts), components, x.shape[1]))
    responses = np.zeros((len(counts), y.shape[1], components))
    for step in range(components):
        progress.check()
        strengths, mixes = np.linalg.eigh(covariance @ covariance.transpose(0, 2, 1))
        # A count with nothing left to explain, such as one below `components`, gets a component of zeros.
        live = (strengths[:, -1] > least) & (counts > step)
        direction = mixes[:, None, :, -1] @ covariance
        overlap = direction @ loadings[:, :step].transpose(0, 2, 1)
        rotation = (direction - overlap @ rotations[:, :step])[:, 0]
        component = rotation @ x.T
        scale = 1 / np.where(live, np.linalg.norm(component, axis=1), np.inf)[:, None]
        component *= scale
        rotations[:, step], loadings[:, step] = rotation * scale, component @ x * used
        responses[:, :, step] = component @ y
        covariance -= responses[:, :, step, None] * loadings[:, None, step]
    return responses @ rotations
