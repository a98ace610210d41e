"""PREPARE: ``inputs/`` to ``prepared/``, ``splits/<split>.npz`` and a ``Reading`` in ``scaling.npz``."""

from pathlib import Path

import numpy as np

from oncosift.identity import checksum
from oncosift.steps.subtype.prepare_job import PrepareJob
from oncosift.steps.task import staged_inputs
from oncosift.subtype.prepare_study import prepare_study
from oncosift.subtype.study import read_study


def run(job: PrepareJob) -> None:
    paths = staged_inputs()
    checksums = {name: checksum(path) for name, path in sorted(paths.items())}
    prepared, fitted, reading = prepare_study(read_study(job, paths), job, checksums)
    prepared.write(Path("prepared"))
    Path("splits").mkdir()
    for one in fitted:
        one.split.write(Path("splits"))
    np.savez(
        "scaling.npz",
        allow_pickle=False,
        zero_is_gap=reading.zero_is_gap,
        batches=np.array(reading.batches, str),
    )
