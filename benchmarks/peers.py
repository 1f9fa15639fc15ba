"""Peers that cannot share msdesk's environment. Each gets its own under `.peers/` on first use.

metric-learn 0.7.0 needs scikit-learn 1.2, whose wheels end at Python 3.11. This file is also the script
that the peer's interpreter runs, so it imports nothing of msdesk.
"""

import os
import pickle
import subprocess
import sys
import time
import venv
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

_HOME = Path(__file__).resolve().parent / ".peers"
_METRIC_LEARN = ("metric-learn==0.7.0", "scikit-learn==1.2.2", "numpy<2", "scipy<1.14")


class PeerFit(NamedTuple):
    cpu_seconds: float
    """Of the fit alone, on one thread."""
    components: np.ndarray
    """L, (outputs, columns)"""


def metric_learn_fits(problems: Sequence[tuple[np.ndarray, np.ndarray]], k: int = 3) -> list[PeerFit]:
    """metric-learn's LMNN, with its default settings, on each (x, y)."""
    request = [(x.tolist(), y.tolist(), k) for x, y in problems]
    one_thread = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"), "1")
    reply = subprocess.run(
        [_interpreter("metric-learn", _METRIC_LEARN), "-I", __file__],
        input=pickle.dumps(request),
        stdout=subprocess.PIPE,
        env=os.environ | one_thread,
        check=True,
    )
    return [PeerFit(seconds, np.array(components)) for seconds, components in pickle.loads(reply.stdout)]


def _interpreter(name: str, requirements: Sequence[str]) -> Path:
    folder = _HOME / name
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    installed = folder / "installed"
    if not installed.exists():
        if sys.version_info[:2] != (3, 11):
            sys.exit(f"{name} installs on Python 3.11 only. Run this benchmark with that version.")
        venv.create(folder, clear=True, with_pip=True, symlinks=os.name != "nt")
        install = [str(python), "-m", "pip", "install", "--quiet", "--no-compile", *requirements]
        subprocess.run(install, stdout=sys.stderr, check=True)
        installed.touch()
    return python


def _answer() -> None:
    from metric_learn import LMNN

    fits = []
    for rows, classes, k in pickle.load(sys.stdin.buffer):
        x, y = np.array(rows), np.array(classes)
        start = time.process_time()
        components = LMNN(n_neighbors=k, random_state=0).fit(x, y).components_
        fits.append((time.process_time() - start, components.tolist()))
    pickle.dump(fits, sys.stdout.buffer)


if __name__ == "__main__":
    _answer()
