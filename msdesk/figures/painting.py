"""Painting a figure on any device, without a window."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QApplication, QGraphicsWidget

from msdesk.figures.style import Figure, Theme

LAYOUT_PASSES = 3


def paint_figure(figure: Figure, theme: Theme, painter: QPainter, target: QRectF) -> None:
    """As vectors, one scene unit to one of the painter's. Its device needs the screen's resolution,
    because Qt rescales the pictures in which pyqtgraph keeps its axes."""
    view = pg.GraphicsLayoutWidget()
    view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    view.setBackground(None)
    view.ci.setContentsMargins(0, 0, 0, 0)
    view.resize(round(target.width()), round(target.height()))
    view.show()
    try:
        drawn = figure(view.ci, theme)  # noqa: F841  It may own what the scene shows.
        # An axis learns the size of its labels by being painted, and asks for a new layout.
        for _ in range(LAYOUT_PASSES):
            for item in view.scene().items():
                if isinstance(item, QGraphicsWidget):
                    QApplication.sendPostedEvents(item, QEvent.Type.LayoutRequest)
            view.grab()
        options = {"antialias": True, "resolutionScale": painter.transform().m11()}
        for item in view.scene().items():
            if hasattr(item, "setExportMode"):
                item.setExportMode(True, options)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        view.scene().render(painter, target, QRectF(view.rect()))
    finally:
        view.close()
        view.deleteLater()
