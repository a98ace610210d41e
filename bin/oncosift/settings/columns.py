"""--columns: which heading of a receptor table holds which AIRR field."""

import re
from typing import Annotated

from pydantic import AfterValidator

from oncosift.settings.base import Text

FIELDS = (
    *("junction_aa", "junction", "duplicate_count", "v_call", "j_call", "c_call"),
    *("locus", "productive", "cell_id", "sample"),
)


def parse_columns(text: str | None) -> dict[str, str]:
    """Each field's heading. A comma ends a heading only before the next ``field=``."""
    headings: dict[str, str] = {}
    for pair in re.split(r",(?=\s*\w+\s*=)", text) if text else []:
        field, _, heading = (part.strip() for part in pair.partition("="))
        if not heading:
            raise ValueError("write it as FIELD=HEADING,FIELD=HEADING")
        if field not in FIELDS:
            raise ValueError(f'"{field}" is not a field. The fields are {", ".join(FIELDS)}')
        if field in headings:
            raise ValueError(f"{field} is given twice. Give it one heading")
        headings[field] = heading
    return headings


def _checked(text: str) -> str:
    parse_columns(text)
    return text


ColumnMap = Annotated[Text, AfterValidator(_checked)]
