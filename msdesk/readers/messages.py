"""Wording shared by the readers' messages."""

from collections.abc import Iterable


def some(names: Iterable[str], shown: int = 5) -> str:
    """The first few of `names`, for a message."""
    listed = list(names)
    more = f" and {len(listed) - shown:,} more" if len(listed) > shown else ""
    return ", ".join(listed[:shown]) + more
