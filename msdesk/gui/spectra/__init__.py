"""The Spectra view."""

from PySide6.QtWidgets import QWidget

from msdesk.gui.state import AppState


class SpectraView(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self.state = state
