"""Numbers as people and locales write them: decimal point or comma, with or without digit grouping."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from msdesk.arrays import Floats
from msdesk.errors import ReadError

_GAPS = " '’\u00a0\u202f\u2009"
_PLAIN = str.maketrans({"−": "-"} | dict.fromkeys(_GAPS))
_SPELLINGS = {
    mark: re.compile(
        rf"[-+−]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group}{_GAPS}]\d{{3}})+)(?:[{mark}]\d{decimals})?|[{mark}]\d+)"
        r"(?:[eE][-+]?\d+)?",
        re.ASCII,
    )
    # "12." is a number, but the comma in "12," is a separator.
    for mark, group, decimals in (".,*", ",.+")
}


def is_number(cell: str) -> bool:
    return bool(_SPELLINGS["."].fullmatch(cell) or _SPELLINGS[","].fullmatch(cell))


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that some cell proves. `1.234` and `1,234` prove none."""
    proven = set()
    for cell in cells:
        marks = [mark for mark, spelling in _SPELLINGS.items() if spelling.fullmatch(cell)]
        if len(marks) == 1:
            proven.add(marks[0])
    return proven


def parse_numbers(rows: Sequence[Sequence[str]], delimiter: str, context: Sequence[str] = ()) -> Floats:
    """Rows of equal length as a matrix, with NaN where a cell is no number.

    What `1.234` and `1,234` mean follows from the other cells and from those in `context`. Raises
    `ReadError` where nothing decides it.
    """
    if delimiter != ";" and "," not in decimal_marks(context):
        with suppress(ValueError):
            return np.array(rows, dtype=np.float64)
    distinct = {cell for row in rows for cell in row}
    marks = decimal_marks([*distinct, *context]) or {_presumed_mark(rows, delimiter)}
    values = {cell: _value(cell, marks) for cell in distinct}
    return np.array([[values[cell] for cell in row] for row in rows], dtype=np.float64)


def _presumed_mark(rows: Sequence[Sequence[str]], delimiter: str) -> str:
    """Every mark here has three digits after it, so it may as well group thousands."""
    usual = "," if delimiter == ";" else "."
    other = "." if delimiter == ";" else ","
    for column in zip(*rows, strict=True):
        if example := next((cell for cell in column if other in cell and is_number(cell)), None):
            if other == "." and all("." in cell for cell in column):
                return "."
            raise _ambiguous(example)
    return usual


def _value(cell: str, marks: set[str]) -> float:
    readings = {
        float(cell.translate(_PLAIN).replace("," if mark == "." else ".", "").replace(",", "."))
        for mark in marks
        if _SPELLINGS[mark].fullmatch(cell)
    }
    if len(readings) > 1:
        raise _ambiguous(cell)
    return readings.pop() if readings else np.nan


def _ambiguous(cell: str) -> ReadError:
    return ReadError(
        f"The mark in '{cell}' may be a decimal mark or may group thousands. "
        "Save the file without thousands separators and with one kind of decimal mark, or as .xlsx."
    )
