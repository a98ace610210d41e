"""Parameters of the repertoire models."""

from oncosift.settings.base import CommaList, Group, param


class Models(Group):
    models: CommaList = param(("default",), "Models to run, as a comma list, or `all`.", paper=("all",))


class RepertoireMethod(Models):
    """Every parameter of this module."""
