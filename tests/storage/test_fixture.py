import shutil
import subprocess
import sys

import pytest

from msdesk.storage import Project
from tests.storage.make_fixtures import FLAG, NOTICE, SKIPPED, VERSION_1


@pytest.fixture(params=["version 1", "built today"])
def saved(request, path):
    if request.param == "built today":
        return request.getfixturevalue("full_path")
    if not VERSION_1.exists():
        pytest.skip("Build it with: python -m tests.storage.make_fixtures")
    return shutil.copy(VERSION_1, path)


def test_a_saved_project_opens_whole(saved):
    with Project.open(saved) as project:
        cohort = project.cohort()
        assert (len(cohort.samples), cohort.classes) == (16, ("case", "control"))
        assert (cohort.skipped, cohort.notices) == ((SKIPPED,), (NOTICE,))
        assert (cohort.samples[0].keep, cohort.samples[0].quality_flags) == (True, (FLAG,))
        assert all(cohort.spectra[one.id].digest() == one.digest for one in cohort.samples)
        assert project.preset() == "auto"

        (study,), (trained,) = project.studies(), project.models()
        assert (study.name, study.finished, study.total, trained.name) == ("First study", 6, 6, "First model")
        result, model = project.load_study(study.id), project.load_model(trained.id)
        assert result.plan.matches(cohort, project.recipe())
        assert list(result.summary["classifier"]) == ["auto", "lda"]
        assert model.headline == result.headline
        assert model.headline.permutations == 2
        assert (model.classes, model.recipe) == (cohort.classes, project.recipe())

        assert (project.redo(), len(project.cohort().samples)) == ("Remove 1 spectrum", 15)
        assert list(iter(project.undo, "")) == ["Remove 1 spectrum", "Keep a spectrum", "Import 16 spectra"]
        assert project.cohort().samples == ()


def test_importing_storage_registers_every_stored_type():
    script = """
import importlib, pathlib, msdesk.storage, msdesk.stored
known = set(msdesk.stored._TYPES)
package = pathlib.Path(msdesk.__file__).parent
for file in package.rglob("*.py"):
    if ", tag=" in file.read_text("utf-8"):
        importlib.import_module(".".join(file.relative_to(package.parent).with_suffix("").parts))
print(sorted(set(msdesk.stored._TYPES) - known))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
