"""What is said first about a study, in the window and on the report's first page."""

from msdesk.data import Notice
from msdesk.report.blocks import Callout, KeyFigure
from msdesk.study.metrics import Estimate
from msdesk.study.narrative import NO_HEADLINE
from msdesk.study.result import AUTO, StudyResult

RANKING_ONLY = "This study only ranked features. It trained no classifier, so it says nothing about accuracy."
NOTHING_YET = "No repeat has finished, so there is no result yet."
_GRAVE_TITLES = {
    "batch-confounded": "Class is confounded with batch",
    "no-better-than-chance": "No better than chance",
    "incomplete": "Unfinished",
}


def callout(notice: Notice) -> Callout:
    """Grave where the number should not be quoted as it stands."""
    return Callout(_GRAVE_TITLES.get(notice.code, ""), notice.message, grave=notice.code in _GRAVE_TITLES)


def verdict(result: StudyResult) -> str:
    """What the headline means, or why there is none."""
    if not result.plan.study.classifiers:
        return RANKING_ONLY
    if not result.plan.study.validates_inside:
        return NO_HEADLINE
    return result.headline.verdict if result.headline else NOTHING_YET


def key_figures(result: StudyResult) -> list[KeyFigure]:
    """The headline, then sensitivity and specificity. Empty without a headline."""
    if not (auto := result.validations.get((AUTO, AUTO))):
        return []
    positive = auto.design.classes[auto.design.positive]
    rates = {
        "Balanced accuracy": auto.balanced_accuracy,
        f"Sensitivity for {positive}": auto.sensitivity,
        f"Specificity for {positive}": auto.specificity,
    }
    return [key_figure(label, rate) for label, rate in rates.items() if rate]


def key_figure(label: str, rate: Estimate) -> KeyFigure:
    return KeyFigure(label, f"{rate.value:.1%}", f"95% interval {rate.low:.1%} to {rate.high:.1%}")


def how_to_read(result: StudyResult) -> str:
    design = result.plan.design
    positive = design.classes[design.positive]
    return (
        "Balanced accuracy is the share of subjects called correctly, with every class weighing the same. "
        f"Sensitivity is the share of {positive} that was called {positive}; specificity is the share of the "
        "rest that was not. Only subjects that played no part in building or choosing the model were scored. "
        "The figures hold for subjects and measurements like these, and need confirming on an independent cohort."
    )
