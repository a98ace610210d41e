"""Held-out prognosis of the guided embedding beside the published method, on the same folds.

A cohort's figure is its mean chi-square over several drawings of the five folds.
"""

import argparse
import secrets
import sys
import time
from pathlib import Path

from oncosift import runtime

runtime.prepare()
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import numpy as np  # noqa: E402
from subtype.studies import held_out_risks, splits_of  # noqa: E402

from oncosift.settings.parameters import parse_settings  # noqa: E402
from oncosift.subtype.evaluation.prognosis import heldout_test  # noqa: E402
from subtype import cohorts  # noqa: E402

METHODS = {"guided": {"embedding": "guided"}, "pca": {"embedding": "pca"}, "paper": {"preset": "paper"}}


def chi_square(values, outcome, low, parameters):
    settings = parse_settings(parameters)
    whole, *folds = splits_of(values, outcome, settings, low)
    return heldout_test(held_out_risks(folds, settings).to_numpy(), whole.survival).chi2


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--splits", type=int, default=5)
    first = secrets.randbits(20)
    seeds = range(first, first + parser.parse_args().splits)
    if not cohorts.FOLDER.is_dir():
        print("The public cohorts are not beside the checkout.")
        return
    print(f"Seeds {seeds[0]} to {seeds[-1]}\n")
    print("| cohort | method | held-out chi-square | by split | CPU-s a split |\n|---|---|---|---|---|")
    means = {method: [] for method in METHODS}
    for name in ("ACRG", "GSE26901", "liver"):
        cohort = cohorts.load(name)
        for method, parameters in METHODS.items():
            start = time.process_time()
            found = [chi_square(*cohort, parameters | {"seed": seed}) for seed in seeds]
            seconds = (time.process_time() - start) / len(seeds)
            means[method].append(np.mean(found))
            each = ", ".join(f"{value:.1f}" for value in found)
            print(f"| {name} | {method} | {np.mean(found):.1f} | {each} | {seconds:.1f} |", flush=True)
    for method in ("guided", "pca"):
        ratio = np.prod(np.divide(means[method], means["paper"])) ** (1 / 3)
        print(f"| geometric mean | {method} over paper | {ratio:.2f} | | |")


if __name__ == "__main__":
    main()
