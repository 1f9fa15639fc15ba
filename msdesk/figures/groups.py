"""The colours and legend of spectra grouped by class or batch."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyqtgraph as pg
from PySide6.QtGui import QColor

from msdesk.figures.style import Theme, add_legend, class_colour, class_symbol

_LEGEND_ROWS = 22
MOST_IN_LEGEND = 2 * _LEGEND_ROWS


@dataclass(frozen=True)
class Palette:
    """`names` take the colours from number `first` on. Any other name is grey, and called `unnamed`."""

    names: tuple[str, ...]
    first: int = 0
    unnamed: str = "No class"

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.names, self.first)}

    def colour(self, name: str, theme: Theme) -> QColor:
        return class_colour(self._numbers[name], theme) if name in self._numbers else QColor(theme.muted)

    def symbol(self, name: str) -> str:
        return class_symbol(self._numbers[name]) if name in self._numbers else "x"

    def title(self, name: str) -> str:
        return name or self.unnamed


def group_legend(
    layout: pg.GraphicsLayout, entries: Sequence[tuple[str, pg.GraphicsItem]], theme: Theme, **place: Any
) -> pg.LegendItem | None:
    """None if there are too many to list. The pointer's readout names them all the same."""
    if not 0 < len(entries) <= MOST_IN_LEGEND:
        return None
    return add_legend(layout, entries, theme, math.ceil(len(entries) / _LEGEND_ROWS), **place)
