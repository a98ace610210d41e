"""CONSENSUS: ``splits/`` and one embedding's ``points/`` to the folder ``<key>``."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from oncosift.steps.subtype.jobs import ConsensusJob
from oncosift.subtype.clustering import describe_subtypes, find_subtypes
from oncosift.subtype.confounding import confounding_table
from oncosift.subtype.results import Clusters
from oncosift.subtype.split import read_splits


def run(job: ConsensusJob, key: str) -> None:
    points = _read_points(Path("points"))
    whole, *folds = read_splits(Path("splits"))
    fold_tables = []
    for split in folds:
        found = find_subtypes(points[split.name], split, job)
        columns = {"fold": split.fold, "k": found.k, "sample": split.samples, "label": found.chosen}
        fold_tables.append(pd.DataFrame(columns))
    subtypes = find_subtypes(points[whole.name], whole, job, every_k=True)
    Clusters(
        embedding=job.embedding,
        method=job.method,
        saw_survival=job.saw_survival,
        k=subtypes.k,
        k_reason=subtypes.reason,
        k_saw_survival=job.k is None and job.choose_k == "survival",
        matrices=np.array(list(subtypes.matrices.values()), np.float16),
        confounding=confounding_table(subtypes.chosen, whole, job),
        folds=pd.concat(fold_tables, ignore_index=True),
        **describe_subtypes(subtypes, points[whole.name], whole.samples),
    ).write(Path(key))


def _read_points(folder: Path) -> dict[str, list[np.ndarray]]:
    """Each split's fits, in an order that does not depend on how tasks shared them."""
    fits: dict[str, np.ndarray] = {}
    for path in folder.glob("*.npz"):
        with np.load(path) as archive:
            fits |= archive
    points = defaultdict(list)
    for name in sorted(fits):
        points[name.partition(".")[0]].append(fits[name])
    return points
