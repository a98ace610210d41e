"""How far two seeds agree on the subtypes, and whether planted subtypes are found."""

import secrets
import sys
from pathlib import Path

from oncosift import runtime

runtime.prepare()
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import numpy as np  # noqa: E402
from sklearn.metrics import adjusted_rand_score  # noqa: E402
from subtype.studies import splits_of, subtypes_of  # noqa: E402

from oncosift.settings.parameters import parse_settings  # noqa: E402
from oncosift.subtype.preparation import cluster_evidence  # noqa: E402
from oncosift.subtype.simulate import simulate_cohort  # noqa: E402
from subtype import cohorts  # noqa: E402


def discover(values, outcome, low, **parameters):
    settings = parse_settings(parameters)
    whole = next(splits_of(values, outcome, settings, low))
    return subtypes_of(whole, settings), whole, settings


def agreement(seed):
    print("| cohort | preset | adjusted Rand index at k = 2 | k chosen |\n|---|---|---|---|")
    indices = {"default": [], "paper": []}
    for name in cohorts.COHORTS:
        cohort = cohorts.load(name)
        for preset, found in indices.items():
            one, other = (discover(*cohort, preset=preset, seed=own)[0] for own in (seed, seed + 1))
            found.append(adjusted_rand_score(one.labels[2], other.labels[2]))
            print(f"| {name} | {preset} | {found[-1]:.2f} | {one.k}, {other.k} |", flush=True)
    for preset, found in indices.items():
        print(f"| mean | {preset} | {np.mean(found):.2f} | |")


def recovery(seed):
    print("\n| planted k, in 150 x 2,058 | k found | adjusted Rand index | structure_p |\n|---|---|---|---|")
    for k in range(2, 6):
        cohort = simulate_cohort(150, 1, seed + k, k=k)
        found, whole, settings = discover(cohort.values, cohort.clinical, True, seed=seed)
        index = adjusted_rand_score(cohort.labels, found.chosen)
        print(f"| {k} | {found.k} | {index:.2f} | {cluster_evidence(whole, settings):.3f} |", flush=True)


def main():
    seed = secrets.randbits(20)
    print(f"Seeds {seed} and {seed + 1}\n")
    if cohorts.FOLDER.is_dir():
        agreement(seed)
    else:
        print("The public cohorts are not beside the checkout.")
    recovery(seed)


if __name__ == "__main__":
    main()
