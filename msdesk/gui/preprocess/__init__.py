"""The panel in which the recipe is edited."""

from msdesk.gui.preprocess.panel import PreprocessPanel

__all__ = ["PreprocessPanel"]
