"""The model folder that users keep."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from oncosift.model_folder import read_header
from oncosift.repertoire.fitted import Fitted
from oncosift.repertoire.results import FITTED, NEGATIVE, POSITIVE
from oncosift.settings.inputs import Annotation


def finish_model(
    final: Path,
    held_out: pd.DataFrame,
    folder: Path,
    annotation: Annotation,
    beat_chance: bool,
    annotator: str = "builtin",
    germline: Path | None = None,
    constant_genes: Path | None = None,
) -> None:
    """Write ``folder`` from the final job's folder: the primary model, what it is made of, and no patient id.

    ``held_out`` has the ``label`` and the primary model's held-out mean ``score`` of each sample. The
    references are copied in, so that ``predict`` annotates reads as the study did.
    """
    fitted = Fitted.load(final / FITTED)
    negatives, positives = (
        np.sort(held_out["score"][held_out["label"] == label].dropna().to_numpy(float))
        for label in (NEGATIVE, POSITIVE)
    )
    references = {"germline": germline, "constant_genes": constant_genes}
    facts = fitted.facts | {
        "threshold": choose_threshold(negatives, positives),
        "held_out": {"negative": negatives.tolist(), "positive": positives.tolist()},
        "beat_chance": beat_chance,
        "annotator": annotator,
        "locus": annotation.locus,
        "references": {name: _fasta_text(path) for name, path in references.items() if path},
    }
    replace(fitted.only(fitted.facts["primary"]), facts=facts).save(folder)


def open_model(folder: Path) -> Fitted:
    """A finished model of any format, with the facts of the current one."""
    fitted = Fitted.load(folder)
    if read_header(folder)["format_version"] > 1:
        return fitted
    # Format 1 counted mutations over whatever a read covered, and kept neither its verdict nor its annotator.
    return replace(fitted, facts=fitted.facts | {"span": {}, "beat_chance": None, "annotator": "builtin"})


def choose_threshold(negatives: np.ndarray, positives: np.ndarray) -> float:
    """The cut between sorted scores with the best sensitivity plus specificity; the middle one of equals."""
    scores = np.unique(np.concatenate([negatives, positives]))
    if len(scores) == 1:
        return float(scores[0])
    cuts = (scores[1:] + scores[:-1]) / 2
    gain = np.searchsorted(negatives, cuts) * len(positives) - np.searchsorted(positives, cuts) * len(
        negatives
    )
    best = cuts[gain == gain.max()]
    return float(best[len(best) // 2])


def _fasta_text(path: Path) -> str:
    from oncosift.reads.files import read_fasta

    files = sorted(file for file in path.glob("[!.]*") if file.is_file()) if path.is_dir() else [path]
    return "".join(f">{header}\n{bases}\n" for file in files for header, bases in read_fasta(file))
