"""One name for a gene or isotype, however a tool spells it."""

import re
from collections.abc import Iterable

from oncosift.reads.germline import BUNDLED_LOCI, load_germline

_GENE = re.compile(r"(IG[HKL]|TR[ABGD])([VJ])([A-Z0-9_/()\-.]+)")
_ISOTYPE = re.compile(r"\b[HM]?IGH?([MDGAE])([1-4][ABC]?)?(?![0-9]|-\d)")
# Adaptive numbers even a family's only gene ("TCRBV13-01"); IMGT does so in these families alone.
_NUMBERED = re.compile(r"IG.V.*|TRBJ.*|TRBV([3-8]|1[0-2]|2[0-59])|TRAV([189]|12|13|26|38)")
_ALSO_DELTA = {"TRAV14": 4, "TRAV23": 6, "TRAV29": 5, "TRAV36": 7, "TRAV38-2": 8}


def gene_name(call: str, segment: str) -> str | None:
    """The first V or J gene of a call, without allele, score, species, padding or the D of a duplicate.

    >>> gene_name("Homsap IGHV3-23D*01 F", "V"), gene_name("IGHJ04-01*02", "J")
    ('IGHV3-23', 'IGHJ4')
    """
    call = call.upper()
    found = _GENE.search(re.sub(r"\([\d.,]+\)", "", call).replace("TCR", "TR"))
    if not found or found[2] != segment:
        return None
    is_adaptive = "TCR" in call or "-01" in found[3]
    name = re.sub(r"(?<!\d)0+(?=\d)", "", found[3])
    name = re.sub(r"[-/]?OR(\d+)[_-](\w+)", r"/OR\1-\2", name)
    name = re.sub(r"(?<=\d)D(?=$|-)", "", re.sub(r"[-/]?DV\d.*|/(?!OR).*|\..*", "", name))
    gene = found[1] + segment + name
    if is_adaptive and gene.endswith("-1") and not _NUMBERED.fullmatch(gene[:-2]):
        gene = gene[:-2]
    return f"{gene}/DV{_ALSO_DELTA[gene]}" if gene in _ALSO_DELTA else gene


def unknown_v_genes(genes: Iterable[str], locus: str | None) -> list[str]:
    """Those that the bundled human germline could list but does not. It has no orphons or bare families."""
    if locus not in BUNDLED_LOCI:
        return []
    known = {gene_name(allele.name, "V") for allele in load_germline(None, locus).v}
    return sorted(gene for gene in genes if gene not in known and "-" in gene and "/OR" not in gene)


def airr_call(call: str, segment: str) -> str | None:
    """A call as AIRR writes it: IMGT's names with their alleles, separated by commas."""
    names: dict[str, None] = {}
    for hit in re.split(r"[,;|]| or ", re.sub(r"\([\d.,]+\)", "", call)):
        if gene := gene_name(hit, segment):
            written = re.search(r"(IG[HKL]|TR[ABGD])[VJ][1-9][^\s*]*", hit)
            allele = re.search(r"\*(?!00)\w+", hit)
            names[(written[0] if written else gene) + (allele[0] if allele else "")] = None
    return ",".join(names) or None


def isotype_name(call: str) -> str | None:
    """``IGHG1`` or ``IGHM``; the class alone, ``IGHG``, where the call leaves the subclass open."""
    scores = re.findall(r"\(([\d.]+)\)", call)
    hits = _ISOTYPE.findall(call.upper())
    if len(scores) >= len(hits) > 1:
        hits = [hit for hit, score in zip(hits, scores, strict=False) if score == scores[0]]
    if len({kind for kind, _ in hits}) != 1:
        return None
    return "IGH" + hits[0][0] + (hits[0][1] if len(set(hits)) == 1 else "")
