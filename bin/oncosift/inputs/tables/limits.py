"""Sizes past which a file is refused, each well above real use."""

from oncosift.errors import InputError

LINE_CHARACTERS = 8_000_000
SHEET_ROWS = 200_000
CLONE_ROWS = 50_000_000
REPORT_ROWS = 500_000_000
FEATURES = 500_000
SAMPLES = 20_000
MATRIX_CELLS = 200_000_000
SYMBOL_ROWS = 5_000_000
GENE_SETS = 100_000
WORKBOOK_BYTES = 2_000_000_000


def check_limit(name: str, count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"{name} has more than {limit:,} {what}, which is the most that oncosift reads.")
