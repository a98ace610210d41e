"""``oncosift annotate``: reads or any clone table to an AIRR table."""

import sys
from pathlib import Path

from oncosift import runtime
from oncosift.commands.describe import describe_receptors
from oncosift.commands.options import check_files, new_parser, optional_path, settings_of, write_output
from oncosift.errors import InputError
from oncosift.settings.inputs import Annotation
from oncosift.steps.request import repeated_options


def main(arguments: list[str]) -> None:
    parser = new_parser("annotate", Annotation.model_fields)
    parser.add_argument("file", type=Path, help="FASTQ, FASTA or a clone table, compressed or not.")
    parser.add_argument("mate", type=Path, nargs="?", help="The second file of paired reads.")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, help="The table to write: .tsv or .tsv.gz."
    )
    repeated_options(arguments).raise_any()
    options = parser.parse_intermixed_args(arguments)
    settings = settings_of(options)
    files = [path for path in (options.file, options.mate) if path]
    germline, constant_genes = optional_path(settings.germline), optional_path(settings.constant_genes)
    check_files([*files, germline, constant_genes], options.output)

    runtime.prepare()
    from rich.console import Console

    from oncosift.inputs.receptors import stream_airr

    with Console(stderr=True).status("Annotating"):
        parts, summary = stream_airr(files, settings.locus, germline, constant_genes, runtime.cores())
        if summary["excluded"]:
            raise InputError(f"{options.file.name}: {summary['excluded'].rstrip('.')}. Nothing was written.")
        write_output(parts, options.output, missing="")
    print(f"{options.file.name}: {describe_receptors(summary)}\nWrote {options.output}", file=sys.stderr)
