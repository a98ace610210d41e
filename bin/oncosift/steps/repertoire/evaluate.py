"""EVALUATE: from ``cohort/``, ``folds/`` and ``final/`` to the users' tables and the figures' data."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from oncosift.identity import task_key
from oncosift.inputs.receptor_table import COLUMNS, to_airr
from oncosift.prose import ALPHA
from oncosift.repertoire.evaluation.study import evaluate, scoring_model, sequence_models
from oncosift.repertoire.results import Cohort, Fold, score_column
from oncosift.repertoire.saved import finish_model
from oncosift.steps.repertoire.evaluate_job import EvaluateJob
from oncosift.steps.task import staged
from oncosift.tsv import write_tsv

OUTPUT = Path("evaluation")
RESULTS = OUTPUT / "results"
_TABLES = (
    *("samples", "fold_auc", "tissue_scores", "models", "comparisons", "confounders", "features"),
    *("top_clones", "auc_by_length", "coefficients", "drivers"),
)


def run(job: EvaluateJob) -> None:
    cohort = Cohort.read(Path("cohort"))
    (RESULTS / "sequences").mkdir(parents=True, exist_ok=True)
    findings = evaluate(cohort, _exported_folds(cohort), Fold.read(Path("final")), job, job.seed)
    files = [_sequences_file(*sample) for sample in findings.samples[["patient", "tissue"]].to_numpy()]
    written = [name if (RESULTS / name).exists() else None for name in files]
    findings = replace(findings, samples=findings.samples.assign(sequences_file=written))

    for name in _TABLES:
        write_tsv(getattr(findings, name), RESULTS / f"{name}.tsv")
    write_tsv(cohort.overlap, RESULTS / "overlap.tsv")
    findings.write(OUTPUT / "findings")
    cohort.write(OUTPUT / "cohort")

    scores = findings.tissue_scores
    held_out = scores[(scores["model"] == cohort.primary) & (scores["label"] >= 0)]
    held_out = held_out.rename(columns={"mean": "score"})[["label", "score"]]
    beat_chance = bool(findings.models.set_index("model")["swap_p"][cohort.primary] < ALPHA)
    annotator = "mixcr" if any(file["from_mixcr"] for file in cohort.files) else "builtin"
    references = staged("germline"), staged("constant_genes")
    finish_model(Path("final"), held_out, RESULTS / "model", job, beat_chance, annotator, *references)


def _exported_folds(cohort: Cohort) -> Iterator[Fold]:
    """Each fold in turn, after writing its samples' AIRR tables, so that it is read only once."""
    scores = [score_column(model) for model in sequence_models(cohort)]
    ranker = scoring_model(cohort)
    for folder in sorted(Path("folds").iterdir()):
        fold = Fold.read(folder)
        for tissue, rows in fold.sequences.groupby("tissue"):
            table = rows[[*COLUMNS, "training", "shared", *scores]].assign(
                clone_id=rows["clone"].astype("string"),
                input_clone_id=rows["clone_id"],
                patient=fold.patient,
                tissue=tissue,
                score=rows[score_column(ranker)] if ranker else None,
                **{flag: rows[flag].map({True: "T", False: "F"}) for flag in ("training", "shared")},
            )
            write_tsv(to_airr(table), RESULTS / _sequences_file(str(fold.patient), tissue), missing="")
        yield fold


def _sequences_file(patient: str, tissue: str) -> str:
    return f"sequences/{task_key(f'{patient[:20]} {tissue}', patient, tissue)}.airr.tsv"
