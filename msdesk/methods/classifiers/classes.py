"""Class sizes, means and weights, and the one setting that says how unequal classes count."""

from typing import Any

import numpy as np

from msdesk.arrays import Floats, Ints
from msdesk.params import param


def balanced_setting() -> Any:
    return param(True, "Balance classes", "Give each class the same weight, however many samples it has.")


def class_weights(y: Ints, balanced: bool) -> Floats:
    """The weight of one row of each class. Over all rows it averages 1."""
    sizes = np.bincount(y)
    return len(y) / (len(sizes) * sizes) if balanced else np.ones(len(sizes))


def priors(y: Ints, balanced: bool) -> Floats:
    return class_weights(y, balanced) * np.bincount(y) / len(y)


def class_means(x: Floats, y: Ints) -> Floats:
    """(classes, columns)"""
    sizes = np.bincount(y)[:, None]
    return ((np.arange(len(sizes))[:, None] == y) / sizes) @ x
