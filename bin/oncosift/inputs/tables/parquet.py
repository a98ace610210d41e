"""A Parquet file as a table of text, like any other."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from oncosift.errors import InputError
from oncosift.inputs.tables import limits


@contextmanager
def _opened(path: Path, name: str) -> Iterator[tuple[pq.ParquetFile, list[str]]]:
    """The file and its columns, with the index first: pandas stores it last."""
    try:
        with pq.ParquetFile(path) as file:
            schema = file.schema_arrow
            stored = (schema.pandas_metadata or {}).get("index_columns", [])
            index = [column for column in stored if isinstance(column, str)]
            yield file, index + [column for column in schema.names if column not in index]
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name} is not a Parquet table that can be read ({error}).") from None


def read_parquet(path: Path, name: str, whole: bool) -> list[list[object]]:
    """The headings, and with ``whole`` the rows under them."""
    with _opened(path, name) as (file, columns):
        rows: list[list[object]] = [
            ["" if column.startswith("__index_level_") else column for column in columns]
        ]
        if whole:
            limits.check_limit(name, file.metadata.num_rows, limits.SHEET_ROWS, "rows")
            rows += [[record[column] for column in columns] for record in file.read().to_pylist()]
    return rows


def parquet_columns(path: Path, name: str, wanted: Sequence[int]) -> Iterator[list[pa.Array]]:
    with _opened(path, name) as (file, columns):
        names = [columns[at] for at in wanted]
        for batch in file.iter_batches(columns=names):
            yield [batch[column].cast(pa.string()).fill_null("") for column in names]
