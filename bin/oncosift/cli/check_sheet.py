"""The part of ``oncosift check`` that opens the files of a sample sheet."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from oncosift import runtime
from oncosift.cli.describe import describe_receptors
from oncosift.errors import Faults, InputError
from oncosift.inputs.receptors.read import Receptors, is_reads, read_receptors
from oncosift.inputs.receptors.samplesheet import SheetRow, read_samplesheet
from oncosift.repertoire.columns import Offer, filled_columns
from oncosift.repertoire.design import Design, People
from oncosift.repertoire.plan import listed_samples, make_plan
from oncosift.repertoire.selection import select_models
from oncosift.settings.parameters import Settings

_READS_TRIED = 2000


def check_sheet(
    settings: Settings, paths: Mapping[str, Path], faults: Faults, lines: list[str]
) -> dict[str, Any]:
    """Add what was understood to ``lines`` and what is wrong to ``faults``, and return the summary."""
    with faults.collect():
        make_plan(settings, paths)
    try:
        sheet = listed_samples(settings, paths)
    except InputError:  # The plan has given the sheet's faults, and its files may have more.
        path = paths["samplesheet"]
        sheet = read_samplesheet(path, str(path.absolute().parent), settings, labelled=False)
    patients, samples = {row.patient for row in sheet.rows}, {(row.patient, row.tissue) for row in sheet.rows}
    compared = f", {sheet.positive} against {sheet.negative}" if sheet.positive else ""
    lines += [f"Sample sheet: {len(patients)} patients, {len(samples)} samples{compared}.", *sheet.notes]

    files, offers = [], []
    usable: dict[str, set[str]] = {}
    for row in sheet.rows:
        if any("://" in uri for uri in row.files):
            lines.append(f"  {row.names[0]}: remote, so not opened.")
            continue
        with faults.collect():
            read = _read(row, settings, paths)
            summary = read.summary
            files.append({"name": row.names[0], "patient": row.patient, "tissue": row.tissue} | summary)
            lines.append(f"  {row.names[0]}: {describe_receptors(summary)}")
            if (
                not summary["excluded"]
                and row.group in (sheet.positive, sheet.negative)
                and not row.set_aside
            ):
                usable.setdefault(row.patient, set()).add(row.group)
                columns = filled_columns(read.table)
                offers.append(
                    Offer(row.patient, row.sample, summary["format"], summary["count_unit"], columns)
                )
    found: dict[str, Any] = {"patients": len(patients), "samples": len(samples), "files": files}
    if not faults and len(files) == len(sheet.rows):
        with faults.collect():
            found |= _models(settings, make_plan(settings, paths).design, usable, offers)
            lines.append(f"Models that can run: {', '.join(found['models'])}.")
            lines += [f"  Skipped: {name} {reason}." for name, reason in found["skipped"].items()]
    return found


def _read(row: SheetRow, settings: Settings, paths: Mapping[str, Path]) -> Receptors:
    """A whole clone table, or the start of a file of reads."""
    files = [Path(uri) for uri in row.files]
    references = paths.get("germline"), paths.get("constant_genes")
    if not all(map(is_reads, files, row.names)):
        return read_receptors(files, settings.locus or "IGH", *references, runtime.cores(), name=row.names[0])
    from oncosift.reads.files import copy_first_reads

    with tempfile.TemporaryDirectory() as scratch:
        heads = copy_first_reads(files, _READS_TRIED, Path(scratch))
        read = read_receptors(
            heads, settings.locus or "IGH", *references, fold_errors=True, name=row.names[0]
        )
    if read.summary["reads"]["reads_in"] >= _READS_TRIED:
        read.summary["notes"].append(f"Only the first {_READS_TRIED:,} reads were tried.")
    return read


def _models(settings: Settings, design: Design, usable: People, offers: list[Offer]) -> dict[str, Any]:
    design.require_enough(usable, "the usable part of the study", "Correct the files that were left out.")
    selection = select_models(settings, design, offers)
    return {"models": list(selection.models), "skipped": selection.skipped}
