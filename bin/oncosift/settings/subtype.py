"""Parameters of subtype discovery, classification and evaluation."""

from typing import Literal

from oncosift.settings.base import CommaList, Group, SampleColumns, Seeded, Text, param
from oncosift.settings.inputs import CohortFiles, Covariates, ValidationFiles, ValidationSplit
from oncosift.settings.layers import Layers


class Preparation(Group):
    min_detected: float = param(0.1, "Share of samples in which a feature must be detected.", ge=0, le=1)
    max_features: int | None = param(2500, "Cluster on this many most variable features.", paper=None, ge=10)
    impute: Literal["auto", "low", "central"] = param(
        "auto", "What fills a gap. `auto` is low for intensities and central for ratios."
    )
    near_complete: Literal["auto", "always", "never"] = param(
        "auto", "Cluster on near-complete features. `auto`: if clusters follow detection.", paper="never"
    )
    complete_share: float = param(
        0.95, "Share of samples in which a near-complete feature is seen.", gt=0, le=1
    )
    heldout_folds: int = param(5, "Folds in the held-out test of prognosis.", ge=2, le=20)
    feature_scaling: Literal["none", "z"] = param(
        "none", "Cluster the centred values, or each feature's z-scores.", paper="z"
    )


class Confounding(Group):
    confounding_p: float = param(0.01, "Clusters follow detection or batch below this p-value.", gt=0, le=1)
    confounding_effect: float = param(0.1, "They must also explain this share of its variance.", ge=0, le=1)


class Embeddings(Group):
    embedding: Text = param(
        "pca", "pca, autoencoder, umap or guided, with an optional size.", paper="autoencoder"
    )
    compare: CommaList | None = param(
        None,
        "More embeddings, as `pca:44,autoencoder:500-50-500`, or `none`. By default, guided.",
        paper=("pca:44", "umap:90"),
    )
    autoencoder_seeds: int = param(3, "Autoencoders whose consensus is pooled.", paper=1, ge=1, le=5000)


class Training(Group):
    autoencoder_epochs: int = param(80, "Passes of an autoencoder over the samples.", ge=1, le=100_000)
    autoencoder_batch: int = param(32, "Samples in an update.", ge=1)


class ClusterRange(Group):
    max_k: int = param(5, "Most subtypes to try.", ge=2, le=12)
    min_subtype_share: float = param(0.05, "Smallest share of samples in a subtype.", ge=0, le=0.5)
    min_subtype_size: int = param(8, "Fewest samples in a subtype.", ge=1)


class Consensus(ClusterRange):
    k: int | None = param(None, "Number of subtypes, if it is not to be chosen.", ge=2, le=12)
    choose_k: Literal["stability", "survival"] = param(
        "stability",
        "Count the clusters that stay apart in held-out samples, or use silhouette and log-rank test.",
        paper="survival",
    )
    sample_distance: Literal["adaptive", "euclidean"] = param(
        "adaptive",
        "`adaptive` is Mahalanobis' between separate clusters, and else the angle.",
        paper="euclidean",
    )
    resamples: int = param(1000, "Resamples in consensus clustering.", ge=20, le=100_000)
    resample_share: float = param(0.8, "Share of samples in a resample.", ge=0.5, le=1)
    outlier_reach: float | None = param(
        2, "Cap distances at this multiple of the radius that holds 90% of samples.", paper=None, ge=1
    )
    final_labels: Literal["kmeans", "linkage"] = param(
        "kmeans", "Cut the consensus by k-means on its rows, or by average linkage.", paper="linkage"
    )


class Classification(Group):
    markers: Literal["subtype", "cox"] = param(
        "subtype", "Markers separate the subtypes, or pass the Cox screen.", paper="cox"
    )
    marker_count: int = param(50, "Markers under `--markers subtype`.", ge=2)
    marker_p: float = param(0.01, "Markers' Cox p-value under `--markers cox`.", gt=0, le=1)
    classifier: Literal["auto", "validation", "logistic", "forest", "svm"] = param(
        "auto", "The model's classifier. `auto` chooses by cross-validation.", paper="validation"
    )
    heldout_classifier: Literal["logistic", "forest", "svm"] = param(
        "logistic", "Classifier that calls each held-out fold.", paper="forest"
    )
    cv_folds: int = param(10, "Folds in the classifiers' grid search.", ge=2, le=100)
    test_share: float = param(0.3, "Share of discovery samples in the classifiers' test set.", gt=0, le=0.5)
    model_samples: Literal["all", "training"] = param(
        "all",
        "Fit the final classifier to all discovery samples, or leave the test set out.",
        paper="training",
    )


class NewData(Group):
    off_scale_distance: float = param(
        2.0, "New samples are off scale if their median |z| differs from training by this factor.", gt=1
    )
    off_scale_spread: float = param(1.25, "They are also off scale if their IQR differs by this.", gt=1)
    off_scale_residual: float = param(
        2.0, "They are also off scale if what the main components leave of |z| differs by this.", gt=1
    )
    lone_distance: float = param(2.5, "As --off_scale_distance, for a sample alone.", gt=1)
    lone_spread: float = param(1.3, "As --off_scale_spread, for a sample alone.", gt=1)
    rescale_samples: int = param(20, "Fewest off-scale samples that can be standardised together.", ge=5)
    min_markers: float = param(
        0.75, "Share of markers that a new sample needs, relative to training.", gt=0, le=1
    )


class Classes(Covariates):
    classes: CommaList = param((), "Clinical columns only to cross-tabulate, such as published subtypes.")


class Assessment(Classes):
    horizon: float = param(5, "Years at which survival is compared.", gt=0, le=100)
    landmark: float = param(
        6, "Months after which treatment is compared; 0 for a randomised trial.", paper=0, ge=0, le=120
    )
    min_events: int = param(15, "Fewest events on which the verdict makes a claim about survival.", ge=1)
    fdr: float = param(0.05, "False discovery rate for differential features and pathways.", gt=0, lt=1)
    fold_change: float = param(2, "Least fold change of a differential feature, if the scale is known.", ge=1)
    gene_sets: Text | None = param(None, "GMT file or URL, or `reactome` to download it.", file=True)
    pathway_test: Literal["ranks", "overlap"] = param(
        "ranks",
        "Test the ranks of all genes, or the overlap with the differential ones.",
        paper="overlap",
    )
    min_gene_set: int = param(5, "Fewest measured genes of a gene set that is tested.", ge=1)
    max_gene_set: int = param(500, "Most measured genes of a gene set that is tested.", ge=1)


class Known(Group):
    subtypes: Text | None = param(None, "Clinical column of known subtypes, to use in place of discovery.")
    candidates: Text | None = param(
        None, "Ids or symbols of the features that can be assayed, and so may be markers.", file=True
    )


class StudySettings(Known, Classes, ValidationFiles, ValidationSplit, Layers, CohortFiles, SampleColumns):
    """What the discovery and validation sets depend on."""


class PreparationSettings(Preparation, Confounding, ClusterRange, NewData, SampleColumns, Seeded):
    """What the splits depend on."""


class ClusteringSettings(Consensus, Seeded):
    """What a split's subtypes depend on, given its embeddings."""


class ClassificationSettings(Classification, Seeded):
    """What the classifiers depend on, given the subtypes."""


class PrepareStage(PreparationSettings, StudySettings):
    """What PREPARE reads."""


class EmbedStage(Training, Seeded):
    """What EMBED reads."""


class ConsensusStage(Confounding, ClusteringSettings):
    """What CONSENSUS reads."""


class ClassifyStage(NewData, Covariates, ClassificationSettings):
    """What CLASSIFY reads."""


class EvaluateStage(Assessment, ValidationSplit, Seeded):
    """What EVALUATE reads."""


class SubtypeMethod(EvaluateStage, ClassifyStage, ConsensusStage, PrepareStage, EmbedStage, Embeddings):
    """What all the stages read."""
