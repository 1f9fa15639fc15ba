"""What the window shows, apart from its widgets. Start at `AppState`."""

from msdesk.gui.state.app_state import AppState

__all__ = ["AppState"]
