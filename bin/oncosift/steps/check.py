"""CHECK: turn parameters and sheets into a plan, or into every fault that they have."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from oncosift import runtime
from oncosift.errors import Faults, InputError
from oncosift.settings.base import Group
from oncosift.settings.parameters import RepertoireSettings, Settings, SubtypeSettings, parse_settings
from oncosift.steps.manifest import ReportJob
from oncosift.steps.spec import library_versions, task_spec
from oncosift.steps.task import staged_inputs


def main() -> None:
    runtime.prepare()
    request = json.load(sys.stdin)
    try:
        plan = make_plan(parse_settings(request["parameters"]), request["sheet_folder"], staged_inputs())
    except InputError as error:
        plan = {"faults": error.faults, "analyses": [], "sheet_files": []}
    Path("plan.json").write_text(json.dumps(plan, indent=1), encoding="utf-8")


def make_plan(settings: Settings, sheet_folder: str, paths: Mapping[str, Path]) -> dict[str, Any]:
    """Each analysis's tasks with their specs, the files that the sheet names, and the faults found."""
    analyses = requested(settings)
    faults = Faults()
    plan: dict[str, Any] = {"faults": faults, "analyses": analyses, "sheet_files": []}
    if "repertoire" in analyses:
        from oncosift.inputs.samplesheet import read_samplesheet
        from oncosift.steps.repertoire import files
        from oncosift.steps.repertoire import plan as repertoire
        from oncosift.steps.repertoire.evaluate_job import EvaluateJob

        with faults.collect():
            check_references(paths)
        with faults.collect():
            sheet = read_samplesheet(paths["samplesheet"], sheet_folder, settings)
            plan["sheet_files"] = files.named_files(sheet, paths["samplesheet"].name)
            tasks = files.file_tasks(sheet, settings)
            plan["repertoire"] = repertoire.plan(settings, sheet, [task["key"] for task in tasks]) | {
                "files": tasks,
                "evaluate": task_spec("repertoire.evaluate", EvaluateJob, settings),
                "report": _report_spec("repertoire", RepertoireSettings, settings),
            }
    if "subtype" in analyses:
        from oncosift.steps.subtype import plan as subtype

        with faults.collect():
            check_gene_sets(paths)
        with faults.collect():
            report = _report_spec("subtype", SubtypeSettings, settings)
            plan["subtype"] = subtype.plan(settings, paths)[0] | {"report": report}
    return plan


def requested(settings: Settings) -> list[str]:
    """The analyses that have an input."""
    inputs = {"repertoire": settings.samplesheet, "subtype": settings.expression or settings.clinical}
    if not any(inputs.values()):
        raise InputError(
            "There is nothing to analyse. Give --samplesheet for repertoires, --expression and --clinical "
            "for subtypes, or -profile test for a demonstration."
        )
    return [analysis for analysis, given in inputs.items() if given]


def check_references(paths: Mapping[str, Path]) -> None:
    if "germline" in paths:
        from oncosift.reads.germline import load_germline

        load_germline(paths["germline"])


def check_gene_sets(paths: Mapping[str, Path]) -> None:
    if "gene_sets" in paths:
        from oncosift.inputs.gene_sets import read_gene_sets

        read_gene_sets(paths["gene_sets"])


def _report_spec(analysis: str, group: type[Group], settings: Settings) -> str:
    parameters = settings.model_dump(mode="json", include=set(group.model_fields))
    versions = library_versions()
    return task_spec(f"{analysis}.report", ReportJob, settings, parameters=parameters, versions=versions)
