"""REPORT: ``findings/`` to the results folder ``subtype``."""

from pathlib import Path

from oncosift.settings.parameters import SubtypeSettings
from oncosift.subtype.evaluation.findings import Findings
from oncosift.subtype.report.write import write_results


def run(settings: SubtypeSettings) -> None:
    write_results(Findings.read(Path("findings")), settings, Path("subtype"))
