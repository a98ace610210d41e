"""The methods, with this run's settings, in words that can go into a paper."""

import pandas as pd

from oncosift import __version__
from oncosift.prose import listed
from oncosift.report.page import Page
from oncosift.report.repertoire.study import Study
from oncosift.settings.evaluation import Evaluation
from oncosift.settings.repertoire import RepertoireMethod


def add_methods(page: Page, study: Study) -> None:
    page.section("Methods")
    for paragraph in (_clones(study), _models(study), _statistics(study)):
        page.text(paragraph)
    rows = [
        (f"--{name}", ",".join(value) if isinstance(value, tuple) else str(value).lower(), field.description)
        for name, field in (RepertoireMethod.model_fields | Evaluation.model_fields).items()
        for value in [getattr(study.settings, name)]
    ]
    page.table(
        pd.DataFrame(rows, columns=["Parameter", "Value", "Meaning"]), "This run's settings", folded=True
    )


def _clones(study: Study) -> str:
    settings = study.settings
    sentences = [
        f"Productive {settings.locus} sequences were analysed with oncosift {__version__} (preset "
        f"{settings.preset}, seed {settings.seed})."
    ]
    if settings.subset:
        sentences.append(f"Only samples with {settings.subset} were used.")
    if any(file.get("reads") for file in study.cohort.files):
        annotator = "MiXCR" if settings.annotator == "mixcr" else "its built-in annotator"
        sentences.append(f"Raw reads were annotated with {annotator}.")
    sentences.append(
        "Within a patient, sequences with the same V gene, J gene and junction length were joined into "
        f"clones by single linkage at up to {settings.clone_mismatches} nucleotide mismatches; without "
        "junctions, the supplied clone ids were used."
    )
    if settings.equalise_depth:
        sentences.append(
            "A patient's samples were downsampled to equal depth for training clones and diversity."
        )
    threshold = f"at least {settings.smallest_clone} reads"
    if settings.reads_kept:
        threshold += f" (lowered where needed to keep {settings.reads_kept:.0%} of each sample's reads)"
    sentences.append(
        f"Up to {settings.clone_sequences} training sequences were drawn from each clone that had "
        f"{threshold} and {settings.clone_purity:.0%} or more of them in one tissue."
    )
    if settings.drop_shared:
        sentences.append(
            "A junction found in several patients was dropped, except from a patient who had at least "
            f"{settings.shared_dominance:.0%} of its reads."
        )
    return " ".join(sentences)


def _models(study: Study) -> str:
    settings, cohort = study.settings, study.cohort
    tuning = (
        f"once for each of up to {settings.tuning_groups} groups of patients, on the patients outside it"
        if settings.tuning_groups
        else "inside every fold"
    )
    sentences = [
        f"Each patient was scored by models fitted without that patient ({listed(cohort.models)}); "
        f"{cohort.primary} was named in advance as the main model.",
        f"Any hyperparameters were chosen by two-fold cross-validation by patient, {tuning}.",
    ]
    if "cnn" in cohort.models:
        start = "from its group's network" if settings.warm_start else "from scratch"
        sentences.append(
            f"The convolutional network was the best of {settings.cnn_candidates} random candidates on "
            f"Kidera factors, and was fitted in each fold {start}."
        )
    if "svm" in cohort.models:
        sentences.append("The RBF kernel of the svm model was approximated with random Fourier features.")
    if capped := [
        model for model in ("svm", "forest") if model in cohort.models and settings.comparator_rows
    ]:
        sentences.append(f"At most {settings.comparator_rows:,} sequences were used to fit {listed(capped)}.")
    if "snippet" in cohort.models:
        sentences.append(
            f"The snippet model was the best of {settings.snippet_restarts:,} restarts of "
            f"{settings.snippet_steps:,} steps."
        )
        if settings.snippet_junctions:
            sentences.append(f"It read each sample's {settings.snippet_junctions:,} most abundant junctions.")
    if cohort.ensembles:
        inputs = "; ".join(f"{name} of {listed(models)}" for name, models in cohort.ensembles.items())
        sentences.append(f"Ensembles were linear combinations fitted on out-of-fold scores: {inputs}.")
    if study.findings.scoring_model:
        sentences.append("A sample's score was the mean score of its receptors, weighted by their counts.")
    return " ".join(sentences)


def _statistics(study: Study) -> str:
    permutations = f"{study.settings.permutations:,}"
    swaps = (
        f"swapping whole patients' labels ({permutations} times, or in every possible way if that is fewer), "
        "with the t statistic divided by the square root of 2.5 because folds share training patients"
    )
    if study.calibrated:
        tests = (
            f"Models were tested against chance, one-sided, by {swaps}. Patients' AUCs were compared between "
            "models by the larger p-value of Wilcoxon's signed-rank test and a paired t-test, and ROC "
            "curves by DeLong's test. Intervals are Student's for a mean AUC and Newcombe's for the AUC of "
            "samples. The t-test, DeLong's test and the intervals use twice the usual variance and treat an "
            "AUC below 0.5 as 0.5, the intervals only in their upper limit."
        )
    else:
        tests = (
            f"Receptor models were tested against chance by {permutations} shuffles of labels within "
            "patients. Patients' AUCs were compared between models by Wilcoxon's signed-rank test, and ROC "
            "curves by DeLong's test, with Student's and DeLong's intervals. These are the published tests, "
            "which overstate significance under cross-validation. The verdict and the tests of samples come "
            f"from {swaps}."
        )
    return (
        f"{tests} Comparisons of models have Bonferroni's correction. Features were compared between tissues "
        "by Wilcoxon's signed-rank test, with Benjamini and Hochberg's false discovery rate."
    )
