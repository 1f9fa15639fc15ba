"""What a check is."""

from collections.abc import Callable
from typing import NamedTuple


class Check(NamedTuple):
    name: str
    run: Callable[[], None]


class Mismatch(Exception):
    """A part ran, and gave the wrong answer."""


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Mismatch(otherwise)
