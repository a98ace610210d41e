"""The one function that writes tables for users."""

from pathlib import Path

import pandas as pd

# A spreadsheet runs a cell that starts with one of these signs, unless the cell is a plain number.
_FORMULA = r"\s*[=+\-@].*"
_NUMBER = r"[+\-]?\d+(\.\d+)?"


def _inert(cells: pd.Series) -> pd.Series:
    text = cells.astype("string[pyarrow]").str.replace(r"[\t\r\n]", " ", regex=True)
    runs = (text.str.fullmatch(_FORMULA) & ~text.str.fullmatch(_NUMBER)).fillna(False)
    return text.mask(runs, "'" + text) if runs.any() else text


def _number(value: float) -> str:
    """Six significant figures, but every digit of a large count that a gap in its column made a float."""
    return f"{value:.0f}" if 1e6 <= abs(value) < 1e15 else f"{value:.6g}"


def write_tsv(table: pd.DataFrame, path: Path, missing: str = "NA") -> None:
    """Write one header row and no index, with ``'`` before any text that a spreadsheet would run.

    A name that ends in ``.gz`` is compressed. AIRR tables pass ``missing=""``.
    """
    table = table.reset_index(drop=True)
    text = table.select_dtypes(exclude=["number", "bool"]).columns
    safe = table.assign(**{name: _inert(table[name]) for name in text})
    safe.to_csv(
        path,
        sep="\t",
        index=False,
        header=list(_inert(pd.Series(table.columns))),
        na_rep=missing,
        float_format=_number,
        lineterminator="\n",
        compression={"method": "gzip", "compresslevel": 1, "mtime": 0} if path.suffix == ".gz" else None,
    )
