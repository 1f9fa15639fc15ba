"""The formats, one a file. The first in `FORMATS` that recognises a document reads it."""

from msdesk.readers.formats.bruker import BRUKER
from msdesk.readers.formats.ciphergen import CIPHERGEN
from msdesk.readers.formats.feature_table import FEATURE_TABLE
from msdesk.readers.formats.flex_analysis import FLEX_ANALYSIS
from msdesk.readers.formats.matlab import MATLAB
from msdesk.readers.formats.mmass import MMASS
from msdesk.readers.formats.mzml import MZML
from msdesk.readers.formats.mzxml import MZXML
from msdesk.readers.formats.refused import REFUSED
from msdesk.readers.formats.text import TEXT

FORMATS = (
    BRUKER,
    REFUSED,
    MZML,
    MZXML,
    CIPHERGEN,
    MMASS,
    MATLAB,
    FLEX_ANALYSIS,
    TEXT,
    FEATURE_TABLE,
)
