"""The CNN: the cost of the published procedure, and the default's accuracy against ``--preset paper``."""

import argparse
import secrets
import sys
import time
from pathlib import Path

from oncosift import runtime

runtime.prepare()
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import numpy as np  # noqa: E402
from repertoire.analyses import analyse, patient_aucs, tissue_auc  # noqa: E402

from oncosift.network import load_keras  # noqa: E402
from oncosift.repertoire.models.base import Context  # noqa: E402
from oncosift.repertoire.models.cnn import Cnn  # noqa: E402
from oncosift.repertoire.simulate.cohort import simulate_samples  # noqa: E402
from oncosift.settings.parameters import parse_settings  # noqa: E402

FOLDS, ROWS, TIMED_ROWS = 89, 600_000, 4000
# The paper's models on the default's training rows, so that both are judged on the same sequences.
SAME_ROWS = {"equalise_depth": True, "reads_kept": 0.8, "drop_shared": True, "balance_tissues": True}


def published_network(choice):
    """The paper's layers as written, in float32."""
    keras = load_keras()
    layers = [keras.Input((33, 10))]
    for _ in range(choice["convolutions"]):
        layers.append(keras.layers.Conv1D(choice["kernels"], choice["kernel_width"], padding="same"))
        layers += [keras.layers.LeakyReLU(0.2), keras.layers.MaxPool1D(choice["pool_width"], padding="same")]
    layers.append(keras.layers.Flatten())
    for _ in range(choice["dense_layers"]):
        layers += [keras.layers.Dense(choice["units"]), keras.layers.LeakyReLU(0.2)]
        layers.append(keras.layers.Dropout(1 - choice["kept"]))
    network = keras.Sequential([*layers, keras.layers.Dense(2, "softmax")])
    network.compile(
        keras.optimizers.Adam(choice["rate"]), "sparse_categorical_crossentropy", jit_compile=False
    )
    return network


def published_cost(seed):
    settings, rng = parse_settings({"preset": "paper"}), np.random.default_rng(seed)
    factors, labels = rng.standard_normal((TIMED_ROWS, 33, 10), np.float32), rng.integers(0, 2, TIMED_ROWS)
    seconds = []
    for choice in Cnn.candidates(None, Context(settings, seed)):
        network = published_network(choice)
        for _ in ("traced", "timed"):
            started = time.process_time()
            network.fit(factors, labels, batch_size=settings.cnn_batch, verbose=0)
        seconds.append(time.process_time() - started)
    rate = TIMED_ROWS / np.mean(seconds)
    # A candidate's two inner fits each see half of the rows, and the final fit sees all.
    shown = FOLDS * (settings.cnn_candidates + 1) * ROWS * settings.cnn_epochs
    print(
        f"The published procedure trains {rate:,.0f} sequences a CPU second. Extrapolated to {FOLDS} folds "
        f"of {ROWS:,}, that is {shown / rate / 3600:.0f} CPU hours, assuming {settings.cnn_candidates} "
        f"candidates on 2 inner folds and a final fit, of {settings.cnn_epochs} epochs each.\n"
    )


def accuracy(seed, patients, clones, cohorts):
    print("| seed | procedure | cnn AUC | ensemble AUC | its tissue AUC | CPU s |\n|---|---|---|---|---|---|")
    for own_seed in range(seed, seed + cohorts):
        samples = list(simulate_samples(patients, 1, own_seed, clones=clones, motif="WHK", motif_share=0.2))
        for name, preset, ensemble in (
            ("default", {}, "ensemble"),
            ("paper", {"preset": "paper", **SAME_ROWS}, "ensemble_paper"),
        ):
            started = time.process_time()
            _, folds = analyse(samples, models=ensemble, **preset)
            aucs = [patient_aucs(folds, model).mean() for model in ("cnn", ensemble)]
            figures = " | ".join(f"{auc:.3f}" for auc in (*aucs, tissue_auc(folds, ensemble)))
            print(f"| {own_seed} | {name} | {figures} | {time.process_time() - started:.0f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patients", type=int, default=6)
    parser.add_argument("--clones", type=int, default=400)
    parser.add_argument("--cohorts", type=int, default=1, help="0 times the published procedure alone.")
    options = parser.parse_args()
    seed = secrets.randbits(20)
    published_cost(seed)
    accuracy(seed, options.patients, options.clones, options.cohorts)


if __name__ == "__main__":
    main()
