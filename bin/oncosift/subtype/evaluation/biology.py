"""What sets the subtypes apart, and which single features go with survival."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import stats

from oncosift.settings.subtype import Assessment
from oncosift.stats.constants import Z_95
from oncosift.stats.cox_screen import cox_screen
from oncosift.stats.survival import Survival
from oncosift.subtype.evaluation.findings import table
from oncosift.subtype.evaluation.labels import REST, display_names
from oncosift.subtype.records import subtype_names

NO_OVERLAP = "no feature of a gene set is higher in any subtype"
LEAST_STANDARDISED_DIFFERENCE = 1.0  # stands in for the fold change when the logarithm's base is unknown


def prognostic(
    values: pd.DataFrame, symbols: pd.Series, survival: Survival, in_log2: bool = True
) -> pd.DataFrame:
    """The Cox screen of features x samples: per doubling if ``in_log2``, else per standard deviation."""
    if not survival.events:
        return table("prognostic", [])
    fit = cox_screen(values.to_numpy().T, survival)
    step = 1 if in_log2 else values.std(axis="columns").to_numpy()
    with np.errstate(over="ignore"):
        ratio, low, high = np.exp(step * (fit.coef + Z_95 * fit.se * np.array([[0], [-1], [1]])))
    found = _named(symbols).assign(
        hazard_ratio=ratio,
        ci_low=low,
        ci_high=high,
        p_value=fit.p_value,
        fdr=np.where(fit.diverged, np.nan, stats.false_discovery_control(np.nan_to_num(fit.p_value, nan=1))),
        logrank_p=2 * stats.norm.sf(np.abs(fit.score_z)),
        diverged=fit.diverged,
        per="doubling" if in_log2 else "standard deviation",
    )
    return table("prognostic", found.sort_values("p_value", kind="stable"))


def differential(
    values: pd.DataFrame,
    symbols: pd.Series,
    subtype: np.ndarray,
    settings: Assessment,
    in_log2: bool = True,
    known: Sequence[str] = (),
) -> pd.DataFrame:
    """Mann-Whitney tests of features x samples: S2 against S1, or each subtype against the rest.

    Unless the values are ``in_log2``, a difference is measured by the features' pooled standard deviation.
    That cancels the logarithm's base, and keeps the order that the fold changes would have.
    """
    matrix, present = values.to_numpy(dtype=float), np.unique(subtype).tolist()
    varies = np.ptp(matrix, axis=1) > 0
    spread = np.sqrt(matrix.var(axis=1, ddof=1).mean())
    least = np.log2(settings.fold_change) if in_log2 else LEAST_STANDARDISED_DIFFERENCE * spread
    found, names = [], subtype_names(present[-1] + 1, known)
    for label in present if len(present) > 2 else present[1:]:
        name, against = names[label], REST if len(present) > 2 else names[present[0]]
        own, others = matrix[:, subtype == label], matrix[:, subtype != label]
        p_value = np.ones(len(matrix))
        p_value[varies] = stats.mannwhitneyu(own[varies], others[varies], axis=1, method="asymptotic").pvalue
        change, fdr = own.mean(axis=1) - others.mean(axis=1), stats.false_discovery_control(p_value)
        differs = (fdr < settings.fdr) & (np.abs(change) > least)
        rows = _named(symbols).assign(subtype=name, against=against, p_value=p_value)
        rows = rows.assign(
            log2_fold_change=change if in_log2 else np.nan, standardised_difference=change / spread
        )
        rows = rows.assign(fdr=fdr, higher_in=pd.Series(np.where(change > 0, name, against)).where(differs))
        found.append(rows.sort_values("p_value", kind="stable"))
    return table("differential", pd.concat(found) if found else [])


def enrichment(
    differences: pd.DataFrame, gene_sets: Mapping[str, Sequence[str]] | None, settings: Assessment
) -> tuple[pd.DataFrame, str | None]:
    """Hypergeometric tests of the genes that are higher in each subtype, among all that were measured.

    Every set of a fit size counts towards the false discovery rate, but only those with a hit are listed.
    Returns the table, and the reason if it is empty.
    """
    genes = display_names(differences).str.upper()
    measured = set(genes)
    tested = measured_sets(measured, gene_sets or {}, settings)
    if not tested:
        return table("enrichment", []), no_set_fits(gene_sets, settings)
    sizes = np.array([len(own) for own in tested.values()])
    found = []
    for name, higher in genes.groupby(differences["higher_in"].where(differences["higher_in"] != REST)):
        hits = set(higher)
        shared = [sorted(own & hits) for own in tested.values()]
        overlap = np.array([len(own) for own in shared])
        p_value = stats.hypergeom.sf(overlap - 1, len(measured), sizes, len(hits)).clip(0, 1)
        rows = pd.DataFrame({"gene_set": list(tested), "overlap": overlap, "set_size": sizes}).assign(
            subtype=name,
            fold_enrichment=overlap / sizes * len(measured) / len(hits),
            p_value=p_value,
            fdr=stats.false_discovery_control(p_value),
            genes=[", ".join(own) for own in shared],
        )
        if overlap.any():
            found.append(rows[overlap > 0].sort_values(["p_value", "gene_set"]))
    if not found:
        return table("enrichment", []), NO_OVERLAP
    return table("enrichment", pd.concat(found)), None


def measured_sets(
    measured: set[str], gene_sets: Mapping[str, Sequence[str]], settings: Assessment
) -> dict[str, set[str]]:
    """The ``measured`` genes, in upper case, of each set that has a fit number of them."""
    members = {name: measured.intersection(map(str.upper, listed)) for name, listed in gene_sets.items()}
    return {
        name: own
        for name, own in members.items()
        if settings.min_gene_set <= len(own) <= settings.max_gene_set
    }


def no_set_fits(gene_sets: Mapping[str, Sequence[str]] | None, settings: Assessment) -> str:
    """Why no set was tested."""
    if gene_sets is None:
        return "no gene sets were given (--gene_sets)"
    return (
        f"no gene set has {settings.min_gene_set} to {settings.max_gene_set} of the measured features. "
        "If their ids are not gene symbols, give --feature_symbols"
    )


def _named(symbols: pd.Series) -> pd.DataFrame:
    return pd.DataFrame({"feature": symbols.index, "symbol": symbols.to_numpy()})
