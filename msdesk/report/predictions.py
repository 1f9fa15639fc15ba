"""The report of a model's calls, and its tables, which the window shows too."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from msdesk.data import Notice
from msdesk.figures.confusion import MAX_ROOMY_CLASSES, draw_confusion
from msdesk.model import Model, Predictions
from msdesk.recipe import in_words
from msdesk.report import findings, study_tables
from msdesk.report.blocks import TITLE, Heading, KeyFigure, KeyFigures, Paragraph, Plot
from msdesk.report.listing import ONE_DECIMAL, WHOLE, Listing, listing
from msdesk.report.pages import Block, write_pdf
from msdesk.report.table import Table
from msdesk.report.text import NOTE
from msdesk.study.validation import Validation

SUREST = 0.999
"""No call is certain, so no probability is shown rounded up to 100%."""
NO_CALL, UNREADABLE = "No call", "Unreadable"
RESEARCH_USE = "msdesk is for research use. It is not a medical device, and these calls are no diagnosis."
CALLED_ONLY = (
    "The accuracy is that of the subjects that received a call and belong to one of the model's classes. "
    "Quote it with the number of no-calls."
)
TOO_FEW_CALLED = "Labelled subjects of fewer than two classes received a call, so there is no accuracy."
CONFUSION_NOTE = "Subjects that received a call: the share of each true class, and the number, by call."
_PROBABILITY_NOTE = (
    "The probability is calibrated on held-out subjects, and assumes one of the model's classes."
)


def write_predictions_report(predictions: Predictions, path: Path | str) -> None:
    """A vector PDF. Call it on the main thread; it needs no screen."""
    write_pdf(_blocks(predictions), Path(path), f"Calls of model {predictions.model.identity}")


def moment(stamp: str) -> str:
    """An ISO time, to the second, as people write it."""
    return stamp[:19].replace("T", " ")


def percent(probability: float) -> str:
    return f"{min(probability, SUREST):.1%}"


def call_name(status: str, predicted: str) -> str:
    return {"no-call": NO_CALL, "unreadable": UNREADABLE}.get(status, predicted)


def training_sentence(model: Model) -> str:
    sizes = [f"{name} ({size})" for name, size in zip(model.classes, model.class_sizes, strict=True)]
    return f"Trained on {model.created[:10]} with {model.class_sizes.sum():,} subjects: {in_words(sizes)}."


def own_notices(predictions: Predictions) -> list[Notice]:
    """Those about these spectra, without the model's."""
    return [notice for notice in predictions.notices if notice not in predictions.model.notices]


def spectrum_calls(predictions: Predictions) -> Listing:
    rows = predictions.table
    columns = {"Spectrum": rows["id"], **_call_columns(rows)}
    if (rows["in_training"] == "yes").any():
        columns["In training"] = rows["in_training"]
    return listing("", columns | {"Reason": rows["reason"]}, _PROBABILITY_NOTE)


def subject_calls(predictions: Predictions) -> Listing:
    rows = predictions.by_subject
    note = "A subject is called from the average of those of its spectra that passed the checks."
    return listing("", {"Subject": rows["subject"], **_call_columns(rows), "Reason": rows["reason"]}, note)


def has_replicates(predictions: Predictions) -> bool:
    return len(predictions.subjects) < len(predictions.samples)


def outcome_counts(predictions: Predictions) -> Listing:
    rows = predictions.counts
    if not has_replicates(predictions):
        rows = rows[rows["level"] == "subjects"]
    names = {"total": "Total", "right": "Right", "wrong": "Wrong", "no_call": NO_CALL}
    columns = {"Counting": rows["level"], "True class": rows["class"]}
    return listing("Outcomes by true class", columns | {names[one]: (rows[one], WHOLE) for one in names})


def validation_figures(predictions: Predictions) -> list[KeyFigure]:
    """Only with labels. Sensitivity and specificity are given where there are two classes."""
    figures = []
    if validation := predictions.validation:
        figures.append(findings.key_figure("Balanced accuracy", validation.balanced_accuracy))
        if len(predictions.model.classes) == 2:
            positive = predictions.model.classes[predictions.model.positive]
            rates = {"Sensitivity": validation.sensitivity, "Specificity": validation.specificity}
            figures += [
                findings.key_figure(f"{name} for {positive}", rate) for name, rate in rates.items() if rate
            ]
    subjects = predictions.counts[predictions.counts["level"] == "subjects"]
    detail = f"of {subjects['total'].sum():,} labelled subjects"
    return [*figures, KeyFigure(NO_CALL, f"{subjects['no_call'].sum():,}", detail)]


def _call_columns(rows: pd.DataFrame) -> dict[str, object]:
    columns: dict[str, object] = {
        "Call": list(map(call_name, rows["status"], rows["predicted"])),
        "Probability (%)": (100 * rows["probability"].clip(upper=SUREST), ONE_DECIMAL),
    }
    return columns | {"True class": rows["class"]} if (rows["class"] != "").any() else columns


def _blocks(predictions: Predictions) -> Iterator[Block]:
    model = predictions.model
    callouts = [findings.callout(notice) for notice in model.notices]
    when = f"{moment(predictions.time)} (UTC{predictions.time[19:]})"
    yield Paragraph(f"msdesk predictions report · {when}", replace(NOTE, size=11))
    # Above the calls, a warning about the model would be read as one about them.
    yield from (replace(one, title=f"About the model: {one.title}") for one in callouts if one.grave)
    yield Paragraph(f"Calls of model {model.identity}", TITLE, after=2)
    yield Paragraph(RESEARCH_USE)
    yield from _overview(predictions)
    yield Heading("The model")
    yield Paragraph(f"{training_sentence(model)} Method: {model.description} (msdesk {model.version}).")
    yield Paragraph(f"{model.headline.sentence} {model.headline.verdict}")
    yield from (callout for callout in callouts if not callout.grave)
    if len(predictions.counts):
        yield from _validation(predictions)
    if has_replicates(predictions):
        yield Heading("Calls per subject")
        yield Table(subject_calls(predictions))
    yield Heading("Calls per spectrum")
    yield Table(spectrum_calls(predictions))


def _overview(predictions: Predictions) -> Iterator[Block]:
    statuses, notices = [call.status for call in predictions.calls], own_notices(predictions)
    of_all = f"of {len(predictions.samples):,} spectra"
    yield KeyFigures(
        [
            KeyFigure("Called", f"{statuses.count('called'):,}", of_all),
            KeyFigure(NO_CALL, f"{statuses.count('no-call'):,}", of_all),
            KeyFigure(UNREADABLE, f"{statuses.count('unreadable'):,}", "files"),
        ]
    )
    yield from map(findings.callout, notices)
    if not any(call.in_training for call in predictions.calls):
        yield Paragraph("None of these spectra was recognised as one of the training set.")


def _validation(predictions: Predictions) -> Iterator[Block]:
    independent = not any(call.in_training for call in predictions.calls)
    yield Heading("External validation" if independent else "Validation, with spectra from the training set")
    yield KeyFigures(validation_figures(predictions))
    yield Paragraph(CALLED_ONLY if predictions.validation else TOO_FEW_CALLED)
    yield Table(outcome_counts(predictions))
    if predictions.validation:
        yield _confusion(predictions.validation)
        yield Table(study_tables.class_table(predictions.validation))


def _confusion(validation: Validation) -> Plot:
    classes = len(validation.design.classes)
    few = classes <= MAX_ROOMY_CLASSES
    height, width = (100 + 38 * classes, 0.4 + 0.1 * classes) if few else (130 + 18 * classes, 1)
    return Plot("Confusion matrix", [partial(draw_confusion, validation)], height, CONFUSION_NOTE, width)
