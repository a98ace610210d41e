"""``oncosift predict``: score new samples with a model folder of either analysis."""

import argparse
import sys
from pathlib import Path

from oncosift import runtime
from oncosift.commands.options import check_files, new_parser, optional_path, write_output
from oncosift.errors import InputError
from oncosift.settings.parameters import parse_settings
from oncosift.steps.request import repeated_options

_SHARED = {"repertoire": ("samplesheet",), "subtype": ("scale", "feature_symbols", "sample_map")}
_OWN = ("standardise", "clinical", "batch_column", "sample_column")


def _parser() -> argparse.ArgumentParser:
    parser = new_parser("predict", _SHARED["repertoire"] + _SHARED["subtype"])
    parser.add_argument("model", type=Path, help="results/repertoire/model or results/subtype/model.")
    parser.add_argument("files", type=Path, nargs="*", help="Reads or clone tables, or expression matrices.")
    parser.add_argument("--clinical", type=Path, help="Table of sample and batch, for a subtype model.")
    parser.add_argument("--batch_column", help="Its column with the batch, if not named as in training.")
    parser.add_argument("--sample_column", help="Its column with the sample id.")
    parser.add_argument(
        "--standardise",
        action="store_true",
        help="Standardise each matrix within itself, for a cohort from another platform. Each call then "
        "depends on the other samples, which need a mix of subtypes like that in training.",
    )
    parser.add_argument("-o", "--output", type=Path, default=Path("/dev/stdout"), help="The table to write.")
    return parser


def main(arguments: list[str]) -> None:
    repeated_options(arguments).raise_any()
    options = _parser().parse_intermixed_args(arguments)
    shared = _SHARED["repertoire"] + _SHARED["subtype"]
    settings = parse_settings({name: getattr(options, name) for name in shared})
    sheet, symbols, sample_map = map(
        optional_path, (settings.samplesheet, settings.feature_symbols, settings.sample_map)
    )
    if not options.files and not sheet:
        raise InputError("There is nothing to score. Give one or more files after the model folder.")

    runtime.prepare()
    from rich.console import Console

    from oncosift.inputs.samplesheet import read_samplesheet
    from oncosift.model_folder import read_header

    analysis = read_header(options.model)["analysis"]
    for name in _SHARED["repertoire"] if analysis == "subtype" else _SHARED["subtype"] + _OWN:
        if getattr(options, name):
            raise InputError(f"--{name} does not apply here: {options.model} is a {analysis} model.")
    model_files = [*options.model.glob("*.npz"), options.model / "model.json"]
    check_files([*options.files, sheet, symbols, sample_map, options.clinical, *model_files], options.output)
    if sheet:
        rows = read_samplesheet(sheet, str(sheet.absolute().parent), settings, labelled=False).rows
        listed = [Path(file) for row in rows for file in row.files]
        check_files([file for file in listed if file.is_file()], options.output)
    with Console(stderr=True).status("Scoring"):
        if analysis == "repertoire":
            from oncosift.repertoire import predict as repertoire

            table, messages = repertoire.predict(options.model, options.files, sheet)
        else:
            from oncosift.subtype import predict as subtype

            own = {name: getattr(options, name) for name in _OWN}
            request = subtype.Request(settings.scale, symbols, sample_map, **own)
            table, messages = subtype.predict(options.model, options.files, request)
    write_output(table, options.output)
    for message in messages:
        print(message, file=sys.stderr)
