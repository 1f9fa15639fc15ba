"""The wizards that set up a study. The window calls `open()` on one, and deletes it once finished."""

from msdesk.gui.wizards.classifiers import ClassifierWizard
from msdesk.gui.wizards.selection import SelectionWizard

__all__ = ["ClassifierWizard", "SelectionWizard"]
