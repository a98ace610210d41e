"""Whether a tissue's or a sample's name says that it is a tumour."""

import re

from oncosift.inputs.tables.headings import label

_TUMOUR = re.compile(r"tumor|cancer|carcinoma|malignan|^t$")
_NOT_TUMOUR = re.compile(r"\b(non|no|not|para|peri|pre)|adjacent|normal|drain|free|distant|benign")


def tissue_name(text: str) -> str:
    """One spelling for a tissue: lower case, single spaces, and ``tumor``."""
    return label(text).replace("tumour", "tumor")


def is_tumour(text: str) -> bool:
    name = tissue_name(text).replace("_", " ")
    return bool(_TUMOUR.search(name)) and not _NOT_TUMOUR.search(name)
