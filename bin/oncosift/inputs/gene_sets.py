"""Gene sets in GMT format."""

from pathlib import Path


def read_gene_sets(path: Path) -> dict[str, list[str]]:
    """Each set's name and its sorted gene symbols, from a plain, gzipped or zipped GMT file."""
    raise NotImplementedError
