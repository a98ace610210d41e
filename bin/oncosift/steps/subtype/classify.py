"""CLASSIFY: ``prepared/``, ``splits/`` and ``clusters/`` to ``classified/``."""

from pathlib import Path

from oncosift.settings.subtype import ClassifyStage
from oncosift.steps.subtype.files import read_clusters, read_splits
from oncosift.subtype.classification import classify
from oncosift.subtype.records import Prepared


def run(settings: ClassifyStage, embeddings: list[str]) -> None:
    prepared = Prepared.read(Path("prepared"))
    classify(prepared, read_splits(), read_clusters(embeddings), settings).write(Path("classified"))
