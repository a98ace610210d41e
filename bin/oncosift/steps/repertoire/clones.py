"""CLONES: pool one patient's files into samples, and find their clones."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from oncosift.inputs.receptor_table import empty_table, pool
from oncosift.repertoire.clones import Sample, build_patient
from oncosift.repertoire.jobs import ClonesJob, ListedFile
from oncosift.repertoire.results import read_table


def run(job: ClonesJob, key: str) -> None:
    tissues = {file.tissue for file in job.files}
    samples = [_sample([file for file in job.files if file.tissue == tissue]) for tissue in tissues]
    build_patient(job.patient, samples, job, job.seed).write(Path(key))


def _sample(files: Sequence[ListedFile]) -> Sample:
    summaries = {file.key: json.loads(Path("files", file.key, "summary.json").read_bytes()) for file in files}
    usable = {key: file for key, file in summaries.items() if not (file["faults"] or file.get("excluded"))}
    tables = [read_table(Path("files", key, "receptors.parquet")) for key in usable]
    described = (usable or summaries).values()
    return Sample(
        tissue=files[0].tissue,
        label=files[0].label,
        table=pool(tables) if tables else empty_table(),
        format=_joined(file.get("format") for file in described),
        count_unit=_joined(file.get("count_unit") for file in described),
        batch=_joined(file.batch for file in files) or None,
        excluded=None if usable else _joined(file.get("excluded") for file in described),
        files=list(summaries.values()),
    )


def _joined(values: Iterable[str | None]) -> str:
    return " + ".join(sorted({value for value in values if value}))
