"""Analyses and saved models for Python. The work is done in a worker process, by the pipeline's functions."""

import html
import os
import shutil
import tempfile
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from oncosift import worker
from oncosift.errors import InputError
from oncosift.inputs.file_names import input_path
from oncosift.inputs.receptors.samplesheet import names_files
from oncosift.model_folder import SavedModel
from oncosift.publish import publish

Table: TypeAlias = str | os.PathLike[str] | pd.DataFrame


class Model:
    """The model of an analysis, for new samples. ``analysis`` is ``"repertoire"`` or ``"subtype"``."""

    def __init__(self, saved: SavedModel) -> None:
        self._saved = saved
        self.analysis = saved.analysis

    @classmethod
    def read(cls, folder: str | os.PathLike[str]) -> "Model":
        return cls(SavedModel.read(Path(folder).expanduser()))

    def __repr__(self) -> str:
        return f"<oncosift {self.analysis} model>"

    def predict(self, *samples: Table | list[Table], **options: Any) -> pd.DataFrame:
        """The table that ``oncosift predict`` writes, with its messages in ``attrs["notes"]``.

        ``samples`` are expression matrices, or for repertoires a clone table or file of reads each.
        Options have the command line's names. With ``clinical`` and ``outdir``, a subtype model also
        writes its validation report, and the notes end with the verdict.
        """
        tables = [one for given in samples for one in (given if isinstance(given, list) else [given])]
        with tempfile.TemporaryDirectory() as scratch:
            files = [
                input_path(_as_option(one, Path(scratch), f"sample{n}")) for n, one in enumerate(tables, 1)
            ]
            given = _as_options(options, Path(scratch))
            table, notes = worker.call("oncosift.analyses:predict", self._saved, files, given)
        table.attrs["notes"] = notes
        return table


class Result:
    """What an analysis found. In a notebook it shows its report.

    ``verdict`` is a list of paragraphs, ``summary`` is what ``summary.json`` holds, ``tables`` has each
    table under its file's name without ``.tsv``, and ``model`` predicts new samples.
    """

    def __init__(self, analysis: str, options: Mapping[str, Any]) -> None:
        self._analysis = analysis
        self._folder = Path(tempfile.mkdtemp(prefix="oncosift-"))
        weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        given = _as_options(options, self._folder)
        summary, tables, model = worker.call("oncosift.analyses:analyse", analysis, given, self._folder)
        self.verdict: list[str] = summary["verdict"]
        self.summary: dict[str, Any] = summary
        self.tables: dict[str, pd.DataFrame] = tables
        self.model = Model(model)

    def write(self, folder: str | os.PathLike[str]) -> None:
        """Write the report, tables, figures and model, as a run does in ``<outdir>/<analysis>``.

        An earlier result there is replaced, and other files are kept.
        """
        publish(self._results(), Path(folder).expanduser())

    def __repr__(self) -> str:
        return "\n".join(self.verdict)

    def _repr_html_(self) -> str:
        """The report in a frame, so that its styles and the notebook's stay apart."""
        page = html.escape((self._results() / "report.html").read_text(encoding="utf-8"))
        return f'<iframe srcdoc="{page}" title="Report" style="width:100%;height:80vh;border:0"></iframe>'

    def _results(self) -> Path:
        """The finished results folder. Drawing the report takes seconds, so it waits until it is wanted."""
        results = self._folder / self._analysis
        if not (results / "run.json").exists():
            worker.call("oncosift.analyses:report", self._analysis, self._folder)
        return results


def _as_options(options: Mapping[str, Any], scratch: Path) -> dict[str, Any]:
    return {name: _as_option(value, scratch, name) for name, value in options.items() if value is not None}


def _as_option(value: Any, scratch: Path, name: str) -> Any:
    """A value as the command line has it. A data frame becomes a file, so that one reader serves both."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return ",".join(
            f"{key}={_as_option(one, scratch, f'{name}_{place}')}"
            for place, (key, one) in enumerate(value.items(), 1)
        )
    if not isinstance(value, pd.DataFrame):
        return value
    if value.columns.nlevels > 1:
        raise InputError(f"{name}: the data frame has {value.columns.nlevels} rows of headings. Give it one.")
    path = scratch / "frames" / f"{name}.tsv"
    path.parent.mkdir(exist_ok=True)
    if name == "samplesheet":
        files = [heading for heading in value if names_files(str(heading))]
        value = value.assign(**{heading: value[heading].map(_located, "ignore") for heading in files})
    value.to_csv(path, sep="\t", index=_has_ids(value))
    return str(path)


def _located(file: object) -> str:
    """A sheet's files are relative to its folder, and a data frame has none but the working folder."""
    return str(path.absolute()) if (path := Path(str(file)).expanduser()).is_file() else str(file)


def _has_ids(frame: pd.DataFrame) -> bool:
    """Whether the index holds ids that no column has, rather than the numbers of the rows."""
    index = frame.index
    if any(index.names):
        return not set(index.names) <= set(frame.columns)
    all_numbers = all(map(pd.api.types.is_numeric_dtype, frame.dtypes))
    return not pd.api.types.is_integer_dtype(index) or (all_numbers and not isinstance(index, pd.RangeIndex))
