"""A new sample model needs only its class and its line in the registry."""

import numpy as np
import pytest

from oncosift.inputs.receptors.table import to_airr
from oncosift.repertoire.models.base import SampleModel
from oncosift.repertoire.models.registry import MODELS
from oncosift.repertoire.report.write import write_results
from oncosift.repertoire.selection import ENSEMBLES
from oncosift.tsv import write_tsv
from repertoire.analyses import cross_validation, predicted


class MeanMutations(SampleModel):
    """The first candidate has the wrong sign, so only tuning can make it work."""

    description = "Mean mutations of a sample"
    needs = reads = ("mut_total",)

    @classmethod
    def describe(cls, sample, settings):
        return {"mean_mutations": sample.sequences["mut_total"].mean()}

    @classmethod
    def candidates(cls, data, context):
        return [{"slope": slope} for slope in (0.1, -0.1, 0.2, 0.0)]

    @classmethod
    def fit(cls, data, choice, context, start=None):
        return cls({"line": np.array([choice["slope"], data.samples["mean_mutations"].mean()])})

    def score(self, rows):
        assert not {"patient", "label"} & set(rows)
        slope, centre = self.arrays["line"]
        return slope * (rows["mean_mutations"].to_numpy() - centre)


@pytest.mark.parametrize("main", ["toy", "toy_and_vj"])
def test_a_new_sample_model_is_tuned_judged_reported_and_saved(samples, monkeypatch, tmp_path, main):
    monkeypatch.setitem(MODELS, "toy", MeanMutations)
    monkeypatch.setitem(ENSEMBLES, "toy_and_vj", ("vj", "toy"))
    analysis = cross_validation(samples, models=main, permutations=1000)
    findings = analysis.findings()
    assert analysis.final().choices["toy"] == {"slope": -0.1}
    assert findings.summary["model"] == main and findings.summary["sample_auc"] > 0.9

    write_results(findings, analysis.settings, tmp_path / "results")
    assert MeanMutations.description in (tmp_path / "results" / "report.html").read_text()
    for _, tissue, table in samples[:2]:
        write_tsv(to_airr(table), tmp_path / f"{tissue}.tsv", missing="")
    table, _ = predicted(tmp_path / "results" / "model", [tmp_path / "normal.tsv", tmp_path / "tumor.tsv"])
    assert table["score"][0] < table["score"][1]
