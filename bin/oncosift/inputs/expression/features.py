"""Feature ids and their gene symbols."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from oncosift.errors import InputError, examples
from oncosift.formatting import counted
from oncosift.inputs.expression.formats import FEATURE_HEADING, SYMBOLS
from oncosift.inputs.tables import limits
from oncosift.inputs.tables.headings import GAPS, clean, key
from oncosift.inputs.tables.stream import blocks
from oncosift.inputs.tables.table import first_full_row, open_table

_UNIPROT_HEADER = re.compile(r"(?:sp|tr)\|([^|]+)\|.*")
_VERSIONED = re.compile(r"((?:ENS[A-Z]+|[NXY][PMR]_)\d+)\.\d+|([A-Z]\d[A-Z\d]{4,8})-\d+")
_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?-(Mar|Sep|Dec|Oct|Nov|Apr|Feb)")


def members(feature: str) -> list[str]:
    """The ids under which a feature may be listed: its own, then each of a group's, then without versions."""
    parts = [part.strip() for part in re.sub(r"#\d+$", "", feature).split(";")]
    parts = [hit[1] if (hit := _UNIPROT_HEADER.fullmatch(part)) else part for part in parts]
    bare = [hit[1] or hit[2] for part in parts if (hit := _VERSIONED.fullmatch(part))]
    return list(dict.fromkeys(filter(None, [feature, *parts, *bare])))


def first_symbol(text: str) -> str:
    """A group's leading gene: ``TRBC2`` of ``TRBC2;TRBC1``, or of a description with ``GN=TRBC2``."""
    if " OS=" in text or " GN=" in text:
        return gene[1] if (gene := re.search(r" GN=([^\s;]+)", text)) else ""
    return next((part for part in map(clean, re.split(r";|///|,", text)) if part), "")


def read_symbols(path: Path) -> dict[str, str]:
    """The symbol of each id in a table of the two. Of several for one id, the first listed."""
    table = open_table(path, first_full_row)
    if len(table.header) < 2:
        raise InputError(f"{table.name} needs two columns: the feature's id, and its gene symbol.")
    named = table.find(*SYMBOLS, "Gene Names (primary)", "To")
    symbols = 1 if named is None else named
    headed = (
        at for at, heading in enumerate(table.keys) if at != symbols and FEATURE_HEADING.fullmatch(heading)
    )
    ids = next(headed, int(symbols == 0))
    found = {} if named is not None else {table.header[ids]: first_symbol(table.header[symbols])}
    for block in blocks(table, [ids, symbols], limits.SYMBOL_ROWS):
        for feature, symbol in zip(
            block.columns[ids].to_pylist(), block.columns[symbols].to_pylist(), strict=True
        ):
            if symbol.lower() not in GAPS:
                found.setdefault(clean(feature), first_symbol(symbol))
    return found


def name_features(
    values: np.ndarray, ids: Sequence[str], own: Sequence[str] | None, given: Mapping[str, str]
) -> tuple[pd.Series, list[int], list[str]]:
    """Unique ids for the columns of samples by features: symbols by id, the column of each, and notes.

    Of features that share an id, the one detected most, and then the highest, keeps it; the others become
    ``id#2``, ``id#3``. Exact repeats count once. A feature with neither id nor symbol is left out.
    """
    own = [first_symbol(s) if s.lower() not in GAPS else "" for s in own] if own else [""] * len(ids)
    names = [name or symbol for name, symbol in zip(ids, own, strict=True)]
    repeats = Counter(names)
    detected, level = np.isfinite(values).sum(axis=0), np.nansum(values, axis=0)
    content = {at: values[:, at].tobytes() for at, name in enumerate(names) if repeats[name] > 1}
    chosen: dict[str, int] = {}
    seen = set()
    copies: Counter[str] = Counter()
    for at in sorted(range(len(names)), key=lambda at: (-detected[at], -level[at], content.get(at, b""))):
        name = unique = names[at]
        if name and (name, content.get(at)) not in seen:
            seen.add((name, content.get(at)))
            while unique in chosen or (unique != name and unique in repeats):
                copies[name] += 1
                unique = f"{name}#{copies[name] + 1}"
            chosen[unique] = at
    symbols = {}
    for feature in sorted(chosen):
        name = names[chosen[feature]]
        listed = next((given[member] for member in members(name) if member in given), "") if given else ""
        symbols[feature] = listed or own[chosen[feature]] or _symbol_in_id(name)
    notes = []
    if repeats[""]:
        notes.append(f"Left out {counted(repeats[''], 'feature')} with neither an id nor a symbol.")
    if shared := sorted(name for name, count in repeats.items() if name and count > 1):
        notes.append(
            f"Repeated ids ({examples(shared)}): the feature detected most keeps the id, others are kept as "
            "id#2 and so on, and exact copies count once."
        )
    if dates := [name for name in symbols if _DATE.fullmatch(name)]:
        notes.append(f"A spreadsheet has turned some gene names into dates: {examples(dates)}.")
    series = pd.Series(symbols, dtype=object, name="symbol").rename_axis("feature")
    return series, [chosen[feature] for feature in symbols], notes


def _symbol_in_id(name: str) -> str:
    """cBioPortal and TCGA write ``TP53|7157`` or ``TP53|TP53``. Any other id stands for itself."""
    symbol, _, rest = name.partition("|")
    return symbol if rest and "|" not in rest and key(symbol) else first_symbol(name) or name
