"""--umi_pattern: what the start of each mate holds."""

import re
from typing import Annotated

from pydantic import AfterValidator

from oncosift.settings.base import Text

NO_UMIS = "none"
SHORTEST_UMI, LONGEST_UMI = 6, 31  # Shorter ones cannot tell molecules apart; the longest fills 62 bits.


def parse_umi_pattern(text: str | None) -> tuple[str, str] | None:
    """The patterns of read 1 and read 2, of which one may be empty. None means that there are no UMIs."""
    if text is None or text.strip().lower() == NO_UMIS:
        return None
    patterns: dict[str, str] = {}
    for part in text.upper().split(","):
        if not (match := re.fullmatch(r"\s*(?:R([12]):)?\s*([NXACGTU]+)\s*", part)):
            raise ValueError(
                "write N for each UMI base, X for each base to skip and A, C, G or T for a linker, "
                "as in NNNNNNNNNNNN, R2:NNNNNNNNNNNNXXXX or R1:NNNNNN,R2:NNNNNN"
            )
        if (mate := match[1] or "1") in patterns:
            raise ValueError(f"read {mate} has two patterns. Start one with R1: and the other with R2:")
        patterns[mate] = match[2].replace("U", "T")
    length = sum(pattern.count("N") for pattern in patterns.values())
    if not SHORTEST_UMI <= length <= LONGEST_UMI:
        raise ValueError(
            f"a UMI has {SHORTEST_UMI} to {LONGEST_UMI} bases, and this has {length}. Write an N for each"
        )
    return patterns.get("1", ""), patterns.get("2", "")


def _checked(text: str) -> str:
    parse_umi_pattern(text)
    return text


UmiPattern = Annotated[Text, AfterValidator(_checked)]
