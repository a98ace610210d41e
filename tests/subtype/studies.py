"""Small simulated studies, as files or as splits in memory."""

import numpy as np
import pandas as pd

from oncosift.request import local_files
from oncosift.settings.parameters import parse_settings
from oncosift.stats.survival import Survival
from oncosift.subtype.analysis import discover
from oncosift.subtype.classification import held_out_table
from oncosift.subtype.clustering import find_subtypes
from oncosift.subtype.embeddings.registry import parse_embedding
from oncosift.subtype.normalisation import normalise
from oncosift.subtype.panel import Measured
from oncosift.subtype.plan import make_plan
from oncosift.subtype.preparation import Discovery, make_splits

QUICK = {
    "embedding": "pca",
    "compare": "none",
    "resamples": 60,
    "cv_folds": 2,
    "time_unit": "months",
}


def write_matrix(values, path):
    values.T.to_csv(path, sep="\t", float_format="%.10g")
    return path


def write_cohort(folder, values, clinical, prefix=""):
    """The parameters that name the files."""
    folder.mkdir(parents=True, exist_ok=True)
    clinical.to_csv(folder / f"{prefix}clinical.csv")
    return {
        f"{prefix}expression": write_matrix(values, folder / f"{prefix}expression.tsv"),
        f"{prefix}clinical": folder / f"{prefix}clinical.csv",
    }


def other_platform(values, rng):
    """The same samples with each feature's own gain and offset."""
    gain, offset = rng.uniform(0.4, 0.8, values.shape[1]), rng.normal(0, 3, values.shape[1])
    return values * gain + offset


def request_of(**parameters):
    """The settings and the files, from parameters as a user would give them."""
    settings = parse_settings({name: str(value) for name, value in parameters.items()})
    return settings, local_files(settings)


def subtyping_of(**parameters):
    settings, paths = request_of(**parameters)
    return discover(make_plan(settings, paths), settings)


def splits_of(values, clinical, settings, low=True):
    """The splits of samples x features in memory, the whole set first; each is made when it is asked for."""
    batch = np.full(len(values), -1)
    centred, offsets = normalise(values, batch, np.ones(len(values), bool))
    survival = Survival(clinical["time"], clinical["event"])
    measured = Measured(values.to_numpy(float), batch, offsets, False, low)
    repeated = np.zeros(values.shape[1], bool)
    discovery = Discovery(centred, survival, values.count(axis=1).to_numpy(), measured, repeated)
    return (fitted.split for fitted in make_splits(discovery, settings))


def subtypes_of(split, settings):
    """What EMBED and CONSENSUS find in one split with ``settings.embedding``."""
    embedding = parse_embedding(settings.embedding)
    points = embedding.points(split, range(embedding.members(settings)), settings)
    return find_subtypes(list(points.values()), split, settings)


def held_out_risks(folds, settings):
    """Each sample's ``risk`` from the fold that held it out, sorted by sample."""
    table = pd.concat(
        [held_out_table(split, subtypes_of(split, settings).chosen, settings) for split in folds]
    )
    return table[table["is_held_out"]].set_index("sample")["risk"].sort_index()
