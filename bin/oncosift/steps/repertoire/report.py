"""REPORT: from ``evaluation/`` to the folder that is published."""

import shutil
from pathlib import Path

from oncosift.repertoire.evaluation.findings import Findings
from oncosift.repertoire.results import Cohort
from oncosift.report.repertoire.document import write_report
from oncosift.report.repertoire.study import Study
from oncosift.settings.parameters import RepertoireSettings
from oncosift.steps.manifest import ReportJob, write_manifest


def run(job: ReportJob) -> None:
    source, folder = Path("evaluation"), Path("repertoire")
    cohort = Cohort.read(source / "cohort")
    study = Study(cohort, Findings.read(source / "findings"), RepertoireSettings(**job.parameters))
    shutil.copytree(source / "results", folder, dirs_exist_ok=True)
    write_manifest(folder, job, cohort.checksums, write_report(study, folder))
