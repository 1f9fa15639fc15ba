"""What a Linux user sees when the system lacks something that Qt needs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from msdesk.cli.qt import DRAWING_PACKAGES, WINDOW_PACKAGES

ROOT = Path(__file__).parents[2]
FONT = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Other systems have all that Qt needs")


def python(*arguments, **variables):
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    environment |= {name: str(value) for name, value in variables.items()}
    return subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True)


@pytest.fixture
def no_fonts(tmp_path):
    (tmp_path / "empty.conf").write_text("<fontconfig/>")
    return tmp_path / "empty.conf"


@pytest.mark.parametrize(
    ("library", "package"), [("libEGL.so.1", "libegl1"), ("libxcb-cursor.so.0", "libxcb-cursor0")]
)
def test_an_unusable_library_names_its_package(tmp_path, library, package):
    (tmp_path / library).touch()
    done = python("-m", "msdesk", DISPLAY="none", LD_LIBRARY_PATH=tmp_path)
    assert done.returncode == 1
    assert library in done.stderr
    assert package in done.stderr.partition("apt-get install")[2].split()


def test_a_screen_that_cannot_be_opened_is_no_abort():
    done = python("-m", "msdesk", DISPLAY="none")
    assert done.returncode == 1
    assert done.stderr.startswith("msdesk: ")
    assert "DISPLAY is 'none'" in done.stderr or "lacks a system library" in done.stderr


def test_no_fonts_names_the_package(no_fonts):
    done = python("-m", "msdesk", QT_QPA_PLATFORM="offscreen", FONTCONFIG_FILE=no_fonts)
    assert done.returncode == 1
    assert done.stderr.rstrip().endswith("apt-get install fonts-dejavu-core")


@pytest.mark.skipif(not FONT.exists(), reason="Needs Debian's fonts-dejavu-core")
def test_bundled_fonts_stand_in(tmp_path, no_fonts):
    for source in (FONT, ROOT / "packaging/linux/fonts.conf"):
        shutil.copy(source, tmp_path)
    script = f"""
import pathlib, msdesk.cli.qt as qt
from PySide6.QtGui import QGuiApplication, QRawFont
qt.bundled = lambda _: pathlib.Path({str(tmp_path)!r})
qt.require_qt(window=False)
application = QGuiApplication(["test", "-platform", "offscreen"])
print(QRawFont.fromFont(application.font()).familyName())
"""
    done = python("-c", script, FONTCONFIG_FILE=no_fonts, XDG_CACHE_HOME=tmp_path)
    assert done.stdout.strip() == "DejaVu Sans", done.stderr


def test_the_advice_and_the_build_script_name_the_same_packages():
    installed = (ROOT / "packaging/linux/install_tools.sh").read_text().split()
    assert set(f"{DRAWING_PACKAGES} {WINDOW_PACKAGES}".split()) <= set(installed)
