"""Write a command's table without harm to any file of the user's."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from oncosift.errors import Faults

if TYPE_CHECKING:
    import pandas as pd


def check_files(inputs: Iterable[Path], output: Path) -> None:
    """Before any work: the inputs exist, and the output is a file that is none of them."""
    faults = Faults()
    for path in inputs:
        if not path.is_file():
            faults.append(f"{path}: there is no such file.")
        elif output.exists() and path.samefile(output):
            faults.append(f"-o {output}: that is one of the inputs. Choose another name.")
    if output.is_dir():
        faults.append(f"-o {output}: that is a folder. Name a file.")
    faults.raise_any()


def write_output(table: "pd.DataFrame | Iterable[pd.DataFrame]", output: Path, missing: str = "NA") -> None:
    """Write a file whole or not at all, so that a failure leaves an earlier one as it was.

    A symbolic link is followed. An open stream, a pipe or a device is written to, and never replaced.
    """
    from oncosift.tsv import write_tsv

    if output.exists() and (descriptor := _descriptor(output)) is not None:
        with open(descriptor, "wb", closefd=False) as stream:
            write_tsv(table, stream, missing)
    elif output.exists() and not output.is_file():
        write_tsv(table, output, missing)
    else:
        target = Path(os.path.realpath(output))
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            write_tsv(table, Path(scratch, output.name), missing)
            Path(scratch, output.name).replace(target)


def _descriptor(path: Path) -> int | None:
    """The open stream that an existing path stands for, such as 1 for ``/dev/stdout``."""
    if path.parent.resolve() == Path("/dev/fd").resolve():
        return int(path.name)
    return _descriptor(path.parent / path.readlink()) if path.is_symlink() else None
