"""Subjects that only the names reveal, and doubts about the subjects that were found."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from msdesk.data import Cohort, Notice, Sample
from msdesk.readers.layout import file_of, path_of, shared_origin, spot_level, without_extension
from msdesk.readers.messages import some

MIN_FAMILIES = 3
MAX_REPLICATES = 6
_REPLICATE = re.compile(
    r"(.+?)(?:[-_. ]+(?:\d{1,2}|[a-d])|[-_. ]*(?:\(\d+\)|rep(?:licate)?[-_ ]?\d+)|[-_. ]r\d+)", re.IGNORECASE
)
_ABOUT_SUBJECTS = ("subject-in-two-classes", "spot-in-two-subjects", "possible-replicates")
_ABOUT_MISSING_CLASSES = ("files-without-row", "sheet-conflict")


def settle_subjects(samples: Sequence[Sample]) -> tuple[tuple[Sample, ...], tuple[Notice, ...]]:
    """Make one subject of each name family in a class that consists of several small ones.

    `P07_1`, `P07_2`, `P12_1`… are replicates, and left apart they would leak across a split.
    `cancer_1` to `cancer_30`, one large family, numbers subjects.
    """
    by_class: dict[str, dict[str, list[Sample]]] = defaultdict(dict)
    for (label, stem), family in _families(samples).items():
        by_class[label][stem] = family
    subjects = {}
    for families in by_class.values():
        if (
            len(families) >= MIN_FAMILIES
            and 1 < max(map(_subject_count, families.values())) <= MAX_REPLICATES
        ):
            subjects |= {sample.id: stem for stem, family in families.items() for sample in family}
    settled = tuple(replace(one, subject=subjects.get(one.id, one.subject)) for one in samples)
    notices = _doubts(settled)
    if subjects:
        message = (
            f"With no subjects given, spectra named like replicates are one subject: {some(subjects)}. "
            "If that is wrong, name the subjects in a sample sheet."
        )
        notices.append(Notice("replicates-from-names", message))
    return settled, tuple(notices)


def with_current_notices(cohort: Cohort) -> Cohort:
    """What was said of the grouping at import may have been put right, or made wrong, since."""
    labelled = all(sample.label for sample in cohort.samples)
    outdated = _ABOUT_SUBJECTS + (_ABOUT_MISSING_CLASSES if labelled else ())
    kept = (notice for notice in cohort.notices if notice.code not in outdated)
    return replace(cohort, notices=(*kept, *_doubts(cohort.samples)))


def _doubts(samples: Sequence[Sample]) -> list[Notice]:
    labelled = [sample for sample in samples if sample.label]
    notices = []
    classes = defaultdict(set)
    for sample in labelled:
        classes[sample.subject_or_id].add(sample.label)
    if mixed := [subject for subject, labels in classes.items() if len(labels) > 1]:
        message = f"Subjects in more than one class stay whole on one side of each split: {some(mixed)}."
        notices.append(Notice("subject-in-two-classes", message))
    spots = defaultdict(set)
    for sample in labelled:
        if file_of(sample.id) == sample.id and (spot := shared_origin(sample)):
            spots[spot].add(sample.subject)
    if split := [spot for spot, subjects in spots.items() if len(subjects) > 1]:
        message = f"Shots of one spot belong to different subjects: {some(split)}. Check the subjects."
        notices.append(Notice("spot-in-two-subjects", message))
    if alike := _possible_replicates(labelled or samples):
        message = (
            f"Some spectra look like replicates but count as separate subjects: {some(alike)}. If they come "
            "from one subject, the accuracy will be too high. Name the subjects in a sample sheet."
        )
        notices.append(Notice("possible-replicates", message))
    return notices


def _possible_replicates(samples: Sequence[Sample]) -> list[str]:
    sizes = Counter(sample.label for sample in samples)
    return [
        sample.id
        for (label, _), family in _families(samples).items()
        # A family that is its whole class numbers subjects.
        if _subject_count(family) > 1 and (len(family) < sizes[label] or len(family) < 4)
        for sample in family
    ]


def _families(samples: Sequence[Sample]) -> dict[tuple[str, str], list[Sample]]:
    """By class and stem: spectra with no known subject whose names differ only by an ending or a spot."""
    families = defaultdict(list)
    for sample in samples:
        if sample.subject and sample.subject != shared_origin(sample):
            continue
        parts = path_of(sample).split("/")
        if level := spot_level(parts):
            families[sample.label, "/".join(parts[:level])].append(sample)
        elif match := _REPLICATE.fullmatch(without_extension(parts[-1])):
            families[sample.label, "/".join([*parts[:-1], match[1].casefold()])].append(sample)
    return families


def _subject_count(family: Sequence[Sample]) -> int:
    return len({sample.subject_or_id for sample in family})
