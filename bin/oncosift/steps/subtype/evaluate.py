"""EVALUATE: ``prepared/``, ``clusters/``, ``classified/`` and any gene sets to ``findings/``."""

from pathlib import Path

from oncosift.inputs.expression.gene_sets import read_gene_sets
from oncosift.settings.subtype import EvaluateStage
from oncosift.steps.subtype.files import read_clusters
from oncosift.steps.task import staged
from oncosift.subtype.evaluation.evaluate import evaluate
from oncosift.subtype.records import Classified, Prepared, Subtyping


def run(settings: EvaluateStage, checksums: dict[str, str]) -> None:
    classified = Classified.read(Path("classified"))
    subtyping = Subtyping(Prepared.read(Path("prepared")), read_clusters(classified.embeddings), classified)
    gene_sets = read_gene_sets(path) if (path := staged("gene_sets")) else None
    evaluate(subtyping, settings, gene_sets, checksums).write(Path("findings"))
