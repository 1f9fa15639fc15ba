"""`msdesk` with no command."""

from argparse import Namespace
from pathlib import Path

from msdesk.cli.arguments import parse_arguments
from msdesk.cli.qt import has_screen, require_qt
from msdesk.errors import MsdeskError

EXAMPLE_FOLDER = Path("msdesk-example")


def launch(arguments: Namespace) -> int:
    if has_screen():
        require_qt(window=True)
        from msdesk.gui import run

        return run(arguments.project, arguments.example)
    if not arguments.example:
        raise MsdeskError("There is no screen to open the window on. See msdesk --help for the commands.")
    from msdesk.cli.commands import run_command

    spectra, results = EXAMPLE_FOLDER / "spectra", EXAMPLE_FOLDER / "results"
    run_command(parse_arguments(["example", str(spectra)]))
    # The classes' folders, or truth.csv would be reported as a file that was left out.
    data = [str(folder) for folder in sorted(spectra.iterdir()) if folder.is_dir()]
    return run_command(
        parse_arguments(["study", *data, "--labels", str(spectra / "labels.csv"), "--out", str(results)])
    )
