"""The import wizard, which also assigns classes to samples that a project has already."""

from msdesk.gui.importing.wizard import ImportWizard

__all__ = ["ImportWizard"]
