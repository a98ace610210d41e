"""Runs, samples and patients: whose column is which."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from oncosift.errors import Faults, InputError, examples
from oncosift.inputs.tables.table import Table, read_sheet

_RAW_FILE = re.compile(
    r"(?P<folder>.*[\\/])?(?P<run>.+?)((\.(raw|d|mzml|mzxml|wiff2?|dia|htrms))+|"
    r"([._]?Aligned\.(sortedByCoord\.)?out|[._](sorted|markdup|dedup))*\.(bam|sam|cram))",
    re.IGNORECASE,
)
_TCGA = re.compile(r"(TCGA[-._]\w{2}[-._]\w{4})(?:[-._](\d\d)([A-Z]?)(?:[-._].*)?)?", re.IGNORECASE)
_RUN = ("run", "raw_file", "file", "file_name", "run_name", "run_id", "column", "channel")
_SAMPLE = ("sample", "sample_id", "sample_name", "patient", "patient_id")


def bare_names(runs: Sequence[str]) -> list[str]:
    """Raw files' names without folder and extension; with the folder if it alone tells two apart."""
    found = [_RAW_FILE.fullmatch(run) for run in runs]
    bare = [hit["run"] if hit else run for run, hit in zip(runs, found, strict=True)]
    if len(set(bare)) < len(set(runs)):
        return [
            (hit["folder"] or "") + hit["run"] if hit else run for run, hit in zip(runs, found, strict=True)
        ]
    return bare


def _loose(name: str) -> str:
    """What is left of an id after R has made it a column name, or a spreadsheet a number."""
    name = re.sub(r"[^\w.]", ".", name).lower()
    return re.sub(r"^x?0*(?=\d)", "", re.sub(r"^(\d+)\.0$", r"\1", name))


def match_ids(own: Iterable[str], wanted: Collection[str]) -> dict[str, str]:
    """The wanted id of each id that has one: the same, or else the only one that differs just in form."""
    own, wanted = set(own), set(wanted)
    matched = {name: name for name in own & wanted}
    groups: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, names in enumerate((own - wanted, wanted - own)):
        for name in names:
            groups[_loose(name)][side].append(name)
    return matched | {left[0]: right[0] for left, right in groups.values() if len(left) == len(right) == 1}


def is_tcga_normal(name: str) -> bool:
    return bool((barcode := _TCGA.fullmatch(name)) and barcode[2] and int(barcode[2]) >= 10)


def tcga_origin(name: str) -> tuple[str, bool]:
    """A barcode's patient, and whether its sample is other than a primary tumour. Other ids give nothing."""
    if not (barcode := _TCGA.fullmatch(name)):
        return "", False
    return re.sub("[._]", "-", barcode[1].upper()), barcode[2] not in (None, "01", "03", "09")


def match_samples(own: Collection[str], wanted: Collection[str]) -> dict[str, str]:
    """As ``match_ids``. A TCGA patient gets the aliquots of its first tumour, and never a normal."""
    tumours = [name for name in own if not is_tcga_normal(name)]
    matched = match_ids(tumours, wanted)
    barcodes = defaultdict(list)
    for name in tumours:
        if name not in matched and (barcode := _TCGA.fullmatch(name)):
            barcodes[_loose(barcode[1].replace("_", "-"))].append(barcode)
    for name in sorted(set(wanted) - set(matched.values())) if barcodes else ():
        if (target := _TCGA.fullmatch(name)) and not is_tcga_normal(name):
            free = [b for b in barcodes[_loose(target[1].replace("_", "-"))] if b[0] not in matched]
            kind = target[2] or min((barcode[2] or "01" for barcode in free), default="")
            matched |= {barcode[0]: name for barcode in free if (barcode[2] or "01") == kind}
    return matched


def read_sample_map(path: Path) -> dict[str, str]:
    """Each run's sample. A run with an empty sample, such as a pool, is left out."""
    table = read_sheet(path, {name.replace("_", "") for name in _RUN + _SAMPLE}.__contains__)
    if table.find(*_RUN) is None and {"sampleid", "patientid"} <= set(table.keys):
        return _patients_of_samples(table)
    faults = Faults()
    columns = []
    for names in (_RUN, _SAMPLE):
        with faults.collect():
            found = table.find(*names)
            columns.append(
                table.require(names[0], "a sample map has run and sample") if found is None else found
            )
    faults.raise_any()
    samples = defaultdict(set)
    for run, sample in zip(bare_names(table.cells(columns[0])), table.cells(columns[1]), strict=True):
        samples[run].add(sample)
    if twice := sorted(run for run, own in samples.items() if len(own) > 1):
        raise InputError(f"{table.name} gives more than one sample for the run {examples(twice)}. Keep one.")
    return {run: sample for run, (sample,) in samples.items() if run and sample}


def _patients_of_samples(table: Table) -> dict[str, str]:
    """cBioPortal's file of samples: each patient's primary tumours, or else their later ones."""
    from oncosift.inputs.clinical.origin import read_origin

    samples, patients = (table.cells(table.require(name, "")) for name in ("sample_id", "patient_id"))
    origin = read_origin(table, samples)
    rows = zip(samples, patients, origin["is_later"], origin["is_normal"], strict=True)
    tumours = [(sample, patient, later) for sample, patient, later, normal in rows if patient and not normal]
    has_primary = {patient for _, patient, later in tumours if not later}
    return {sample: patient for sample, patient, later in tumours if not (later and patient in has_primary)}
