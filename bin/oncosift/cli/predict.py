"""``oncosift predict``: score new samples with a model folder of either analysis."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from oncosift import runtime
from oncosift.cli.output import check_files, write_output
from oncosift.cli.parser import Parser
from oncosift.inputs.file_names import input_path
from oncosift.settings.layers import parse_layers
from oncosift.settings.parameters import declared, parse_settings
from oncosift.settings.prediction import PREDICTION


def main(arguments: list[str]) -> None:
    parser = Parser("predict")
    parser.add_argument("model", type=Path, help="results/repertoire/model or results/subtype/model.")
    parser.add_argument(
        "files", type=input_path, nargs="*", help="Reads or clone tables, or expression matrices."
    )
    parser.add_argument("-o", "--output", type=Path, default=Path("/dev/stdout"), help="The table to write.")
    for analysis, kind in PREDICTION.items():
        parser.add_settings(kind, f"with a {analysis} model")
    options = parser.parse_intermixed_args(arguments)
    given = parser.parameters(options)

    runtime.prepare()
    from rich.console import Console

    from oncosift import analyses
    from oncosift.model_folder import SavedModel

    model = SavedModel.read(options.model)
    model_files = [*options.model.glob("*.npz"), options.model / "model.json"]
    check_files([*options.files, *model_files, *_named_files(model.analysis, given)], options.output)
    with Console(stderr=True).status("Scoring"):
        table, messages = analyses.predict(model, options.files, given)
    write_output(table, options.output)
    for message in messages:
        print(message, file=sys.stderr)


def _named_files(analysis: str, given: Mapping[str, Any]) -> list[Path]:
    """The existing files that the options name, and those that a sample sheet among them names."""
    from oncosift.inputs.receptors.samplesheet import read_samplesheet

    named = {name: input_path(given[name]) for name in declared("file", PREDICTION[analysis]) & given.keys()}
    layers = parse_layers(parse_settings({"layers": given.get("layers")}).layers)
    paths = [*named.values(), *map(input_path, layers.values())]
    if sheet := named.get("samplesheet"):
        settings = parse_settings({"columns": given.get("columns")})
        rows = read_samplesheet(sheet, str(sheet.absolute().parent), settings, labelled=False).rows
        paths += [Path(file) for row in rows for file in row.files]
    return [path for path in paths if path.is_file()]
