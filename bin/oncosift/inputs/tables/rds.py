"""R's saved data frames and matrices."""

import warnings
from pathlib import Path

import pandas as pd
import rdata
import xarray

from oncosift.compressed import open_content
from oncosift.errors import InputError
from oncosift.inputs.tables.files import readable


def read_rds(path: Path, name: str) -> list[list[object]]:
    """The headings and the rows, with any row names first."""
    with readable(name), open_content(path) as stream:
        content = stream.read()
    remedy = "Save a data frame, or a matrix with row and column names such as assay(x), with saveRDS."
    try:
        with warnings.catch_warnings(action="ignore"):  # of classes such as tibbles, which are data frames
            saved = rdata.conversion.convert(rdata.parser.parse_data(content, extension=".rds"))
    except Exception as error:  # rdata has no errors of its own
        raise InputError(f"{name} is not an .rds file that can be read ({error!r}). {remedy}") from None
    if isinstance(saved, xarray.DataArray) and saved.ndim == len(saved.coords) == 2:
        saved = saved.to_pandas()
    if not isinstance(saved, pd.DataFrame):
        raise InputError(f"{name} holds an R object that is not a table. {remedy}")
    rows = [list(saved.columns), *saved.astype(object).where(saved.notna(), None).to_numpy().tolist()]
    if pd.api.types.is_integer_dtype(saved.index):
        return rows
    return [[label, *row] for label, row in zip(["", *saved.index], rows, strict=True)]
