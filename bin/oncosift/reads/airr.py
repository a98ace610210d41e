"""Turn alignments into the columns of an AIRR rearrangement table."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from oncosift.reads.mutations import Comparison, compare
from oncosift.reads.packed import Alignments, Reads, gather, text
from oncosift.reads.protein import translate
from oncosift.reads.reference import Reference, Segment
from oncosift.reads.sites import write_sites

_TEXT = pa.large_string()


def airr_rows(found: Alignments, reference: Reference) -> dict[str, pa.Array]:
    """Columns for sequences that have a V. ``sequence`` runs from V to J; positions in it are 1-based."""
    hits, compared = found.hits, compare(found, reference)
    everywhere, joined = np.ones(len(hits), bool), hits["j"] >= 0
    sequence = text(Reads(compared.letters, compared.offsets), everywhere)
    germline = text(Reads(compared.germline, compared.offsets), everywhere)
    segments = {"v": reference.v, "d": reference.d, "j": reference.j, "c": reference.c}
    cigars = {f"{name}_cigar": _cigars(hits, name, np.diff(compared.offsets)) for name in "vdj"}
    gapless = {"sequence_alignment": sequence, "germline_alignment": germline, **cigars}
    has_cdr = (compared.bounds[:, [1, 3]] >= 0) & (compared.bounds[:, [2, 4]] >= 0)
    rows, distances = np.nonzero(compared.sites)
    sites = write_sites(rows, distances, compared.sites[rows, distances] > 1, len(hits))
    return {
        "sequence": sequence,
        "rev_comp": pa.array(hits["reversed"] == 1),
        **{name: pa.array(flags, mask=~joined) for name, flags in _productivity(hits, compared).items()},
        "locus": pa.repeat(pa.scalar(reference.germline.locus, _TEXT), len(hits)),
        **{
            f"{name}_call": _calls(found.ties, segment, reference.names) for name, segment in segments.items()
        },
        **_regions(hits, compared),
        **_with_gaps(gapless, hits, reference),
        **_positions(hits),
        "v_identity": pa.array(compared.identity),
        "mut_fr": pa.array(compared.substitutions[:, 0]),
        "mut_cdr": pa.array(compared.substitutions[:, 1], mask=~has_cdr.any(axis=1)),
        "mut_sites": sites.cast(_TEXT),
        "v_covered": pa.array(compared.covered),
    }


def measure(found: Alignments, reference: Reference) -> tuple[np.ndarray, np.ndarray]:
    """Only the ``productive`` and ``v_identity`` columns, for sequences that have a V and a J."""
    compared = compare(found, reference)
    return _productivity(found.hits, compared)["productive"], compared.identity


def _productivity(hits: np.ndarray, compared: Comparison) -> dict[str, np.ndarray]:
    """Productive means in frame through V and into J, with no stop codon past any primer."""
    net_gap = _net_gaps(hits)
    v_frame = np.where(
        hits["v_anchor"] >= 0, hits["v_anchor"] - hits["v_start"] - net_gap, -hits["v_germline_start"]
    )
    skip = hits["primer"] + (v_frame - hits["primer"]) % 3
    protein = translate(
        compared.letters, compared.offsets[:-1] + skip, np.maximum(np.diff(compared.offsets) - skip, 0)
    )
    stop = np.diff(np.searchsorted(np.flatnonzero(protein.bases == ord("*")), protein.offsets)) > 0
    in_frame, shifted = (hits["j_anchor"] - hits["v_anchor"]) % 3 == 0, net_gap % 3 != 0
    return {
        "productive": in_frame & ~shifted & ~stop,
        "vj_in_frame": in_frame,
        "v_frameshift": shifted,
        "stop_codon": stop,
    }


def _net_gaps(hits: np.ndarray) -> np.ndarray:
    """Bases inserted in V less bases deleted."""
    return hits["gap_size"].sum(axis=1, where=np.arange(hits["gap_size"].shape[1]) < hits["gaps"][:, None])


def _calls(ties: np.ndarray, segment: Segment, names: tuple[str, ...]) -> pa.Array:
    """The names of the tied alleles, spelt out once for each different set."""
    own = slice(segment.first_tie, segment.first_tie + len(segment.start))
    if not len(segment.start):
        return pa.nulls(len(ties), _TEXT)
    bits = np.zeros(8 * ties.shape[1], bool)
    bits[own] = True
    rows = pa.py_buffer(ties & np.packbits(bits, bitorder="little"))
    sets = pa.FixedSizeBinaryArray.from_buffers(
        pa.binary(ties.shape[1]), len(ties), [None, rows]
    ).dictionary_encode()
    members = np.frombuffer(b"".join(sets.dictionary.to_pylist()), np.uint8).reshape(-1, ties.shape[1])
    spelt: list[dict[str, None]] = [{} for _ in members]
    for row, allele in np.argwhere(np.unpackbits(members, axis=1, bitorder="little")).tolist():
        spelt[row][names[allele]] = None
    return pa.array([",".join(alleles) or None for alleles in spelt], _TEXT).take(sets.indices)


def _regions(hits: np.ndarray, compared: Comparison) -> dict[str, pa.Array]:
    joined, bounds = hits["j"] >= 0, compared.bounds
    first, last = hits["v_anchor"] - hits["v_start"], hits["j_anchor"] - hits["v_start"]
    spans: dict[str, tuple[Any, Any, Any]] = {
        "junction": (first, last + 3, joined),
        "cdr1": (bounds[:, 1], bounds[:, 2], (bounds[:, 1:3] >= 0).all(axis=1)),
        "cdr2": (bounds[:, 3], bounds[:, 4], (bounds[:, 3:5] >= 0).all(axis=1)),
        "cdr3": (first + 3, last, joined),
    }
    columns = {"junction_length": pa.array(last + 3 - first, pa.int64(), mask=~joined)}
    for name, (start, end, present) in spans.items():
        stretches = (compared.letters, compared.offsets[:-1] + start * present, (end - start) * present)
        columns |= {
            name: text(gather(*stretches), present),
            f"{name}_aa": text(translate(*stretches), present),
        }
    return columns


def _positions(hits: np.ndarray) -> dict[str, pa.Array]:
    columns: dict[str, pa.Array] = {}
    for name in "vdj":
        start, end, in_germline = (hits[f"{name}_{place}"] for place in ("start", "end", "germline_start"))
        places = {
            "sequence_start": start - hits["v_start"] + 1,
            "sequence_end": end - hits["v_start"],
            "germline_start": in_germline + 1,
            "germline_end": in_germline + end - start - (_net_gaps(hits) if name == "v" else 0),
        }
        columns |= {
            f"{name}_{place}": pa.array(at, pa.int64(), mask=hits[name] < 0) for place, at in places.items()
        }
    return columns


def _cigars(hits: np.ndarray, name: str, lengths: np.ndarray) -> pa.Array:
    """One segment's CIGARs as if without gaps, spelt out once for each different one."""
    start, end = (hits[f"{name}_{place}"].astype(np.int64) - hits["v_start"] for place in ("start", "end"))
    sizes = np.column_stack([start, hits[f"{name}_germline_start"], end - start, lengths - end])
    parts = []
    for size, operation in zip((sizes * (hits[name] >= 0)[:, None]).T, "SNMS", strict=True):
        spelt = ["", *(f"{count}{operation}" for count in range(1, size.max(initial=0) + 1))]
        parts.append(pa.array(spelt, _TEXT).take(size))
    return pc.if_else(hits[name] >= 0, pc.binary_join_element_wise(*parts, pa.scalar("", _TEXT)), None)


def _with_gaps(columns: dict[str, pa.Array], hits: np.ndarray, reference: Reference) -> dict[str, pa.Array]:
    """Write the indels of the few sequences that have them into the alignments and the V CIGAR."""
    gapped = hits["gaps"] > 0
    if not gapped.any():
        return columns
    names = ("sequence_alignment", "germline_alignment", "v_cigar")
    rows = zip(hits[gapped], *(columns[name].filter(gapped).to_pylist() for name in names[:2]), strict=True)
    redone = [
        _gapped_row(hit, ours, theirs, reference.germline.v[hit["v"]].sequence) for hit, ours, theirs in rows
    ]
    return columns | {
        name: pc.replace_with_mask(columns[name], gapped, pa.array(values, _TEXT))
        for name, values in zip(names, zip(*redone, strict=True), strict=True)
    }


def _gapped_row(hit: np.void, sequence: str, germline: str, allele: str) -> tuple[str, str, str]:
    at, position = 0, int(hit["v_germline_start"])
    ours, theirs, cigar = "", "", f"{position}N" if position else ""
    for gap_at, size in zip(hit["gap_at"][: hit["gaps"]].tolist(), hit["gap_size"].tolist(), strict=False):
        run, inserted, deleted = gap_at - position, max(size, 0), max(-size, 0)
        ours += sequence[at : at + run + inserted] + "-" * deleted
        theirs += allele[position : gap_at + deleted] + "-" * inserted
        cigar += (f"{run}M" if run else "") + (f"{inserted}I" if inserted else f"{deleted}D")
        at, position = at + run + inserted, gap_at + deleted
    v_length = int(hit["v_end"] - hit["v_start"])
    cigar += f"{v_length - at}M" + (f"{len(sequence) - v_length}S" if len(sequence) > v_length else "")
    return ours + sequence[at:], theirs + germline[at:], cigar
