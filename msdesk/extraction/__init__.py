"""From spectra to a table: `prepare` runs once per cohort, `fit_extraction` once per training set."""

from msdesk.extraction.fitted import Extraction, fit_extraction
from msdesk.extraction.prepared import Prepared
from msdesk.extraction.preparing import covers, prepare

__all__ = ["Extraction", "Prepared", "covers", "fit_extraction", "prepare"]
