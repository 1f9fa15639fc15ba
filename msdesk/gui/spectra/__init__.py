"""The Spectra view, and what the other views of the cohort share with it."""

from msdesk.gui.spectra.view import SpectraView

__all__ = ["SpectraView"]
