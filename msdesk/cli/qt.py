"""Finding out, before Qt aborts the process, that Linux lacks a library or a screen."""

import ctypes
import os
import sys
from pathlib import Path

from msdesk.errors import MsdeskError

DRAWING_PACKAGES = "libegl1 libgl1 libdbus-1-3 libfontconfig1 libglib2.0-0 libxkbcommon0 fonts-dejavu-core"
WINDOW_PACKAGES = "libxkbcommon-x11-0 libxcb-cursor0 libxcb-shape0 libxcb-icccm4 libxcb-keysyms1"


def has_screen() -> bool:
    variables = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return not sys.platform.startswith("linux") or any(os.environ.get(name) for name in variables)


def require_qt(window: bool) -> None:
    """Raise an error that names the packages to install. Without `window`, only drawing must work."""
    try:
        from PySide6 import QtCore, QtWidgets  # noqa: F401

        default = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
        if (
            window
            and sys.platform.startswith("linux")
            and os.environ.get("QT_QPA_PLATFORM", default) == "xcb"
        ):
            plugins = QtCore.QLibraryInfo.path(QtCore.QLibraryInfo.LibraryPath.PluginsPath)
            ctypes.CDLL(str(Path(plugins, "platforms", "libqxcb.so")))
    except (ImportError, OSError) as error:
        packages = f"{DRAWING_PACKAGES} {WINDOW_PACKAGES}" if window else DRAWING_PACKAGES
        raise MsdeskError(
            f"Qt, which draws the {'window' if window else 'report'}, lacks a system library ({error}). "
            f"On Debian or Ubuntu, install them all with: sudo apt-get install {packages}"
        ) from None
