"""From the subtypes of a run to every table, figure's data and sentence about them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from oncosift.settings.base import parse_selection
from oncosift.settings.subtype import Assessment, EvaluateStage
from oncosift.subtype.evaluation import biology, figure_data
from oncosift.subtype.evaluation.findings import Findings, table
from oncosift.subtype.evaluation.questions import Answers
from oncosift.subtype.evaluation.risk import RiskAnswers, weights_table
from oncosift.subtype.evaluation.sets import Sets
from oncosift.subtype.model import SubtypeModel
from oncosift.subtype.normalisation import SMALLEST_BATCH
from oncosift.subtype.records import Prepared, Subtyping, subtype_name
from oncosift.subtype.verdict import verdict

_CURVE_COLUMNS = ["method", "set", "subtype", "arm"]


def evaluate(
    subtyping: Subtyping,
    settings: EvaluateStage,
    gene_sets: Mapping[str, Sequence[str]] | None,
    checksums: Mapping[str, str],
) -> Findings:
    prepared, main = subtyping.prepared, subtyping.clusters[0]
    sets = Sets(subtyping, settings)
    answers, discovery = Answers(sets, settings.seed), sets.discovery(main)
    values = figure_data.filled(prepared.expression[sets.ids("discovery")], prepared)
    symbols, in_log2 = prepared.features["symbol"], prepared.inputs["expression"]["scale"] != "log"

    tables = {name: table(name, rows) for name, rows in answers.rows.items()}
    tables["survival"] = tables["survival"].sort_values("set", kind="stable", ignore_index=True)
    risk, model = RiskAnswers(sets), SubtypeModel.from_saved(subtyping.classified.model)
    if model.risk and not np.isnan(risk.baseline):
        timed = replace(model.risk, horizon_years=float(settings.horizon), baseline=risk.baseline)
        model = replace(model, risk=timed)
    tables["assignments"] = _assignments(sets, risk.scores)
    tables["subtypes_by_k"] = _subtypes_by_k(sets)
    tables["risk_thirds"] = table("risk_thirds", risk.thirds)
    tables["risk_weights"] = weights_table(model.risk)
    tables["markers"] = _markers(subtyping)
    tables["prognostic"] = biology.prognostic(values, symbols, discovery.survival, in_log2)
    tables["differential"] = biology.differential(values, symbols, discovery.subtype, settings, in_log2)
    tables["enrichment"], why_no_enrichment = biology.enrichment(tables["differential"], gene_sets, settings)
    summary = _summary(subtyping, settings, answers.summary | {"risk": risk.summary})
    summary["verdict"] = verdict(summary, tables["treatment"], settings)

    components, shares = figure_data.first_components(prepared)
    site_column = prepared.batch_column or (
        parse_selection(settings.validation)[0] if settings.validation else None
    )
    site = prepared.columns[site_column] if site_column else prepared.samples["set"]
    samples = tables["assignments"].set_index("sample")[["part", "subtype"]].join(components)
    maps, map_labels = figure_data.consensus_maps(subtyping.clusters)
    return Findings(
        summary=summary,
        model=model.saved(),
        checksums=dict(checksums),
        context=_context(subtyping)
        | {
            "site_column": site_column,
            "in_log2": in_log2,
            "component_shares": shares,
            "why_no_enrichment": why_no_enrichment,
            "gene_sets_tested": why_no_enrichment in (None, biology.NO_OVERLAP),
        },
        curves=pd.concat(answers.curves or [pd.DataFrame(columns=_CURVE_COLUMNS)], ignore_index=True),
        risk_curves=pd.concat(risk.curves or [pd.DataFrame(columns=["set", "third"])], ignore_index=True),
        maps=maps,
        map_labels=map_labels,
        cdf=main.cdf,
        members=main.chosen,
        samples=samples.assign(site=figure_data.site_names(site), detected=prepared.samples["detected"]),
        roc=figure_data.roc_curves(subtyping.classified.probabilities, main.k),
        heat=figure_data.heat_maps(values, discovery.subtype, tables["markers"], tables["differential"]),
        heat_labels=np.sort(discovery.subtype),
        **tables,
    )


def _assignments(sets: Sets, scores: pd.DataFrame) -> pd.DataFrame:
    calls = sets.subtyping.classified.assignments
    heldout = pd.Series(sets.heldout(sets.subtyping.clusters[0]).subtype, sets.ids("heldout")).map(
        subtype_name
    )
    calls = calls.assign(
        subtype=calls["label"].map(subtype_name), heldout_subtype=calls["sample"].map(heldout)
    )
    return table("assignments", calls.join(scores, on="sample").sort_values(["set", "sample"]))


def _subtypes_by_k(sets: Sets) -> pd.DataFrame:
    """At the chosen k they are those of the assignments, whichever classifier the model has."""
    main, classified = sets.subtyping.clusters[0], sets.subtyping.classified
    called = classified.by_k[classified.by_k["sample"].isin(sets.ids("validation"))]
    rows = pd.concat([classified.assignments.assign(k=main.k), main.members, called])
    rows = rows.drop_duplicates(["sample", "k"])
    rows["set"] = rows["sample"].map(sets.subtyping.prepared.samples["set"])
    rows["subtype"] = rows["label"].map(subtype_name)
    return table("subtypes_by_k", rows.sort_values(["set", "sample", "k"]))


def _markers(subtyping: Subtyping) -> pd.DataFrame:
    markers, symbols = subtyping.classified.markers, subtyping.prepared.features["symbol"]
    named = markers.assign(symbol=markers["feature"].map(symbols), subtype=markers["label"].map(subtype_name))
    means = markers[[subtype_name(label) for label in range(subtyping.clusters[0].k)]]
    return table("markers", named).join(means.reset_index(drop=True).add_prefix("mean_z_"))


def _summary(subtyping: Subtyping, settings: Assessment, answers: dict[str, Any]) -> dict[str, Any]:
    main, tests = subtyping.clusters[0], answers["prognosis"]
    sizes = main.chosen["label"].value_counts().sort_index()
    return {
        "embedding": main.embedding,
        "k": main.k,
        "structure": subtyping.prepared.structure,
        "structure_p": subtyping.prepared.structure_p,
        "separate_clusters": subtyping.prepared.separate_clusters,
        "stability": main.stability,
        "logrank_p": tests.get("discovery", {}).get("p_value", np.nan),
        "heldout_p": tests["heldout"]["p_value"],
        "validation_logrank_p": tests.get("validation", {}).get("p_value", np.nan),
        "classifier": subtyping.classified.classifier,
        "classifier_chosen_on": subtyping.classified.chosen_on,
        "k_saw_survival": main.k_saw_survival,
        "subtype_sizes": {subtype_name(label): int(size) for label, size in sizes.items()},
        "confounded_by": [row.factor for row in main.confounding.itertuples() if row.follows],
        "near_complete": subtyping.prepared.near_complete,
        "horizon_years": float(settings.horizon),
        "landmark_months": float(settings.landmark),
        **answers,
    }


def _centred_batches(prepared: Prepared) -> int:
    """How many batches of the first cohort were large enough to be centred."""
    if prepared.batch_column not in prepared.columns:
        return 0
    first = (prepared.samples["set"] == "discovery") | (prepared.validation_kind == "split")
    return int((prepared.columns.loc[first, prepared.batch_column].value_counts() >= SMALLEST_BATCH).sum())


def _context(subtyping: Subtyping) -> dict[str, Any]:
    prepared, main = subtyping.prepared, subtyping.clusters[0]
    return {
        "inputs": prepared.inputs,
        "notes": prepared.notes,
        "classifier_notes": subtyping.classified.notes,
        "features": len(prepared.features),
        "clustered_features": int(prepared.features["clustered"].sum()),
        "has_gaps": bool(prepared.expression.isna().to_numpy().any()),
        "centred_batches": _centred_batches(prepared),
        "clinical_columns": list(prepared.columns),
        "batch_column": prepared.batch_column,
        "validation_kind": prepared.validation_kind,
        "method": main.method,
        "k_reason": main.k_reason,
        "saw_survival": main.saw_survival,
        "confounding": main.confounding.to_dict("records"),
    }
