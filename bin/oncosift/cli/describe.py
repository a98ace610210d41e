"""Sentences about what was understood of an input, for the terminal."""

from collections.abc import Mapping
from typing import Any

Summary = Mapping[str, Any]


def describe_receptors(summary: Summary) -> str:
    if reads := summary["reads"]:
        parts = [
            "{reads_in:,} reads, {merged:,} merged, {aligned:,} aligned, {productive:,} productive".format(
                **reads
            )
        ]
        if "molecules" in reads:
            parts.append(f"{reads['molecules']:,} molecules")
    else:
        source = f' from "{summary["count_column"]}"' if summary["count_column"] else ""
        parts = [f"{summary['format']}, {summary['kept']:,} of {summary['rows']:,} rows kept"]
        unit = summary["count_unit"].replace("frequency", "frequencies")
        parts.append(f"counts are {unit}{source}")
        if summary["dropped"]:
            parts.append(
                "dropped " + ", ".join(f"{rows:,} {why}" for why, rows in summary["dropped"].items())
            )
    if summary["locus"] and not summary["excluded"]:
        parts.append(f"the locus is {summary['locus']}")
    if summary["excluded"]:
        parts.append(f"left out: {summary['excluded'].rstrip('.')}")
    return " ".join(["; ".join(parts) + ".", *summary["notes"]])


def _describe_matrix(title: str, matrix: Summary) -> list[str]:
    scale = " ".join(dict.fromkeys((matrix["scale"], matrix["kind"])))
    return [
        title + ": {features:,} features in {samples:,} samples; {missing:.1%} missing.".format(**matrix),
        f"  Format: {matrix['format']} ({matrix['quantity']}). Scale: {scale}. {matrix['scale_reason']}",
        *(f"  {note}" for note in matrix["notes"]),
    ]


def describe_cohort(summary: Summary) -> list[str]:
    """A line for each fact in whichever of ``expression``, ``clinical`` and ``matching`` are there."""
    lines = []
    if matrix := summary.get("expression"):
        lines += _describe_matrix("Expression", matrix)
    for name, layer in summary.get("layers", {}).items():
        lines += _describe_matrix(f"Layer {name}", layer)
    if table := summary.get("clinical"):
        unit = f"in {table['time_unit']}" if table["time_unit"] else "in an unknown unit"
        lines += [
            f"Clinical: {table['samples']:,} samples, {table['events']:,} events, time {unit}.",
            "  Columns: " + ", ".join(f'{role} is "{name}"' for role, name in table["names"].items()) + ".",
            *(f"  {note}" for note in table["notes"]),
        ]
        for name, gaps in table["gaps"].items():
            lines.append(f'  "{name}" is missing for {gaps:,} of {table["samples"]:,} samples.')
        if table["arms"]:
            lines.append("  Treatment: " + ", ".join(f"{n} {arm}" for arm, n in table["arms"].items()) + ".")
    if matching := summary.get("matching"):
        lines.append("In both: {matched:,} samples, {events:,} events.".format(**matching))
        lines += [f"  {note}" for note in matching["notes"]]
    if "shared_features" in summary:
        lines.append(f"Features shared with the discovery cohort: {summary['shared_features']:,}.")
    return lines
