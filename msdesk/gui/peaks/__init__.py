"""The Peaks view."""

from PySide6.QtWidgets import QWidget

from msdesk.gui.state import AppState


class PeaksView(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self.state = state
