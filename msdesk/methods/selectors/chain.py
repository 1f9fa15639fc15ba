"""Selectors in series, such as a rank-sum filter before an embedding."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from msdesk.arrays import Floats, Ints
from msdesk.errors import SettingError
from msdesk.methods.context import Context
from msdesk.methods.selectors.base import FittedSelector, Selector
from msdesk.params import Settings, param, parse_method

MAX_STAGES = 8
# A plus sign before a digit belongs to a number, as in 1e+3.
_STAGE_BREAK = re.compile(r"\+(?![\d.])")
_KEEP = re.compile(r"[,:]\s*keep\s*=(.*?)(?=[,:]\s*[a-z]|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Handover(Settings):
    """The setting that a stage gains by not being the last."""

    keep: int = param(200, "Columns passed on", "How many columns the next stage receives.", low=1)


@dataclass(frozen=True, eq=False)
class FittedChain(FittedSelector, tag="fitted-chain"):
    """Each stage was fitted on what the one before passed on."""

    stages: tuple[FittedSelector, ...]

    def transform(self, x: Floats) -> Floats:
        for stage in self.stages[:-1]:
            x = _passed_on(stage, x)
        return self.stages[-1].transform(x)

    @property
    def ranked(self) -> Ints | None:
        features = self.stages[-1].ranked
        for stage in reversed(self.stages[:-1]):
            if features is None or stage.ranked is None:
                return None
            features = stage.ranked[features]
        return features


def _passed_on(stage: FittedSelector, x: Floats) -> Floats:
    """Chosen features go on unscaled, because each selector scales them in its own way."""
    return stage.transform(x) if stage.ranked is None else x[:, stage.ranked]


@dataclass(frozen=True)
class Chain(Selector):
    """Stage i passes `keep[i]` columns to the next. The count applies to the last stage."""

    key = "chain"
    label = "Chain"
    help = "Runs selectors one after another."
    phrase = "selectors in series"

    stages: tuple[Selector, ...]
    keep: tuple[int, ...]

    def __post_init__(self) -> None:
        if not 2 <= len(self.stages) <= MAX_STAGES or any(isinstance(s, Chain) for s in self.stages):
            raise SettingError(f"A chain takes 2 to {MAX_STAGES} plain selectors, as in ranksum+lle.")
        if len(self.keep) != len(self.stages) - 1:
            raise SettingError("Each stage of a chain but the last needs a number of columns to keep.")
        for stage in self.stages[:-1]:
            if not stage.sweeps_counts:
                raise SettingError(f"{stage.key} passes on every feature. Remove it from the chain.")
        object.__setattr__(self, "stages", tuple(self.stages))
        object.__setattr__(self, "keep", tuple(Handover(keep).keep for keep in self.keep))

    @property
    def sweeps_counts(self) -> bool:  # type: ignore[override]
        return self.stages[-1].sweeps_counts

    @property
    def ranks_features(self) -> bool:  # type: ignore[override]
        return all(stage.ranks_features for stage in self.stages)

    @property
    def spec(self) -> str:
        early = [f"{s.spec}{',' if ':' in s.spec else ':'}keep={keep}" for s, keep in self._early_stages()]
        return "+".join([*early, self.stages[-1].spec])

    @property
    def title(self) -> str:
        early = [f"{stage.title}, top {keep}" for stage, keep in self._early_stages()]
        return ", then ".join([*early, self.stages[-1].title])

    def describe(self) -> str:
        early = [f"{stage.describe()}, keeping the first {keep}" for stage, keep in self._early_stages()]
        return ", followed by ".join([*early, self.stages[-1].describe()])

    def to_json(self) -> dict[str, Any]:
        return {"method": self.key, "stages": [s.to_json() for s in self.stages], "keep": list(self.keep)}

    def fit(self, x: Floats, y: Ints, count: int, context: Context) -> FittedChain:
        fitted = []
        for stage, keep in self._early_stages():
            fitted.append(stage.fit(x, y, keep, context))
            x = _passed_on(fitted[-1], x)
        return FittedChain((*fitted, self.stages[-1].fit(x, y, count, context)))

    def _early_stages(self) -> Iterable[tuple[Selector, int]]:
        return zip(self.stages[:-1], self.keep, strict=True)


def parse_stages(text: str, known: tuple[type[Selector], ...]) -> Selector:
    """One of the `known` selectors, or a `Chain` of those that `text` joins with plus signs."""
    *early, last = parts = _STAGE_BREAK.split(text)
    if early and not all(part.strip() for part in parts):
        raise SettingError(f"{text!r} needs a selector on each side of every +, as in ranksum+lle.")
    if _KEEP.search(last):
        raise SettingError(
            f"In {text!r}, keep belongs to a stage that another follows, as in ranksum:keep=200+lle. "
            "The feature counts decide what the last stage gives."
        )
    if not early:
        return parse_method(last, known)
    keep = tuple(Handover(*_KEEP.findall(part)[-1:]).keep for part in early)
    # If keep came first, its colon went with it, and the comma after it takes that place.
    plain = [re.sub(r"^([^:,]*),", r"\1:", _KEEP.sub("", part)) for part in parts]
    return Chain(tuple(parse_method(part, known) for part in plain), keep)
