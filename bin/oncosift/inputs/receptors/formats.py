"""The clone-table formats: each says which of its columns hold which field.

Headings are compared without case or punctuation, and of several the first that the file has is used.
The fields are AIRR's, and ``adapt`` turns what is peculiar to a format into them.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from oncosift.inputs.receptors import mutations
from oncosift.inputs.receptors.translation import completed, translate
from oncosift.inputs.tables.columns import mask, matches, only, present
from oncosift.inputs.tables.headings import key


class Fields(dict[str, pa.Array]):
    """A block of rows by field. A field that the file lacks is all missing."""

    @property
    def rows(self) -> int:
        return len(next(iter(self.values())))

    def __missing__(self, field: str) -> pa.Array:
        return pa.nulls(self.rows, pa.string())

    def where(self, keep: np.ndarray) -> "Fields":
        return self if keep.all() else Fields({field: cells.filter(keep) for field, cells in self.items()})


@dataclass(frozen=True)
class CloneFormat:
    """A header is of this format if it has a heading for each field in ``marks``.

    ``counts`` gives each count heading's unit, best first. Alternative headings are separated by spaces.
    """

    name: str
    marks: tuple[str, ...]
    fields: Mapping[str, str]
    counts: Mapping[str, str]
    adapt: Callable[[Fields], Fields] = lambda fields: fields

    def fits(self, keys: Collection[str]) -> bool:
        return all(any(key(name) in keys for name in self.fields[mark].split()) for mark in self.marks)


def _same(names: str) -> dict[str, str]:
    return {name: name for name in names.split()}


def _adapt_mixcr(fields: Fields) -> Fields:
    if "v_alignment" in fields and "points" in fields:
        is_long = ~matches(fields["points"], "^(:{9}|[^,]*,)")
        pairs = zip(
            *(fields[name].filter(is_long).to_pylist() for name in ("v_alignment", "points")), strict=True
        )
        found = pa.Table.from_pylist([mutations.from_mixcr(*pair) for pair in pairs], mutations.MIXCR_FIELDS)
        places = pa.array(np.cumsum(is_long) - 1, mask=~is_long)
        fields |= {name: found[name].combine_chunks().take(places) for name in found.column_names}
    broken = [
        matches(fields[f"{name}_aa"], r"^[A-Z]*[*_]") for name in ("fwr1", "cdr1", "fwr2", "cdr2", "fwr3")
    ]
    fields["stop_codon"] = pa.array(np.where(np.any(broken, axis=0), "T", "F"))
    # Lower case marks what MiXCR copied from the germline, and a comma parts two pieces of a sequence.
    for name in ("cdr1", "cdr2", "cdr1_aa", "cdr2_aa", "sequence"):
        fields[name] = only(fields[name], ~matches(fields[name], "[a-z,]"))
    return fields


_10X_PARTS = ("fwr1_nt", "cdr1_nt", "fwr2_nt", "cdr2_nt", "fwr3_nt", "junction", "fwr4_nt")


def _adapt_10x(fields: Fields) -> Fields:
    """Cell Ranger's CDR1 and CDR2 are not IMGT's, so only the whole sequence is taken from its regions."""
    fields["sequence"] = pc.binary_join_element_wise(*(fields[part] for part in _10X_PARTS), "")
    return fields


def _adapt_trust4_cells(fields: Fields) -> Fields:
    """A row is a cell, with two chains each packed as ``V,D,J,C,cdr3_nt,cdr3_aa,reads,contig,...``."""
    chains = pa.concat_arrays([fields["chain1"], fields["chain2"]])
    is_chain = matches(chains, "^([^,]*,){7}")
    parts = pc.split_pattern(chains.filter(is_chain), ",")
    places = {"v_call": 0, "j_call": 2, "c_call": 3, "junction": 4, "junction_aa": 5, "sequence_id": 7}
    rows = {name: pa.concat_arrays([fields[name]] * 2).filter(is_chain) for name in ("cell_id", "count")}
    return Fields(rows | {name: pc.list_element(parts, at) for name, at in places.items()})


def _adapt_immunoseq(fields: Fields) -> Fields:
    """The junction is cut from the read, which in early assays ends inside it, in the J gene.

    An unresolved gene is the first of its ties, or else its family, or else the first of its tied families.
    """
    for call in ("v_call", "j_call"):
        choices = [fields[call], fields[call + "_gene"], fields[call + "_ties"]]
        genes = [only(choice, matches(choice, "-")) for choice in choices]
        fields[call] = pc.coalesce(
            *genes, fields[call], fields[call + "_family"], fields[call + "_family_ties"]
        )
    cuts = zip(*(fields[name].to_pylist() for name in ("sequence", "start", "length")), strict=True)
    cut = pa.array(
        [
            read[int(start) : int(start) + int(length)].upper()
            if read and start and length and start.isdecimal() and length.isdecimal()
            else None
            for read, start, length in cuts
        ],
        pa.string(),
    )
    junction = pc.coalesce(fields["junction"], cut)
    protein = fields["junction_aa"]
    is_whole = mask(pc.equal(translate(junction), protein)) & matches(junction, "^[ACGT]+$")
    partial = present(junction) & present(protein) & ~is_whole
    rows = (
        cells.filter(partial).to_pylist()
        for cells in (junction, protein, fields["sequence"], fields["start"])
    )
    filled = pa.array(map(_immunoseq_junction, *rows), pa.string())
    fields["junction"] = pc.replace_with_mask(junction, pa.array(partial), filled)
    return fields


_SHIFTS = sorted(range(-9, 10), key=abs)


def _immunoseq_junction(cut: str, protein: str, read: str | None, start: str | None) -> str | None:
    """Where the V gene is unresolved, the stated start may be a few bases off."""
    cuts = [cut]
    if read and start and start.isdecimal():
        cuts += [read[max(int(start) + shift, 0) :][: 3 * len(protein)] for shift in _SHIFTS]
    return next(filter(None, (completed(dna.upper(), protein) for dna in cuts)), None)


_SAMPLE = "sample_id sample sample_name repertoire_id orig.ident library_id library"
_SHARED = _same("sequence_id v_call j_call junction junction_aa locus")
_SHAZAM = _same("mu_count_fwr_r mu_count_fwr_s mu_count_cdr_r mu_count_cdr_s")

CHANGEO = CloneFormat(
    "Change-O",
    marks=("v_call", "j_call", "legacy"),
    fields=_SHARED
    | _SHAZAM
    | {
        "legacy": "SEQUENCE_IMGT SEQUENCE_INPUT DUPCOUNT CONSCOUNT FUNCTIONAL CLONE",
        "v_call": "V_CALL V_CALL_GENOTYPED",
        "sequence": "SEQUENCE_INPUT SEQUENCE_VDJ SEQUENCE",
        "sequence_alignment": "SEQUENCE_IMGT",
        "v_germline_start": "V_GERM_START_VDJ",
        "germline_alignment": "GERMLINE_IMGT GERMLINE_IMGT_D_MASK GERMLINE_IMGT_V_REGION",
        "c_call": "C_CALL ISOTYPE CREGION PRCONS",
        "productive": "FUNCTIONAL",
        "stop_codon": "STOP",
        "vj_in_frame": "IN_FRAME",
        "cdr1": "CDR1_IMGT",
        "cdr2": "CDR2_IMGT",
        "clone_id": "CLONE",
        "cell_id": "CELL CELL_ID",
        "sample": _SAMPLE,
    },
    counts={"UMICOUNT": "molecules", "DUPCOUNT": "reads", "CONSCOUNT": "reads"},
)

AIRR = CloneFormat(
    "AIRR",
    marks=("v_call", "j_call"),
    fields=_SHARED
    | _SHAZAM
    | _same("sequence sequence_alignment productive stop_codon vj_in_frame is_cell high_confidence")
    | _same("cdr1 cdr2 cdr3 cdr1_aa cdr2_aa cdr3_aa clone_id mut_fr mut_cdr count_unit")
    | _same("mut_sites v_covered v_germline_start v_sequence_start v_sequence_end")
    | _same("light_v_gene light_j_gene light_junction_aa light_sequence")
    | {
        "v_call": "v_call v_call_genotyped",
        "c_call": "c_call isotype",
        "germline_alignment": "germline_alignment germline_alignment_d_mask",
        "mut_total": "mut_total v_mutation_count mu_count",
        "cell_id": "cell_id cell_barcode cell",
        "sample": _SAMPLE,
    },
    counts=dict.fromkeys(("umi_count", "transcript_count", "molecule_count", "umis"), "molecules")
    | dict.fromkeys(("duplicate_count", "consensus_count", "Redundancy"), "reads")
    | dict.fromkeys(("count", "read_count", "reads", "clone_count", "copies"), "reads"),
)

MIXCR = CloneFormat(
    "MiXCR",
    marks=("v_call", "j_call"),
    fields={
        f"{gene.lower()}_call": f"all{gene}HitsWithScore all{gene}Hits best{gene}Hit best{gene}Gene "
        f"all{gene}Genes best{gene}HitWithScore"
        for gene in "VJC"
    }
    | {
        field + suffix: f"{kind}Seq{region} {kind}SeqImputed{region}"
        for field, region in {"junction": "CDR3", "cdr1": "CDR1", "cdr2": "CDR2"}.items()
        for suffix, kind in {"": "n", "_aa": "aa"}.items()
    }
    | {f"fwr{number}_aa": f"aaSeqFR{number} aaSeqImputedFR{number}" for number in "123"}
    | {
        "sequence_id": "cloneId",
        "sequence": "nSeqVDJRegion targetSequences clonalSequence clonalSequences",
        "v_alignment": "allVAlignments allVAlignment bestVAlignment",
        "points": "refPoints",
        "cell_id": "cellId tagValueCELL",
    },
    counts=dict.fromkeys(("uniqueMoleculeCount", "uniqueUMICount", "uniqueTagCountUMI"), "molecules")
    | dict.fromkeys(("readCount", "cloneCount"), "reads"),
    adapt=_adapt_mixcr,
)

TEN_X = CloneFormat(
    "10x contig annotations",
    marks=("cell_id", "v_call", "j_call", "junction_aa"),
    fields=_same("is_cell high_confidence productive " + " ".join(_10X_PARTS))
    | {
        "sample": f"{_SAMPLE} origin",
        "cell_id": "barcode",
        "sequence_id": "contig_id",
        "locus": "chain",
        "v_call": "v_gene",
        "j_call": "j_gene",
        "c_call": "c_gene",
        "junction": "cdr3_nt",
        "junction_aa": "cdr3",
    },
    counts={"umis": "molecules", "reads": "reads"},
    adapt=_adapt_10x,
)

_SHORT = {"junction": "cdr3nt", "junction_aa": "cdr3aa", "v_call": "v", "j_call": "j", "c_call": "c"}
TRUST4 = CloneFormat(
    "TRUST4", ("junction", "v_call", "sequence_id"), _SHORT | {"sequence_id": "cid"}, {"count": "reads"}
)
TRUST4_CELLS = CloneFormat(
    "TRUST4 barcode report",
    marks=("cell_id", "chain1", "chain2"),
    fields=_same("chain1 chain2") | {"cell_id": "barcode"},
    counts={},
    adapt=_adapt_trust4_cells,
)
VDJTOOLS = CloneFormat("VDJtools", ("junction_aa", "v_call", "j_call"), _SHORT, {"count": "reads"})

IMMUNOSEQ = CloneFormat(
    "immunoSEQ",
    marks=("junction_aa", "v_call"),
    fields={
        f"{gene}_call{suffix}": names.replace("@", gene)
        for gene in "vj"
        for suffix, names in {
            "": "@MaxResolved @_resolved @GeneName @_gene",
            "_gene": "@GeneName @_gene",
            "_ties": "@GeneNameTies @_gene_ties",
            "_family": "@FamilyName @_family",
            "_family_ties": "@FamilyTies @_family_ties",
        }.items()
    }
    | {
        "sequence": "nucleotide rearrangement",
        "junction": "cdr3_rearrangement",
        "junction_aa": "aminoAcid cdr3_amino_acid",
        "start": "vIndex",
        "length": "cdr3Length",
        "productive": "sequenceStatus frame_type",
        "mut_total": "vAlignSubstitutionCount v_shm_count",
        "sample": "sample_name",
    },
    counts=dict.fromkeys(("templates", "count (templates)", "count (templates/reads)"), "molecules")
    | dict.fromkeys(("count (reads)", "count", "reads", "seq_reads", "copy"), "reads")
    | {"estimatedNumberGenomes": "molecules"},
    adapt=_adapt_immunoseq,
)

# Any other table. --columns names the fields that do not have these headings.
PLAIN = CloneFormat(
    "plain table",
    marks=("junction_aa",),
    fields=_same("junction junction_aa v_call j_call c_call locus productive cell_id") | {"sample": _SAMPLE},
    counts=AIRR.counts,
)

FORMATS = (CHANGEO, AIRR, MIXCR, TEN_X, TRUST4, TRUST4_CELLS, VDJTOOLS, IMMUNOSEQ, PLAIN)


def recognise(headings: Collection[str]) -> CloneFormat | None:
    keys = {key(heading) for heading in headings}
    fitting = [form for form in FORMATS if form.fits(keys)]
    # Tables converted to AIRR often keep an old column or two.
    if CHANGEO in fitting and keys & {"sequencealignment", "duplicatecount", "cloneid", "productive"}:
        return AIRR
    return fitting[0] if fitting else None
