"""The report's sections, in order."""

from pathlib import Path

from oncosift.report.page import Page
from oncosift.report.repertoire.candidates import add_candidates
from oncosift.report.repertoire.differences import add_differences
from oncosift.report.repertoire.drivers import add_drivers
from oncosift.report.repertoire.methods import add_methods
from oncosift.report.repertoire.quality import add_quality
from oncosift.report.repertoire.sequences import add_sequences
from oncosift.report.repertoire.study import Study
from oncosift.report.repertoire.tissues import add_tissues
from oncosift.report.repertoire.verdict import verdict

_SECTIONS = (
    add_tissues,
    add_sequences,
    add_differences,
    add_drivers,
    add_candidates,
    add_quality,
    add_methods,
)


def write_report(study: Study, folder: Path) -> list[str]:
    """Write ``report.html`` and ``figures/`` into the folder, and return the verdict."""
    sentences = verdict(study)
    title = (
        f"Telling {study.cohort.positive} from {study.cohort.negative} by {study.settings.locus} repertoires"
    )
    page = Page(folder, title, sentences)
    for add_section in _SECTIONS:
        add_section(page, study)
    page.write()
    return sentences
