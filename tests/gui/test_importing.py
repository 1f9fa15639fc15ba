import shutil

import numpy as np
import pytest
from PySide6.QtCore import Qt

from msdesk.gui.importing import ImportWizard
from msdesk.storage import Project


@pytest.fixture
def data(tmp_path, small_simulation):
    """ill/ and well/, with two files for each of two people, and a file that is no spectrum."""
    spectra = iter(small_simulation.cohort.spectra.values())
    for folder, site in (("ill", "north"), ("well", "south")):
        (tmp_path / "data" / folder).mkdir(parents=True)
        for name in ("p1_a", "p1_b", "p2_a", "p2_b"):
            spectrum = next(spectra)
            points = np.column_stack([spectrum.mz, spectrum.intensity])
            np.savetxt(tmp_path / "data" / folder / f"{site}_{name}.txt", points, "%.3f")
    (tmp_path / "data" / "notes.txt").write_text("Measured on Monday.")
    return tmp_path / "data"


@pytest.fixture
def start(state, qtbot, wait_idle):
    def open_wizard(*paths):
        wizard = ImportWizard(state, None, paths)
        qtbot.addWidget(wizard)
        wizard.show()
        wait_idle(state)
        return wizard

    return open_wizard


def pick(choice, text):
    choice.setCurrentIndex(choice.findText(text, Qt.MatchFlag.MatchStartsWith))
    choice.activated.emit(choice.currentIndex())


def listed(wizard, name):
    return wizard.review.tables[name].frame.to_numpy().tolist()


def test_one_click_makes_a_checked_project_outside_the_data(start, state, data, home, wait_idle):
    before = sorted(data.rglob("*"))
    wizard = start(data)
    assert wizard.tally.text() == "9 found: 8 profile spectra loaded, 1 skipped."
    assert [row[:3] for row in listed(wizard, "classes")] == [["ill", 4, 4], ["well", 4, 4]]
    assert listed(wizard, "skipped")[0][0] == "notes.txt"
    wizard.finish.click()
    wait_idle(state)
    assert state.project.path == (home / "projects" / "data.msdesk").resolve()
    assert (state.cohort.classes, len(state.cohort.skipped), state.preset) == (("ill", "well"), 1, "auto")
    assert state.recipe.steps
    assert sorted(data.rglob("*")) == before


def test_the_project_never_lands_in_the_dropped_folder(start, data, home):
    shutil.copytree(data, home / "projects")
    assert not start(home / "projects").destination.path.is_relative_to(home / "projects")


def test_a_sheet_in_the_folder_is_the_default_and_its_misfits_are_listed(start, state, data, wait_idle):
    rows = ["File;Class;Patient;Stage", "north_p1_a;007;P1;I", "south_p1_a;NA;P2;II", "lost;NA;P3;II"]
    (data / "sheet.csv").write_text("\n".join(rows))
    wizard = start(data)
    assert [row[0] for row in listed(wizard, "classes")] == ["007", "NA", "(no class)"]
    assert len(listed(wizard, "unmatched")) == 7
    assert listed(wizard, "unmatched")[-1] == ["lost", "A row that matches no spectrum"]
    pick(wizard.rules.sheet.columns["label"], "Stage")
    assert not wizard.finish.isEnabled()
    wait_idle(state)
    wizard.finish.click()
    wait_idle(state)
    sample = state.cohort.by_id["well/south_p1_a.txt"]
    assert (sample.label, sample.subject) == ("II", "P2")
    assert [one.id for one in state.cohort.skipped] == ["notes.txt"]


def test_a_sheet_with_unknown_headings_asks_for_its_columns(start, state, data, tmp_path, choose, wait_idle):
    (tmp_path / "odd.csv").write_text("Datei,Was\nnorth_p1_a.txt,x\nsouth_p1_a.txt,y\n")
    wizard = start(data)
    wizard.rules.radios["sheet"].click()
    choose(tmp_path / "odd.csv")
    wizard.rules.sheet.browse.click()
    wait_idle(state)
    assert "Choose" in wizard.review.verdict.text() and not wizard.finish.isEnabled()
    pick(wizard.rules.sheet.columns["label"], "Was")
    wait_idle(state)
    assert [row[0] for row in listed(wizard, "classes")][:2] == ["x", "y"]


def test_classes_and_subjects_from_parts_of_the_name(start, state, data, wait_idle):
    wizard = start(data)
    wizard.rules.radios["name"].click()
    pick(wizard.rules.name.subject_part, "Up to part 2: north_p1")
    wait_idle(state)
    assert [row[:3] for row in listed(wizard, "classes")] == [["north", 2, 4], ["south", 2, 4]]


def test_the_kind_can_be_overridden(start, state, data, wait_idle):
    wizard = start(data)
    pick(wizard.kind, "Peak lists")
    wait_idle(state)
    assert "8 peak lists" in wizard.tally.text()


@pytest.mark.parametrize("name", ["notes.txt", "missing"])
def test_nothing_to_import_is_explained(start, data, name):
    wizard = start(data / name)
    assert not wizard.finish.isEnabled()
    assert name in wizard.review.verdict.text() + str(listed(wizard, "skipped"))


def test_closing_while_reading_leaves_nothing(state, data, home, wait_idle):
    wizard = ImportWizard(state, None, [data])
    wizard.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    wizard.show()
    wizard.reject()
    wait_idle(state)
    assert state.project is None and not (home / "projects").exists()


def test_adding_to_the_open_project_or_starting_another(start, loaded_state, data, project_path, wait_idle):
    start(data).finish.click()
    wait_idle(loaded_state)
    assert len(loaded_state.cohort.samples) == 40
    wizard = start(data)
    pick(wizard.destination.choice, "Start a new")
    wizard.finish.click()
    wait_idle(loaded_state)
    assert len(loaded_state.cohort.samples) == 8
    with Project.open(project_path) as former:
        assert (len(former.cohort().samples), former.read_only) == (40, False)


def test_a_sheet_on_its_own_regroups_the_open_project(start, loaded_state, tmp_path, wait_idle):
    (tmp_path / "new.csv").write_text("file,class\ncase,ill\ncontrol,well\n")
    start(tmp_path / "new.csv").finish.click()
    wait_idle(loaded_state)
    assert loaded_state.cohort.classes == ("ill", "well")
    assert loaded_state.project.undo_text == "Assign classes to 32 spectra"


def test_regrouping_can_be_kept_to_the_selection(start, loaded_state, wait_idle):
    loaded_state.select([sample.id for sample in loaded_state.cohort.samples[:2]])
    wizard = start()
    wizard.only_selected.click()
    wizard.rules.radios["name"].click()
    wait_idle(loaded_state)
    wizard.finish.click()
    wait_idle(loaded_state)
    assert [sample.label for sample in loaded_state.cohort.samples[:3]] == ["S001", "S001", "case"]
