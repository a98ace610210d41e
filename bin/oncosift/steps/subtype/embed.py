"""EMBED: ``splits/`` to ``<key>.npz``, which has an array ``<split>.<member>`` for each fit."""

from pathlib import Path

import numpy as np

from oncosift.identity import derive_seed
from oncosift.steps.subtype.jobs import EmbedJob
from oncosift.subtype.embeddings.registry import parse_embedding
from oncosift.subtype.split import Split


def run(job: EmbedJob, key: str) -> None:
    embedding = parse_embedding(job.embedding)
    points: dict[str, np.ndarray] = {}
    for name, members in job.members.items():
        seeds = [derive_seed(job.seed, embedding.name, name, member) for member in members]
        fits = embedding.embed(Split.read(Path("splits"), name), seeds, job)
        points |= {
            f"{name}.{member}": fit.astype(np.float32) for member, fit in zip(members, fits, strict=True)
        }
    np.savez(f"{key}.npz", allow_pickle=False, **points)
