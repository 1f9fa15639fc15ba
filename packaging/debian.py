"""Wrapping the Linux bundle as a .deb."""

import os
import shutil
import subprocess
from pathlib import Path

from identity import HERE, ICON, PROJECT, VERSION

_DESKTOP_FILES = {
    HERE / "linux/msdesk.desktop": "applications/msdesk.desktop",
    HERE / "linux/msdesk.xml": "mime/packages/msdesk.xml",
    ICON: "icons/hicolor/256x256/apps/msdesk.png",
    ICON.with_suffix(".svg"): "icons/hicolor/scalable/apps/msdesk.svg",
}
_CONTROL = """\
Package: msdesk
Version: {version}
Architecture: {architecture}
Maintainer: {maintainer}
Installed-Size: {kilobytes}
Depends: {depends}
Recommends: desktop-file-utils, fonts-dejavu-core, hicolor-icon-theme, shared-mime-info
Section: science
Priority: optional
Description: {description}
 Reads, checks and preprocesses mass spectra, compares feature selectors and
 classifiers on subjects held out from training, and classifies new spectra.
"""


def build_package(app: Path, out: Path, work: Path) -> Path:
    """The triggers of the recommended packages register the menu entry, icon and file types."""
    root = work / "root"
    installed = shutil.copytree(app, root / "opt/msdesk", symlinks=True)
    for source, place in _DESKTOP_FILES.items():
        (root / "usr/share" / place).parent.mkdir(parents=True)
        shutil.copyfile(source, root / "usr/share" / place)
    for link, target in (
        ("bin/msdesk", "msdesk"),
        ("share/doc/msdesk/copyright", "THIRD-PARTY-LICENCES.txt"),
    ):
        (root / "usr" / link).parent.mkdir(parents=True)
        (root / "usr" / link).symlink_to(f"/opt/msdesk/{target}")
    # By this folder, dpkg-shlibdeps knows which libraries are the package's own.
    (root / "DEBIAN").mkdir()
    architecture = _output("dpkg", "--print-architecture")
    control = _CONTROL.format(
        version=VERSION,
        architecture=architecture,
        maintainer=os.environ.get("DEB_MAINTAINER", "The msdesk project"),
        kilobytes=_output("du", "-sk", root).split()[0],
        depends=_depends(installed, work),
        description=PROJECT["description"],
    )
    (root / "DEBIAN/control").write_text(control, "utf-8")
    _output("chmod", "-R", "u+w,go-w,a+rX", root)
    package = out / f"msdesk_{VERSION}_{architecture}.deb"
    _output("dpkg-deb", "--root-owner-group", "-Zzstd", "-z12", "--build", root, package)
    return package


def _depends(app: Path, work: Path) -> str:
    """The packages, with their least versions, of the libraries that the bundle links to and lacks."""
    (work / "debian").mkdir()
    (work / "debian/control").write_text("Source: msdesk\n", "ascii")
    libraries = [path for path in app.rglob("*") if ".so" in path.suffixes and not path.is_symlink()]
    own = sorted({f"-l{path.parent}" for path in libraries if path.name.startswith("lib")})
    options = ["-O", "--ignore-missing-info", "--warnings=0", *own]
    return _output("dpkg-shlibdeps", *options, app / "msdesk", *libraries, folder=work).partition("=")[2]


def _output(*command: str | Path, folder: Path | None = None) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, cwd=folder).stdout.strip()
