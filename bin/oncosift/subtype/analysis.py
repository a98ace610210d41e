"""The whole subtype analysis in memory: the stages that the pipeline runs as tasks."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from oncosift.settings.parameters import SubtypeSettings
from oncosift.subtype.classification import classify
from oncosift.subtype.clustering import cluster
from oncosift.subtype.evaluation.evaluate import evaluate
from oncosift.subtype.evaluation.findings import Findings
from oncosift.subtype.known import known_clusters
from oncosift.subtype.plan import Plan, make_plan
from oncosift.subtype.prepare_study import prepare_study
from oncosift.subtype.records import Subtyping


def run_analysis(
    settings: SubtypeSettings, paths: Mapping[str, Path], folder: Path | None = None
) -> Findings:
    """``folder`` is not used, since every result fits in memory."""
    plan = make_plan(settings, paths)
    return evaluate(discover(plan, settings), settings, plan.gene_sets, plan.checksums)


def discover(plan: Plan, settings: SubtypeSettings) -> Subtyping:
    """Find the subtypes of a study that is already read, and learn to call them."""
    prepared, splits = prepare_study(plan.study, settings)
    clusters = [known_clusters(splits, settings)] if prepared.known_names else []
    for embedding in plan.embeddings:
        members = embedding.members(settings)
        points: dict[str, np.ndarray] = {}
        for split in splits:
            points |= embedding.points(split, range(members), settings)
        method = embedding.describe(members, settings)
        clusters.append(cluster(points, splits, settings, embedding.name, method, embedding.sees_survival))
    return Subtyping(prepared, clusters, classify(prepared, splits, clusters, settings))
