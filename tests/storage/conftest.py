import shutil

import pytest

from msdesk.storage import Project
from tests.storage.make_fixtures import build


@pytest.fixture
def path(tmp_path):
    return tmp_path / "work.msdesk"


@pytest.fixture
def project(path):
    with Project.create(path) as project:
        yield project


@pytest.fixture(scope="session")
def built_project(tmp_path_factory):
    path = tmp_path_factory.mktemp("built") / "built.msdesk"
    build(path)
    return path


@pytest.fixture
def full_path(built_project, path):
    """A closed project of 16 simulated spectra, with a recipe, a finished study and a model."""
    shutil.copy(built_project, path)
    return path
