"""Spectra, what is known about each, and the cohort that they form."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from msdesk.arrays import Floats
from msdesk.stored import Stored

Kind: TypeAlias = Literal["profile", "peaks", "features"]


@dataclass(frozen=True, eq=False)
class Spectrum:
    """One measurement: a profile, a peak list, or one row of a feature table.

    `mz` (Da) and `intensity` are finite float64 vectors of one length. For profiles and peak lists
    `mz` is positive and ascending. A table row keeps the table's column order, names its columns in
    `feature_names`, and has NaN in `mz` where a name is not a mass.
    """

    id: str
    mz: Floats
    intensity: Floats
    kind: Kind = "profile"
    feature_names: tuple[str, ...] = ()

    def with_intensity(self, intensity: Floats) -> "Spectrum":
        return replace(self, intensity=intensity)

    def digest(self) -> str:
        """SHA-256 of the numbers alone, so that copies under other names are recognised."""
        sha = hashlib.sha256(np.ascontiguousarray(self.mz, "<f8").data)
        sha.update(np.ascontiguousarray(self.intensity, "<f8").data)
        return sha.hexdigest()

    def signal(self) -> str:
        """Like `digest`, but the same for a profile that was exported again with its m/z rounded."""
        if self.kind != "profile":
            return self.digest()
        with np.errstate(over="ignore"):
            return hashlib.sha256(self.intensity.astype("<f4").tobytes()).hexdigest()


@dataclass(frozen=True)
class Notice(Stored, tag="notice"):
    """Something the user should know, with a stable `code` for scripts."""

    code: str
    message: str


@dataclass(frozen=True)
class Flag(Stored, tag="flag"):
    """A doubt about one spectrum. An `unusable` one excludes it unless the user decides otherwise."""

    code: str
    message: str
    unusable: bool = False


@dataclass(frozen=True)
class Sample(Stored, tag="sample"):
    """What is known about one spectrum, apart from its points.

    `meta` holds what the file says, where it does: `format`, `date` (YYYY-MM-DD), `plate`,
    `instrument`, `spot`, `name`. `read_flags` come from the reader and stay; `quality_flags` are
    replaced by each quality check. `keep` is the user's decision, which overrules both.
    """

    id: str
    digest: str
    kind: Kind
    points: int
    mz_first: float
    mz_last: float
    label: str = ""
    subject: str = ""
    batch: str = ""
    meta: Mapping[str, str] = field(default_factory=dict)
    read_flags: tuple[Flag, ...] = ()
    quality_flags: tuple[Flag, ...] = ()
    keep: bool | None = None
    signal: str = ""

    @classmethod
    def of(cls, spectrum: Spectrum) -> "Sample":
        first, last = np.nan_to_num(spectrum.mz[[0, -1]])
        extent = (len(spectrum.mz), float(first), float(last))
        return cls(spectrum.id, spectrum.digest(), spectrum.kind, *extent, signal=spectrum.signal())

    @property
    def flags(self) -> tuple[Flag, ...]:
        return self.read_flags + self.quality_flags

    @property
    def subject_or_id(self) -> str:
        """A spectrum with no subject stands for itself."""
        return self.subject or self.id

    @property
    def excluded(self) -> bool:
        return any(flag.unusable for flag in self.flags) if self.keep is None else not self.keep

    @property
    def note(self) -> str:
        """The user's decision and the flags, as one line."""
        decision = {None: [], True: ["Kept by the user."], False: ["Excluded by the user."]}[self.keep]
        return " ".join(decision + [flag.message for flag in self.flags])


@dataclass(frozen=True)
class Skipped(Stored, tag="skipped"):
    """A file that was found but gave no spectrum."""

    id: str
    reason: str


@dataclass(frozen=True, eq=False)
class Cohort:
    """Everything found in the user's data.

    `spectra` maps sample ids to spectra and may read each from disk on access, so keep only those
    that you are working on. It is safe to read from several threads.
    """

    samples: tuple[Sample, ...] = ()
    spectra: Mapping[str, Spectrum] = field(default_factory=dict)
    skipped: tuple[Skipped, ...] = ()
    notices: tuple[Notice, ...] = ()

    @classmethod
    def of(
        cls, spectra: Iterable[Spectrum], labels: Iterable[str] = (), subjects: Iterable[str] = ()
    ) -> "Cohort":
        """A cohort held in memory. `labels` and `subjects`, where given, have one entry per spectrum."""
        by_id = {spectrum.id: spectrum for spectrum in spectra}
        blank = [""] * len(by_id)
        rows = zip(by_id.values(), list(labels) or blank, list(subjects) or blank, strict=True)
        samples = (replace(Sample.of(one), label=str(label), subject=str(who)) for one, label, who in rows)
        return cls(tuple(samples), by_id)

    @cached_property
    def by_id(self) -> Mapping[str, Sample]:
        return {sample.id: sample for sample in self.samples}

    @cached_property
    def included(self) -> tuple[Sample, ...]:
        return tuple(sample for sample in self.samples if not sample.excluded)

    @cached_property
    def classes(self) -> tuple[str, ...]:
        """Class names in the order that assigns their colours."""
        return tuple(sorted({sample.label for sample in self.samples if sample.label}))

    def with_samples(self, samples: Iterable[Sample]) -> "Cohort":
        return replace(self, samples=tuple(samples))
