"""The clinical table: follow-up, treatment and the other columns that the user named."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from oncosift.settings.inputs import CohortFiles


@dataclass(frozen=True)
class Clinical:
    """Two tables with the same sorted index, ``sample``.

    ``outcome`` has ``time`` and ``event`` (floats; both NaN if either is unknown) and, only if there is a
    treatment column, ``treated`` (1, 0 or NaN) and ``regimen`` (the text as written).
    ``columns`` has the columns that were asked for, under the names asked, and ``stage`` if there is one:
    floats where every value is a number, otherwise ``str`` objects, with NaN for gaps.
    ``time_unit`` is days, months or years, or None if unknown. ``names`` maps sample, time, event and
    treatment to the file's own headings.
    """

    outcome: pd.DataFrame
    columns: pd.DataFrame
    time_unit: str | None
    names: dict[str, str]
    notes: list[str]

    def summary(self) -> dict[str, Any]:
        """JSON-able: samples, events, time_unit, names, without_follow_up, arms, notes."""
        raise NotImplementedError


def read_clinical(path: Path, files: CohortFiles, columns: Sequence[str] = (), prefix: str = "") -> Clinical:
    """Read the columns that ``files`` and ``columns`` name, and no others but ``stage``."""
    raise NotImplementedError
