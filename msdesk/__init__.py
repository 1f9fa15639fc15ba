"""msdesk: from raw MALDI/SELDI-TOF spectra to a classifier you can trust."""

from msdesk.version import __version__

__all__ = ["__version__"]
