"""The sets of patients in a run, as each embedding and classifier calls them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from oncosift.inputs.clinical.read import DAYS_IN
from oncosift.inputs.tables.headings import key
from oncosift.settings.subtype import Assessment
from oncosift.stats.survival import Survival
from oncosift.subtype.evaluation.baseline import as_categories
from oncosift.subtype.evaluation.covariates import numbers_where_possible
from oncosift.subtype.evaluation.patients import Patients, nearest_subtypes
from oncosift.subtype.records import Clusters, Subtyping


class ClinicalSets(ABC):
    """Sets of patients by name, with their clinical data: those of a run, or a frozen model's cohort."""

    settings: Assessment

    @abstractmethod
    def time_unit(self, name: str) -> str | None: ...

    @abstractmethod
    def unit_option(self, name: str) -> str: ...

    @abstractmethod
    def ids(self, name: str) -> pd.Index: ...

    @abstractmethod
    def columns(self, name: str) -> pd.DataFrame: ...

    @abstractmethod
    def parts(self, name: str) -> pd.Series:
        """Whether each patient was in the classifier's training or test part, or in validation."""

    @abstractmethod
    def _outcomes(self) -> pd.DataFrame: ...

    @abstractmethod
    def _clinical_file(self, name: str) -> dict[str, Any]: ...

    def units_per_year(self, name: str) -> float | None:
        unit = self.time_unit(name)
        return DAYS_IN["years"] / DAYS_IN[unit] if unit else None

    def without_treatment(self, columns: pd.DataFrame, name: str) -> pd.DataFrame:
        """Columns of the set ``name``, less its treatment column if the user named that too."""
        heading = self._clinical_file(name)["names"].get("treatment", "").casefold()
        return columns[[label for label in columns if label.casefold() != heading]]

    def for_treatment(self, patients: Patients) -> Patients:
        """Treatment's covariates never include itself, and always include stage if there is one.

        Stage is taken level by level, since the middle stages are often treated more than either end.
        """
        covariates = self.without_treatment(patients.covariates, patients.name).copy()
        columns = self.columns(patients.name).dropna(axis="columns", how="all")
        if stages := [
            label for label in (*covariates, *columns) if key(label) == "stage" and label in columns
        ]:
            stage = columns[stages[0]]
            levels = as_categories(stage) if pd.api.types.is_numeric_dtype(stage) else None
            covariates[stages[0]] = stage if levels is None else levels
        return replace(patients, covariates=covariates)

    def _patients(self, name: str, k: int, labels: pd.Series) -> Patients:
        samples = self._outcomes().loc[self.ids(name)].reindex(columns=["time", "event", "treated"])
        year, unit, months = self.units_per_year(name), self.time_unit(name), self.settings.landmark
        landmark = months * (DAYS_IN["months"] / DAYS_IN[unit]) if unit else None
        return Patients(
            name=name,
            k=k,
            subtype=labels.loc[samples.index].to_numpy(dtype=int),
            survival=Survival(samples["time"], samples["event"]),
            treated=samples["treated"].to_numpy(dtype=float),
            covariates=self.columns(name).reindex(columns=list(dict.fromkeys(self.settings.covariates))),
            horizon=year and self.settings.horizon * year,
            landmark=landmark if months else 0.0,
        )


@dataclass(frozen=True)
class Sets(ClinicalSets):
    """Every ``Patients`` from here is in the order of ``ids``."""

    subtyping: Subtyping
    settings: Assessment

    def time_unit(self, name: str) -> str | None:
        """A second cohort's times are in the first's unit only if both units are known."""
        first, own = self.subtyping.prepared.time_unit, self._clinical_file(name)["time_unit"]
        return own and (first or own)

    def unit_option(self, name: str) -> str:
        """The option that gives this set's unit of time."""
        second = name == "validation" and self.subtyping.prepared.validation_kind == "cohort"
        return "--validation_time_unit" if second else "--time_unit"

    def ids(self, name: str) -> pd.Index:
        samples = self.subtyping.prepared.samples
        return samples.index[(samples["set"] == "validation") == (name == "validation")]

    def columns(self, name: str) -> pd.DataFrame:
        """The named clinical columns."""
        return numbers_where_possible(self.subtyping.prepared.columns.loc[self.ids(name)])

    def parts(self, name: str) -> pd.Series:
        return self.subtyping.classified.assignments.set_index("sample")["part"].loc[self.ids(name)]

    def _outcomes(self) -> pd.DataFrame:
        return self.subtyping.prepared.samples

    def discovery(self, clusters: Clusters) -> Patients:
        return self._patients("discovery", clusters.k, clusters.chosen["label"])

    def heldout_risk(self, clusters: Clusters) -> pd.Series:
        """Each patient's held-out rank, from 0 to 1 whatever the k of its fold."""
        calls = self._calls(clusters)
        return calls[calls["is_held_out"]].set_index("sample")["risk"].loc[self.ids("heldout")]

    def heldout(self, clusters: Clusters) -> Patients:
        labels = nearest_subtypes(self.heldout_risk(clusters).to_numpy(), clusters.k)
        return self._patients("heldout", clusters.k, pd.Series(labels, self.ids("heldout")))

    def heldout_at(self, k: int) -> np.ndarray:
        """Each patient's held-out label from the first embedding, had every fold used this k."""
        calls = self.subtyping.classified.by_k
        return calls[calls["k"] == k].set_index("sample")["label"].loc[self.ids("heldout")].to_numpy()

    def unbiased(self, clusters: Clusters) -> Patients:
        """The discovery patients, with subtypes that their own outcomes had no part in."""
        return self.heldout(clusters) if clusters.saw_survival else self.discovery(clusters)

    def folds(self, clusters: Clusters) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each fold's held-out patients, and everyone's label in that fold."""
        calls = self._calls(clusters).set_index("sample")
        folds = (fold.loc[self.ids("discovery")] for _, fold in calls.groupby("fold"))
        return [(fold["is_held_out"].to_numpy(), fold["label"].to_numpy()) for fold in folds]

    def validation(self, classifier: str) -> Patients:
        """Empty if the run has no validation set."""
        calls = self.subtyping.classified.probabilities
        calls = calls[(calls["classifier"] == classifier) & (calls["part"] == "validation")]
        return self._patients("validation", self.subtyping.clusters[0].k, calls.set_index("sample")["call"])

    def _clinical_file(self, name: str) -> dict[str, Any]:
        inputs = self.subtyping.prepared.inputs
        return (inputs.get("validation", inputs) if name == "validation" else inputs)["clinical"]

    def _calls(self, clusters: Clusters) -> pd.DataFrame:
        calls = self.subtyping.classified.held_out
        return calls[calls["embedding"] == clusters.embedding]
