"""Quality control of raw spectra. It never looks at a class label."""

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import replace

from msdesk.data import Cohort
from msdesk.parallel import map_in_order
from msdesk.progress import Progress
from msdesk.quality.single import Measure, check_spectrum, measure_spectrum

__all__ = ["Measure", "assess", "check_spectrum", "judge", "measure"]


def assess(cohort: Cohort, progress: Progress | None = None, executor: Executor | None = None) -> Cohort:
    """`cohort` with each sample's `quality_flags` replaced."""
    return judge(cohort, measure(cohort, progress, executor))


def measure(
    cohort: Cohort, progress: Progress | None = None, executor: Executor | None = None
) -> dict[str, Measure]:
    """Read each spectrum once. The result, by id, holds for as long as the points do not change."""
    progress = progress or Progress()
    ids = [sample.id for sample in cohort.samples]
    measures = map_in_order(lambda one: measure_spectrum(cohort.spectra[one]), ids, executor, progress)
    return dict(zip(ids, progress.track(measures, "Checking quality", len(ids)), strict=True))


def judge(cohort: Cohort, measures: Mapping[str, Measure]) -> Cohort:
    """Replace each sample's `quality_flags` from `measures`, without reading a spectrum."""
    return cohort.with_samples(
        replace(sample, quality_flags=measures[sample.id].flags) for sample in cohort.samples
    )
