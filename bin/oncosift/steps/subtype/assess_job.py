"""The job of the ASSESS task, apart from the libraries that run it."""

from oncosift.settings.assessment import Assessment
from oncosift.settings.base import Seeded
from oncosift.settings.inputs import ValidationSplit


class AssessJob(Assessment, ValidationSplit, Seeded):
    """The parameters that the assessment reads."""
