"""Which project the spectra go into. There is always a sound answer, so nobody has to give one."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QWidget

from msdesk.gui.preferences import PROJECT_SUFFIX, example_path, new_project_path
from msdesk.gui.state import AppState
from msdesk.gui.state.document import unused_path
from msdesk.gui.widgets.basics import button, named, text_label, tooltip
from msdesk.gui.widgets.choosers import choose_save_path, file_name


def name_of(paths: list[Path]) -> str:
    """What a user would call this data."""
    # A folder that was dropped together with its sheet still gives its name.
    paths = [path for path in paths if path.is_dir()] or paths
    first = paths[0].absolute()
    if len(paths) > 1:
        return first.parent.name or "spectra"
    return (first.name if first.is_dir() else first.stem.removesuffix(".tar")) or "spectra"


class Destination(QWidget):
    def __init__(self, state: AppState, paths: list[Path]) -> None:
        super().__init__()
        self.path = unused_path(new_project_path(file_name(name_of(paths)), paths))
        self._open = state.project.path if state.project and not state.document.locked_reason else None
        self.choice = named(QComboBox(), "Where the spectra go")
        self.choice.addItems(["Start a new project", "Add to the open project"])
        # Measurements do not belong among simulated spectra.
        self.choice.setCurrentIndex(bool(self._open and self._open != example_path().resolve()))
        self._place = text_label(role="muted")
        self._place.setMinimumWidth(1)
        self.change = button("Change…", self._ask, "link")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.choice)
        row.addWidget(self._place)
        row.addWidget(self.change)
        row.addStretch()
        self.choice.setVisible(bool(self._open))
        self.choice.currentIndexChanged.connect(self._describe)
        self._describe()

    @property
    def adds(self) -> bool:
        return self.choice.currentIndex() == 1

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._describe()

    def _ask(self) -> None:
        kinds = f"msdesk projects (*{PROJECT_SUFFIX})"
        if path := choose_save_path(self, "Where to keep the project", self.path.name, kinds, "project"):
            self.path = unused_path(path)
            self._describe()

    def _describe(self) -> None:
        path = self._open if self.adds else self.path
        text = str(path) if self._open else f"Project file: {path}"
        room = (
            self.width()
            - self.change.sizeHint().width()
            - (self.choice.sizeHint().width() if self._open else 0)
        )
        self._place.setText(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, room - 30))
        self._place.setToolTip(tooltip(str(path)))
        self.change.setVisible(not self.adds)
