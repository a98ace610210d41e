"""The options of ``oncosift predict``, for each kind of model."""

from typing import TYPE_CHECKING

from pydantic import create_model

from oncosift.settings.base import Group, Text, param
from oncosift.settings.inputs import CohortFiles, MatrixLayout, MatrixReading, TableColumns
from oncosift.settings.layers import Layers
from oncosift.settings.subtype import SubtypeMethod
from oncosift.settings.umi_pattern import UmiPattern

_OF_THE_MATRIX = {*MatrixReading.model_fields, *MatrixLayout.model_fields, "expression"}
_OF_A_RUN = (
    *(name for name in CohortFiles.model_fields if name not in _OF_THE_MATRIX),
    *("subset", "covariates", "classes", "horizon", "landmark", "min_events", "seed"),
)

if TYPE_CHECKING:

    class _RunOptions(Group): ...

else:
    _RunOptions = create_model(
        "_RunOptions",
        __base__=Group,
        **{
            name: (field.annotation, field)
            for name in _OF_A_RUN
            for field in [SubtypeMethod.model_fields[name]]
        },
    )


class RepertoirePrediction(TableColumns):
    samplesheet: Text | None = param(None, "Table of files to score, with any patient and tissue.", file=True)
    label: Text = param("tissue", "Its column with the true groups, for an external AUC.")
    umi_pattern: UmiPattern | None = param(
        None, "Where these reads have their UMI, or `none`, if not as in training."
    )


class SubtypePrediction(_RunOptions, Layers, MatrixLayout, MatrixReading):
    clinical: Text | None = param(
        None, "Table of sample and batch, or with --outdir of follow-up.", file=True
    )
    batch_column: Text | None = param(None, "Its column with the batch, if not named as in training.")
    sample_column: Text | None = param(None, "Its column with the sample id.")
    standardise: bool = param(
        False,
        "Standardise each matrix within itself, for a cohort from another platform. Each call then depends "
        "on the other samples, which need a mix of subtypes like that in training.",
    )
    outdir: Text | None = param(None, "Folder for a report that validates the model on --clinical.")


ONLY_IN_REPORT = tuple(name for name in _OF_A_RUN if name not in ("clinical", "sample_column"))
PREDICTION: dict[str, type[Group]] = {"repertoire": RepertoirePrediction, "subtype": SubtypePrediction}
