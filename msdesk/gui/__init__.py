"""The window. Importing this package loads no Qt."""

from pathlib import Path


def run(project: Path | None = None, example: bool = False) -> int:
    """Show the window until the user quits, and return the exit status."""
    from msdesk.gui.application import run_application

    return run_application(project, example)
