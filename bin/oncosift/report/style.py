"""One look for every figure: Okabe and Ito's colour-blind-safe palette, and text that stays text."""

from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

BLUE, VERMILION, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
ORANGE, SKY, YELLOW, BLACK, GREY = "#E69F00", "#56B4E9", "#F0E442", "#222222", "#999999"
PALETTE = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, BLACK, GREY, YELLOW)
SEQUENTIAL, DIVERGING = "Blues", "RdBu_r"
WIDTH = 7.2  # inches: two columns of a journal page

matplotlib.use("agg")
matplotlib.rcParams.update(
    {
        "axes.prop_cycle": cycler(color=PALETTE),
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlesize": 9,
        "font.family": "sans-serif",
        "font.sans-serif": ["DejaVu Sans", "Arial", "Helvetica"],
        "font.size": 8,
        "legend.frameon": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "oncosift",
        "text.parse_math": False,
    }
)


def new_figure(
    rows: int = 1, columns: int = 1, height: float = 3.2, width: float = WIDTH, **subplots: Any
) -> tuple[Figure, Any]:
    """A figure and its axes, as from ``plt.subplots``, laid out so that labels do not collide."""
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, **subplots)


def shorten(label: object, most: int = 28) -> str:
    """A user's name for something, cut in the middle to fit an axis: ids often differ only at the end."""
    text = " ".join(str(label).split())
    return text if len(text) <= most else text[: most - 1 - most // 3] + "…" + text[-(most // 3) :]
