"""The snippet model's 1,000 restarts, against dense tensors with automatic gradients in TensorFlow."""

import resource
import secrets
import sys
import time
from pathlib import Path

from oncosift import runtime

runtime.prepare()
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from repertoire.analyses import cross_validation  # noqa: E402
from repertoire.dense_snippet import dense_descent  # noqa: E402

from oncosift.repertoire.models.snippet import initial_weights, snippets  # noqa: E402
from oncosift.repertoire.models.snippet_search import descend  # noqa: E402
from oncosift.repertoire.simulate.cohort import simulate_samples  # noqa: E402

RESTARTS, STEPS = 1000, 2500


def seconds_a_step(run, steps):
    run(1)
    started = time.process_time()
    run(steps)
    return (time.process_time() - started) / steps


def main():
    seed = secrets.randbits(30)
    rows = []
    for patients, clones in ((12, 200), (30, 1000)):
        profiles = cross_validation(
            simulate_samples(patients, 1, seed, clones=clones), models="snippet"
        ).training.samples
        samples = [snippets(junctions) for junctions in profiles["junctions"]]
        problem = samples, profiles["label"].to_numpy(), initial_weights(RESTARTS, seed)
        ours = seconds_a_step(lambda steps, problem=problem: descend(*problem, steps), 100)
        rows.append((problem, ours, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024))
    print("| samples | snippets | CPU s | peak MB | dense, CPU s | ratio |\n|---|---|---|---|---|---|")
    for problem, ours, peak in rows:
        dense = seconds_a_step(dense_descent(*problem), 3)
        size = f"{len(problem[0])} | {sum(map(len, problem[0])):,}"
        print(f"| {size} | {ours * STEPS:.0f} | {peak:.0f} | {dense * STEPS:.0f} | {dense / ours:.0f} |")
    print(f"\nOne fit of {STEPS:,} steps, extrapolated from 100 steps and from 3 dense steps.")


if __name__ == "__main__":
    main()
