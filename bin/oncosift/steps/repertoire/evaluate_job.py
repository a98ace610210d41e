"""The job of the EVALUATE task."""

from oncosift.settings.base import Seeded
from oncosift.settings.evaluation import Evaluation
from oncosift.settings.inputs import Annotation


class EvaluateJob(Evaluation, Annotation, Seeded):
    """What the statistics and the saved model depend on, beside the results of the cohort and the folds."""
