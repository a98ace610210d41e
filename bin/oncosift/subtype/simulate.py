"""A proteome cohort with planted subtypes, prognosis, benefit from treatment and missing values."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from oncosift.errors import InputError
from oncosift.hashing import derive_seed
from oncosift.tsv import write_tsv

_MARKER_SHARE = 0.15  # of the features, for each subtype
_FACTORS = 6
_MEDIAN_MONTHS = 55


@dataclass(frozen=True)
class SimulatedCohort:
    """``values`` is samples by features, in log2 with NaN for not detected.

    ``clinical`` is indexed by sample: time (months), event, treatment, stage, age and hospital.
    ``labels`` has each sample's subtype, where 0 has the best prognosis and gains from treatment.
    ``markers`` has feature, subtype and log2_shift.
    """

    values: pd.DataFrame
    clinical: pd.DataFrame
    labels: np.ndarray
    markers: pd.DataFrame


def simulate_cohort(
    patients: int,
    effect: float,
    seed: int,
    features: int = 2058,
    k: int = 2,
    missing: float = 0.15,
    hazard_ratio: float = 2.5,
    benefit: float = 0.35,
) -> SimulatedCohort:
    """Draw a cohort. ``effect`` scales all that is planted, and 0 plants nothing.

    At effect 1, a subtype shifts its markers about twofold, the last subtype has ``hazard_ratio`` times
    the first's hazard, and treatment multiplies the first's hazard by ``benefit``. Whatever the effect,
    proteins share continuous factors, stage affects survival, treatment is random, and a share
    ``missing`` of values is lost, mostly at low abundance and in shallow runs.
    """
    if patients < k or features < 10 or k < 2 or effect < 0 or not 0 <= missing < 1:
        raise InputError(
            "A simulated cohort needs 2 or more subtypes, a patient for each, 10 or more features, "
            "an effect of 0 or more and a missing share from 0 to under 1."
        )
    rng = np.random.default_rng(derive_seed(seed, "simulate subtype"))
    samples = pd.Index([f"P{seed}-{number:05d}" for number in range(1, patients + 1)], name="sample")
    names = pd.Index([f"PROT{number:05d}" for number in range(1, features + 1)], name="feature")
    labels = rng.permutation(np.arange(patients) % k)

    # The proteins follow from their number alone, so that one seed's cohort can validate another's.
    biology = np.random.default_rng(derive_seed("simulated proteins", features))
    abundance = biology.normal(24, 2, features)
    noise = biology.uniform(0.4, 0.9, features)
    loadings = biology.normal(0, 0.4, (_FACTORS, features)) * (biology.random((_FACTORS, features)) < 0.25)
    marked = np.sort(biology.permutation(features)[: round(_MARKER_SHARE * k * features)])
    owner = np.arange(len(marked)) % k
    shift = effect * biology.choice([-1, 1], len(marked)) * biology.uniform(0.6, 1.6, len(marked))

    values = abundance + noise * rng.normal(size=(patients, features))
    values += rng.normal(size=(patients, _FACTORS)) @ loadings
    values[:, marked] += (labels[:, None] == owner) * shift
    signal = values + rng.normal(0, 0.15, (patients, 1)) + rng.logistic(0, 0.5, values.shape)
    values[signal < np.quantile(signal, missing)] = np.nan
    values += rng.normal(0, 0.3, (patients, 1))

    treated = rng.random(patients) < 0.5
    late = rng.random(patients) < 0.6
    planted = np.log(hazard_ratio) * labels / (k - 1) + np.log(benefit) * (treated & (labels == 0))
    death = rng.exponential(_MEDIAN_MONTHS / np.log(2), patients) / np.exp(
        effect * planted + 0.5 * late - 0.3
    )
    last_contact = rng.uniform(36, 120, patients)
    clinical = pd.DataFrame(
        {
            "time": np.minimum(death, last_contact).round(1) + 0.1,
            "event": (death <= last_contact).astype(int),
            "treatment": treated.astype(int),
            "stage": np.where(late, "III", "II"),
            "age": rng.normal(62, 10, patients).round().astype(int),
            "hospital": rng.choice(["A", "B", "C"], patients),
        },
        index=samples,
    )
    markers = pd.DataFrame(
        {"feature": names[marked], "subtype": [f"S{label + 1}" for label in owner], "log2_shift": shift}
    )
    return SimulatedCohort(pd.DataFrame(values, samples, names), clinical, labels, markers[shift != 0])


def simulate_subtype(
    outdir: Path,
    patients: int,
    effect: float,
    seed: int,
    features: int = 2058,
    k: int = 2,
    missing: float = 0.15,
) -> None:
    """Write ``expression.tsv``, ``clinical.csv``, ``truth.tsv`` (subtypes) and ``truth_markers.tsv``."""
    cohort = simulate_cohort(patients, effect, seed, features, k, missing)
    outdir.mkdir(parents=True, exist_ok=True)
    write_tsv(cohort.values.T.round(3).reset_index(), outdir / "expression.tsv")
    cohort.clinical.to_csv(outdir / "clinical.csv", float_format="%.1f")
    subtypes = [f"S{label + 1}" if effect else None for label in cohort.labels]
    write_tsv(pd.DataFrame({"sample": cohort.values.index, "subtype": subtypes}), outdir / "truth.tsv")
    write_tsv(cohort.markers, outdir / "truth_markers.tsv")
