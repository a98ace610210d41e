"""The part of ``oncosift check`` that opens the files of a sample sheet."""

import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from oncosift import runtime
from oncosift.cli.describe import Summary, describe_receptors
from oncosift.errors import Faults, InputError
from oncosift.formatting import counted
from oncosift.inputs.receptors.loci import one_locus
from oncosift.inputs.receptors.many_samples import pooled_table_faults
from oncosift.inputs.receptors.read import Receptors, is_reads, read_receptors
from oncosift.inputs.receptors.samplesheet import SheetRow, read_samplesheet
from oncosift.repertoire.columns import Offer, filled_columns
from oncosift.repertoire.design import OTHER, Design
from oncosift.repertoire.plan import Plan, listed_samples, make_plan
from oncosift.repertoire.selection import select_models
from oncosift.settings.parameters import Settings

_READS_TRIED = 2000
_MOST_LISTED = 24  # Of a longer sheet, files that were read alike share a line.


def check_sheet(
    settings: Settings, paths: Mapping[str, Path], faults: Faults, lines: list[str]
) -> dict[str, Any]:
    """Add what was understood to ``lines`` and what is wrong to ``faults``, and return the summary."""
    plan = None
    with faults.collect():
        plan = make_plan(settings, paths)
    try:
        sheet = listed_samples(settings, paths)
    except InputError:  # The plan has given the sheet's faults, and its files may have more.
        path = paths["samplesheet"]
        sheet = read_samplesheet(path, str(path.absolute().parent), settings, labelled=False)
    patients, samples = {row.patient for row in sheet.rows}, {(row.patient, row.sample) for row in sheet.rows}
    compared = f", {sheet.positive} against {sheet.negative}" if sheet.positive else ""
    lines.append(f"Sample sheet: {len(patients)} patients, {len(samples)} samples{compared}.")
    lines += [*(_describe_design(plan, settings) if plan else []), *sheet.notes]

    files, usable, remote = [], [], Faults()
    summaries: list[tuple[str, Summary]] = []
    for row in sheet.rows:
        name = row.names[0] + (f", {row.part}" if row.part else "")
        if any("://" in uri for uri in row.files):
            remote.add(f"  {name}: remote, so not opened.", name)
            continue
        with faults.collect(name, *row.names, *row.files, *(Path(uri).name for uri in row.files)):
            read = _read(row, settings, paths)
            summary = read.summary
            origin = {key: getattr(row, key) for key in ("patient", "sample", "tissue", "group")}
            files.append({"name": row.names[0]} | origin | summary)
            summaries.append((name, summary))
            if not summary["excluded"]:
                columns = filled_columns(read.table)
                usable.append(
                    (row, Offer(row.patient, row.sample, summary["format"], summary["count_unit"], columns))
                )
    lines += [*_describe_files(summaries), *remote]
    faults.extend(pooled_table_faults(files))
    found: dict[str, Any] = {"patients": len(patients), "samples": len(samples), "files": files}
    found |= {"design": plan.design.name} if plan else {}
    with faults.collect():
        found["locus"] = one_locus((file["name"], file["locus"]) for file in files if not file["excluded"])
    if plan and not faults and len(files) == len(sheet.rows):
        with faults.collect():
            found |= _models(settings, plan.design, usable)
            lines.append(f"Models that can run: {', '.join(found['models'])}.")
            lines += [f"  Skipped: {name} {reason}." for name, reason in found["skipped"].items()]
    return found


def _describe_files(files: list[tuple[str, Summary]]) -> list[str]:
    if len(files) <= _MOST_LISTED:
        return [f"  {name}: {describe_receptors(summary)}" for name, summary in files]
    alike: dict[tuple[str, ...], dict[str, Summary]] = {}
    remarks = Faults()
    for name, summary in files:
        if summary["excluded"]:
            remarks.add(f"  {name}: left out: {summary['excluded'].rstrip('.')}.", name)
        else:
            kind = tuple(summary[key] for key in ("format", "count_column", "count_unit", "locus"))
            alike.setdefault(kind, {})[name] = summary
        for note in summary["notes"]:
            remarks.add(f"  {name}: {note}", name, name.partition(", ")[0])
    return [*map(_describe_alike, alike.values()), *remarks, "  --json describes each file."]


def _describe_alike(files: Mapping[str, Summary]) -> str:
    def total(parts: Iterable[Summary | None]) -> Counter[str]:
        sums: Counter[str] = Counter()
        for part in filter(None, parts):
            sums.update({key: value for key, value in part.items() if isinstance(value, int)})
        return sums

    fewest, most = (extreme(files, key=lambda name: files[name]["sequences"]) for extreme in (min, max))
    whole = {**files[most], **total(files.values()), "notes": []}
    whole |= {key: total(summary[key] for summary in files.values()) for key in ("dropped", "reads")}
    if len(files) == 1:
        return f"  {most}: {describe_receptors(whole)}"
    return (
        f"  {len(files):,} files: {describe_receptors(whole)} They hold from {files[fewest]['sequences']:,} "
        f"sequences ({fewest}) to {files[most]['sequences']:,} ({most})."
    )


def _describe_design(plan: Plan, settings: Settings) -> list[str]:
    positive, negative = plan.design.positive, plan.design.negative
    people = _people(row for row in plan.sheet.rows if not row.set_aside)
    sides = Counter((positive in groups, negative in groups) for groups in people.values())
    kinds = {
        (True, True): "both groups",
        (True, False): f"only {positive}",
        (False, True): f"only {negative}",
    }
    counts = ", ".join(
        f"{counted(sides[side], 'patient')} with {kinds[side]}" for side in kinds if sides[side]
    )
    lines = [f'Design: {plan.design.name}, by "{settings.label}": {counts}; {len(plan.folds)} folds.']
    if plan.validation:
        lines.append(f"Set aside for validation: {counted(len(plan.validation), 'patient')}.")
    if settings.covariates:
        lines.append(f"Covariates: {', '.join(settings.covariates)}.")
    return lines


def _people(rows: Iterable[SheetRow]) -> dict[str, set[str]]:
    people: dict[str, set[str]] = {}
    for row in rows:
        people.setdefault(row.patient, set()).add(row.group)
    return people


def _read(row: SheetRow, settings: Settings, paths: Mapping[str, Path]) -> Receptors:
    """A whole clone table, or the start of a file of reads."""
    files = [Path(uri) for uri in row.files]
    references = paths.get("germline"), paths.get("constant_genes")
    if not all(map(is_reads, files, row.names)):
        return read_receptors(
            files,
            settings.locus,
            *references,
            runtime.cores(),
            name=row.names[0],
            columns=settings.columns,
            part=row.part,
        )
    from oncosift.reads.files import copy_first_reads

    with tempfile.TemporaryDirectory() as scratch:
        heads = copy_first_reads(files, _READS_TRIED, Path(scratch))
        read = read_receptors(
            heads,
            settings.locus,
            *references,
            fold_errors=True,
            name=row.names[0],
            umi_pattern=settings.umi_pattern,
        )
    if read.summary["reads"]["reads_in"] >= _READS_TRIED:
        read.summary["notes"].append(f"Only the first {_READS_TRIED:,} reads were tried.")
    return read


def _models(settings: Settings, design: Design, usable: list[tuple[SheetRow, Offer]]) -> dict[str, Any]:
    compared = [
        (row, offer) for row, offer in usable if not row.set_aside and design.label(row.group) != OTHER
    ]
    people = _people(row for row, _ in compared)
    design.require_enough(people, "the usable part of the study", "Correct the files that were left out.")
    selection = select_models(settings, design, [offer for _, offer in compared])
    return {"models": list(selection.models), "skipped": selection.skipped}
