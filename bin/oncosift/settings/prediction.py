"""The options of ``oncosift predict``, for each kind of model."""

from oncosift.settings.base import Group, Text, param
from oncosift.settings.inputs import MatrixReading, TableColumns


class RepertoirePrediction(TableColumns):
    samplesheet: Text | None = param(None, "Table of files to score, with any patient and tissue.", file=True)
    label: Text = param("tissue", "Its column with the true groups, for an external AUC.")


class SubtypePrediction(MatrixReading):
    clinical: Text | None = param(None, "Table of sample and batch, for a subtype model.", file=True)
    batch_column: Text | None = param(None, "Its column with the batch, if not named as in training.")
    sample_column: Text | None = param(None, "Its column with the sample id.")
    standardise: bool = param(
        False,
        "Standardise each matrix within itself, for a cohort from another platform. Each call then depends "
        "on the other samples, which need a mix of subtypes like that in training.",
    )


PREDICTION: dict[str, type[Group]] = {"repertoire": RepertoirePrediction, "subtype": SubtypePrediction}
