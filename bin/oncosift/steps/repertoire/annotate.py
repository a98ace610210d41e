"""ANNOTATE: one file, or a pair of mates, to a receptor table."""

import json
from pathlib import Path
from typing import Any

from oncosift import runtime
from oncosift.errors import Faults
from oncosift.identity import checksum
from oncosift.inputs.receptor_table import empty_table
from oncosift.inputs.receptors import read_receptors
from oncosift.settings.inputs import Annotation
from oncosift.steps.task import staged


class AnnotateJob(Annotation):
    names: tuple[str, ...]
    from_mixcr: bool = False


def run(job: AnnotateJob, key: str) -> None:
    """A broken file does not fail the task: COHORT reports the faults of all files together."""
    files = [path for path in (staged("file"), staged("file2")) if path]
    germline, constant_genes = staged("germline"), staged("constant_genes")
    faults = Faults()
    table = empty_table()
    summary: dict[str, Any] = {}
    with faults.collect():
        receptors = read_receptors(
            files, job.locus, germline, constant_genes, runtime.cores(), fold_errors=True, name=job.names[0]
        )
        table, summary = receptors.table, receptors.summary

    # After MiXCR, its one export stands for both mates.
    sources = [
        *zip(job.names, files, strict=False),
        (job.germline, germline),
        (job.constant_genes, constant_genes),
    ]
    checksums = {name: checksum(path) for name, path in sources if path}
    folder = Path(key)
    folder.mkdir()
    table.to_parquet(folder / "receptors.parquet", index=False)
    summary |= {"name": job.names[0], "checksums": checksums, "faults": faults, "from_mixcr": job.from_mixcr}
    (folder / "summary.json").write_text(json.dumps(summary), encoding="utf-8")
