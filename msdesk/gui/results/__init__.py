"""The Results view, and writing a study's files."""

from PySide6.QtWidgets import QWidget

from msdesk.gui.state import AppState


class ResultsView(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self.state = state


def export_report(state: AppState, parent: QWidget) -> None:
    """Ask where, and write the current study as a PDF."""
    raise NotImplementedError


def export_tables(state: AppState, parent: QWidget) -> None:
    """Ask where, and write the current study's CSV files."""
    raise NotImplementedError
