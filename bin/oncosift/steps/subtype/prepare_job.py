"""The job of the PREPARE task, apart from the libraries that run it."""

from oncosift.settings.subtype import PreparationSettings, StudySettings


class PrepareJob(PreparationSettings, StudySettings):
    """The parameters that reading and preparation depend on."""
