"""Junctions that occur in more than one sample: swaps, contamination and leaks between folds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from oncosift.repertoire.residues import letters
from oncosift.settings.repertoire import Quality

_FEWEST_SUSPECT = 5  # Fewer shared junctions than this arise by chance or by index hopping.
# Without a D segment, unrelated people often make the same junction.
_PRIVATE_LOCI = ("IGH", "TRB", "TRD")
_MIXERS = np.random.default_rng(0).integers(0, 2**64, 4096, np.uint64) | np.uint64(1)


def junction_keys(junctions: pd.Series) -> np.ndarray:
    """A 64-bit hash of each text, 0 where it is missing, so that a cohort's junctions fit in memory."""
    text, offsets = letters(junctions)
    place = np.arange(len(text)) - np.repeat(offsets[:-1], np.diff(offsets))
    sums = np.concatenate([np.zeros(1, np.uint64), (_MIXERS[place % len(_MIXERS)] * text).cumsum()])
    return np.diff(sums[offsets])


@dataclass(frozen=True)
class Junctions:
    """One sample's distinct junctions, hashed, with the reads of each nucleotide junction."""

    patient: str
    tissue: str
    keys: np.ndarray
    reads: np.ndarray
    protein_keys: np.ndarray

    @classmethod
    def of(cls, patient: str, tissue: str, table: pd.DataFrame) -> "Junctions":
        keys, index = np.unique(junction_keys(table["junction"]), return_inverse=True)
        reads = np.bincount(index, table["duplicate_count"].to_numpy())
        proteins = np.unique(junction_keys(table["junction_aa"]))
        return cls(patient, tissue, keys[keys != 0], reads[keys != 0], proteins[proteins != 0])


@dataclass(frozen=True)
class Sharing:
    """``dropped`` has each patient's forfeited keys; ``fractions`` a row a sample, in the order given."""

    dropped: dict[str, np.ndarray]
    fractions: pd.DataFrame
    overlap: pd.DataFrame
    warnings: list[str]


def compare_samples(samples: Sequence[Junctions], settings: Quality, locus: str) -> Sharing:
    """Count what samples share, name the suspect pairs and settle who keeps each shared junction."""
    owner, patients = pd.factorize(np.array([sample.patient for sample in samples], object))
    sizes = np.array([len(sample.keys) for sample in samples])
    repeated = _repeated([sample.keys for sample in samples], owner, [sample.reads for sample in samples])
    proteins = _repeated([sample.protein_keys for sample in samples], owner)
    fractions = pd.DataFrame(
        {
            "shared_fraction": _share_elsewhere(repeated, sizes),
            "shared_aa_fraction": _share_elsewhere(proteins, [len(s.protein_keys) for s in samples]),
        }
    )
    private = locus in _PRIVATE_LOCI
    contested = repeated[repeated["elsewhere"] & (private and settings.drop_shared)]
    forfeits = _forfeits(contested, np.array([s.reads.sum() for s in samples]), settings.shared_dominance)
    dropped = {
        name: forfeits["key"].to_numpy()[forfeits["patient"] == at] for at, name in enumerate(patients)
    }

    shared = _shared_counts(repeated, len(samples))
    fraction = shared / np.maximum(np.minimum.outer(sizes, sizes), 1)
    related = owner[:, None] == owner
    suspect = ~related & (shared >= _FEWEST_SUSPECT) & (fraction >= settings.suspect_overlap) & private
    a, b = np.nonzero(np.triu(np.outer(sizes, sizes), 1))
    names = np.array([(sample.patient, sample.tissue) for sample in samples], object)
    overlap = pd.DataFrame(
        np.hstack([names[a], names[b]]), None, ["patient_a", "tissue_a", "patient_b", "tissue_b"]
    )
    overlap = overlap.assign(shared=shared[a, b], fraction=fraction[a, b], suspect=suspect[a, b])

    with_own = np.where(related & ~np.eye(len(samples), dtype=bool), fraction, 0).max(axis=1)
    warnings = [
        f"{' '.join(names[i])} and {' '.join(names[j])} share {shared[i, j]:,} nucleotide junctions, "
        f"{fraction[i, j]:.0%} of the smaller sample: "
        + ("likely a swap, a duplicate or heavy " if fraction[i, j] > with_own[[i, j]].min() else "likely ")
        + "contamination."
        for i, j in sorted(zip(*np.nonzero(np.triu(suspect)), strict=True), key=lambda pair: -fraction[pair])
    ]
    return Sharing(dropped, fractions, overlap, warnings)


def _repeated(
    keys: list[np.ndarray], owner: np.ndarray, reads: list[np.ndarray] | None = None
) -> pd.DataFrame:
    """A row for each sample of each key that several samples have, and whether another patient has it."""
    everything = np.concatenate(keys)
    everything.sort()
    twice = pd.Index(everything[1:][everything[1:] == everything[:-1]]).unique()
    hits = [twice.get_indexer(own) >= 0 for own in keys]
    sample = np.repeat(np.arange(len(keys)), [hit.sum() for hit in hits])
    table = pd.DataFrame({"sample": sample, "patient": owner[sample]})
    for name, values in {"key": keys, "reads": reads}.items():
        if values is not None:
            table[name] = np.concatenate([own[hit] for own, hit in zip(values, hits, strict=True)])
    return table.assign(elsewhere=table.groupby("key")["patient"].transform("nunique") > 1)


def _share_elsewhere(repeated: pd.DataFrame, sizes: Sequence[int] | np.ndarray) -> np.ndarray:
    shared = np.bincount(repeated["sample"], repeated["elsewhere"], len(sizes))
    return shared / np.where(sizes, sizes, np.nan)


def _shared_counts(repeated: pd.DataFrame, samples: int) -> np.ndarray:
    from scipy.sparse import csr_array

    junction, keys = pd.factorize(repeated["key"])
    holds = csr_array((np.ones(len(junction), int), (repeated["sample"], junction)), (samples, len(keys)))
    return (holds @ holds.T).toarray()


def _forfeits(contested: pd.DataFrame, depths: np.ndarray, dominance: float) -> pd.DataFrame:
    """The keys and patients that lose. To dominate takes both the reads and the frequency, whatever depth."""
    claims = contested.assign(frequency=contested["reads"] / depths[contested["sample"]])
    claims = claims.groupby(["key", "patient"])[["reads", "frequency"]].sum()
    dominates = (claims / claims.groupby("key").transform("sum") >= dominance).all(axis=1)
    return claims[~dominates].reset_index()
