"""What the subtype figures share: colours and keys."""

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from oncosift.report.style import PALETTE
from oncosift.subtype.records import subtype_name

_COLOURS = (*PALETTE, "#882255", "#117733", "#332288")


def subtype_colours(k: int) -> dict[str, str]:
    return {subtype_name(label): _COLOURS[label] for label in range(k)}


def add_key(figure: Figure, colours: Mapping[str, str]) -> None:
    """A legend above the panels, where it covers no data."""
    patches = [Patch(color=colour) for colour in colours.values()]
    figure.legend(patches, list(colours), loc="outside upper center", ncols=6)


def draw_subtype_strip(axes: Axes, labels: Sequence[int]) -> None:
    """A band above an image, in the colour of each column's subtype."""
    strip = axes.inset_axes((0, 1, 1, 0.035))
    colours = ListedColormap(_COLOURS)
    strip.imshow([labels], cmap=colours, vmin=-0.5, vmax=colours.N - 0.5, aspect="auto", interpolation="none")
    strip.set_axis_off()
