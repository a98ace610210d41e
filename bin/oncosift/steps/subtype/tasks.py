"""The plan of a subtype analysis as the tasks that Nextflow runs."""

from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from oncosift.hashing import task_key
from oncosift.settings.parameters import SubtypeSettings
from oncosift.settings.subtype import ClassifyStage, ConsensusStage, EmbedStage, EvaluateStage, PrepareStage
from oncosift.steps.spec import task_spec
from oncosift.subtype.embeddings.base import Embedding
from oncosift.subtype.known import KNOWN
from oncosift.subtype.plan import make_plan
from oncosift.subtype.split import split_names

_TASK_WORK = 1e12  # multiplications: several times the cost of importing Keras


def list_tasks(settings: SubtypeSettings, paths: Mapping[str, Path]) -> dict[str, Any]:
    """Each stage's spec, and under ``study_files`` the parameters whose files PREPARE reads."""
    plan = make_plan(settings, paths)
    names = [embedding.name for embedding in plan.embeddings] or [KNOWN]
    study_files = {
        name: digest
        for name, digest in plan.checksums.items()
        if name.partition(".")[0] in PrepareStage.model_fields
    }
    samples, features = plan.study.discovery.expression.values.shape
    sizes = [features, *(layer.values.shape[1] for layer in plan.study.layers.values())]
    features = sum(min(size, settings.max_features or size) for size in sizes)
    embeddings = [_tasks(embedding, samples, features, settings) for embedding in plan.embeddings]
    return {
        "study_files": list(study_files),
        "prepare": task_spec("subtype.prepare", PrepareStage, settings, checksums=study_files),
        "embeddings": embeddings or [_known(settings)],
        "classify": task_spec("subtype.classify", ClassifyStage, settings, embeddings=names),
        "evaluate": task_spec("subtype.evaluate", EvaluateStage, settings, checksums=plan.checksums),
    }


def _known(settings: SubtypeSettings) -> dict[str, Any]:
    """Known subtypes need no fits, and their CONSENSUS task only hands them on."""
    spec = task_spec(
        "subtype.consensus", ConsensusStage, settings, embedding=KNOWN, method="", saw_survival=False
    )
    return {"key": KNOWN, "network": False, "batches": [], "spec": spec}


def _tasks(embedding: Embedding, samples: int, features: int, settings: SubtypeSettings) -> dict[str, Any]:
    """An embedding's CONSENSUS task, and its fits shared among as many EMBED tasks as they are worth."""
    members = embedding.members(settings)
    fits = list(product(split_names(settings.heldout_folds), range(members)))
    count = np.clip(round(len(fits) * embedding.work(samples, features, settings) / _TASK_WORK), 1, len(fits))
    key = task_key(embedding.name)
    batches = []
    for number, places in enumerate(np.array_split(np.arange(len(fits)), count), 1):
        batch: dict[str, list[int]] = {}
        for place in places:
            batch.setdefault(fits[place][0], []).append(fits[place][1])
        spec = task_spec("subtype.embed", EmbedStage, settings, embedding=embedding.name, members=batch)
        batches.append({"key": f"{key}-{number}", "splits": list(batch), "spec": spec})
    described = {"method": embedding.describe(members, settings), "saw_survival": embedding.sees_survival}
    spec = task_spec("subtype.consensus", ConsensusStage, settings, embedding=embedding.name, **described)
    return {"key": key, "network": embedding.network, "batches": batches, "spec": spec}
