"""The records that the subtype tasks stage for one another."""

import tempfile
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from oncosift.subtype.records import Clusters
from oncosift.subtype.split import Split, split_names

_SPLITS = Path("splits")


def write_split(split: Split) -> None:
    """A split travels as one archive with no dates, since Nextflow compares files by content, not folders."""
    _SPLITS.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=".") as scratch,
        ZipFile(_SPLITS / f"{split.name}.zip", "w") as archive,
    ):
        split.write(Path(scratch))
        for path in sorted(Path(scratch).rglob("*.*")):
            archive.writestr(ZipInfo(path.relative_to(scratch).as_posix()), path.read_bytes())


def read_split(name: str) -> Split:
    with tempfile.TemporaryDirectory(dir=".") as scratch, ZipFile(_SPLITS / f"{name}.zip") as archive:
        archive.extractall(scratch)
        return Split.read(Path(scratch))


def read_splits() -> list[Split]:
    """All the splits, the whole discovery set first."""
    return [read_split(name) for name in split_names(len(list(_SPLITS.glob("fold*.zip"))))]


def read_clusters(embeddings: list[str]) -> list[Clusters]:
    found = map(Clusters.read, Path("clusters").iterdir())
    return sorted(found, key=lambda one: embeddings.index(one.embedding))
