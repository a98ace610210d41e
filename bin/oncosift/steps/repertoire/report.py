"""REPORT: from ``evaluation/`` to the folder that is published."""

import shutil
from pathlib import Path

from oncosift.repertoire.evaluation.findings import Findings
from oncosift.repertoire.report.write import write_results
from oncosift.settings.parameters import RepertoireSettings


def run(settings: RepertoireSettings) -> None:
    shutil.copytree("evaluation/sequences", "repertoire/sequences")
    write_results(Findings.read(Path("evaluation/findings")), settings, Path("repertoire"))
