"""Either analysis by its name, on local files: what the Python API and ``oncosift predict`` call."""

import json
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from oncosift.errors import Faults, InputError
from oncosift.model_folder import SavedModel
from oncosift.request import ANALYSES, local_files, requested, run_settings, shown_parameters
from oncosift.settings.parameters import Settings, parse_settings
from oncosift.settings.prediction import PREDICTION


def analyse(
    name: str, given: Mapping[str, Any], folder: Path
) -> tuple[dict[str, Any], dict[str, pd.DataFrame], SavedModel]:
    """The summary, tables and model. ``folder`` keeps what ``report`` needs."""
    Faults(
        f"{option} is not an option of oncosift.{name}.analyse."
        + (" Write the results with result.write(folder)." if option == "outdir" else "")
        for option in given
        if option in Settings.model_fields and option not in ANALYSES[name].model_fields
    ).raise_any()
    settings = run_settings(given)
    if settings.annotator == "mixcr":
        raise InputError("MiXCR runs only in the pipeline. Use oncosift run, or give its exported tables.")
    requested(settings)
    analysis = import_module(f"oncosift.{name}.analysis")
    findings = analysis.run_analysis(settings, local_files(settings), folder / name)
    findings.write(folder / "findings")
    (folder / "parameters.json").write_text(json.dumps(shown_parameters(name, settings)), encoding="utf-8")
    return json.loads(findings.summary_json), findings.tables, findings.model


def report(name: str, folder: Path) -> None:
    """Finish the results folder ``folder / name`` after ``analyse``."""
    findings = import_module(f"oncosift.{name}.evaluation.findings").Findings.read(folder / "findings")
    settings = ANALYSES[name](**json.loads((folder / "parameters.json").read_bytes()))
    import_module(f"oncosift.{name}.report.write").write_results(findings, settings, folder / name)


def predict(
    model: SavedModel, files: Sequence[Path], given: Mapping[str, Any]
) -> tuple[pd.DataFrame, list[str]]:
    """A row for each new sample, and messages for the user. With ``outdir``, also a validation report."""
    own = PREDICTION[model.analysis]
    Faults(
        f"--{option} does not apply here: this is a {model.analysis} model."
        for option in given
        if option not in own.model_fields and any(option in kind.model_fields for kind in PREDICTION.values())
    ).raise_any()
    settings = parse_settings(given, own)
    paths = local_files(settings)
    Faults(f"{path}: there is no such file." for path in files if not path.is_file()).raise_any()
    if not files and "samplesheet" not in paths:
        raise InputError("There is nothing to score. Give one or more files after the model folder.")
    if given.get("outdir"):
        return import_module("oncosift.subtype.validate").validate(model, files, settings, paths)
    return import_module(f"oncosift.{model.analysis}.predict").predict(model, files, settings)
