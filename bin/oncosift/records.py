"""The record in which one stage hands its results to the next, in memory or as a folder."""

import json
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self, get_type_hints

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from oncosift.model_folder import SavedModel


@dataclass(frozen=True)
class Record:
    """A field is stored by its type.

    A table is Parquet, an array is ``.npy``, a record or a model is a folder, and the rest is in
    ``record.json``. The same contents give the same bytes, which is what ``-resume`` compares.
    """

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        plain = {}
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, pd.DataFrame):
                value.to_parquet(folder / f"{field.name}.parquet")
            elif isinstance(value, np.ndarray):
                np.save(folder / f"{field.name}.npy", value, allow_pickle=False)
            elif isinstance(value, Record | SavedModel):
                value.write(folder / field.name)
            else:
                plain[field.name] = value
        (folder / "record.json").write_text(json.dumps(plain), encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> Self:
        values = json.loads((folder / "record.json").read_bytes())
        values |= {path.stem: _read_table(path) for path in folder.glob("*.parquet")}
        values |= {path.stem: np.load(path) for path in folder.glob("*.npy")}
        types = get_type_hints(cls)
        nested = [field.name for field in fields(cls) if field.name not in values]
        return cls(**values, **{name: types[name].read(folder / name) for name in nested})


def _read_table(path: Path) -> pd.DataFrame:
    """Text that was written from Arrow's buffers stays in them: a cohort has millions of strings."""
    table = pq.ParquetFile(path).read(use_threads=False)
    return table.to_pandas(types_mapper={pa.large_string(): pd.StringDtype("pyarrow")}.get, use_threads=False)
