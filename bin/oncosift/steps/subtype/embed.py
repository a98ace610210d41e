"""EMBED: ``splits/`` to ``<key>.npz``, which has an array for each fit."""

import numpy as np

from oncosift.settings.subtype import EmbedStage
from oncosift.steps.subtype.files import read_split
from oncosift.subtype.embeddings.registry import parse_embedding


def run(settings: EmbedStage, key: str, embedding: str, members: dict[str, list[int]]) -> None:
    """``members`` has, for each split in this task, the numbers of the fits to make."""
    points: dict[str, np.ndarray] = {}
    for name, numbers in members.items():
        points |= parse_embedding(embedding).points(read_split(name), numbers, settings)
    np.savez(f"{key}.npz", allow_pickle=False, **points)
