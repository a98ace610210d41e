"""A study of reads with UMIs, from ``check`` to ``predict``."""

import shutil

import numpy as np
import pytest
from reads.library import dna, fastq, receptors

from oncosift.cli.check import main as check
from oncosift.errors import InputError
from oncosift.repertoire.predict import predict
from oncosift.settings.prediction import RepertoirePrediction
from repertoire.analyses import of_sheet, predicted

PATTERN = "N" * 12
MOLECULES, COPIES = 40, 3


@pytest.fixture(scope="module")
def sheet(tmp_path_factory):
    folder, rng, rows = tmp_path_factory.mktemp("umis"), np.random.default_rng(2), ["patient,tissue,file"]
    for patient in "ABCDEF":
        for tissue in ("tumor", "normal"):
            clones = receptors(rng, 25)
            molecules = [
                dna(rng, 12) + sequence
                for sequence in [*clones, *clones[: rng.integers(5, 15)] * 4][:MOLECULES]
            ]
            file = fastq(folder / f"{patient}_{tissue}.fastq", molecules * COPIES)
            rows.append(f"{patient},{tissue},{file}")
    (folder / "sheet.csv").write_text("\n".join(rows))
    return folder / "sheet.csv"


def test_check_counts_molecules(sheet, capsys):
    check(["--samplesheet", str(sheet), "--umi_pattern", PATTERN])
    assert f"{MOLECULES} molecules" in capsys.readouterr().out


def test_predict_applies_the_saved_pattern_unless_it_is_overruled(sheet):
    study = of_sheet(sheet, models="kmer", umi_pattern=PATTERN)
    assert set(study.cohort.samples["count_unit"]) == {"molecules"}
    model, files = study.findings().model, [sheet.with_name("A_tumor.fastq")]
    assert predicted(model, files)[0]["reads"].item() == MOLECULES
    overruled, _ = predict(model, files, RepertoirePrediction(umi_pattern="none"))
    assert overruled["reads"].item() == MOLECULES * COPIES


def test_lanes_of_one_library_are_refused_by_a_run_and_by_predict(sheet):
    lanes = sheet.with_name("lanes.csv")
    lane = shutil.copy(sheet.with_name("A_tumor.fastq"), sheet.with_name("second_lane.fastq"))
    lanes.write_text(f"{sheet.read_text()}\nA,tumor,{lane}")
    with pytest.raises(InputError, match=r"lines 2 and 14: these are lanes"):
        of_sheet(lanes, models="kmer", umi_pattern=PATTERN).findings()
    model = of_sheet(sheet, models="kmer", umi_pattern=PATTERN).findings().model
    with pytest.raises(InputError, match=r"lines 2 and 14: these are lanes"):
        predict(model, [], RepertoirePrediction(samplesheet=str(lanes)))
