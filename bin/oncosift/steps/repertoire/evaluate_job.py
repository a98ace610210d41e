"""The job of the EVALUATE task."""

from oncosift.settings.base import Seeded
from oncosift.settings.evaluation import Evaluation


class EvaluateJob(Evaluation, Seeded):
    """What the statistics depend on, beside the results of the cohort and the folds."""
