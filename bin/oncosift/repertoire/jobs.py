"""The settings of each stage: the parameter groups that it reads, and the values of one task."""

from oncosift.settings.base import Group, Seeded
from oncosift.settings.repertoire import Clones, Learning, Models, Quality, Snippets


class ListedFile(Group):
    key: str
    tissue: str
    label: int
    batch: str | None


class ClonesJob(Clones, Seeded):
    patient: str
    files: list[ListedFile]


class CohortJob(Snippets, Models, Quality, Clones, Seeded):
    locus: str
    positive: str
    negative: str


class TuneJob(Learning, Seeded):
    group: list[str]


class FoldJob(Clones, Learning, Seeded):
    """``patient`` is None in the final job, which holds nobody out."""

    patient: str | None
    balance_tissues: bool
