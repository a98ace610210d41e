"""``oncosift predict``: score new samples with a model folder of either analysis."""

import sys
from pathlib import Path

from oncosift import runtime
from oncosift.commands.options import check_files, new_parser, optional_path, settings_of, write_output
from oncosift.errors import InputError

_OPTIONS = {"repertoire": ("samplesheet",), "subtype": ("scale", "feature_symbols", "sample_map")}


def main(arguments: list[str]) -> None:
    parser = new_parser("predict", _OPTIONS["repertoire"] + _OPTIONS["subtype"])
    parser.add_argument("model", type=Path, help="results/repertoire/model or results/subtype/model.")
    parser.add_argument("files", type=Path, nargs="*", help="Reads or clone tables, or expression matrices.")
    parser.add_argument("-o", "--output", type=Path, default=Path("/dev/stdout"), help="The table to write.")
    options = parser.parse_intermixed_args(arguments)
    settings = settings_of(options)
    sheet, symbols, sample_map = map(
        optional_path, (settings.samplesheet, settings.feature_symbols, settings.sample_map)
    )
    if not options.files and not sheet:
        raise InputError("There is nothing to score. Give one or more files after the model folder.")

    runtime.prepare()
    from rich.console import Console

    from oncosift.model_folder import read_header

    analysis = read_header(options.model)["analysis"]
    for name in sorted(settings.model_fields_set - set(_OPTIONS[analysis])):
        raise InputError(f"--{name} does not apply here: {options.model} is a {analysis} model.")
    check_files(
        [
            *options.files,
            sheet,
            symbols,
            sample_map,
            *options.model.glob("*.npz"),
            options.model / "model.json",
        ],
        options.output,
    )
    with Console(stderr=True).status("Scoring"):
        if analysis == "repertoire":
            from oncosift.repertoire import predict as repertoire

            table, messages = repertoire.predict(options.model, options.files, sheet)
        else:
            from oncosift.subtype import predict as subtype

            table, messages = subtype.predict(
                options.model, options.files, settings.scale, symbols, sample_map
            )
    write_output(table, options.output)
    for message in messages:
        print(message, file=sys.stderr)
