"""REPORT: the results folder ``subtype``, with the report beside the assessment's files."""

import shutil
from pathlib import Path

from oncosift.report.subtype.write import write_report
from oncosift.steps.manifest import ReportJob, write_manifest
from oncosift.subtype.assessment.record import Assessed


def run(job: ReportJob) -> None:
    assessed, folder = Assessed.read(Path("assessment")), Path("subtype")
    shutil.copytree(Path("assessment", "results"), folder)
    write_report(assessed, job.parameters, folder)
    write_manifest(folder, job, assessed.context["checksums"], assessed.summary["verdict"])
