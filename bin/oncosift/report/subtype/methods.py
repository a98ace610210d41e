"""The methods paragraph, written from the settings of the run."""

from collections.abc import Iterator, Mapping
from typing import Any

from oncosift import __version__
from oncosift.prose import listed
from oncosift.subtype.assessment.record import Assessed
from oncosift.subtype.assessment.wording import CLASSIFIER_NAMES

Parameters = Mapping[str, Any]


def methods(assessed: Assessed, parameters: Parameters) -> list[str]:
    parts = (
        _subtypes(assessed, parameters),
        _classifier(assessed, parameters),
        _clinical(assessed, parameters),
        _biology(assessed, parameters),
    )
    return [" ".join(sentences) for sentences in parts]


def _subtypes(assessed: Assessed, given: Parameters) -> Iterator[str]:
    context = assessed.context
    tried = assessed.cdf["k"]
    yield f"Data were analysed with oncosift {__version__} ({given['preset']} preset, seed {given['seed']})."
    if given["subset"]:
        yield f"Only samples with {given['subset']} were included."
    batches = f", as was each level of {context['batch_column']}" if context["batch_column"] else ""
    yield (
        f"Values were put on a log2 scale, each sample was centred{batches}, and any gaps were imputed. Of "
        f"the {context['features']:,} features detected in at least {100 * given['min_detected']:g}% of "
        f"discovery samples, {context['clustered_features']:,} were used to find subtypes."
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
    yield (
        f"Classifiers ({kinds}) were trained on the z-scores of {len(assessed.markers)} markers {rule}, "
        f"tuned by grid search with cross-validation in up to {given['cv_folds']} folds, and tested on the "
        f"{100 * given['test_share']:g}% of discovery samples set aside for that."
    )
    if kind := assessed.context["validation_kind"]:
        which = f"the samples with {given['validation']}" if kind == "split" else "a second cohort"
        yield (
            f"The {CLASSIFIER_NAMES[assessed.summary['classifier']]} then assigned subtypes to {which}, for "
            "validation."
        )


def _clinical(assessed: Assessed, given: Parameters) -> Iterator[str]:
    yield (
        "Survival was estimated by the Kaplan-Meier method, with log-log intervals, and compared by the "
        f"log-rank test. For held-out prognosis the analysis was repeated in {given['heldout_folds']} "
        "folds; the pooled calls were tested by a one-sided log-rank trend test, with its variance doubled "
        "because folds share patients. Hazard ratios come from Cox models with Efron's rule for ties."
    )
    if assessed.summary["k"] > 2:
        yield (
            "If a subtype expected under 20 events, the log-rank test also had to pass with the "
            "permutation variance."
        )
    if assessed.context["saw_survival"]:
        yield (
            "As survival guided the embedding, held-out calls replaced the clusters in all survival analyses."
        )
    if given["covariates"]:
        yield (
            f"The subtype's value beyond {listed(given['covariates'])} was assessed by a score test in "
            "patients with complete covariates, and proportional hazards by Grambsch and Therneau's test."
        )
    if len(assessed.treatment):
        adjusted = listed(given["covariates"]) if assessed.treatment["adjusted_for"].count() else None
        yield (
            "Treatment effects and the score test of their interaction with subtype come from a Cox model "
            "stratified by subtype, "
            f"{f'adjusted for {adjusted} where usable' if adjusted else 'without adjustment'}."
        )


def _biology(assessed: Assessed, given: Parameters) -> Iterator[str]:
    yield (
        "Differential features were found by Mann-Whitney tests with Benjamini-Hochberg correction (false "
        f"discovery rate < {given['fdr']:g}, ratio of geometric means > {given['fold_change']:g})."
    )
    if len(assessed.enrichment):
        yield (
            f"Gene sets with {given['min_gene_set']} to {given['max_gene_set']} measured members were "
            "tested for over-representation by the hypergeometric test, with the measured genes as "
            "background."
        )
