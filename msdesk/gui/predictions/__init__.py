"""The Predictions view, and the commands that make and apply models."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from msdesk.gui.state import AppState


class PredictionsView(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self.state = state


def train_model(state: AppState, parent: QWidget) -> None:
    raise NotImplementedError


def classify_files(state: AppState, parent: QWidget) -> None:
    raise NotImplementedError


def watch_folder(state: AppState, parent: QWidget) -> None:
    raise NotImplementedError


def open_model(state: AppState, parent: QWidget, path: Path | None = None) -> None:
    """`path` is that of a dropped file; without it, ask."""
    raise NotImplementedError


def save_model(state: AppState, parent: QWidget) -> None:
    raise NotImplementedError
