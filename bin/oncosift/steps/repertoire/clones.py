"""CLONES: pool one patient's files into samples, and find their clones."""

from pathlib import Path

from oncosift.repertoire.clones import Origin, build_patient, pool_files
from oncosift.repertoire.design import Design
from oncosift.repertoire.records import AnnotatedFile
from oncosift.settings.repertoire import ClonesStage


def run(settings: ClonesStage, key: str, patient: str, design: Design, files: dict[str, Origin]) -> None:
    """``files`` has what the sheet says of each annotated file's key."""
    samples = pool_files((origin, AnnotatedFile.read(Path("files", name))) for name, origin in files.items())
    build_patient(patient, samples, design, settings).write(Path(key))
