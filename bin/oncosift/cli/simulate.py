"""``oncosift simulate``: a cohort with a known truth."""

import json
import shlex
import tempfile
from pathlib import Path
from typing import Any

from oncosift import runtime
from oncosift.cli.parser import Parser
from oncosift.errors import InputError, examples
from oncosift.hashing import checksum
from oncosift.inputs.tables import limits
from oncosift.settings.base import Seeded
from oncosift.settings.parameters import parse_settings

_RECORD = "simulated.json"
_MOST = {"patients": limits.SAMPLES, "clones": 1_000_000, "features": limits.FEATURES}
_STRONGEST_EFFECT = 100
_OWN = {"repertoire": ("reads", "clones", "unpaired", "locus"), "subtype": ("features",)}


def main(arguments: list[str]) -> None:
    parser = Parser("simulate")
    parser.add_argument("analysis", choices=["repertoire", "subtype"])
    parser.add_argument("--outdir", type=Path, required=True, dest="folder", help="Folder for the cohort.")
    parser.add_argument("--patients", type=int, help="12 for repertoires and 300 for subtypes by default.")
    parser.add_argument(
        "--effect", type=float, default=1.0, help="Strength of what is planted; 0 is nothing."
    )
    parser.add_argument("--reads", action="store_true", help="Repertoires: write FASTQ pairs, not tables.")
    parser.add_argument("--unpaired", action="store_true", help="Repertoires: one sample from each person.")
    parser.add_argument("--locus", choices=["IGH", "TRB"], help="Repertoires: the chain, IGH by default.")
    parser.add_argument("--clones", type=int, help="Repertoires: the usual number of clones in a sample.")
    parser.add_argument("--features", type=int, help="Subtypes: the number of proteins, 2,058 by default.")
    parser.add_settings(Seeded)
    options = parser.parse_args(arguments)
    seed, folder = parse_settings(parser.parameters(options), Seeded).seed, options.folder
    for name, most in _MOST.items():
        if getattr(options, name) is not None and not 1 <= getattr(options, name) <= most:
            parser.error(f"--{name} must be from 1 to {most:,}")
    if (options.patients or 300) * (options.features or 1) > limits.MATRIX_CELLS:
        parser.error(f"--patients times --features must be at most {limits.MATRIX_CELLS:,}")
    if not 0 <= options.effect <= _STRONGEST_EFFECT:
        parser.error(f"--effect must be from 0 to {_STRONGEST_EFFECT}")
    own = _OWN[options.analysis]
    extra: dict[str, Any] = {
        name: value for names in _OWN.values() for name in names if (value := getattr(options, name))
    }
    for name in sorted(set(extra) - set(own)):
        parser.error(f"--{name} does not apply to {options.analysis}")

    runtime.prepare()
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        if options.analysis == "repertoire":
            from oncosift.repertoire.simulate.cohort import simulate_repertoire

            simulate_repertoire(Path(scratch), options.patients or 12, options.effect, seed, **extra)
            inputs = ["--samplesheet", folder / "samplesheet.csv"]
        else:
            from oncosift.subtype.simulate import simulate_subtype

            simulate_subtype(Path(scratch), options.patients or 300, options.effect, seed, **extra)
            inputs = ["--expression", folder / "expression.tsv", "--clinical", folder / "clinical.csv"]
            inputs += ["--time_unit", "months"]
        _deliver(Path(scratch), folder)
    print(f"Analyse it with: oncosift run {shlex.join(map(str, inputs))}")


def _deliver(scratch: Path, folder: Path) -> None:
    """Move the files into place. Only the untouched files of an earlier simulation may be overwritten."""
    record = folder / _RECORD
    earlier = json.loads(record.read_bytes()) if record.is_file() else {}
    fresh = {
        str(path.relative_to(scratch)): checksum(path)
        for path in sorted(scratch.rglob("*"))
        if path.is_file()
    }
    if clashes := [
        name for name in fresh if (folder / name).exists() and checksum(folder / name) != earlier.get(name)
    ]:
        raise InputError(
            f"{folder} holds {examples(clashes)}, which would be overwritten. Choose another --outdir."
        )
    for name in fresh:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (scratch / name).replace(folder / name)
    record.write_text(json.dumps(earlier | fresh, indent=1), encoding="utf-8")
