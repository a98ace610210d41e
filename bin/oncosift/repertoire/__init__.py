"""Tell two groups of samples apart by their receptor repertoires."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from oncosift.api import Result, Table

__all__ = ["analyse"]


def analyse(samplesheet: "Table", **options: Any) -> "Result":
    """Run the repertoire analysis on a sample sheet, given as a path or a data frame.

    Options have the command line's names, as in ``models="kmer"``. The files of a data frame are relative to
    the working folder.
    """
    from oncosift.api import Result

    return Result("repertoire", {"samplesheet": samplesheet, **options})
