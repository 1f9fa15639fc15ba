"""How one of the papers' statistics varies from split to split."""

from functools import partial

import numpy as np
import pyqtgraph as pg

from msdesk.arrays import Floats
from msdesk.figures.marks import dots, outline, say, set_strokes
from msdesk.figures.names import STATISTICS
from msdesk.figures.panels import Panels
from msdesk.figures.style import Theme, class_colour, translucent
from msdesk.study.result import StudyResult

BOXES_NOTE = (
    "A box spans the middle half of the splits, with a line at the median and a marker at the mean. "
    "Whiskers reach the last split within 1.5 box heights; small markers are the splits beyond."
)
HALF_WIDTH = 0.3


def draw_boxes(
    result: StudyResult, layout: pg.GraphicsLayout, theme: Theme, statistic: str = "mean_over_counts"
) -> Panels | None:
    """`statistic` is a key of `STATISTICS`."""
    if not result.pair_curves:
        say(layout, "No repeat has finished yet.", theme)
        return None
    title = "Optimistic accuracy (%)" if "optimistic" in STATISTICS[statistic] else "Test accuracy (%)"
    panels = Panels(layout, result.plan.study, theme, title)
    values = {names: 100 * curves.by_split()[statistic] for names, curves in result.pair_curves.items()}
    lowest = min(one.min() for one in values.values())
    for selector, plot in panels.plots.items():
        texts = []
        for place, (classifier, number) in enumerate(panels.numbers.items()):
            panels.own(classifier, *_box(plot, place, values[selector, classifier], number, theme))
            texts.append(_describe(panels.names.classifiers[classifier], values[selector, classifier]))
        plot.getAxis("bottom").setTicks([[]])
        plot.getViewBox().readout = partial(_nearest, texts)
        panels.scales[selector].start_below(lowest, (-0.7, len(texts) - 0.3))
    return panels


def box_statistics(values: Floats) -> tuple[float, float, float, float, float]:
    """Tukey's lower whisker, quartiles and upper whisker."""
    lower, median, upper = np.percentile(values, [25, 50, 75])
    reach = 1.5 * (upper - lower) + 1e-9
    within = values[(values >= lower - reach) & (values <= upper + reach)]
    return min(within.min(), lower), lower, median, upper, max(within.max(), upper)


def _box(plot: pg.PlotItem, x: int, values: Floats, number: int, theme: Theme) -> list[pg.GraphicsItem]:
    least, lower, median, upper, most = box_statistics(values)
    colour, left, right = class_colour(number, theme), x - HALF_WIDTH, x + HALF_WIDTH
    box, middle = outline(plot, colour, fill=translucent(colour, 0.22)), outline(plot, colour, 2)
    body = ([left, right, right, left, left], [lower, lower, upper, upper, lower])
    caps = [([x - HALF_WIDTH / 2, x + HALF_WIDTH / 2], end) for end in (least, most)]
    set_strokes(box, [body, (x, [least, lower]), (x, [upper, most]), *caps])
    set_strokes(middle, [([left, right], median)])
    mean, strays = dots(plot, number, theme), dots(plot, number, theme, size=4)
    mean.place(x, values.mean())
    beyond = np.unique(values[(values < least) | (values > most)])
    strays.place(x, beyond)
    return [box, middle, mean, strays]


def _describe(name: str, values: Floats) -> str:
    _, lower, median, upper, _ = box_statistics(values)
    return f"{name}\nMean {values.mean():.1f}%\nMedian {median:.1f}%\nMiddle half {lower:.1f} to {upper:.1f}%"


def _nearest(texts: list[str], x: float, _y: float) -> str:
    return texts[int(np.clip(round(x), 0, len(texts) - 1))]
