"""Parameters that say where the inputs are and how to read them."""

from typing import TYPE_CHECKING, Any, Literal

from pydantic import create_model

from oncosift.settings.base import Group, Selection, Text, param


class Sheet(Group):
    samplesheet: Text | None = param(None, "Table of patient, tissue, file and optionally file2.", file=True)
    positive: Text | None = param(None, "The tissue to detect. Tumour is found in any usual spelling.")
    negative: Text | None = param(None, "The tissue to compare it with.")


class Annotation(Group):
    locus: Literal["IGH", "IGK", "IGL", "TRA", "TRB", "TRG", "TRD"] = param("IGH", "The chain to analyse.")
    germline: Text | None = param(
        None, "FASTA of IMGT-gapped V alleles and J alleles, in place of the human IGH set.", file=True
    )
    constant_genes: Text | None = param(None, "FASTA of constant genes, to call isotypes.", file=True)


class MatrixReading(Group):
    scale: Literal["auto", "linear", "counts", "log", "log2", "log10", "ln"] = param(
        "auto", "Scale of the matrix: log is a logarithm of unknown base, or a z-score."
    )
    feature_symbols: Text | None = param(None, "Table from feature ids to gene symbols.", file=True)
    sample_map: Text | None = param(None, "Table of run and sample, when their names differ.", file=True)


class CohortFiles(MatrixReading):
    """One cohort of the subtype analysis."""

    expression: Text | None = param(None, "Matrix of proteins or genes by samples.", file=True)
    clinical: Text | None = param(None, "Table of sample, time, event and optionally treatment.", file=True)
    sample_column: Text | None = param(None, "Clinical column with the sample id.")
    time_column: Text | None = param(None, "Clinical column with the follow-up time.")
    start_column: Text | None = param(None, "Clinical column with the date on which follow-up starts.")
    end_column: Text | None = param(None, "Clinical column with the date of death or last contact.")
    time_unit: Literal["days", "months", "years"] | None = param(None, "Unit of the follow-up time.")
    event_column: Text | None = param(None, "Clinical column that says whether the event happened.")
    event_value: Text | None = param(None, "The value in that column which means that it did.")
    treatment_column: Text | None = param(None, "Clinical column with the treatment.")
    untreated_value: Text | None = param(None, "The value in that column which means no treatment.")


class ValidationSplit(Group):
    validation: Selection | None = param(None, "Set aside the samples where COLUMN=A,B for validation.")


def _twin(name: str) -> tuple[Any, Any]:
    field = CohortFiles.model_fields[name]
    is_file = isinstance(field.json_schema_extra, dict) and "file" in field.json_schema_extra
    return field.annotation, param(field.default, f"As --{name}, for the validation cohort.", file=is_file)


if TYPE_CHECKING:

    class ValidationFiles(Group): ...

else:
    ValidationFiles = create_model(
        "ValidationFiles",
        __base__=Group,
        **{f"validation_{name}": _twin(name) for name in CohortFiles.model_fields},
    )


def cohort_files(settings: Group, prefix: Literal["", "validation_"] = "") -> CohortFiles:
    """The discovery cohort's parameters, or with the prefix their twins, under the plain names."""
    return CohortFiles(**{name: getattr(settings, prefix + name) for name in CohortFiles.model_fields})
