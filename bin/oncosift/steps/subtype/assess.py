"""ASSESS: prognosis, treatment and biology of the subtypes, into the folder ``assessment``."""

import json
import math
import shutil
from pathlib import Path
from typing import Any

from oncosift.identity import checksum
from oncosift.inputs.gene_sets import read_gene_sets
from oncosift.settings.base import parse_selection
from oncosift.steps.subtype.assess_job import AssessJob
from oncosift.steps.task import staged
from oncosift.subtype.assessment.assess import assess
from oncosift.subtype.assessment.record import COLUMNS
from oncosift.subtype.results import read_results
from oncosift.tsv import write_tsv


def run(job: AssessJob) -> None:
    results, gene_sets = read_results(), staged("gene_sets")
    site_column = results.prepared.batch_column or (
        parse_selection(job.validation)[0] if job.validation else None
    )
    assessed = assess(results, job, job.seed, read_gene_sets(gene_sets) if gene_sets else None, site_column)
    if gene_sets:
        assessed.context["checksums"]["gene_sets"] = checksum(gene_sets)
    assessed.write(Path("assessment"))

    folder = Path("assessment", "results")
    shutil.copytree(results.model, folder / "model")
    for name in COLUMNS:
        write_tsv(getattr(assessed, name), folder / f"{name}.tsv")
    summary = json.dumps(_with_nulls(assessed.summary), indent=1, allow_nan=False)
    (folder / "summary.json").write_text(summary, encoding="utf-8")


def _with_nulls(value: Any) -> Any:
    """Strict JSON has no NaN."""
    if isinstance(value, dict):
        return {key: _with_nulls(item) for key, item in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value
