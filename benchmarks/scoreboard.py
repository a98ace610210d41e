"""Both analyses on real cohorts, each beside its baselines."""

import argparse

from oncosift import runtime

runtime.prepare()

from scoreboards import repertoires, subtypes  # noqa: E402

BOARDS = {"repertoire": repertoires.main, "subtype": subtypes.main}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("boards", nargs="*", default=list(BOARDS), help=", ".join(BOARDS))
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    for board in options.boards:
        BOARDS[board](range(1, options.seeds + 1))
