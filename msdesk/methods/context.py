"""What a selector or classifier may know besides its training rows."""

from dataclasses import dataclass, field

from msdesk.progress import Progress


@dataclass(frozen=True)
class Context:
    """`seed` (below 2³²) is the only source of randomness. Call `progress.check()` in long loops."""

    seed: int = 0
    progress: Progress = field(default_factory=Progress)
