"""What CLONES, COHORT and FOLD emit. Each result is a folder of Parquet tables and one JSON file.

A *sample* is one tissue of one patient. Its ``label`` is 1 for the positive tissue, 0 for the negative and
-1 for any other.
"""

import json
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

import pandas as pd

POSITIVE, NEGATIVE, OTHER = 1, 0, -1
FITTED = "fitted"  # The folder of models, within the final job's.


def score_column(model: str) -> str:
    """The column of ``Fold.sequences`` with a model's held-out probability of the positive tissue."""
    return f"score_{model}"


def read_table(path: Path, columns: list[str] | None = None) -> pd.DataFrame:
    """Read Parquet, keeping text in Arrow's buffers: a cohort has millions of strings."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    text = dict.fromkeys((pa.string(), pa.large_string()), pd.StringDtype("pyarrow"))
    table = pq.ParquetFile(path).read(columns, use_threads=False)
    return table.to_pandas(types_mapper=text.get, ignore_metadata=True, use_threads=False)


@dataclass(frozen=True)
class Result:
    """Tables go to ``<field>.parquet``, and every other field to ``result.json``."""

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        values = {}
        for name, value in vars(self).items():
            if isinstance(value, pd.DataFrame):
                value.to_parquet(folder / f"{name}.parquet", index=False)
            else:
                values[name] = value
        (folder / "result.json").write_text(json.dumps(values), encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> Self:
        names = [part.name for part in fields(cls) if part.type is pd.DataFrame]
        tables = {name: read_table(folder / f"{name}.parquet") for name in names}
        return cls(**tables, **json.loads((folder / "result.json").read_bytes()))


@dataclass(frozen=True)
class Patient(Result):
    """CLONES: one patient's samples, before they are compared with anyone else's."""

    patient: str
    sequences: pd.DataFrame
    """The receptor table's columns, and tissue, label, clone, equalised_count and training_clone (-1 for a
    row that was not drawn for training)."""
    samples: pd.DataFrame
    """The columns of ``Cohort.samples`` that need no other patient, and the names of the filled columns."""
    files: list[dict[str, Any]]
    """Each file's summary from ANNOTATE, with its patient and tissue."""


@dataclass(frozen=True)
class Cohort(Result):
    """COHORT: the samples, their quality and the models that can run. Training rows lie beside it."""

    positive: str
    negative: str
    samples: pd.DataFrame
    """One row a sample, sorted by patient and tissue:

    - patient, tissue, label, format, count_unit, batch (missing without ``--batch_column``)
    - reads (the sum of counts, in count_unit), sequences, clones, top_clone_fraction, dominated (a flag)
    - has_counts (a flag), clone_basis (the column that links clones), and v_covered, v_span and has_sites
      (from ``coverage.measure``)
    - equalised_reads, clonal_entropy (Shannon's, in nats, at that depth), smallest_clone (the threshold)
    - training_clones, training_sequences (both 0 for a sample that is not trained on)
    - shared_fraction (of distinct nucleotide junctions, also in another patient), shared_aa_fraction (the
      same for amino acids, as the paper counts), shared_dropped (sequences dropped for it)
    - excluded (missing, or why the sample is neither trained on nor scored)
    - not_trained (missing, or why a sample that is scored is not trained on)
    """
    overlap: pd.DataFrame
    """Every unordered pair of samples with junctions: patient_a, tissue_a, patient_b, tissue_b, shared
    (distinct junctions), fraction (of the smaller sample's), suspect (a flag), basis ("nucleotide" or
    "amino-acid"), expected (what such a pair usually shares) and unmatched (a flag)."""
    dropped: pd.DataFrame
    """patient and key: the hashed junctions that each patient forfeits because others have them too."""
    warnings: list[str]
    """Sentences for the report's QC: likely swaps and contamination, dominant clones, unused columns."""
    models: dict[str, str]
    """The models that run, in the order to show them, and the level of each: "sequence" or "tissue"."""
    skipped: dict[str, str]
    """The models that were asked for and cannot run, and why."""
    primary: str
    """The model of the verdict and of ``predict``: ``--main_model`` if it runs, else the first that does."""
    ensembles: dict[str, list[str]]
    """The inputs of each ensemble that runs."""
    columns: list[str]
    """The receptor columns that models may read, because every training sample has them."""
    files: list[dict[str, Any]]
    """Each file's summary from ANNOTATE (name, format, rows, kept, dropped, reads, notes, ...), with its
    patient and tissue."""
    checksums: dict[str, str]
    """Each input file's SHA-256, by its name in the sheet, less the folders of an absolute path."""
    span: dict[str, Any] = field(default_factory=dict)
    """The fields of ``coverage.Span``."""


@dataclass(frozen=True)
class Fold(Result):
    """FOLD: one patient, scored by models that never saw them.

    The final job holds nobody out: ``patient`` is None, ``sequences`` and ``tissue_scores`` have no rows,
    and the fitted models lie beside it for ``saved.finish_model``.
    """

    patient: str | None
    sequences: pd.DataFrame
    """Every sequence of the patient's samples that are not excluded (so perhaps none). The receptor
    table's columns, and:

    - tissue, label, clone (numbered from 1 within the patient, across tissues, largest first)
    - equalised_count (duplicate_count after downsampling the patient's samples to equal depth)
    - shared (the junction is another patient's too, and not clearly this one's: leave it out of tissue
      scores, features and top clones)
    - training (drawn from a tissue-specific clone: a patient's AUC is taken on these rows) and weight
      (for that AUC; 0 in other rows)
    - ``score_column(model)`` for each sequence-level model, never missing
    """
    tissue_scores: pd.DataFrame
    """tissue, label, model, score (a probability): the tissue-level models, for the same samples."""
    coefficients: pd.DataFrame
    """ensemble, model, coefficient: each input's weight (on its log-odds; in the paper, its probability)."""
    drivers: pd.DataFrame
    """model, feature, value, measure: the features that matter most to each model that can say, strongest
    first. The measure is "log-odds" (signed, towards the positive tissue) or "share of gain"."""
    choices: dict[str, dict[str, Any]]
    """Each base model's hyperparameters."""
