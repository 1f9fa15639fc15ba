"""What is said first about a study, in the window and on the report's first page."""

from msdesk.data import Notice
from msdesk.report.blocks import Callout, KeyFigure
from msdesk.study.metrics import Estimate
from msdesk.study.narrative import NO_HEADLINE
from msdesk.study.result import AUTO, StudyResult

RANKING_ONLY = "This study only ranked features. It trained no classifier, so it says nothing about accuracy."
NOTHING_YET = "No repeat has finished, so there is no result yet."
HOW_TO_READ = (
    "Balanced accuracy is the share of subjects called correctly, with every class weighing the same. "
    "Sensitivity is the share of a class that was recognised; specificity is the share of the other subjects "
    "that was not mistaken for it. Only subjects that played no part in building or choosing the model were "
    "scored. The figures hold for subjects and measurements like these. Confirm them on a new cohort."
)
GRAVE_TITLES = {
    "batch-confounded": "Class is confounded with batch",
    "no-better-than-chance": "No better than chance",
    "incomplete": "Unfinished",
}


def callout(notice: Notice) -> Callout:
    """Grave where the number should not be quoted as it stands."""
    return Callout(GRAVE_TITLES.get(notice.code, ""), notice.message, grave=notice.code in GRAVE_TITLES)


def verdict(result: StudyResult) -> str:
    """What the headline means, or why there is none."""
    if not result.plan.study.classifiers:
        return RANKING_ONLY
    if not result.plan.study.validates_inside:
        return NO_HEADLINE
    return result.headline.verdict if result.headline else NOTHING_YET


def key_figures(result: StudyResult) -> list[KeyFigure]:
    """The headline, then sensitivity and specificity. Empty without a headline.

    Among several classes, none of which the user named as positive, the weakest speaks for them.
    """
    if not (auto := result.validations.get((AUTO, AUTO))):
        return []
    design, figures = auto.design, [key_figure("Balanced accuracy", auto.balanced_accuracy)]
    has_positive = len(design.classes) == 2 or result.plan.study.positive
    for rate in ("sensitivity", "specificity"):
        rows = (auto.by_class.iloc[[design.positive]] if has_positive else auto.by_class).dropna(subset=rate)
        if len(rows):
            row = rows.loc[rows[rate].idxmin()]
            label = f"{rate.title()} for {row['class']}" if has_positive else f"Lowest {rate}: {row['class']}"
            figures.append(key_figure(label, Estimate(row[rate], row[f"{rate}_low"], row[f"{rate}_high"])))
    return figures


def key_figure(label: str, rate: Estimate) -> KeyFigure:
    return KeyFigure(label, f"{rate.value:.1%}", f"95% interval {rate.low:.1%} to {rate.high:.1%}")
