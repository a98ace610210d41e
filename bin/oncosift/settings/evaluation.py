"""Parameters of the repertoire statistics."""

from oncosift.settings.base import Group, param


class Evaluation(Group):
    permutations: int = param(100_000, "Permutations in the test against chance.", ge=100)
