"""What the window remembers between runs, and where it puts the user's files."""

import os
from pathlib import Path

import platformdirs
from PySide6.QtCore import QSettings

MAX_RECENT = 10
PROJECT_SUFFIX = ".msdesk"


def _moved(name: str) -> Path | None:
    """`MSDESK_HOME` gathers settings, log and new projects in one folder, as for a portable copy."""
    home = os.environ.get("MSDESK_HOME")
    return Path(home) / name if home else None


def preferences() -> QSettings:
    folder = _moved("settings") or platformdirs.user_config_path("msdesk", appauthor=False)
    return QSettings(str(folder / "window.ini"), QSettings.Format.IniFormat)


def projects_folder() -> Path:
    """Where new projects go."""
    return _moved("projects") or platformdirs.user_documents_path() / "msdesk"


def new_project_path(name: str, data: list[Path]) -> Path:
    """Never inside the `data`, which may be an instrument's own folder."""
    folder = projects_folder()
    if any(folder.resolve().is_relative_to(path.resolve()) for path in data):
        folder = _moved("other projects") or platformdirs.user_data_path("msdesk", appauthor=False)
    return folder / f"{name}{PROJECT_SUFFIX}"


def example_path() -> Path:
    return projects_folder() / f"Example (simulated){PROJECT_SUFFIX}"


def log_path() -> Path:
    return (_moved("log") or platformdirs.user_log_path("msdesk", appauthor=False)) / "msdesk.log"


def recent_projects() -> list[Path]:
    """The latest first."""
    remembered = preferences().value("recent", [], list)
    return [Path(str(one)) for one in remembered] if isinstance(remembered, list) else []


def set_recent_projects(paths: list[Path]) -> None:
    preferences().setValue("recent", [str(path) for path in dict.fromkeys(paths)][:MAX_RECENT])
