"""The Overview: the whole cohort as a gel, a map or a tree."""

from msdesk.gui.overview.view import OverviewView

__all__ = ["OverviewView"]
