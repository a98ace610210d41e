"""Which gene sets set the subtypes apart, and each sample's score for each set."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, stats

from oncosift.formatting import counted, listed
from oncosift.settings.subtype import Assessment
from oncosift.stats.gene_sets import compare_sets
from oncosift.subtype.evaluation.biology import enrichment, measured_sets, no_set_fits
from oncosift.subtype.evaluation.findings import table
from oncosift.subtype.evaluation.labels import display_names
from oncosift.subtype.records import subtype_names

RANK_COLUMNS = ["direction", "auc", "correlation"]
SAMPLE_COLUMNS = ["sample", "subtype"]
FEW_MATCHED = 0.5  # share of the features, or of the sets' genes if those are fewer
_EXAMPLES = 3
_SCORE_DECIMALS = 4


@dataclass(frozen=True)
class Pathways:
    """The users' two tables, complete as they are, and what goes in ``summary["pathways"]``."""

    enrichment: pd.DataFrame
    pathway_scores: pd.DataFrame
    summary: dict[str, Any]


def pathways(
    values: pd.DataFrame,
    symbols: pd.Series,
    subtype: np.ndarray,
    differential: pd.DataFrame,
    gene_sets: Mapping[str, Sequence[str]] | None,
    settings: Assessment,
    known: Sequence[str] = (),
) -> Pathways:
    """Test and score the gene sets in ``values``, which is features x samples with its gaps filled."""
    subtypes = subtype_names(subtype.max() + 1, known)
    names = display_names(pd.DataFrame({"feature": values.index, "symbol": symbols.to_numpy()}))
    genes = _gene_scores(values, names.str.upper().to_numpy()) if gene_sets else values.iloc[:0]
    measured = measured_sets(set(genes.index), gene_sets or {}, settings)
    tested = {name: sorted(own) for name, own in measured.items() if len(own) < len(genes)}
    members = _membership(tested, genes.index)
    if settings.pathway_test == "overlap":
        found, reason = enrichment(differential, gene_sets, settings)
    else:
        rows = (
            _ranked(genes, subtype, subtypes, tested, members, differential, settings.fdr) if tested else []
        )
        columns = [*table("enrichment", []), *RANK_COLUMNS]
        found = (pd.concat(rows, ignore_index=True) if rows else pd.DataFrame()).reindex(columns=columns)
        reason = None if rows else "there is only one subtype" if tested else no_set_fits(gene_sets, settings)

    means = (members @ genes.to_numpy()) / members.sum(axis=1)[:, None]
    scores = pd.DataFrame(means.T.round(_SCORE_DECIMALS), columns=[score_column(name) for name in tested])
    samples = pd.DataFrame({"sample": values.columns, "subtype": [subtypes[one] for one in subtype]})
    summary = {
        "test": settings.pathway_test,
        "fdr": settings.fdr,
        "gene_sets": len(gene_sets or {}),
        "tested": len(tested),
        "significant": found.loc[found["fdr"] < settings.fdr, "gene_set"].nunique(),
        **_matching(names, gene_sets or {}),
        "reason": reason,
    }
    return Pathways(found, samples.join(scores).iloc[: len(samples) if tested else 0], summary)


def score_column(gene_set: str) -> str:
    """The heading of a set's scores."""
    return f"{gene_set} (gene set)" if gene_set in SAMPLE_COLUMNS else gene_set


def matching_sentences(summary: Mapping[str, Any]) -> Iterator[str]:
    """How many features the gene sets name, and what to do if few."""
    yield (
        f"Of {counted(summary['features'], 'feature')}, {summary['matched_features']:,} matched the gene "
        f"sets, as {counted(summary['matched_genes'], 'gene')}. Of {counted(summary['gene_sets'], 'set')}, "
        f"{summary['tested']:,} had a number of measured genes that could be tested."
    )
    if summary["few_matched"]:
        yield (
            f"Names such as {listed(summary['unmatched_examples'])} are in no set. If they are accessions, "
            "antibodies or sites, give --feature_symbols a table of each feature and its gene symbol. "
            "Otherwise check that the gene sets use symbols of the same species."
        )


def pathway_methods(summary: Mapping[str, Any], settings: Assessment) -> Iterator[str]:
    """The sentences for the report's Methods."""
    if not summary["tested"]:
        return
    how = (
        "for over-representation by the hypergeometric test, with the measured genes as background"
        if summary["test"] == "overlap"
        else "by a two-sided rank-sum test of their genes' t statistics against those of all other measured "
        "genes, allowing for the correlation between genes within subtypes (after camera; Wu and Smyth, "
        "2012), with Benjamini-Hochberg correction"
    )
    sizes = f"{settings.min_gene_set} to {settings.max_gene_set}"
    yield f"Gene sets with {sizes} measured members were tested {how}."
    yield "A sample's pathway score was the mean z-score of the set's genes."


def _gene_scores(values: pd.DataFrame, genes: np.ndarray) -> pd.DataFrame:
    """The z-scores of the genes that vary. Several features of one gene are averaged, with equal weight."""

    def standardised(rows: pd.DataFrame) -> pd.DataFrame:
        rows = rows[np.ptp(rows.to_numpy(), axis=1) > 0]
        return rows.sub(rows.mean(axis="columns"), axis="index").div(rows.std(axis="columns"), axis="index")

    return standardised(standardised(values.astype(float).set_axis(genes)).groupby(level=0).mean())


def _membership(tested: Mapping[str, Sequence[str]], genes: pd.Index) -> sparse.csr_array:
    columns = genes.get_indexer(pd.Index([gene for own in tested.values() for gene in own]))
    starts = np.cumsum([0, *map(len, tested.values())])
    return sparse.csr_array((np.ones(len(columns)), columns, starts), shape=(len(tested), len(genes)))


def _ranked(
    genes: pd.DataFrame,
    subtype: np.ndarray,
    subtypes: Sequence[str],
    tested: Mapping[str, Sequence[str]],
    members: sparse.csr_array,
    differential: pd.DataFrame,
    fdr: float,
) -> list[pd.DataFrame]:
    """Each subtype's rows. Two subtypes are one comparison, so a set is listed where it is higher."""
    if len(np.unique(subtype)) < 2:
        return []
    correlation, tests = compare_sets(genes.to_numpy(), subtype, members)
    passed = differential[differential["fdr"] < fdr]
    found: list[pd.DataFrame] = []
    for label, test in tests.items():
        name, up = subtypes[label], test.auc > 0.5
        own = passed[(passed["subtype"] == name) | (passed["against"] == name)]
        is_higher = (own["standardised_difference"] > 0) == (own["subtype"] == name)
        moved = {side: set(display_names(own[is_higher == side]).str.upper()) for side in (True, False)}
        shared = [
            sorted(moved[side].intersection(one)) for side, one in zip(up, tested.values(), strict=True)
        ]
        rows = pd.DataFrame({"gene_set": list(tested), "set_size": [len(one) for one in tested.values()]})
        expected = rows["set_size"] * np.where(up, len(moved[True]), len(moved[False])) / len(genes)
        rows = rows.assign(
            subtype=name,
            overlap=[len(one) for one in shared],
            fold_enrichment=[len(one) for one in shared] / expected,
            p_value=test.p_value,
            fdr=stats.false_discovery_control(test.p_value),
            genes=[", ".join(one) or None for one in shared],
            direction=np.where(up, "higher", "lower"),
            auc=test.auc,
            correlation=correlation,
        )
        if len(tests) == 2:
            rows = rows[up if found else test.auc >= 0.5].assign(direction="higher")
        found.append(rows.sort_values(["p_value", "gene_set"]))
    return found


def _matching(names: pd.Series, gene_sets: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    known = {gene.upper() for own in gene_sets.values() for gene in own}
    matched = names.str.upper().isin(known)
    return {
        "features": len(names),
        "matched_features": int(matched.sum()),
        "matched_genes": names[matched].str.upper().nunique(),
        "few_matched": bool(matched.sum() < FEW_MATCHED * min(len(names), len(known))),
        "unmatched_examples": names[~matched].unique()[: _EXAMPLES if known else 0].tolist(),
    }
