"""Find survival subtypes in an expression matrix."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from oncosift.api import Result, Table

__all__ = ["analyse"]


def analyse(expression: "Table", clinical: "Table", **options: Any) -> "Result":
    """Run the subtype analysis on a matrix and a table of follow-up, each a path or a data frame.

    Options have the command line's names, as in ``time_unit="months"``.
    """
    from oncosift.api import Result

    return Result("subtype", {"expression": expression, "clinical": clinical, **options})
