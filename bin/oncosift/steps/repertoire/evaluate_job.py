"""The job of the EVALUATE task."""

from oncosift.settings.base import Seeded
from oncosift.settings.evaluation import Evaluation
from oncosift.settings.inputs import Annotation
from oncosift.settings.parameters import Annotator


class EvaluateJob(Evaluation, Annotation, Annotator, Seeded):
    """What the statistics and the saved model depend on, beside the results of the cohort and the folds."""
