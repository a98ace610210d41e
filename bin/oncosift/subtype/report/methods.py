"""The methods paragraph, which tells only of the steps that the run took."""

from collections.abc import Iterator
from itertools import chain

import pandas as pd

from oncosift.formatting import counted, listed
from oncosift.settings.base import parse_selection
from oncosift.settings.parameters import SubtypeSettings
from oncosift.subtype.evaluation import reproduction
from oncosift.subtype.evaluation.biology import LEAST_STANDARDISED_DIFFERENCE
from oncosift.subtype.evaluation.findings import Findings
from oncosift.subtype.evaluation.labels import CLASSIFIER_NAMES, SET_NAMES, months
from oncosift.subtype.evaluation.layers import METHOD as LAYER_METHOD
from oncosift.subtype.evaluation.pathways import pathway_methods
from oncosift.subtype.evaluation.prognosis import FEW_EXPECTED
from oncosift.subtype.report.panel_section import PANEL_METHODS
from oncosift.subtype.report.risk_section import risk_methods
from oncosift.version import __version__

_SCALES = {
    "linear": "Values were log2-transformed",
    "counts": "Counts were normalised for library size and log2-transformed, with zeros kept",
    "log": "Values were taken as logarithms of an unknown base",
    "log2": "Values were given on a log2 scale",
    "log10": "Values were converted from log10 to log2",
    "ln": "Values were converted from natural logarithms to log2",
}


def methods(findings: Findings, settings: SubtypeSettings) -> list[str]:
    parts = (
        _subtypes(findings, settings),
        _classifier(findings, settings),
        chain(_prognosis(findings, settings), _adjusted(findings), risk_methods(findings)),
        _biology(findings, settings),
    )
    return [" ".join(sentences) for sentences in parts]


def _subtypes(findings: Findings, settings: SubtypeSettings) -> Iterator[str]:
    context = findings.context
    yield f"Data were analysed with oncosift {__version__} ({settings.preset} preset, seed {settings.seed})."
    if settings.subset and parse_selection(settings.subset)[0] in context["clinical_columns"]:
        yield f"Only samples with {settings.subset} were included."
    count = context["centred_batches"]
    batches = f", as were {count} levels of {context['batch_column']}" if count > 1 else ""
    yield f"{_SCALES[context['inputs']['expression']['scale']]}, and each sample was centred{batches}."
    if context["has_gaps"]:
        yield "Gaps were imputed."
    if findings.summary["layers"]:
        yield LAYER_METHOD
    if column := findings.summary["subtypes_column"]:
        yield f"The subtypes were taken from the clinical column {column}."
    else:
        yield from _discovery(findings, settings)


def _discovery(findings: Findings, settings: SubtypeSettings) -> Iterator[str]:
    context, tried = findings.context, findings.cdf["k"]
    complete = " near-complete ones" * (
        findings.summary["near_complete"] or settings.near_complete == "always"
    )
    yield (
        f"Of the {context['features']:,} features detected in at least {100 * settings.min_detected:g}% of "
        f"discovery samples, {context['clustered_features']:,}{complete} were used to find subtypes."
    )
    yield "Features were " + ("scaled to z-scores." if settings.feature_scaling == "z" else "not rescaled.")
    yield context["method"]
    if settings.sample_distance == "adaptive" and not context["saw_survival"]:
        is_separate = findings.summary["separate_clusters"] == findings.summary["k"]
        yield f"Samples were compared by {'Mahalanobis' if is_separate else 'angular'} distance."
    cut = "k-means on its rows" if settings.final_labels == "kmeans" else "average linkage"
    yield (
        f"Consensus k-means clustering drew {settings.resamples:,} resamples of "
        f"{100 * settings.resample_share:g}% of the samples for k = {tried.min()} to {tried.max()}, and the "
        f"consensus matrix was cut by {cut}."
    )
    yield context["k_reason"]
    yield (
        "Separate clusters were sought among the leading principal components, and tested for a valley in "
        "the density of held-out samples between them."
    )


def _classifier(findings: Findings, settings: SubtypeSettings) -> Iterator[str]:
    rule = (
        "that best separated the subtypes"
        if settings.markers == "subtype"
        else "from a univariate Cox screen"
    )
    kinds = listed(CLASSIFIER_NAMES[name] for name in findings.classifiers["classifier"])
    held_back = int((findings.assignments["part"] == "test").sum())
    tested = f", and tested on {counted(held_back, 'discovery sample')} set aside for that" * bool(
        findings.classifiers["test_auc"].count()
    )
    yield (
        f"Classifiers ({kinds}) were trained on the z-scores of {len(findings.markers)} markers {rule}, "
        f"tuned by grid search with cross-validation in up to {settings.cv_folds} folds{tested}."
    )
    if settings.candidates:
        yield "Markers, and the features of the risk score, were limited to a list of candidates."
    yield PANEL_METHODS
    if kind := findings.context["validation_kind"]:
        which = f"the samples with {settings.validation}" if kind == "split" else "a second cohort"
        yield (
            f"The {CLASSIFIER_NAMES[findings.summary['classifier']]} then assigned subtypes to {which}, for "
            "validation."
        )
        if not findings.summary["reproduction"]["reason"]:
            yield reproduction.METHOD


def _prognosis(findings: Findings, settings: SubtypeSettings) -> Iterator[str]:
    tests = findings.summary["prognosis"]
    if not any(test["events"] for test in tests.values()):
        yield "There were no events, so survival was not compared."
        return
    compared = any(pd.notna(test["p_value"]) for name, test in tests.items() if name != "heldout")
    test = ", and compared by the log-rank test" if compared else ""
    yield f"Survival was estimated by the Kaplan-Meier method, with log-log intervals{test}."
    if small := [SET_NAMES[name] for name, test in tests.items() if test.get("permutation_variance")]:
        yield (
            f"In {listed(small)}, where a subtype expected under {FEW_EXPECTED} events, that test also had "
            "to pass with the permutation variance."
        )
    if pd.notna(tests["heldout"]["p_value"]):
        yield (
            f"For held-out prognosis the analysis was repeated in {settings.heldout_folds} folds; the pooled "
            "calls were tested by a one-sided log-rank trend test, with its variance doubled because folds "
            "share patients."
        )
    if findings.context["saw_survival"]:
        yield (
            "As survival guided the embedding, held-out calls replaced the clusters in all survival analyses."
        )
    estimated = findings.survival.dropna(subset="hazard_ratio")
    if len(estimated):
        yield "Hazard ratios come from Cox models with Efron's rule for ties."
    if findings.summary["k"] > 2 and (estimated["set"] == "discovery").any():
        yield (
            "As survival ordered the subtypes, intervals between them in the discovery set are simultaneous "
            "over all pairs (Tukey's method)."
        )


def _adjusted(findings: Findings) -> Iterator[str]:
    summary = findings.summary
    for name, test in summary["added_value"].items():
        if pd.notna(test["p_value"]):
            yield (
                f"In {SET_NAMES[name]}, the subtype's value beyond {listed(test['adjusted_for'])} was "
                f"assessed by a score test in the {counted(test['n'], 'patient')} with complete covariates."
            )
    if any(pd.notna(test["subtype_hazards_p"]) for test in summary["added_value"].values()):
        yield "Proportional hazards were checked by Grambsch and Therneau's test."
    fitted = {name: found for name, found in summary["treatment"].items() if pd.notna(found["hazard_ratio"])}
    for name, found in fitted.items():
        adjusted = (
            f"adjusted for {listed(found['adjusted_for'])}" if found["adjusted_for"] else "without adjustment"
        )
        interaction = " and the score test of their interaction with subtype" * pd.notna(
            found["interaction_p"]
        )
        yield (
            f"In {SET_NAMES[name]}, treatment effects{interaction} come from a Cox model of "
            f"{counted(found['n'], 'patient')}, stratified by subtype, {adjusted}."
        )
    if fitted and summary["landmark_months"]:
        yield (
            "The treatment analyses included only patients still followed after a landmark of "
            f"{months(summary['landmark_months'])}."
        )


def _biology(findings: Findings, settings: SubtypeSettings) -> Iterator[str]:
    size = (
        f"ratio of geometric means > {settings.fold_change:g}"
        if findings.context["in_log2"]
        else f"difference of means > {LEAST_STANDARDISED_DIFFERENCE:g} standard deviation, pooled over "
        "features"
    )
    yield (
        "Differential features were found by Mann-Whitney tests with Benjamini-Hochberg correction (false "
        f"discovery rate < {settings.fdr:g}, {size})."
    )
    yield from pathway_methods(findings.summary["pathways"], settings)
