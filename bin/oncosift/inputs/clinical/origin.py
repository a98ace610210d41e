"""Where each sample of a clinical table is from: which patient, and which kind of tissue."""

import re

import numpy as np

from oncosift.inputs.clinical.sample_ids import tcga_origin
from oncosift.inputs.tables.headings import GAPS, NO, YES, key, label
from oncosift.inputs.tables.table import Table

_PATIENT = re.compile(
    r"(bcr|icgc|cases|proteomics)?(patient|subject|donor|participant|individual)s?"
    r"(id|identifier|no|nr|number|code|barcode)?(ch1)?|cases?(submitter)?id"
)
_TISSUE_HEADING = re.compile(
    r"(samples?)?(tissue|(tissue|sample|specimen)(type|class|status|source|category|group))(samples|ch1)?|"
    r"specimen|(proteomics)?(tumou?r(or|vs)?normal|normal(or|vs)?tumou?r)|shortlettercode"
)
# Under these, "normal" may mean something else, so they count only where other rows say tumour.
_VAGUE_HEADING = re.compile(
    r"(type|class|group|condition|status|category|source(name)?|definition|histology|pathology|diagnosis|"
    r"disease(state|status)?|phenotype|label|tn|nt)(ch1)?"
)
_FLAG_HEADING = re.compile(r"is(normal|tumou?r)")
_NORMAL = re.compile(
    r"\b(normal(?! ?like)|adj(acent)?|healthy|control|nat)\b|"
    r"\b(non|para|peri) ?(tumou?r|cancer|malig|neopl)|^(n|nt|nb)$"
)
_LATER = re.compile(r"\b(metasta|recurr|relaps)|^(met|tm|tr)$")
_TUMOUR = re.compile(r"tumou?r|cancer|oma\b|malignan|primary|^(t|tp)$")


def read_origin(table: Table, samples: list[str]) -> dict[str, np.ndarray]:
    """By row: ``patient`` (empty if unknown), ``is_normal``, and ``is_later`` for a metastasis or relapse."""
    barcodes = [tcga_origin(sample) for sample in samples]
    patients = [patient for patient, _ in barcodes]
    is_later = np.array([later for _, later in barcodes])
    is_normal = np.zeros(len(samples), bool)
    for at, heading in enumerate(table.keys):
        if not any(
            own.fullmatch(heading) for own in (_PATIENT, _FLAG_HEADING, _TISSUE_HEADING, _VAGUE_HEADING)
        ):
            continue
        cells = table.cells(at)
        if _PATIENT.fullmatch(heading) and not set(map(label, cells)) <= YES | NO:
            given = ["" if label(cell) in GAPS else tcga_origin(cell)[0] or cell for cell in cells]
            patients = [known or patient for known, patient in zip(patients, given, strict=True)]
        elif flag := _FLAG_HEADING.fullmatch(heading):
            is_normal |= [key(cell) in (YES if flag[1] == "normal" else NO) for cell in cells]
        elif (is_tissue := _TISSUE_HEADING.fullmatch(heading)) or _VAGUE_HEADING.fullmatch(heading):
            words = [re.sub(r"[\W_]+", " ", label(cell)).strip() for cell in cells]
            normal, later, tumour = (
                np.array([bool(pattern.search(text)) for text in words])
                for pattern in (_NORMAL, _LATER, _TUMOUR)
            )
            if is_tissue or (tumour & ~normal).any():
                is_normal |= normal
                is_later |= later
    return {"patient": np.array(patients, object), "is_normal": is_normal, "is_later": is_later}
