"""From the files that a lab has to spectra, and from sheets, folders or names to classes and subjects."""

from msdesk.readers.grouping import Grouping, NameRule, group_by_folders, group_by_name
from msdesk.readers.joining import group_by_sheet
from msdesk.readers.reading import Reading, find_sheets, read_cohort, read_source
from msdesk.readers.roles import Columns
from msdesk.readers.sheet import Sheet, read_sheet
from msdesk.readers.sources import Source, find_sources, without_sheet
from msdesk.readers.subjects import with_current_notices

__all__ = [
    "Columns",
    "Grouping",
    "NameRule",
    "Reading",
    "Sheet",
    "Source",
    "find_sheets",
    "find_sources",
    "group_by_folders",
    "group_by_name",
    "group_by_sheet",
    "read_cohort",
    "read_sheet",
    "read_source",
    "with_current_notices",
    "without_sheet",
]
