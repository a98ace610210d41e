"""The sets of patients in a run whose subtypes the user gave."""

from dataclasses import replace

import pandas as pd

from oncosift.subtype.evaluation.patients import Patients
from oncosift.subtype.evaluation.sets import Sets
from oncosift.subtype.records import Clusters


class KnownSets(Sets):
    def columns(self, name: str) -> pd.DataFrame:
        """In discovery, the column of subtypes would only be compared with itself."""
        own = [self.subtyping.prepared.known_column] if name != "validation" else []
        return super().columns(name).drop(columns=own)

    def heldout(self, clusters: Clusters) -> Patients:
        """A call names the same subtype in every fold, whatever its rank there."""
        calls = self._calls(clusters).query("is_held_out").set_index("sample")["label"]
        return self._patients("heldout", clusters.k, calls)

    def _patients(self, name: str, k: int, labels: pd.Series) -> Patients:
        names = tuple(self.subtyping.prepared.known_names)
        return replace(super()._patients(name, k, labels), known_names=names)
