"""Each sample's scored sequences, as an AIRR table."""

from pathlib import Path

from oncosift.hashing import task_key
from oncosift.inputs.receptors.table import COLUMNS, to_airr
from oncosift.repertoire.records import Fold, RepertoireCohort, score_column
from oncosift.tsv import write_tsv


def sequences_file(patient: str, sample: str) -> str:
    return f"sequences/{task_key(f'{patient[:20]} {sample}', patient, sample)}.airr.tsv"


def write_sequences(cohort: RepertoireCohort, fold: Fold, folder: Path) -> None:
    scores, ranker = map(score_column, cohort.sequence_models), cohort.scoring_model
    columns = [*COLUMNS, "training", "shared", *scores]
    (folder / "sequences").mkdir(parents=True, exist_ok=True)
    names = cohort.samples[cohort.samples["patient"] == fold.patient].set_index("sample")
    for sample, rows in fold.sequences.groupby("sample"):
        table = rows[columns].assign(
            clone_id=rows["clone"].astype("string"),
            input_clone_id=rows["clone_id"],
            patient=fold.patient,
            sample=sample,
            **names.loc[sample, ["tissue", "group", "set"]].to_dict(),
            score=rows[score_column(ranker)] if ranker else None,
            **{flag: rows[flag].map({True: "T", False: "F"}) for flag in ("training", "shared")},
        )
        write_tsv(to_airr(table), folder / sequences_file(fold.patient, sample), missing="")
