"""A Parquet file as a table of text, like any other."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from oncosift.errors import InputError
from oncosift.inputs import limits
from oncosift.inputs.table import Row, Table, as_text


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


def open_parquet(path: Path, name: str, whole: bool) -> Table:
    with _opened(path, name) as (file, columns):
        rows = []
        if whole:
            limits.check_limit(name, file.metadata.num_rows, limits.SHEET_ROWS, "rows")
            records = enumerate(file.read().to_pylist(), 2)
            rows = [Row(line, [as_text(record[column]) for column in columns]) for line, record in records]
    header = ["" if column.startswith("__index_level_") else as_text(column) for column in columns]
    return Table(path, name, "parquet", header, rows=rows)


def parquet_columns(table: Table, wanted: Sequence[int]) -> Iterator[list[pa.Array]]:
    with _opened(table.path, table.name) as (file, columns):
        names = [columns[at] for at in wanted]
        for batch in file.iter_batches(columns=names):
            yield [batch[name].cast(pa.string()).fill_null("") for name in names]
