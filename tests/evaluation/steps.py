"""EVALUATE and REPORT in one process, staged as Nextflow stages them."""

from contextlib import chdir

from repertoire.driver import job_of

from oncosift.settings.parameters import RepertoireSettings, parse_settings
from oncosift.steps.manifest import ReportJob
from oncosift.steps.repertoire import evaluate, report
from oncosift.steps.repertoire.evaluate_job import EvaluateJob


def publish(study, folder, **parameters):
    """The results folder of what ``repertoire.driver.run_study`` returned."""
    settings = parse_settings(parameters)
    (folder / "folds").mkdir(parents=True)
    for name, source in {"cohort": study.cohort, "final": study.final}.items():
        (folder / name).symlink_to(source)
    for fold in study.folds:
        (folder / "folds" / fold.name).symlink_to(fold)
    with chdir(folder):
        evaluate.run(job_of(EvaluateJob, settings))
        report.run(
            ReportJob(parameters=job_of(RepertoireSettings, settings).model_dump(mode="json"), versions={})
        )
    return folder / "repertoire"
