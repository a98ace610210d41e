"""The parameters that Nextflow would make of the arguments of ``oncosift run``, for ``oncosift check``."""

import json
import re
from pathlib import Path

import yaml

from oncosift.cli import engine
from oncosift.cli.parser import Parser
from oncosift.errors import Faults, InputError

# Nextflow's options that leave the parameters as they are.
_FLAGS = re.compile(
    r"-(bg|q|quiet|latest|offline|preview|stub|stub-run|dump-hashes|disable-jobs-cancellation|without-\w+"
    r"|(e|process|executor|cluster)\..*)"
)
_WITH_VALUE = re.compile(
    r"-(resume|name|w|work-dir|bucket-dir|cache|ansi-log|qs|queue-size|lib|plugins|dump-channels|with-\w+)"
)
_NO_CONFIGURATION = "and check reads no Nextflow configuration. Give them as options or with -params-file."


def read_arguments(words: list[str]) -> dict[str, str]:
    """The parameters as text. Those on the command line win over those in ``-params-file``."""
    options, strays = Parser("check", add_help=False).parse_as_nextflow(words, _FLAGS)
    faults = Faults(
        f'"{word}" belongs to no option. Put its name before it, such as --samplesheet.' for word in strays
    )
    given, from_file = {}, {}
    for option, value in [(option, value) for option, values in options.items() for value in values]:
        with faults.collect():
            if option.startswith("--"):
                given[option[2:]] = value
            elif option in ("-c", "-config"):
                _check_configuration(option, Path(value))
            elif option == "-params-file":
                from_file = _read_file(Path(value))
            elif option == "-profile":
                if "test" in value.split(","):
                    faults.append(f"-profile test sets parameters, {_NO_CONFIGURATION}")
            elif not (_FLAGS.fullmatch(option) or _WITH_VALUE.fullmatch(option)):
                faults.append(f"{option} is not an option that check knows. A parameter has two dashes.")
    faults.raise_any()
    return from_file | given


def _content(option: str, path: Path) -> str:
    if not path.is_file():
        raise InputError(f"{option} {path}: there is no such file.")
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _check_configuration(option: str, path: Path) -> None:
    if re.search(r"\b(params|includeConfig)\b", _content(option, path)):
        raise InputError(f"{option} {path} may set parameters, {_NO_CONFIGURATION}")


def _read_file(path: Path) -> dict[str, str]:
    if path.suffix.lower() not in (".json", ".yml", ".yaml"):
        raise InputError(f"-params-file {path}: the name must end in .json, .yml or .yaml.")
    text = _content("-params-file", path)
    project = engine.pipeline_folder()
    for name, folder in {"launchDir": Path.cwd(), "projectDir": project, "baseDir": project}.items():
        text = text.replace(f"${{{name}}}", str(folder)).replace(f"${name}", str(folder))
    try:
        values = json.loads(text) if path.suffix.lower() == ".json" else yaml.safe_load(text)
    except (ValueError, yaml.YAMLError) as error:
        raise InputError(f"-params-file {path} cannot be read: {' '.join(str(error).split())}") from None
    if not isinstance(values, dict):
        raise InputError(f"-params-file {path} must give each parameter's name and its value.")
    return {str(name): _as_text(value) for name, value in values.items() if value is not None}


def _as_text(value: object) -> str:
    """As ``toText`` in modules/inputs.nf."""
    if isinstance(value, list):
        return ",".join(map(_as_text, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
