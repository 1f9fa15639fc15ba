import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

from msdesk.data import Cohort, Spectrum


@pytest.fixture
def settle(qtbot, state, wait_idle):
    """Waits until the view is up to date, and paints it."""

    def wait(view):
        for _ in range(2):
            qtbot.wait(1)
            wait_idle(state)
        view.grab()
        return view

    return wait


@pytest.fixture
def show(qtbot, state, settle):
    def make(kind, size=(760, 620)):
        view = kind(state)
        qtbot.addWidget(view)
        view.resize(*size)
        view.show()
        return settle(view)

    return make


@pytest.fixture
def open_cohort(state, tmp_path, wait_idle):
    def create(cohort):
        state.document.create(tmp_path / "other.msdesk", lambda _: cohort)
        wait_idle(state)

    return create


@pytest.fixture(scope="session")
def peak_lists():
    """Simulated lists of 30 peaks. The one at m/z 3000 is three times as tall in class b."""
    rng, mz = np.random.default_rng(0), np.arange(2000.0, 8000, 200)
    heights = rng.uniform(50, 100, 30) * rng.uniform(0.9, 1.1, (12, 30))
    heights[6:, 5] *= 3
    lists = (Spectrum(f"list{n}", mz * rng.uniform(1, 1.00001, 30), heights[n], "peaks") for n in range(12))
    return Cohort.of(lists, "a" * 6 + "b" * 6)


@pytest.fixture
def pixel():
    """Where a point of a plot is on its canvas."""
    return lambda view, x, y: view.getViewWidget().mapFromScene(view.mapViewToScene(QPointF(x, y)))


@pytest.fixture
def click(qtbot, pixel):
    def press(view, x, y, modifier=Qt.KeyboardModifier.NoModifier):
        qtbot.mouseClick(
            view.getViewWidget().viewport(), Qt.MouseButton.LeftButton, modifier, pixel(view, x, y)
        )

    return press
