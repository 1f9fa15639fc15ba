import os
import tarfile
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Test processes run side by side, so BLAS threads would only fight each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("msdesk", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("msdesk")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real public spectra. It is not part of the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("../shared/data is absent")
    return folder


@pytest.fixture(scope="session")
def real_cohort(shared_data, tmp_path_factory):
    """`real_cohort("species")` gives that cohort's unpacked folder and its sample sheet."""
    unpacked = {}

    def unpack(name):
        source = shared_data / "cohorts" / name
        if name not in unpacked:
            unpacked[name] = tmp_path_factory.mktemp(name)
            with tarfile.open(next(source.glob("spectra.tar.*"))) as archive:
                archive.extractall(unpacked[name], filter="data")
        return unpacked[name], source / "labels.csv"

    return unpack
