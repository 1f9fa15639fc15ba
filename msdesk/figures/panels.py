"""A panel per selector and a colour per classifier: the frame that curves and box plots share."""

import math
from collections import defaultdict
from functools import partial

import pyqtgraph as pg
from PySide6.QtWidgets import QGraphicsItem

from msdesk.figures.marks import PercentScale, fixed_plot, legend_sample
from msdesk.figures.names import Names
from msdesk.figures.style import Theme, add_legend, as_text, classifier_numbers, elided, text_width
from msdesk.study.settings import Study


def panel_grid(study: Study) -> tuple[int, int]:
    """Rows and columns."""
    columns = 2 if len(study.routes) == 4 else min(3, len(study.routes))
    return math.ceil(len(study.routes) / columns), columns


class Panels:
    """A click in the legend hides or shows all that was given to `own` for that classifier."""

    def __init__(self, layout: pg.GraphicsLayout, study: Study, theme: Theme, y: str) -> None:
        self.names = Names.of(study)
        self.numbers = classifier_numbers(list(self.names.classifiers))
        self.samples = {spec: legend_sample(number, theme) for spec, number in self.numbers.items()}
        self.plots: dict[str, pg.PlotItem] = {}
        self.scales: dict[str, PercentScale] = {}
        self._items: dict[str, list[QGraphicsItem]] = defaultdict(list)
        rows, columns = panel_grid(study)
        for place, (spec, title) in enumerate(self.names.selectors.items()):
            row, column = divmod(place, columns)
            plot = self.plots[spec] = fixed_plot(
                layout, theme, " ", y="" if column else y, row=row, col=column
            )
            plot.getViewBox().sigResized.connect(partial(_fit_title, plot, title, theme))
            _fit_title(plot, title, theme)
            self.scales[spec] = PercentScale(plot, "left", theme)
            layout.layout.setColumnStretchFactor(column, 3)
        entries = [(self.names.classifiers[spec], sample) for spec, sample in self.samples.items()]
        self.legend = add_legend(layout, entries, theme, row=0, col=columns, rowspan=rows)
        for spec, sample in self.samples.items():
            sample.visibleChanged.connect(partial(self._follow_legend, spec))

    def own(self, classifier: str, *items: QGraphicsItem) -> None:
        self._items[classifier] += items

    def shows(self, classifier: str) -> bool:
        return self.samples[classifier].isVisible()

    def _follow_legend(self, classifier: str) -> None:
        for item in self._items[classifier]:
            item.setVisible(self.shows(classifier))


def _fit_title(plot: pg.PlotItem, title: str, theme: Theme, *_: object) -> None:
    """A long title is broken in two and cut, where pyqtgraph would widen the panel past the page."""
    # Bold letters are wider than those that `elided` measures.
    width, lines = plot.getViewBox().width() * 0.86, [title]
    if text_width(title, theme) > width and (space := title.find(" ", len(title) // 2 - 3)) > 0:
        lines = [title[:space], title[space:]]
    plot.titleLabel.setText(as_text("\n".join(elided(line, width, theme) for line in lines)))
    plot.titleLabel.setToolTip(as_text(title))
    plot.titleLabel.setMinimumWidth(1)
    plot.titleLabel.setPreferredWidth(1)
