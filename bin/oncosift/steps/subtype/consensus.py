"""CONSENSUS: ``splits/`` and one embedding's ``points/`` to the folder ``<key>``."""

from pathlib import Path

import numpy as np

from oncosift.settings.subtype import ConsensusStage
from oncosift.steps.subtype.files import read_splits
from oncosift.subtype.clustering import cluster
from oncosift.subtype.known import KNOWN, known_clusters


def run(settings: ConsensusStage, key: str, embedding: str, method: str, saw_survival: bool) -> None:
    points: dict[str, np.ndarray] = {}
    for path in Path("points").glob("*.npz"):
        with np.load(path) as archive:
            points |= archive
    if embedding == KNOWN:
        known_clusters(read_splits(), settings).write(Path(key))
    else:
        cluster(points, read_splits(), settings, embedding, method, saw_survival).write(Path(key))
