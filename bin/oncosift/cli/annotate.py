"""``oncosift annotate``: reads or any clone table to an AIRR table."""

import sys
from pathlib import Path

from oncosift import runtime
from oncosift.cli.describe import describe_receptors
from oncosift.cli.output import check_files, write_output
from oncosift.cli.parser import Parser
from oncosift.errors import InputError
from oncosift.request import local_files
from oncosift.settings.inputs import Annotation
from oncosift.settings.parameters import parse_settings


def main(arguments: list[str]) -> None:
    parser = Parser("annotate")
    parser.add_argument("file", type=Path, help="FASTQ, FASTA or a clone table, compressed or not.")
    parser.add_argument("mate", type=Path, nargs="?", help="The second file of paired reads.")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, help="The table to write: .tsv or .tsv.gz."
    )
    parser.add_settings(Annotation)
    options = parser.parse_intermixed_args(arguments)
    settings = parse_settings(parser.parameters(options), Annotation)
    files = [path for path in (options.file, options.mate) if path]
    paths = local_files(settings)
    germline, constant_genes = paths.get("germline"), paths.get("constant_genes")
    check_files([*files, *paths.values()], options.output)

    runtime.prepare()
    from rich.console import Console

    from oncosift.inputs.receptors.read import stream_airr

    with Console(stderr=True).status("Annotating"):
        parts, summary = stream_airr(
            files,
            settings.locus,
            germline,
            constant_genes,
            runtime.cores(),
            columns=settings.columns,
            umi_pattern=settings.umi_pattern,
        )
        if summary["excluded"]:
            raise InputError(f"{options.file.name}: {summary['excluded'].rstrip('.')}. Nothing was written.")
        write_output(parts, options.output, missing="")
    print(f"{options.file.name}: {describe_receptors(summary)}\nWrote {options.output}", file=sys.stderr)
