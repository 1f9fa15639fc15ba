"""Wording shared by messages. It imports nothing heavy, so the first window may use it."""

from collections.abc import Iterable


def counted(number: int, one: str = "spectrum", many: str = "") -> str:
    """As in "1 spectrum", "1,200 spectra" and "3 files"."""
    plural = many or ("spectra" if one == "spectrum" else f"{one}s")
    return f"{number:,} {one if number == 1 else plural}"


def some(names: Iterable[str], shown: int = 5) -> str:
    """The first few of `names`, for a message."""
    listed = list(names)
    more = f" and {len(listed) - shown:,} more" if len(listed) > shown else ""
    return ", ".join(listed[:shown]) + more
