"""Consensus k-means of 499 samples in 100 dimensions, k = 2 to 5, beside R's ConsensusClusterPlus.

Both make 1,000 resamples of 80%, then cut each matrix into labels. Compiling is not timed.
"""

import secrets
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from oncosift import runtime

runtime.prepare()

import numpy as np  # noqa: E402

from oncosift.stats.consensus import consensus_matrices, pac  # noqa: E402
from oncosift.stats.kmeans import kmeans  # noqa: E402

SAMPLES, DIMENSIONS, KS, RESAMPLES = 499, 100, range(2, 6), 1000
R_SCRIPT = f"""
if (!requireNamespace("ConsensusClusterPlus", quietly = TRUE)) quit()
d <- t(as.matrix(read.table("points.txt")))
used <- system.time(found <- ConsensusClusterPlus::ConsensusClusterPlus(
    d, maxK = 5, reps = {RESAMPLES}, pItem = 0.8, clusterAlg = "km", distance = "euclidean", plot = "pdf"))
writeBin(c(used[[1]] + used[[2]], sapply(found[2:5], function(one) one$consensusMatrix)), "found.bin")
"""


def cloud(samples, dimensions, seed):
    """Three overlapping groups."""
    rng = np.random.default_rng(seed)
    return (
        rng.normal(size=(samples, dimensions)) + rng.normal(0, 0.3, (3, dimensions))[np.arange(samples) % 3]
    )


def with_oncosift(points, seed):
    start = time.process_time()
    matrices = consensus_matrices([points], KS, RESAMPLES, 0.8, seed)
    for k, matrix in zip(KS, matrices, strict=True):
        kmeans(matrix, k, np.random.default_rng(seed))
    return time.process_time() - start, matrices


def with_r(points):
    if not shutil.which("Rscript"):
        return None
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "points.txt"), points)
        Path(folder, "run.R").write_text(R_SCRIPT)
        subprocess.run(["Rscript", "run.R"], cwd=folder, capture_output=True, check=True)
        if not Path(folder, "found.bin").exists():
            return None
        numbers = np.fromfile(Path(folder, "found.bin"))
    return numbers[0], numbers[1:].reshape(len(KS), len(points), len(points))


def pacs(matrices):
    return ", ".join(f"{pac(matrix):.2f}" for matrix in matrices)


def main():
    seed = secrets.randbits(31)
    with_oncosift(cloud(30, 2, seed), seed)
    points = cloud(SAMPLES, DIMENSIONS, seed)
    ours, matrices = with_oncosift(points, seed)
    print(f"Seed {seed}\n\n| method | CPU-s | times oncosift's | PAC by k | mean difference in consensus |")
    print(f"|---|---|---|---|---|\n| oncosift | {ours:.2f} | 1 | {pacs(matrices)} | |")
    if result := with_r(points):
        seconds, theirs = result
        difference = np.abs(matrices - theirs).mean()
        cost = f"{seconds:.1f} | {seconds / ours:.0f}"
        print(f"| ConsensusClusterPlus | {cost} | {pacs(theirs)} | {difference:.3f} |")
    else:
        print("| ConsensusClusterPlus | not installed | | | |")
    for name, size in {
        "samples": (10 * SAMPLES, DIMENSIONS),
        "dimensions": (SAMPLES, 10 * DIMENSIONS),
    }.items():
        seconds, _ = with_oncosift(cloud(*size, seed), seed)
        print(f"| oncosift, ten times the {name} | {seconds:.1f} | {seconds / ours:.1f} | | |")


if __name__ == "__main__":
    main()
