"""The right to write one project. The operating system takes it back when the process ends."""

import os
from contextlib import suppress
from pathlib import Path


class InUse(Exception):
    """Another window or program holds the lock."""


class WriteLock:
    """Held from construction to `release`. Raises `InUse`, or `OSError` if the folder cannot be written.

    It is on a hidden neighbour of the project, since a lock on the file itself would obstruct SQLite's.
    """

    def __init__(self, project: Path) -> None:
        from filelock import FileLock, Timeout  # slow to import, and readers never need it

        self._path = project.with_name(f".{project.name}.lock")
        # Colleagues who share the folder must be able to take over the file that a crash leaves.
        self._lock = FileLock(self._path, blocking=False, thread_local=False, mode=0o666)
        try:
            self._lock.acquire()
        except Timeout as error:
            raise InUse from error

    def release(self) -> None:
        if not self._lock.is_locked:
            return
        if os.name == "posix":
            # While still held, or it might be the next holder's file. On Windows filelock removes it.
            with suppress(OSError):
                self._path.unlink()
        self._lock.release()
