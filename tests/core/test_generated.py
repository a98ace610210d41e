import runpy
import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]


def test_help_schema_and_docs_follow_the_settings():
    generated = runpy.run_path(str(ROOT / "scripts" / "generate.py"))["generated"]()
    stale = [path.name for path, text in generated.items() if path.read_text() != text]
    assert not stale, "run `make generate`"


def test_the_lock_files_pin_every_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    locks = {path.stem: set(path.read_text().splitlines()) for path in (ROOT / "requirements").glob("*.txt")}
    pins = [Requirement(line) for line in locks["dev"]]
    for wanted in map(Requirement, project["dependencies"] + project["optional-dependencies"]["dev"]):
        versions = [
            next(iter(pin.specifier)).version for pin in pins if pin.name == canonicalize_name(wanted.name)
        ]
        assert versions and all(version in wanted.specifier for version in versions), "run `make lock`"
    assert locks["base"] <= locks["dev"] and locks["base"] <= locks["cuda"]
