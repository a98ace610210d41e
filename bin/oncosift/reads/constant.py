"""The starts of the constant genes, which give a read its isotype. Nothing here needs Numba."""

import os
import re
from pathlib import Path

from oncosift.errors import InputError
from oncosift.reads.files import read_fasta
from oncosift.reads.germline import Allele

NO_CONSTANT_GENES = Path(os.devnull)  # In place of a file, to call no isotypes.
_BUNDLED = Path(__file__).parent / "data" / "constant.fasta"
_COMPARED_BASES = 150
_NAME = re.compile(r"(?:IGH[ADEGM]|IG[KL]C|TR[ABGD]C)[^\s|,;]*")


def load_constant_genes(path: Path | None, locus: str) -> list[Allele]:
    """The start of each gene in a file, by gene name, or else the locus's human genes, by class.

    Of IMGT's exon records, only the first is kept.
    """
    if path == NO_CONSTANT_GENES:
        return []
    if path is None:
        return [Allele(name, bases) for name, bases in _bundled() if name.startswith(locus)]
    starts: dict[str, str] = {}
    for header, sequence in read_fasta(path):
        name = found[0] if (found := _NAME.search(header)) else header.partition(" ")[0]
        starts.setdefault(name, sequence.replace(".", "")[:_COMPARED_BASES])
    if not starts:
        raise InputError(f"{path.name}: there are no sequences. Give a FASTA file of constant genes.")
    genes = {(name.partition("*")[0], bases) for name, bases in starts.items()}
    return [Allele(*gene) for gene in sorted(genes)]


def _bundled() -> list[tuple[str, str]]:
    return [(header.partition(" ")[0], bases) for header, bases in read_fasta(_BUNDLED)]
