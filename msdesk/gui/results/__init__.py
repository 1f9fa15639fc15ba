"""The Results view, and writing a study's files."""

from msdesk.gui.results.chosen import ChosenRow
from msdesk.gui.results.exporting import export_report, export_tables
from msdesk.gui.results.view import ResultsView

__all__ = ["ChosenRow", "ResultsView", "export_report", "export_tables"]
