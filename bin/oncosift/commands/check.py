"""``oncosift check``: what was understood of the inputs, or every fault, without Nextflow."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from oncosift import runtime
from oncosift.commands import run
from oncosift.commands.describe import describe_cohort
from oncosift.commands.run_arguments import read_arguments
from oncosift.errors import Faults
from oncosift.settings.base import parse_selection
from oncosift.settings.inputs import cohort_files
from oncosift.settings.parameters import Settings, declared
from oncosift.steps.request import run_settings, settings_by_analysis

_COUNTS = {
    "repertoire": ("patients", "samples"),
    "expression": ("features", "samples"),
    "clinical": ("samples", "events"),
}


def main(arguments: list[str]) -> None:
    if not arguments or {"--help", "-h"} & set(arguments):
        run.main(["--help"])
        return
    words = [word for word in arguments if word != "--json"]
    settings = run_settings(read_arguments(words), words)
    runtime.prepare()
    from oncosift.steps.check import check_gene_sets, check_references

    paths, faults = _local_files(settings), Faults()
    analyses = settings_by_analysis(settings, paths, faults)
    found: dict[str, Any] = {}
    lines: list[str] = []
    if "repertoire" in analyses:
        from oncosift.commands.check_sheet import check_sheet

        with faults.collect():
            check_references(paths)
            found["repertoire"] = check_sheet(analyses["repertoire"], paths, faults, lines)
    if "subtype" in analyses:
        with faults.collect():
            check_gene_sets(paths)
        with faults.collect():
            found |= _check_cohorts(analyses["subtype"], paths)
            lines += _describe(found)

    if "--json" in arguments:
        counts = {
            name: {key: found[name][key] for key in keys} for name, keys in _COUNTS.items() if name in found
        }
        print(json.dumps(counts | {"details": found, "faults": list(dict.fromkeys(faults))}, indent=1))
    elif lines:
        print("\n".join(lines if faults else [*lines, "No faults found."]), flush=True)
    Faults(dict.fromkeys(faults)).raise_any()


def _local_files(settings: Settings) -> dict[str, Path]:
    """The files that parameters name. Gene sets that Nextflow would download are left to the run."""
    given = {name: value for name in declared("file") if (value := getattr(settings, name))}
    if settings.gene_sets and (settings.gene_sets == "reactome" or "://" in settings.gene_sets):
        del given["gene_sets"]
    Faults(
        f"--{name} {value}: "
        + ("check reads local files only." if "://" in value else "there is no such file.")
        for name, value in given.items()
        if not Path(value).is_file()
    ).raise_any()
    return {name: Path(value) for name, value in given.items()}


def _check_cohorts(settings: Settings, paths: Mapping[str, Path]) -> dict[str, Any]:
    if "clinical" not in paths:
        from oncosift.inputs.expression import read_expression

        helpers = paths.get("feature_symbols"), paths.get("sample_map")
        return {"expression": read_expression(paths["expression"], settings.scale, *helpers).summary()}
    if "expression" not in paths:
        from oncosift.inputs.clinical import read_clinical

        selections = [parse_selection(text)[0] for text in (settings.subset, settings.validation) if text]
        named = [*settings.covariates, *settings.classes, settings.batch_column, *selections]
        clinical = read_clinical(paths["clinical"], cohort_files(settings), list(filter(None, named)))
        return {"clinical": clinical.summary()}
    from oncosift.steps.subtype.plan import plan

    return plan(settings, paths)[1]


def _describe(found: Mapping[str, Any]) -> list[str]:
    lines = describe_cohort(found)
    if "validation" in found:
        lines += ["Validation cohort", *(f"  {line}" for line in describe_cohort(found["validation"]))]
    for name, counts in found.get("sets", {}).items():
        lines.append(f"{name.capitalize()} set: {counts['samples']:,} samples, {counts['events']:,} events.")
    return lines + found.get("notes", [])
