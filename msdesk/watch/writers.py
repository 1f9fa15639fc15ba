"""Asking the operating system whether a program still has a file open for writing."""

import sys
from pathlib import Path

if sys.platform == "win32":
    import _winapi

    _SHARE_READ, _SHARING_VIOLATION = 1, 32

    def is_being_written(path: Path) -> bool:
        """Windows refuses to open a file that has a writer, if asked not to share it with writers."""
        try:
            _winapi.CloseHandle(
                _winapi.CreateFile(
                    str(path), _winapi.GENERIC_READ, _SHARE_READ, 0, _winapi.OPEN_EXISTING, 0, 0
                )
            )
        except OSError as error:
            return error.winerror == _SHARING_VIOLATION
        return False

elif sys.platform == "linux":
    import fcntl
    import os
    import signal

    def is_being_written(path: Path) -> bool:
        """Linux refuses a read lease on a file that has a writer. It tells only the file's owner."""
        if path.stat().st_dev in _network_devices():
            return False
        with path.open("rb") as file:
            try:
                # A writer arriving in this instant would raise SIGIO, which ends a process.
                fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            except OSError as error:
                return isinstance(error, BlockingIOError)
        return False

    def _network_devices() -> set[int]:
        """Network file systems refuse leases for reasons of their own."""
        mounts = [line.split() for line in Path("/proc/self/mountinfo").read_bytes().splitlines()]
        remote = (one for one in mounts if one[one.index(b"-") + 1].startswith((b"nfs", b"cifs", b"smb")))
        return {os.makedev(*map(int, one[2].split(b":"))) for one in remote}

else:

    def is_being_written(path: Path) -> bool:
        """macOS has no cheap way to tell."""
        return False
