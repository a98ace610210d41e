"""The one argument parser: a command's own options, those of the typed settings, and Nextflow's."""

import argparse
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from oncosift.settings.base import Group

COMMANDS = {
    "run": "Run the pipeline on a sample sheet, an expression matrix, or both",
    "check": "Say in seconds what was understood of the inputs, or list every fault",
    "annotate": "Turn reads or any clone table into an AIRR table",
    "predict": "Score new samples with the model folder of a run",
    "simulate": "Write a cohort with a known truth",
    "nextflow": "Call Nextflow itself: log, clean, run <git URL>",
}


class Parser(argparse.ArgumentParser):
    """Parameters stay text here. ``parse_settings`` types them, as it does for the pipeline."""

    def __init__(self, command: str = "", **options: Any) -> None:
        if command:
            options["description"] = f"{COMMANDS[command]}."
        super().__init__(f"oncosift {command}".strip(), allow_abbrev=False, **options)
        self._parameters: list[str] = []

    def add_settings(self, kind: "type[Group]", title: str | None = None) -> None:
        """An option for each parameter of the group."""
        section = self.add_argument_group(title) if title else self
        for name, field in kind.model_fields.items():
            action = "store_true" if field.annotation is bool else "store"
            meaning = (field.description or "").replace("%", "%%")
            section.add_argument(f"--{name}", action=action, default=None, help=meaning)
            self._parameters.append(name)

    def parameters(self, options: argparse.Namespace) -> dict[str, Any]:
        """The parameters from ``add_settings`` that the user gave."""
        return {name: value for name in self._parameters if (value := getattr(options, name)) is not None}

    def parse_as_nextflow(
        self, words: Sequence[str], flags: re.Pattern[str]
    ) -> tuple[Mapping[str, list[str]], list[str]]:
        """The values of each option, whatever its name, and the words that belong to none.

        An option without a value is ``true``. The ``flags`` never take the next word.
        """
        for name in dict.fromkeys(_option_names(words)):
            if flags.fullmatch(name) and name in words:
                self.add_argument(name, dest=name, action="append_const", const="true")
            else:
                self.add_argument(name, dest=name, action="append", nargs="?", const="true")
        options, strays = self.parse_known_args(words)
        return vars(options), strays


def _option_names(words: Iterable[str]) -> list[str]:
    return [found[1] for word in words if (found := re.match(r"(--?[^\W\d][\w.-]*)(=|$)", word))]
