"""The job of the ASSESS task, apart from the libraries that run it."""

from oncosift.settings.assessment import Assessment
from oncosift.settings.base import Seeded


class AssessJob(Assessment, Seeded):
    """The parameters that the assessment reads."""
