"""Bringing in the heavy libraries while the first window is already up."""

import gc
from collections.abc import Callable

from PySide6.QtCore import QTimer

from msdesk.gui.child import call_in_child
from msdesk.gui.jobs import Runner
from msdesk.progress import Progress


def load_libraries(jobs: Runner, loaded: Callable[[], None]) -> None:
    """The core is imported on a worker. What creates Qt objects as it loads follows on the GUI thread."""

    def import_plotting(_: None) -> None:
        import pyqtgraph  # noqa: F401

        QTimer.singleShot(0, jobs, finish)

    def finish() -> None:
        if not jobs.closed:
            # The libraries' objects never die, and visiting them would make each full collection a stall.
            gc.freeze()
            loaded()

    jobs.start(_import_core, import_plotting)


def warm_kernels(jobs: Runner) -> None:
    """Compile into the disk cache. If that fails, each kernel is compiled when it is first used."""
    jobs.warming = jobs.start(lambda progress: call_in_child(progress, _warm_up), failed=lambda _: None)


def _import_core(_: Progress) -> None:
    import msdesk.api
    import msdesk.export  # noqa: F401
    from msdesk.parallel import single_threaded_blas

    # For good: jobs overlap, and the end of one must not lift the limit under another.
    single_threaded_blas()


def _warm_up() -> None:
    from msdesk.api import warm_up

    warm_up()
