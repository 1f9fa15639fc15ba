import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]


def test_every_requirement_is_pinned_within_its_range():
    pins = [Requirement(line) for line in (ROOT / "requirements.txt").read_text().splitlines()]
    assert not any(pin.url for pin in pins)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [line for lines in project["optional-dependencies"].values() for line in lines]
    for wanted in map(Requirement, project["dependencies"] + extras):
        versions = [
            next(iter(pin.specifier)).version for pin in pins if pin.name == canonicalize_name(wanted.name)
        ]
        assert versions or wanted.name == "msdesk", f"{wanted.name} is missing from requirements.txt"
        assert all(version in wanted.specifier for version in versions), wanted
