"""The methods paragraph, which tells only of the steps that the run took."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

import pandas as pd

from oncosift import __version__
from oncosift.prose import counted, listed
from oncosift.settings.base import parse_selection
from oncosift.subtype.assessment.biology import LEAST_STANDARDISED_DIFFERENCE
from oncosift.subtype.assessment.prognosis import FEW_EXPECTED
from oncosift.subtype.assessment.record import Assessed
from oncosift.subtype.assessment.wording import CLASSIFIER_NAMES, SET_NAMES, months

Parameters = Mapping[str, Any]
_SCALES = {
    "linear": "Values were log2-transformed",
    "counts": "Counts were normalised for library size and log2-transformed, with zeros kept",
    "log": "Values were taken as logarithms of an unknown base",
    "log2": "Values were given on a log2 scale",
    "log10": "Values were converted from log10 to log2",
    "ln": "Values were converted from natural logarithms to log2",
}


def methods(assessed: Assessed, parameters: Parameters) -> list[str]:
    parts = (
        _subtypes(assessed, parameters),
        _classifier(assessed, parameters),
        chain(_prognosis(assessed, parameters), _adjusted(assessed)),
        _biology(assessed, parameters),
    )
    return [" ".join(sentences) for sentences in parts]


def _subtypes(assessed: Assessed, given: Parameters) -> Iterator[str]:
    context = assessed.context
    tried = assessed.cdf["k"]
    yield f"Data were analysed with oncosift {__version__} ({given['preset']} preset, seed {given['seed']})."
    if given["subset"] and parse_selection(given["subset"])[0] in context["clinical_columns"]:
        yield f"Only samples with {given['subset']} were included."
    count = context["centred_batches"]
    batches = f", as were {count} levels of {context['batch_column']}" if count > 1 else ""
    yield f"{_SCALES[context['inputs']['expression']['scale']]}, and each sample was centred{batches}."
    if context["has_gaps"]:
        yield "Gaps were imputed."
    complete = " near-complete ones" * (
        assessed.summary["near_complete"] or given["near_complete"] == "always"
    )
    yield (
        f"Of the {context['features']:,} features detected in at least {100 * given['min_detected']:g}% of "
        f"discovery samples, {context['clustered_features']:,}{complete} were used to find subtypes."
    )
    yield context["method"]
    cut = "k-means on its rows" if given["final_labels"] == "kmeans" else "average linkage"
    yield (
        f"Consensus k-means clustering drew {given['resamples']:,} resamples of "
        f"{100 * given['resample_share']:g}% of the samples for k = {tried.min()} to {tried.max()}, and the "
        f"consensus matrix was cut by {cut}."
    )
    yield context["k_reason"]
    yield (
        "The presence of clusters was tested by comparing the k-means fit on the leading principal "
        f"components of near-complete features with that of {given['structure_draws']:,} Gaussian draws of "
        "the same variances."
    )


def _classifier(assessed: Assessed, given: Parameters) -> Iterator[str]:
    rule = (
        "that best separated the subtypes"
        if given["markers"] == "subtype"
        else "from a univariate Cox screen"
    )
    kinds = listed(CLASSIFIER_NAMES[name] for name in assessed.classifiers["classifier"])
    held_back = int((assessed.assignments["part"] == "test").sum())
    tested = f", and tested on {counted(held_back, 'discovery sample')} set aside for that" * bool(
        assessed.classifiers["test_auc"].count()
    )
    yield (
        f"Classifiers ({kinds}) were trained on the z-scores of {len(assessed.markers)} markers {rule}, "
        f"tuned by grid search with cross-validation in up to {given['cv_folds']} folds{tested}."
    )
    if kind := assessed.context["validation_kind"]:
        which = f"the samples with {given['validation']}" if kind == "split" else "a second cohort"
        yield (
            f"The {CLASSIFIER_NAMES[assessed.summary['classifier']]} then assigned subtypes to {which}, for "
            "validation."
        )


def _prognosis(assessed: Assessed, given: Parameters) -> Iterator[str]:
    tests = assessed.summary["prognosis"]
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
            f"For held-out prognosis the analysis was repeated in {given['heldout_folds']} folds; the pooled "
            "calls were tested by a one-sided log-rank trend test, with its variance doubled because folds "
            "share patients."
        )
    if assessed.context["saw_survival"]:
        yield (
            "As survival guided the embedding, held-out calls replaced the clusters in all survival analyses."
        )
    estimated = assessed.survival.dropna(subset="hazard_ratio")
    if len(estimated):
        yield "Hazard ratios come from Cox models with Efron's rule for ties."
    if assessed.summary["k"] > 2 and (estimated["set"] == "discovery").any():
        yield (
            "As survival ordered the subtypes, intervals between them in the discovery set are simultaneous "
            "over all pairs (Tukey's method)."
        )


def _adjusted(assessed: Assessed) -> Iterator[str]:
    summary = assessed.summary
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


def _biology(assessed: Assessed, given: Parameters) -> Iterator[str]:
    size = (
        f"ratio of geometric means > {given['fold_change']:g}"
        if assessed.context["in_log2"]
        else f"difference of means > {LEAST_STANDARDISED_DIFFERENCE:g} standard deviation, pooled over "
        "features"
    )
    yield (
        "Differential features were found by Mann-Whitney tests with Benjamini-Hochberg correction (false "
        f"discovery rate < {given['fdr']:g}, {size})."
    )
    if assessed.context["gene_sets_tested"]:
        yield (
            f"Gene sets with {given['min_gene_set']} to {given['max_gene_set']} measured members were "
            "tested for over-representation by the hypergeometric test, with the measured genes as "
            "background."
        )
