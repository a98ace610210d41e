"""CHECK: turn parameters and sheets into a plan, or into every fault that they have."""

import json
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from oncosift import runtime
from oncosift.errors import Faults, InputError
from oncosift.inputs.file_names import bare_name, without_folders
from oncosift.settings.parameters import Settings, declared
from oncosift.steps.manifest import ReportJob
from oncosift.steps.request import ANALYSES, run_settings, settings_by_analysis
from oncosift.steps.spec import library_versions, task_spec
from oncosift.steps.task import staged_inputs

# A word of ``workflow.commandLine``, where a quotation mark within a quoted word has a backslash before it.
_WORD = re.compile(r"'(?:\\'|[^'])*'(?!\S)|\S+")


def main() -> None:
    runtime.prepare()
    request = json.load(sys.stdin)
    words = [word.strip("'") for word in _WORD.findall(request.get("command") or "")]
    try:
        plan = make_plan(run_settings(request["parameters"], words), request["sheet_folder"], staged_inputs())
    except InputError as error:
        plan = {"faults": error.faults, "analyses": [], "sheet_files": []}
    Path("plan.json").write_text(json.dumps(plan, indent=1), encoding="utf-8")


def make_plan(settings: Settings, sheet_folder: str, paths: Mapping[str, Path]) -> dict[str, Any]:
    """Each analysis's tasks with their specs, the files that the sheet names, and the faults found."""
    faults = Faults()
    # Tasks get their files staged, so no job, and hence no result, needs to know where they came from.
    names = {name: bare_name(value) for name in declared("file") if (value := getattr(settings, name))}
    analyses = settings_by_analysis(settings.model_copy(update=names), paths, faults)
    plan: dict[str, Any] = {"analyses": list(analyses), "sheet_files": []}
    if "repertoire" in analyses:
        from oncosift.inputs.samplesheet import read_samplesheet
        from oncosift.steps.repertoire import files
        from oncosift.steps.repertoire import plan as repertoire
        from oncosift.steps.repertoire.evaluate_job import EvaluateJob

        settings = analyses["repertoire"]
        with faults.collect():
            check_references(paths)
        with faults.collect():
            sheet = read_samplesheet(paths["samplesheet"], sheet_folder, settings).with_shown_names()
            plan["sheet_files"] = files.named_files(sheet, paths["samplesheet"].name)
            tasks = files.file_tasks(sheet, settings)
            plan["repertoire"] = repertoire.plan(settings, sheet, [task["key"] for task in tasks]) | {
                "files": tasks,
                "evaluate": task_spec("repertoire.evaluate", EvaluateJob, settings),
                "report": _report_spec("repertoire", settings),
            }
    if "subtype" in analyses:
        from oncosift.steps.subtype import plan as subtype

        settings = analyses["subtype"]
        with faults.collect():
            check_gene_sets(paths)
        with faults.collect():
            report = _report_spec("subtype", settings)
            plan["subtype"] = subtype.plan(settings, paths)[0] | {"report": report}
    return plan | {"faults": list(dict.fromkeys(faults))}


def check_references(paths: Mapping[str, Path]) -> None:
    if "germline" in paths:
        from oncosift.reads.germline import load_germline

        load_germline(paths["germline"])


def check_gene_sets(paths: Mapping[str, Path]) -> None:
    if "gene_sets" in paths:
        from oncosift.inputs.gene_sets import read_gene_sets

        read_gene_sets(paths["gene_sets"])


def _report_spec(analysis: str, settings: Settings) -> str:
    parameters = settings.model_dump(mode="json", include=set(ANALYSES[analysis].model_fields))
    if "mixcr_args" in parameters:
        parameters["mixcr_args"] = without_folders(settings.mixcr_args)
    versions = library_versions()
    return task_spec(f"{analysis}.report", ReportJob, settings, parameters=parameters, versions=versions)
