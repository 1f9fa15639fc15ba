"""The pages that are one plot."""

from collections.abc import Callable
from functools import partial
from typing import Any

from msdesk.figures.boxes import BOXES_NOTE, draw_boxes
from msdesk.figures.confusion import CONFUSION_NOTE, draw_confusion
from msdesk.figures.curves import CURVES_NOTE, CurvesPlot
from msdesk.figures.names import STATISTICS
from msdesk.figures.panels import panel_grid
from msdesk.figures.permutations import PERMUTATIONS_NOTE, draw_permutations
from msdesk.figures.roc import ROC_NOTE, draw_roc
from msdesk.gui.results.chosen import ChosenRow, RowChooser
from msdesk.gui.results.page import Page, ScrollingPlot
from msdesk.gui.state import AppState
from msdesk.study.result import StudyResult
from msdesk.study.validation import Validation


class PlotPage(Page):
    def __init__(self, state: AppState, name: str, note: str) -> None:
        super().__init__(state)
        self.plot = ScrollingPlot(state, name)
        self.column.addWidget(self.plot)
        self.note.setText(note)

    def computation(self, result: StudyResult) -> Callable[[], Any]:
        return lambda: result.pair_curves


class CurvesPage(PlotPage):
    rest_ms = 400

    def __init__(self, state: AppState) -> None:
        super().__init__(state, "accuracy curves", f"{CURVES_NOTE} Click a name to hide it.")
        self.curves: CurvesPlot | None = None
        self._result: StudyResult | None = None
        self.plot.panel.drawn.connect(self._adopt)

    def present(self, result: StudyResult, computed: Any) -> None:
        same_study = self._result and self._result.plan.study == result.plan.study
        self._result = result
        if self.curves and same_study and result.repeats:
            self.curves.show(result)
        else:
            self.plot.draw(self._draw, _panels_height(result, 150))

    def _draw(self, *where: Any) -> CurvesPlot:
        """A change of theme draws again, and must get the latest result."""
        assert self._result
        return CurvesPlot(self._result, *where)

    def _adopt(self, curves: CurvesPlot) -> None:
        self.curves = curves


class BoxesPage(PlotPage):
    def __init__(self, state: AppState) -> None:
        super().__init__(state, "box plots", BOXES_NOTE)
        self.statistic = self.add_chooser("Accuracy in each split")
        self.statistic.offer(STATISTICS)

    def present(self, result: StudyResult, computed: Any) -> None:
        figure = partial(draw_boxes, result, statistic=self.statistic.currentData())
        self.plot.draw(figure, _panels_height(result, 130))


class PermutationsPage(PlotPage):
    def __init__(self, state: AppState) -> None:
        super().__init__(state, "permutation test", PERMUTATIONS_NOTE)

    def present(self, result: StudyResult, computed: Any) -> None:
        self.plot.draw(partial(draw_permutations, result))


class _RowPlotPage(PlotPage):
    """A plot of the chosen row's validation."""

    def __init__(self, state: AppState, name: str, note: str) -> None:
        super().__init__(state, name, note)
        self.chooser = RowChooser(state)
        self.add_control("Method", self.chooser)
        ChosenRow.of(state).changed.connect(self.refresh)

    def computation(self, result: StudyResult) -> Callable[[], Any]:
        return partial(_with_tables, result, ChosenRow.of(self.state).row)


class RocPage(_RowPlotPage):
    def __init__(self, state: AppState) -> None:
        super().__init__(state, "ROC curve", ROC_NOTE)

    def present(self, result: StudyResult, validation: Validation | None) -> None:
        self.plot.draw(partial(draw_roc, validation) if validation else None, 220)


class ConfusionPage(_RowPlotPage):
    def __init__(self, state: AppState) -> None:
        super().__init__(state, "confusion matrix", CONFUSION_NOTE)

    def present(self, result: StudyResult, validation: Validation | None) -> None:
        height = max(220, 90 + 13 * len(result.plan.design.classes))
        self.plot.draw(partial(draw_confusion, validation) if validation else None, min(height, 1500))


def _with_tables(result: StudyResult, row: tuple[str, str]) -> Validation | None:
    if validation := result.validations.get(row):
        _ = validation.by_class, validation.confusion
    return validation


def _panels_height(result: StudyResult, each: int) -> int:
    study = result.plan.study
    return max(20 + each * panel_grid(study)[0], 30 + 17 * len(study.classifiers))
