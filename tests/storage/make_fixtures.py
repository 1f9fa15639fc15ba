"""Build the version-1 project that every later msdesk must open: `python -m tests.storage.make_fixtures`.

Once a version is released its fixture is never built again, since it stands for the users' files.
"""

from dataclasses import replace
from pathlib import Path

from msdesk.data import Flag, Notice, Skipped
from msdesk.model import train_model
from msdesk.presets import make_recipe
from msdesk.progress import Progress
from msdesk.simulate import simulate
from msdesk.storage import Project
from msdesk.study.plan import plan_study
from msdesk.study.run import prepare_plan, run_plan
from msdesk.study.settings import Study

VERSION_1 = Path(__file__).parent / "fixtures" / "version-1.msdesk"
SKIPPED = Skipped("notes.txt", "It holds no spectrum.")
NOTICE = Notice("simulated", "These spectra are simulated.")
FLAG = Flag("noisy", "It is noisier than the others.")


def tiny_cohort():
    return simulate(16, replicates=1, points=2000, effect=3).cohort


def tiny_study(repeats):
    settings = {"selectors": "svm-rfe", "classifiers": "lda", "counts": "2,5", "inner_folds": 2}
    return Study().changed({**settings, "repeats": repeats, "permutations": 2, "permutation_repeats": 1})


def build(path):
    progress = Progress()
    with Project.create(path) as project:
        first, *_ = project.add(replace(tiny_cohort(), skipped=(SKIPPED,), notices=(NOTICE,))).samples
        project.set_quality_flags([replace(first, quality_flags=(FLAG,))])
        project.update_samples([replace(first, keep=True)], "Keep a spectrum")
        cohort = project.cohort()
        project.set_recipe(make_recipe("auto", cohort), "auto", undoable=False)

        plan = plan_study(cohort, project.recipe(), tiny_study(repeats=3))
        prepared = prepare_plan(plan, cohort.spectra, progress)
        study = project.add_study(plan, "First study")
        for outcome in run_plan(plan, prepared, progress):
            project.add_outcome(study, outcome)
        project.add_model(train_model(project.load_study(study), prepared, progress), "First model")

        project.remove_samples([first.id])
        project.undo()


if __name__ == "__main__":
    build(VERSION_1)
