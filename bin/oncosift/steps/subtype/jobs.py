"""The jobs of the tasks after PREPARE, apart from the libraries that run them."""

from oncosift.settings.base import Seeded
from oncosift.settings.subtype import (
    ClassificationSettings,
    ClusteringSettings,
    Confounding,
    NewData,
    Training,
)


class EmbedJob(Training, Seeded):
    """``members`` has, for each split in this task, the numbers of the fits to make."""

    embedding: str
    members: dict[str, list[int]]


class ConsensusJob(ClusteringSettings, Confounding):
    """The embedding's name, a sentence on it, and whether it saw survival."""

    embedding: str
    method: str
    saw_survival: bool


class ClassifyJob(ClassificationSettings, NewData):
    """The embeddings' names, with that of the model first."""

    embeddings: list[str]
