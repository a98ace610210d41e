"""Substitutions in the framework (FR1-3, with the conserved cysteine) and in CDR1-2, from alignments."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from oncosift.inputs.tables.columns import flat, lengths, mask, only, present
from oncosift.reads.sites import NO_SITES, write_sites

# Where CDR1, FR2, CDR2, FR3 and CDR3 start in an IMGT-gapped sequence.
_IMGT = np.array([78, 114, 165, 195, 312])
_IS_BASE = np.isin(np.arange(256), list(b"ACGT"))
_MOST_MUTATED = 0.35  # Past this share of the V gene, two strings are not aligned to each other.
_LEAST_COVERED = 60
_WIDEST = 2_000
_MIXCR_MUTATION = re.compile(r"([SDI])[A-Z]?(\d+)")
MIXCR_FIELDS = pa.schema(
    dict.fromkeys(("mut_fr", "mut_cdr", "mut_total", "v_covered"), pa.float64()) | {"mut_sites": pa.string()}
)


def from_alignments(
    read: pa.Array, germline: pa.Array, cdr1: pa.Array, cdr2: pa.Array, junction: pa.Array
) -> dict[str, np.ndarray | pa.Array]:
    """The mutation counts, ``mut_sites``, ``v_covered``, and ``cdr1`` and ``cdr2`` if IMGT gaps place them.

    Without those gaps the regions are found in the read from the DNA given. NaN where a row cannot say.
    """
    size = lengths(read)
    has_gaps = mask(pc.match_substring(pc.utf8_slice_codeunits(germline, 27, 222), "..."))
    # Change-O's germline may end before or after the read, but its V gene is in register.
    has_gaps &= np.minimum(size, lengths(germline)) >= _IMGT[-1]
    is_plain = ~has_gaps & (size > 0) & (size == lengths(germline))
    bounds = np.where(has_gaps[:, None], _IMGT, -1)
    inserted = has_gaps & mask(pc.match_substring(germline, "-"))
    for row, text in _where(inserted, germline):
        bounds[row] = _columns(text, _IMGT.tolist(), "-")
    for row, *texts in _where(is_plain & present(junction), read, cdr1, cdr2, junction):
        bounds[row] = _found_bounds(*texts)
    bounds[bounds[:, -1] > np.minimum(size, lengths(germline))] = -1
    uncovered = size - lengths(pc.ascii_ltrim(read, ".-N"))
    framework, cdr, sites, span = _count(read, germline, bounds, uncovered)

    covered = bounds[:, -1] - uncovered
    is_known = (covered >= _LEAST_COVERED) & (framework + cdr <= _MOST_MUTATED * covered)
    is_split = is_known & (bounds[:, 0] >= 0) & (uncovered <= bounds[:, 0])
    placed = only(read, is_known & has_gaps & ~inserted)
    return {
        "mut_fr": np.where(is_split, framework, np.nan),
        "mut_cdr": np.where(is_split, cdr, np.nan),
        "mut_total": np.where(is_known, framework + cdr, np.nan),
        "mut_sites": only(sites, is_known),
        "v_covered": np.where(bounds[:, -1] > 0, span, np.nan),
        "cdr1": pc.utf8_slice_codeunits(only(placed, is_split), _IMGT[0], _IMGT[1]),
        "cdr2": pc.utf8_slice_codeunits(only(placed, uncovered <= _IMGT[2]), _IMGT[2], _IMGT[3]),
    }


def _where(chosen: np.ndarray, *columns: pa.Array) -> zip:
    return zip(
        np.flatnonzero(chosen), *(column.filter(chosen).to_pylist() for column in columns), strict=True
    )


def _columns(aligned: str, positions: list[int], gap: str) -> list[int]:
    """The columns of an alignment at which it has passed each number of characters that are not gaps."""
    for found in re.finditer(f"[{gap}]+", aligned):
        positions = [at + len(found[0]) if at > found.start() else at for at in positions]
    return positions


def _found_bounds(read: str, cdr1: str | None, cdr2: str | None, junction: str) -> list[int]:
    bases = read.replace("-", "").replace(".", "")
    end = bases.rfind(junction[:15])
    if end < 0:
        return [-1] * 5
    bounds = [-1] * 4
    if cdr1 and cdr2 and (first := bases.find(cdr1)) >= 0 and (second := bases.find(cdr2, first + 1)) >= 0:
        bounds = [first, first + len(cdr1), second, second + len(cdr2)]
    return _columns(read, [*bounds, end + 3], ".-") if len(bases) < len(read) else [*bounds, end + 3]


def _count(
    read: pa.Array, germline: pa.Array, bounds: np.ndarray, uncovered: np.ndarray
) -> tuple[np.ndarray, np.ndarray, pa.Array, np.ndarray]:
    """Substitutions in the framework and in CDRs, their sites, and the germline bases that are covered."""
    usable = bounds[:, -1] > 0
    width = int(bounds.max(initial=0))
    (ours, starts), (theirs, _) = (_same_width(only(text, usable), width) for text in (read, germline))
    differ = np.flatnonzero(ours != theirs)
    differ = differ[_IS_BASE[ours[differ]] & _IS_BASE[theirs[differ]]]
    rows = np.searchsorted(starts, differ, side="right") - 1
    region = ((differ - starts[rows])[:, None] >= bounds[rows]).sum(axis=1)
    by_region = np.bincount(rows * 6 + region, minlength=6 * len(read)).reshape(-1, 6)

    first = starts[: len(read)]
    ends = first + np.clip(bounds[:, -1], 0, _WIDEST)
    passed = np.zeros(len(theirs) + 1, np.int32)
    np.cumsum((theirs != ord(".")) & (theirs != ord("-")), out=passed[1:])
    in_v = region < 5
    distances = passed[ends[rows[in_v]]] - passed[differ[in_v]]
    sites = write_sites(rows[in_v], distances, region[in_v] % 2, len(read))
    span = passed[ends] - passed[np.minimum(first + uncovered, ends)]
    return by_region[:, [0, 2, 4]].sum(axis=1), by_region[:, [1, 3]].sum(axis=1), sites, span


def _same_width(text: pa.Array, width: int) -> tuple[np.ndarray, np.ndarray]:
    cut = pc.binary_slice(text.view(pa.binary()), 0, min(width, _WIDEST)).view(pa.string())
    return flat(pc.ascii_rpad(cut, min(width, _WIDEST), "."))


def from_mixcr(alignment: str | None, points: str | None) -> dict[str, float | str]:
    """Those of ``MIXCR_FIELDS`` that follow from MiXCR's best V alignment and its ``refPoints``.

    The alignment is ``germline from|to|length|read from|to|mutations|score``, with mutations at germline
    positions. The points are read positions, and the sixth to tenth are the starts of CDR1 to CDR3.
    """
    fields = (alignment or "").replace("\\", "").partition(";")[0].split("|")
    starts = (points or "").split(":")[5:10]
    if len(fields) != 7 or len(starts) < 5 or not all(text.isdecimal() for text in (*fields[:5], starts[4])):
        return {}
    bounds = [int(start) if start.isdecimal() else -1 for start in starts[:4]] + [int(starts[4]) + 3]
    if (covered := bounds[4] - int(fields[3])) < _LEAST_COVERED:
        return {"v_covered": max(covered, 0)}
    shift = int(fields[3]) - int(fields[0])
    sites, cdr = [], 0
    for kind, position in _MIXCR_MUTATION.findall(fields[5]):
        if kind != "S":
            shift += 1 if kind == "I" else -1
        elif (at := int(position) + shift) < bounds[4]:
            in_cdr = bounds[0] <= at < bounds[1] or bounds[2] <= at < bounds[3]
            sites.append(f"{bounds[4] - at}{'c' * in_cdr}")
            cdr += in_cdr
    split = {"mut_fr": len(sites) - cdr, "mut_cdr": cdr} if min(bounds) >= 0 else {}
    return {"mut_total": len(sites), "mut_sites": " ".join(sites) or NO_SITES, "v_covered": covered, **split}
