"""Joining a sample sheet to spectra by name, never by the order of its rows."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace

from msdesk.data import Notice, Sample
from msdesk.errors import ReadError
from msdesk.readers.grouping import Grouping
from msdesk.readers.layout import file_of, path_of, shared_origin, without_extension
from msdesk.readers.messages import some
from msdesk.readers.roles import Columns, unify_case
from msdesk.readers.sheet import Sheet


def group_by_sheet(samples: Sequence[Sample], sheet: Sheet, columns: Columns | None = None) -> Grouping:
    """Class, subject and batch from the rows that name each sample. `columns` overrides the guess.

    A sample whose rows contradict each other gets no class, and a notice says so.
    """
    notices = [] if columns else _column_notices(sheet)
    columns = _checked(sheet, columns or sheet.columns)
    names = sheet.values(columns.file)
    facts = [unify_case(sheet.values(header)) for header in (columns.label, columns.subject, columns.batch)]
    rows_of, ambiguous = _match(samples, names)
    grouped, conflicts = [], []
    for sample, rows in zip(samples, rows_of, strict=True):
        said = [{values[row] for row in rows} - {""} for values in facts]
        if any(len(values) > 1 for values in said):
            conflicts.append(f"{sample.id} (rows {some(str(sheet.rows[row].number) for row in rows)})")
            said = [set(), set(), set()]
        label, subject, batch = (min(values, default="") for values in said)
        if sample.kind == "features":
            subject = subject or sample.subject
        grouped.append(replace(sample, label=label, subject=subject, batch=batch or sample.batch))
    grouped = _fill_subjects(grouped, rows_of, names)
    used = {row for rows in rows_of for row in rows}
    idle = [name or f"(row {sheet.rows[row].number})" for row, name in enumerate(names) if row not in used]
    unnamed = [sample.id for sample, rows in zip(samples, rows_of, strict=True) if not rows]
    doubts = {
        "sheet-conflict": ("Rows that contradict each other leave these spectra without a class", conflicts),
        "sheet-ambiguous": ("These names fit several files and were not used; add their folder", ambiguous),
        "rows-without-file": ("These rows match no spectrum", [n for n in idle if n not in ambiguous]),
        "files-without-row": ("These spectra have no row, and so no class", unnamed),
    }
    notices += [
        Notice(code, f"{sheet.name}: {text}: {some(items)}.")
        for code, (text, items) in doubts.items()
        if items
    ]
    return Grouping.settled(grouped, notices, idle, unnamed, _describe(sheet, columns, grouped))


def _checked(sheet: Sheet, columns: Columns) -> Columns:
    has = f"Its columns are {some((repr(header) for header in sheet.headers), 12)}."
    for header in astuple(columns):
        if header and header not in sheet.headers:
            raise ReadError(f"The sample sheet {sheet.name} has no column '{header}'. {has}")
    for role, header in (("file", columns.file), ("class", columns.label)):
        if not header:
            raise ReadError(
                f"The sample sheet {sheet.name} has no '{role}' column. {has} Head the right one '{role}'."
            )
    for row in sheet.rows:
        if any(row.cells[len(sheet.headers) :]):
            raise ReadError(
                f"Row {row.number} of the sample sheet {sheet.name} has more cells than the header. "
                "Put quotation marks around text that holds the separator, or head the extra column."
            )
    return columns


def _column_notices(sheet: Sheet) -> list[Notice]:
    if not sheet.rival_labels:
        return []
    message = (
        f"{sheet.name}: classes were taken from the column '{sheet.columns.label}', not from "
        f"{some(map(repr, sheet.rival_labels))}. To use another, head it alone 'class'."
    )
    return [Notice("sheet-columns", message)]


def _describe(sheet: Sheet, columns: Columns, samples: Sequence[Sample]) -> str:
    if columns.subject:
        who = f"subjects from its column '{columns.subject}'"
    elif any(sample.subject for sample in samples):
        who = "the spectra of one row, spot or file are one subject"
    else:
        who = "each spectrum is its own subject"
    return f"Classes come from the column '{columns.label}' of {sheet.name}, and {who}."


def _parts(name: str) -> list[str]:
    parts = [part.strip() for part in re.split(r"[/\\]", unicodedata.normalize("NFC", name))]
    parts = [part for part in parts if part not in ("", ".")]
    return parts[:-1] if len(parts) > 1 and parts[-1] == "fid" else parts


def _spellings(sample: Sample, path: str) -> Iterator[tuple[list[str], str]]:
    """Each path that stands for the sample, with the file or folder that it names."""
    parts = _parts(path)
    for end in range(1, len(parts) + 1):
        yield parts[:end], "/".join(parts[:end])
    if parts:
        file = file_of(parts[-1])
        place = "/".join([*parts[:-1], file])
        for name in {file, without_extension(file), re.sub(r"\.(gz|bz2|xz)$", "", file)} - {parts[-1]}:
            yield [*parts[:-1], name], place
        if file != parts[-1]:
            for name in filter(None, (sample.meta.get("name"), sample.meta.get("spot"))):
                yield [*parts[:-1], file, name], f"{place}/{name}"


class _Names:
    """The samples that a name may mean, by the distinct files or folders that bear it."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        self._exact: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        self._whole: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        self._ending: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        for index, sample in enumerate(samples):
            path = path_of(sample)
            self._exact["/".join(_parts(sample.id))][path].add(index)
            given = len(_parts(sample.meta.get("folder", "")))
            for parts, place in _spellings(sample, path):
                folded = [part.casefold() for part in parts]
                for start in range(len(parts)):
                    table = self._whole if start in (0, given) else self._ending
                    table["/".join(folded[start:])][place].add(index)

    def find(self, name: str) -> list[set[int]]:
        typed = "/".join(_parts(name))
        folded = typed.casefold()
        found = self._exact.get(typed) or self._whole.get(folded) or self._ending.get(folded) or {}
        return list(found.values())

    def find_below(self, name: str) -> list[set[int]]:
        """For a path that starts above the folder given, as an absolute one does."""
        parts = _parts(name.casefold())
        endings = (self._whole.get("/".join(parts[start:])) for start in range(1, len(parts)))
        return list(next(filter(None, endings), {}).values())


def _match(samples: Sequence[Sample], names: Sequence[str]) -> tuple[list[list[int]], dict[str, None]]:
    """The rows that name each sample, and the names that fit several files."""
    index = _Names(samples)
    direct = [index.find(name) for name in names]
    claimed = {sample for found in direct if len(found) == 1 for sample in found[0]}
    rows_of: list[list[int]] = [[] for _ in samples]
    ambiguous: dict[str, None] = {}
    for row, (name, found) in enumerate(zip(names, direct, strict=True)):
        found = found or [place - claimed for place in index.find_below(name)]
        if len(found) > 1:
            ambiguous[name] = None
        elif found:
            for sample in found[0]:
                rows_of[sample].append(row)
    return rows_of, ambiguous


def _fill_subjects(samples: list[Sample], rows_of: list[list[int]], names: list[str]) -> list[Sample]:
    """Where the sheet names no subject, spectra that share a spot, file or row are still one subject."""
    ties = []
    for sample, rows in zip(samples, rows_of, strict=True):
        by_row = [] if sample.subject else ["/".join(_parts(names[row])) for row in rows]
        ties.append([tie for tie in (*by_row, shared_origin(sample)) if tie])
    members = defaultdict(list)
    for index, own in enumerate(ties):
        for tie in own:
            members[tie].append(index)
    filled, seen = list(samples), set()
    for start in range(len(samples)):
        if start in seen:
            continue
        family = [start]
        seen.add(start)
        for index in family:
            for tie in ties[index]:
                new = [other for other in dict.fromkeys(members.pop(tie, ())) if other not in seen]
                seen.update(new)
                family += new
        origins = {shared_origin(samples[index]) for index in family}
        common = origins.pop() if len(origins) == 1 else ""
        named = next(filter(None, (samples[index].subject for index in family)), "")
        subject = named or common or (ties[start][0] if len(family) > 1 else "")
        for index in family:
            filled[index] = replace(samples[index], subject=samples[index].subject or subject)
    return filled
