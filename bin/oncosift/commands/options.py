"""What the commands that run without Nextflow share: options from the typed settings, and safe output."""

import argparse
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from oncosift.commands import COMMANDS
from oncosift.errors import Faults
from oncosift.settings.parameters import Settings, parse_settings

if TYPE_CHECKING:
    import pandas as pd


def new_parser(command: str, parameters: Iterable[str] = ()) -> argparse.ArgumentParser:
    """A parser that has some of the pipeline's parameters as options."""
    parser = argparse.ArgumentParser(
        f"oncosift {command}", description=f"{COMMANDS[command]}.", allow_abbrev=False
    )
    for name in parameters:
        parser.add_argument(f"--{name}", help=Settings.model_fields[name].description)
    return parser


def settings_of(options: argparse.Namespace) -> Settings:
    return parse_settings(
        {name: value for name, value in vars(options).items() if name in Settings.model_fields}
    )


def optional_path(value: str | None) -> Path | None:
    return Path(value) if value else None


def check_files(inputs: Iterable[Path | None], output: Path) -> None:
    """Before any work: the inputs exist, and the output is a file that is none of them."""
    faults = Faults()
    for path in filter(None, inputs):
        if not path.is_file():
            faults.append(f"{path}: there is no such file.")
        elif output.exists() and path.samefile(output):
            faults.append(f"-o {output}: that is one of the inputs. Choose another name.")
    if output.is_dir():
        faults.append(f"-o {output}: that is a folder. Name a file.")
    faults.raise_any()


def write_output(table: "pd.DataFrame | Iterable[pd.DataFrame]", output: Path, missing: str = "NA") -> None:
    """Write the table whole or not at all, so that a failure leaves an earlier file as it was."""
    from oncosift.tsv import write_tsv

    if output.exists() and not output.is_file():  # such as /dev/stdout
        write_tsv(table, output, missing)
        return
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output.parent) as scratch:
        write_tsv(table, Path(scratch, output.name), missing)
        Path(scratch, output.name).replace(output)
