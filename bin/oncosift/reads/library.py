"""What a sample's sequences, taken together, show of how its library was made and what it came from."""

from typing import NamedTuple

import numpy as np

from oncosift.reads.mutations import SAME, UNSEEN, compare
from oncosift.reads.packed import LOOSE_END, Alignments
from oncosift.reads.reference import Reference

_SOME, _MOST = 0.15, 0.6
_MOST_CLONES = 2000
_LEADER = 45  # A read with this many bases ahead of V was not primed inside it.
_USUAL_PRIMER, _LONGEST_PRIMER = 24, 30
_HOT_SPOT = 6  # At most how many times faster than its V gene one framework base mutates.
_PRIMER_SHARES = (0.1, 0.3, 0.6, 0.95)
_PRIMER_EVIDENCE = 12.0  # Nats; about 2,000 places are tested.
_FOREIGN_DISTANCE, _FOREIGN_SHARING = 0.04, 0.25  # More than a few unlisted alleles would give.
_ABOVE_CHANCE = 1.3
_FEWEST_PAIRS = 8


class Ends(NamedTuple):
    leading: bool  # Reads that start inside V have other bases before it.
    trailing: bool  # Reads that end inside J have other bases after it.
    primer: int  # Bases at the start of V that come from primers unlike the germline, or 0.


def mark_ends(found: Alignments, counts: np.ndarray, reference: Reference) -> Ends:
    """Find the bases that the library added; trim them off the hits, or mark them as primer, in place."""
    hits = found.hits
    inside = (hits["v_germline_start"] > 0) | (hits["lead"] > LOOSE_END)
    preceded = counts[inside & (hits["v_start"] + hits["lead"] > 0)].sum()
    leading = preceded > max(_MOST * counts[inside].sum(), _SOME * counts.sum())
    trailing = counts[hits["trail"] > 0].sum() > _MOST * counts.sum()
    if leading:
        hits["v_start"] += hits["lead"] * inside
        hits["v_germline_start"] += hits["lead"] * inside
    if trailing:
        hits["j_end"] -= hits["trail"]
    primed = inside | (hits["v_start"] < _LEADER)
    clones = _unrelated(hits, counts, reference)
    primer = _primer_length(found.take(clones[primed[clones]]), reference)
    hits["primer"] = primer * primed
    return Ends(bool(leading), bool(trailing), primer)


def looks_foreign(found: Alignments, counts: np.ndarray, reference: Reference) -> bool:
    """Whether the germline is another species'.

    Hypermutation, however heavy, gives unrelated clones different substitutions. The wrong germline gives
    them the same ones.
    """
    clones = found.take(_unrelated(found.hits, counts, reference))
    genes = _gene_numbers(reference)[clones.hits["v"]]
    order = np.argsort(genes, kind="stable")
    columns = compare(clones.take(order), reference).columns
    same_gene = np.diff(genes[order]) == 0
    one, other = columns[:-1][same_gene], columns[1:][same_gene]
    if len(one) < _FEWEST_PAIRS:
        return False
    seen = (one != UNSEEN) & (other != UNSEEN)
    changed = ((seen & (one > SAME)).sum(axis=1) + (seen & (other > SAME)).sum(axis=1)) / 2
    shared = ((one > SAME) & (one == other)).sum(axis=1)
    distance, sharing = changed / np.maximum(seen.sum(axis=1), 1), shared / np.maximum(changed, 1)
    typical = np.median(distance)
    # By chance, two clones share a fraction of their substitutions that is a little below their distance.
    return bool(
        typical > _FOREIGN_DISTANCE and np.median(sharing) > max(_FOREIGN_SHARING, _ABOVE_CHANCE * typical)
    )


def _gene_numbers(reference: Reference) -> np.ndarray:
    return np.unique([allele.gene for allele in reference.germline.v], return_inverse=True)[1]


def _unrelated(hits: np.ndarray, counts: np.ndarray, reference: Reference) -> np.ndarray:
    """The commonest sequence of each V gene, J allele and junction length, so no two of one lineage."""
    rows = np.flatnonzero(hits["j"] >= 0)
    rows = rows[np.argsort(-counts[rows], kind="stable")]
    length = hits["j_anchor"][rows] - hits["v_anchor"][rows]
    kinds = (
        (_gene_numbers(reference)[hits["v"][rows]] << 32) + (hits["j"][rows].astype(np.int64) << 16) + length
    )
    return rows[np.sort(np.unique(kinds, return_index=True)[1])[:_MOST_CLONES]]


def _primer_length(clones: Alignments, reference: Reference) -> int:
    """Primers show as a place near the start where even unmutated clones differ from the germline.

    Each place, in each gene and in all together, gets a likelihood-ratio test of "a share of the clones
    differ here regardless" against "this is a hot spot".
    """
    if not len(clones.hits):
        return 0
    columns = compare(clones, reference).columns
    places = np.minimum(
        clones.hits["v_germline_start"][:, None] + np.arange(_LONGEST_PRIMER), columns.shape[1] - 1
    )
    window = np.take_along_axis(columns, places, axis=1)
    changed, seen = ((columns > level).sum(axis=1) - (window > level).sum(axis=1) for level in (SAME, UNSEEN))
    chance = np.minimum(_HOT_SPOT * (changed + 0.5) / (seen + 1), 0.7)[:, None]
    genes = _gene_numbers(reference)[clones.hits["v"]][:, None]
    suspect = np.zeros(window.shape, bool)
    for share in _PRIMER_SHARES:
        evidence = np.where(window > SAME, np.log(1 + share * (1 - chance) / chance), np.log(1 - share))
        evidence[window == UNSEEN] = 0
        for groups in (places, genes * columns.shape[1] + places):
            suspect |= np.bincount(groups.ravel(), evidence.ravel())[groups] > _PRIMER_EVIDENCE
    offsets = np.nonzero(suspect & (window > SAME))[1]
    return max(_USUAL_PRIMER, int(np.quantile(offsets, 0.99)) + 1) if len(offsets) else 0
