"""The Peaks view: the marker table, and a close look at one of its rows."""

from msdesk.gui.peaks.view import PeaksView

__all__ = ["PeaksView"]
