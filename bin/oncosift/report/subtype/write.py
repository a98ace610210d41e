"""The subtype report: what a clinician asks first, then how it was found, then what it rests on."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from oncosift.report.page import Page
from oncosift.report.subtype import clinical_sections, data_sections, molecular_sections, treatment_section
from oncosift.report.subtype.methods import methods
from oncosift.subtype.assessment.record import Assessed


def write_report(assessed: Assessed, parameters: Mapping[str, Any], folder: Path) -> None:
    """Write ``report.html`` and ``figures/`` into ``folder``."""
    page = Page(folder, "Molecular subtypes and survival", assessed.summary["verdict"])
    clinical_sections.prognosis(page, assessed, parameters["min_events"])
    clinical_sections.added_value(page, assessed, parameters["covariates"])
    treatment_section.treatment(page, assessed, parameters["min_events"])
    data_sections.patients(page, assessed)
    molecular_sections.clusters(page, assessed)
    molecular_sections.biology(page, assessed, parameters)
    molecular_sections.classifier(page, assessed)
    molecular_sections.embeddings(page, assessed)
    data_sections.quality(page, assessed)
    data_sections.inputs(page, assessed)
    page.section("Methods")
    for paragraph in methods(assessed, parameters):
        page.text(paragraph)
    page.write()
