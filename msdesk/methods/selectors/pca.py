"""Principal component analysis."""

from dataclasses import dataclass

import numpy as np

from msdesk.arrays import Floats
from msdesk.methods.context import Context
from msdesk.methods.selectors.embedding import Embedder, Projection, common_gain, leading_eigenvectors


def principal_components(centred: Floats) -> tuple[Floats, Floats, Floats]:
    """U, S and T of `centred` = U diag(S) Tᵀ, most variance first. The smaller Gram matrix beats an SVD."""
    wide = centred.shape[1] > len(centred)
    tall = centred.T if wide else centred
    values, short = leading_eigenvectors(tall.T @ tall)
    lengths = np.sqrt(values)
    long = tall @ (short / lengths)
    return (short, lengths, long) if wide else (long, lengths, short)


@dataclass(frozen=True)
class Pca(Embedder):
    """The directions of most variance."""

    key = "pca"
    label = "PCA"
    help = "Replaces the features by their main patterns of variation."
    phrase = "principal component analysis"

    def learn(self, x: Floats, count: int, context: Context) -> Projection:
        _, lengths, axes = principal_components(x)
        return Projection(axes[:, :count] * common_gain(lengths**2, len(x)))
