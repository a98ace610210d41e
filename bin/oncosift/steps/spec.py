"""What CHECK hands a task on standard input: its job, and a digest of the code that will run it.

Nextflow hashes that text, so a task reruns exactly when its own settings or its own code change.
"""

import hashlib
import json
import sys
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import grimp

import oncosift
from oncosift.settings.base import Group

_ROOT = Path(oncosift.__file__).parent
_DATA_FOLDERS = ("data", "templates")
# Libraries that can change a number or a figure.
_LIBRARIES = (
    "dnaio keras lifelines logomaker matplotlib numba numpy pandas pyarrow python-calamine scikit-learn "
    "scipy seaborn tensorflow umap-learn xgboost xgboost-cpu"
)


def task_spec(step: str, job: type[Group], settings: Group, **values: Any) -> str:
    """The text for a task of ``step`` (``"repertoire.fold"``): the settings that ``job`` has, and values."""
    inherited = {name: value for name, value in settings if name in job.model_fields}
    filled = job.model_validate(inherited | values).model_dump(mode="json")
    return json.dumps({"job": filled, "code": code_digest(step)}, sort_keys=True)


@cache
def library_versions() -> dict[str, str]:
    found = {name: list(metadata.distributions(name=name)) for name in _LIBRARIES.split()}
    versions = {name: matches[0].version for name, matches in found.items() if matches}
    return {"oncosift": oncosift.__version__, "python": sys.version.split()[0], **versions}


@cache
def code_digest(step: str) -> str:
    """Hash the step's module, all that it imports, the data files beside those, and library versions."""
    module = f"oncosift.steps.{step}"
    sources = {_source(name) for name in _imports().find_upstream_modules(module) | {module}}
    folders = {source.parent / name for source in sources for name in _DATA_FOLDERS}
    data = {path for folder in folders for path in folder.rglob("*") if path.is_file()}
    digest = hashlib.sha256(json.dumps(library_versions()).encode())
    for path in sorted(sources | data):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


@cache
def _imports() -> grimp.ImportGraph:
    return grimp.build_graph("oncosift", cache_dir=None)


def _source(module: str) -> Path:
    path = _ROOT.joinpath(*module.split(".")[1:])
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
