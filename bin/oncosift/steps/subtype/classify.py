"""CLASSIFY: ``prepared/``, ``splits/``, ``scaling.npz`` and ``clusters/`` to ``classified/``."""

from pathlib import Path

import numpy as np
import pandas as pd

from oncosift.stats.survival import Survival
from oncosift.steps.subtype.jobs import ClassifyJob
from oncosift.subtype.classification import choose_classifier, held_out_table, train_classifiers
from oncosift.subtype.classifier_tables import describe_trial
from oncosift.subtype.model import Reading, SubtypeModel
from oncosift.subtype.results import Classified, Clusters, Prepared, read_clusters
from oncosift.subtype.split import Split, read_splits


def run(job: ClassifyJob) -> None:
    prepared = Prepared.read(Path("prepared"))
    whole, *folds = read_splits(Path("splits"))
    clusters = read_clusters(Path("clusters"), job.embeddings)
    main = clusters[0]
    labels = main.chosen["label"].to_numpy()
    trial = train_classifiers(whole, labels, job)
    validation = prepared.samples.loc[whole.new_samples]
    name, chosen_on = choose_classifier(trial, Survival(validation["time"], validation["event"]), job)
    Classified(
        embeddings=job.embeddings,
        held_out=pd.concat(
            [_held_out(one, split, job) for one in clusters for split in folds], ignore_index=True
        ),
        classifier=name,
        chosen_on=chosen_on,
        **describe_trial(trial, name, whole, main.chosen, job),
    ).write(Path("classified"))

    markers = whole.features[trial.markers.columns]
    measured = prepared.expression.loc[markers].notna().T
    with np.load("scaling.npz") as arrays:
        reading = Reading(**{name: value.tolist() for name, value in arrays.items()})
    SubtypeModel(
        symbols=prepared.features["symbol"].loc[markers],
        panel=trial.panel,
        markers=np.arange(len(markers)),
        detection=measured.groupby(labels).mean().min().to_numpy(),
        classifier=name,
        arrays=trial.trained[name].arrays,
        k=main.k,
        embedding=main.embedding,
        scale=prepared.inputs["expression"]["scale"],
        zero_is_gap=reading.zero_is_gap,
        batch_column=prepared.batch_column,
        batches=reading.batches,
        offsets=whole.own.offsets[:, trial.markers.columns],
        rules=job,
    ).save(Path("classified", "model"))


def _held_out(clusters: Clusters, split: Split, job: ClassifyJob) -> pd.DataFrame:
    labels = clusters.folds.loc[clusters.folds["fold"] == split.fold, "label"].to_numpy()
    return held_out_table(split, labels, job).assign(embedding=clusters.embedding)
