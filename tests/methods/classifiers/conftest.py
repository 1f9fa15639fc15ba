import numpy as np
import pytest


@pytest.fixture
def clouds():
    """`clouds(sizes, columns)` gives simulated x, y and test rows: correlated, shuffled and standardised."""

    def simulate(sizes, columns, apart=0.7, seed=0):
        generator = np.random.default_rng(seed)
        y = generator.permutation(np.repeat(np.arange(len(sizes)), sizes))
        both = np.concatenate([y, np.arange(30) % len(sizes)])
        x = (
            generator.normal(size=(len(both), columns))
            + apart * generator.normal(size=(len(sizes), columns))[both]
        )
        x += generator.normal(size=(len(both), 2)) @ generator.normal(scale=0.5, size=(2, columns))
        x = (x - x[: len(y)].mean(axis=0)) / x[: len(y)].std(axis=0)
        return x[: len(y)], y, x[len(y) :]

    return simulate
