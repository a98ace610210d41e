"""Score new samples with a saved model."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from oncosift import runtime
from oncosift.errors import Faults, InputError, examples
from oncosift.inputs.receptors import is_reads, pair_mates, pool, read_receptors
from oncosift.inputs.samplesheet import read_samplesheet
from oncosift.repertoire.columns import MUTATIONS, filled_columns, model_inputs
from oncosift.repertoire.coverage import Span, measure
from oncosift.repertoire.depth import clonal_entropy, downsample
from oncosift.repertoire.families import clonal_families
from oncosift.repertoire.fitted import Fitted
from oncosift.repertoire.isotypes import draw_isotypes
from oncosift.repertoire.models.base import probability
from oncosift.repertoire.saved import open_model
from oncosift.repertoire.training import profile
from oncosift.stats.auc import sample_auc

_Z_95 = 1.96


@dataclass(frozen=True)
class _Biopsy:
    name: str
    lanes: list[tuple[Path, ...]]
    patient: str = ""
    tissue: str = ""


class _WholeSheet:
    positive = negative = subset = batch_column = None


def predict(folder: Path, files: Sequence[Path], samplesheet: Path | None) -> tuple[pd.DataFrame, list[str]]:
    """A row for each file and each sample of the sheet, and messages for the user. Raises every refusal.

    The columns are sample, score, call, the score's 95% interval over the sample's clones, and its
    percentile among the held-out scores of each tissue.
    """
    fitted = open_model(folder)
    facts = fitted.facts
    names = [file.name for file in files]
    biopsies = [
        _Biopsy(lane[0].name if names.count(lane[0].name) == 1 else str(lane[0]), [lane])
        for lane in pair_mates(files)
    ]
    biopsies += _listed(samplesheet) if samplesheet else []
    faults, records = Faults(), []
    with tempfile.TemporaryDirectory() as scratch:
        references = {name: Path(scratch, f"{name}.fasta") for name in facts["references"]}
        for name, path in references.items():
            path.write_text(facts["references"][name], encoding="utf-8")
        for biopsy in biopsies:
            with faults.collect():
                records.append(_score(fitted, biopsy, _read(biopsy, facts, references)))
    faults.raise_any()
    table = pd.DataFrame(records)
    unused = [name for name in ("patient", "tissue") if (table[name] == "").all()]
    return table.drop(columns=unused), [_describe(facts), *_external_auc(table, facts), *_imputed(table)]


def _listed(sheet: Path) -> list[_Biopsy]:
    """Rows are lanes of one sample if they share its name or, without names, a patient and a tissue."""
    biopsies: dict[tuple[str, ...], _Biopsy] = {}
    faults = Faults()
    for row in read_samplesheet(sheet, str(sheet.absolute().parent), _WholeSheet(), labelled=False).rows:
        faults.extend(
            f'{sheet.name}: "{name}" is not a file on this machine. Correct the path, or download it first.'
            for name, file in zip(row.names, row.files, strict=True)
            if not Path(file).is_file()
        )
        unnamed = row.patient and row.tissue and row.sample == row.names[0]
        key = row.patient, row.tissue, "" if unnamed else row.sample
        biopsy = biopsies.setdefault(key, _Biopsy(row.sample, [], row.patient, row.tissue))
        biopsy.lanes.append(tuple(map(Path, row.files)))
    faults.raise_any()
    return list(biopsies.values())


def _read(biopsy: _Biopsy, facts: Mapping[str, Any], references: Mapping[str, Path]) -> pd.DataFrame:
    if facts["annotator"] == "mixcr" and any(is_reads(files[0]) for files in biopsy.lanes):
        raise InputError(
            f"{biopsy.name} holds raw reads, and the model learnt from MiXCR's annotation, which differs "
            "from the built-in one. Run MiXCR on the reads as the study did, and give its exportAirr table."
        )
    germline, constants = references.get("germline"), references.get("constant_genes")
    lanes = [
        read_receptors(files, facts["locus"], germline, constants, runtime.cores(), fold_errors=True)
        for files in biopsy.lanes
    ]
    if usable := [lane.table for lane in lanes if not lane.summary["excluded"]]:
        return pool(usable)
    raise InputError(f"{biopsy.name} cannot be scored: {lanes[0].summary['excluded'].rstrip('.')}.")


def _score(fitted: Fitted, biopsy: _Biopsy, table: pd.DataFrame) -> dict[str, Any]:
    facts, offered = fitted.facts, filled_columns(table)
    columns = [
        name for name in facts["columns"] if any(name in model.reads for model in fitted.models.values())
    ]
    drawn_isotypes = "isotype" in columns and "isotype" not in offered
    columns = [name for name in columns if name != "isotype" or not drawn_isotypes]
    if lacking := [name for name in columns if name not in offered]:
        readers = [name for name, model in fitted.models.items() if set(lacking) & set(model.reads)]
        raise InputError(
            f"{biopsy.name} lacks {examples(lacking, 9)}, which the model reads (in {', '.join(readers)}). "
            "Give a table with those columns, or train with --models that do without them."
        )
    counts = table["duplicate_count"].to_numpy()
    clones = clonal_families(table, facts["clone_mismatches"], offered)
    sizes = np.bincount(clones, counts)
    if len(sizes) < facts["min_clones"]:
        raise InputError(
            f"{biopsy.name} has too few clones to judge: {len(sizes)}, and it needs {facts['min_clones']}."
        )
    inputs = model_inputs(_over_span(biopsy, table, Span(**facts["span"]), columns), columns)
    if drawn_isotypes:
        inputs["isotype"] = draw_isotypes(inputs, facts["isotypes"])
    scores = fitted.score_sequences(inputs)
    if facts["primary"] in scores:
        score, low, high = _mean_over_reads(probability(scores[facts["primary"]]), counts, clones)
    else:
        drawn = table.assign(
            equalised_count=downsample(counts, facts["depth"] or counts.sum(), facts["seed"])
        )
        drawn = drawn[drawn["equalised_count"] > 0]
        families = clonal_families(drawn, facts["clone_mismatches"], offered)
        entropy = clonal_entropy(families, drawn["equalised_count"].to_numpy())
        described = profile(drawn, entropy, fitted.models, facts["snippet_junctions"])
        score, low, high = fitted.score_tissue(described, scores, counts)[facts["primary"]], np.nan, np.nan
    side = "positive" if score > facts["threshold"] else "negative"
    return {
        "sample": biopsy.name,
        "score": score,
        "call": None if facts["beat_chance"] is False else facts[side],
        "ci_low": low,
        "ci_high": high,
        **{
            f"percentile_{tissue}": 100 * np.searchsorted(held_out, score) / len(held_out)
            for tissue, held_out in facts["held_out"].items()
        },
        "reads": counts.sum(),
        "clones": len(sizes),
        "top_clone_fraction": sizes.max() / sizes.sum(),
        "isotypes_imputed": drawn_isotypes,
        "patient": biopsy.patient,
        "tissue": biopsy.tissue,
    }


def _over_span(biopsy: _Biopsy, table: pd.DataFrame, span: Span, columns: Sequence[str]) -> pd.DataFrame:
    if not set(MUTATIONS) & set(columns):
        return Span(genes=span.genes).apply(table)
    coverage, _ = measure(table)
    if (own := span.for_sample(coverage)) is None:
        raise InputError(
            f"{biopsy.name} cannot be scored: {span.mismatch(coverage)}. Give reads or alignments that cover "
            "as much, or train on samples like this one, or with --models that read no mutations."
        )
    return own.apply(table)


def _mean_over_reads(
    scores: np.ndarray, counts: np.ndarray, clones: np.ndarray
) -> tuple[float, float, float]:
    """The mean and its interval by the jackknife over clones, which is wide if one clone dominates."""
    sums, sizes = np.bincount(clones, scores * counts), np.bincount(clones, counts)
    mean = sums.sum() / sizes.sum()
    if len(sizes) == 1:
        return mean, np.nan, np.nan
    without_each = (sums.sum() - sums) / (sizes.sum() - sizes)
    margin = _Z_95 * np.sqrt((len(sizes) - 1) * without_each.var())
    return mean, max(mean - margin, 0), min(mean + margin, 1)


def _describe(facts: Mapping[str, Any]) -> str:
    calls = f"A score above {facts['threshold']:.3f} is called {facts['positive']}."
    if facts["beat_chance"] is None:
        calls += " This older model does not record whether it beat chance: see its report."
    elif not facts["beat_chance"]:
        calls = "Its study did not show it to be better than chance, so no sample is called."
    return (
        f"Scored by {facts['primary']}, trained on {facts['patients']} patients. {calls} "
        "For research, not diagnosis."
    )


def _imputed(table: pd.DataFrame) -> list[str]:
    names = table["sample"][table["isotypes_imputed"]]
    if names.empty:
        return []
    return [
        f"The model reads isotypes, and there are none in {examples(names)}. They were imputed from the "
        "mutation counts, which pulls a score towards the threshold."
    ]


def _external_auc(table: pd.DataFrame, facts: Mapping[str, Any]) -> list[str]:
    tissues = set(table["tissue"]) - {""}
    if not tissues:
        return []
    positive = facts["positive"]
    negatives = {facts["negative"]} & tissues or tissues - {positive}
    if positive not in tissues or len(negatives) != 1:
        return [f'No external AUC: it needs the tissues "{positive}" and "{facts["negative"]}".']
    compared = table[table["tissue"].isin([positive, *negatives])]
    auc = sample_auc(compared["tissue"] == positive, compared["score"])
    return [
        f"External AUC of {positive} against {negatives.pop()}, over {len(compared)} samples: "
        f"{auc.value:.3f} (95% interval {auc.low:.3f} to {auc.high:.3f})."
    ]
