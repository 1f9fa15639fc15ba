"""Labels and buttons in the window's style."""

import html
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QPushButton, QTabWidget, QToolButton, QWidget

from msdesk.gui.icons import icon

Widget = TypeVar("Widget", bound=QWidget)


def text_label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """A label that never reads its text as HTML. `appearance` lists the roles."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    label.setProperty("role", role)
    return label


def button(text: str, clicked: Callable[[], object], role: str = "") -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.setProperty("role", role)
    made.clicked.connect(lambda: clicked())
    return made


def tool_button(picture: str, name: str) -> QToolButton:
    """One that shows only an icon. `name` is its tooltip, and what a screen reader says."""
    made = QToolButton()
    made.setIcon(icon(picture))
    made.setText(name)
    made.setToolTip(name)
    return made


def action_button(action: QAction, text: str = "", role: str = "") -> QPushButton:
    """A button that triggers `action`, and is disabled with the same reason whenever that is."""
    return _ActionButton(action, text or action.text().replace("&", ""), role)


def named(widget: Widget, name: str) -> Widget:
    """Gives a widget that has no label of its own a name for screen readers."""
    widget.setAccessibleName(name)
    return widget


def set_role(widget: QWidget, value: object, name: str = "role") -> None:
    """Change a property that the style sheet reads."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def offer_tab(tabs: QTabWidget, place: int, visible: bool) -> None:
    # A call that changes nothing makes Qt forget that earlier ones need a new layout.
    if visible != tabs.isTabVisible(place):
        tabs.setTabVisible(place, visible)


def tooltip(text: str) -> str:
    """`text` for `setToolTip`, shown as typed and wrapped."""
    return f"<span>{html.escape(text).replace(chr(10), '<br>')}</span>" if text else ""


class _ActionButton(QPushButton):
    def __init__(self, action: QAction, text: str, role: str) -> None:
        super().__init__(text, autoDefault=False)
        self.action = action
        self.setProperty("role", role)
        self.clicked.connect(action.trigger)
        action.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        self.setEnabled(self.action.isEnabled())
        self.setToolTip(self.action.toolTip())
