"""Run the subtype analysis without Nextflow, for tests and benchmarks."""

import contextlib
import json
from importlib import import_module
from pathlib import Path
from typing import get_type_hints

import numpy as np
import pandas as pd

from oncosift.identity import derive_seed
from oncosift.settings.parameters import declared, parse_settings
from oncosift.stats.survival import Survival
from oncosift.steps.subtype.plan import plan
from oncosift.subtype.classification import held_out_table
from oncosift.subtype.clustering import find_subtypes
from oncosift.subtype.embeddings.registry import parse_embedding
from oncosift.subtype.normalisation import normalise
from oncosift.subtype.panel import Measured
from oncosift.subtype.preparation import Discovery, make_splits
from oncosift.subtype.results import read_results


def run_step(folder, step, spec, *arguments):
    run = import_module(f"oncosift.steps.subtype.{step}").run
    with contextlib.chdir(folder):
        run(get_type_hints(run)["job"].model_validate(json.loads(spec)["job"]), *arguments)


def make_plan(**parameters):
    """The plan, the summary and the input files for parameters as a user would give them."""
    paths = {name: Path(value).resolve() for name, value in parameters.items() if name in declared("file")}
    settings = parse_settings(parameters | {name: str(path) for name, path in paths.items()})
    return *plan(settings, paths), paths


def run_steps(folder, **parameters):
    """Run PREPARE to CLASSIFY, leaving ``folder`` as ASSESS finds it. Returns the results and the plan."""
    tasks, _, paths = make_plan(**parameters)
    for name, path in paths.items():
        (folder / "inputs" / name).mkdir(parents=True)
        (folder / "inputs" / name / path.name).symlink_to(path)
    run_step(folder, "prepare", tasks["prepare"])
    (folder / "clusters").mkdir()
    for embedding in tasks["embeddings"]:
        key = embedding["key"]
        (folder / "points").mkdir()
        for batch in embedding["batches"]:
            run_step(folder, "embed", batch["spec"], f"points/{batch['key']}")
        run_step(folder, "consensus", embedding["spec"], f"clusters/{key}")
        (folder / "points").rename(folder / f"points-{key}")
    run_step(folder, "classify", tasks["classify"])
    return read_results(folder), tasks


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
    members = range(settings.autoencoder_seeds if embedding.network else 1)
    seeds = [derive_seed(settings.seed, embedding.name, split.name, member) for member in members]
    return find_subtypes(embedding.embed(split, seeds, settings), split, settings)


def held_out_risks(folds, settings):
    """Each sample's ``risk`` from the fold that held it out, sorted by sample."""
    table = pd.concat(
        [held_out_table(split, subtypes_of(split, settings).chosen, settings) for split in folds]
    )
    return table[table["is_held_out"]].set_index("sample")["risk"].sort_index()
