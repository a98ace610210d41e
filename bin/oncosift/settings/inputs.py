"""Parameters that say where the inputs are and how to read them."""

from typing import TYPE_CHECKING, Any, Literal

from pydantic import create_model

from oncosift.settings.base import CommaList, Group, Pattern, Selection, Text, param
from oncosift.settings.columns import ColumnMap
from oncosift.settings.umi_pattern import UmiPattern


class Sheet(Group):
    samplesheet: Text | None = param(None, "Table of patient, file and the label's column.", file=True)
    label: Text = param("tissue", "The sheet's column to predict, such as `response`.")
    positive: Text | None = param(None, "The label's value to detect. Tumour, case and the like are found.")
    negative: Text | None = param(None, "The value to compare it with.")


class TableColumns(Group):
    columns: ColumnMap | None = param(
        None, "Headings of a receptor table in no known format, as in junction_aa=CDR3,duplicate_count=Reads."
    )


class Annotation(TableColumns):
    locus: Literal["IGH", "IGK", "IGL", "TRA", "TRB", "TRG", "TRD"] | None = param(
        None, "The chain to analyse. By default it is found from the files."
    )
    germline: Text | None = param(
        None, "FASTA of IMGT-gapped V alleles and J alleles, in place of the human IGH set.", file=True
    )
    constant_genes: Text | None = param(
        None,
        "FASTA of constant genes, for subclasses or another species; human classes are bundled.",
        file=True,
    )
    umi_pattern: UmiPattern | None = param(
        None, "Where reads have their UMI, as in NNNNNNNNNNNN or R2:NNNNNNNNXXXX, to count molecules."
    )


class MatrixReading(Group):
    scale: Literal["auto", "linear", "counts", "log", "log2", "log10", "ln"] = param(
        "auto", "Scale of the matrix: log is a logarithm of unknown base, or a z-score."
    )
    feature_symbols: Text | None = param(None, "Table from feature ids to gene symbols.", file=True)
    sample_map: Text | None = param(None, "Table of run and sample, when their names differ.", file=True)


class MatrixLayout(Group):
    id_column: Text | None = param(None, "Column of the matrix with the ids of its rows.")
    samples_in: Literal["auto", "columns", "rows"] = param("auto", "Which way round the matrix is.")
    sample_pattern: Pattern | None = param(
        None, "Regular expression for the samples' whole headings. A part in brackets is the sample's id."
    )


class CohortFiles(MatrixLayout, MatrixReading):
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
    validation: Selection | None = param(None, "Set aside the people where COLUMN=A,B for validation.")


class Covariates(Group):
    covariates: CommaList = param((), "Sheet or clinical columns to adjust for, as a comma list.")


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
