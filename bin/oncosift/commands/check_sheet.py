"""The part of ``oncosift check`` that opens the files of a sample sheet."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from oncosift import runtime
from oncosift.commands.describe import describe_receptors
from oncosift.errors import Faults, InputError
from oncosift.inputs.receptors import Receptors, is_reads, read_receptors
from oncosift.inputs.samplesheet import SheetRow, read_samplesheet
from oncosift.repertoire.columns import Offer, filled_columns
from oncosift.repertoire.groups import FEWEST_PATIENTS
from oncosift.repertoire.selection import select_models
from oncosift.settings.parameters import Settings
from oncosift.steps.repertoire.files import file_tasks
from oncosift.steps.repertoire.plan import plan

_READS_TRIED = 2000


def check_sheet(
    settings: Settings, paths: Mapping[str, Path], faults: Faults, lines: list[str]
) -> dict[str, Any]:
    """Add what was understood to ``lines`` and what is wrong to ``faults``, and return the summary."""
    path = paths["samplesheet"]
    folder = str(path.absolute().parent)
    sheet = None
    with faults.collect():
        sheet = read_samplesheet(path, folder, settings)
        plan(settings, sheet, [task["key"] for task in file_tasks(sheet, settings)])
    sheet = sheet or read_samplesheet(path, folder, settings, labelled=False)  # its files may have faults too
    patients, samples = {row.patient for row in sheet.rows}, {(row.patient, row.tissue) for row in sheet.rows}
    compared = f", {sheet.positive} against {sheet.negative}" if sheet.positive else ""
    lines += [f"Sample sheet: {len(patients)} patients, {len(samples)} samples{compared}.", *sheet.notes]

    files, offers = [], []
    for row in sheet.rows:
        if any("://" in uri for uri in row.files):
            lines.append(f"  {row.names[0]}: remote, so not opened.")
            continue
        with faults.collect():
            read = _read(row, settings, paths)
            summary = read.summary
            files.append({"name": row.names[0], "patient": row.patient, "tissue": row.tissue} | summary)
            lines.append(f"  {row.names[0]}: {describe_receptors(summary)}")
            if not summary["excluded"] and row.tissue in (sheet.positive, sheet.negative):
                columns = filled_columns(read.table)
                offers.append(
                    Offer(row.patient, row.tissue, summary["format"], summary["count_unit"], columns)
                )
    found: dict[str, Any] = {"patients": len(patients), "samples": len(samples), "files": files}
    if not faults and len(files) == len(sheet.rows):
        with faults.collect():
            found |= _models(settings, offers)
            lines.append(f"Models that can run: {', '.join(found['models'])}.")
            lines += [f"  Skipped: {name} {reason}." for name, reason in found["skipped"].items()]
    return found


def _read(row: SheetRow, settings: Settings, paths: Mapping[str, Path]) -> Receptors:
    """A whole clone table, or the start of a file of reads."""
    files = [Path(uri) for uri in row.files]
    references = paths.get("germline"), paths.get("constant_genes")
    if not all(map(is_reads, files, row.names)):
        return read_receptors(files, settings.locus, *references, runtime.cores(), name=row.names[0])
    from oncosift.reads.files import copy_first_reads

    with tempfile.TemporaryDirectory() as scratch:
        heads = copy_first_reads(files, _READS_TRIED, Path(scratch))
        read = read_receptors(heads, settings.locus, *references, fold_errors=True, name=row.names[0])
    if read.summary["reads"]["reads_in"] >= _READS_TRIED:
        read.summary["notes"].append(f"Only the first {_READS_TRIED:,} reads were tried.")
    return read


def _models(settings: Settings, offers: list[Offer]) -> dict[str, Any]:
    tissues: dict[str, set[str]] = {}
    for offer in offers:
        tissues.setdefault(offer.patient, set()).add(offer.tissue)
    paired = [offer for offer in offers if len(tissues[offer.patient]) == 2]
    if (count := len({offer.patient for offer in paired})) < FEWEST_PATIENTS:
        raise InputError(
            f"Too few patients: {count} have two usable samples, and {FEWEST_PATIENTS} are needed."
        )
    selection = select_models(settings, paired)
    return {"models": list(selection.models), "skipped": selection.skipped}
