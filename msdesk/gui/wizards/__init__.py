"""The wizards that set up a study. The window calls `open()` on one, and deletes it once finished."""

from PySide6.QtWidgets import QDialog, QWidget

from msdesk.gui.state import AppState


class SelectionWizard(QDialog):
    def __init__(self, state: AppState, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.state = state


class ClassifierWizard(QDialog):
    def __init__(self, state: AppState, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.state = state
